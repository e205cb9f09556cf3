"""A function's syntax tree. It is trusted only if it compiles to the code that is loaded."""

import __future__

import ast
import functools
import linecache
import warnings
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ecs_game.core.compiler.syntax.scopes import copied
from ecs_game.core.errors import CompileError

_FUTURE = __future__.annotations.compiler_flag
_TOP_LEVEL_AWAIT = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


class Place(NamedTuple):
    file: str
    line: int
    function: str


@dataclass(eq=False)
class Source:
    """What is known about one code object. Closures that are made from it share this."""

    lines: list[str]
    tree: ast.FunctionDef | None = None
    is_read: bool = False
    derived: dict[Any, Any] = field(default_factory=dict)
    """What later stages have made of the tree."""


_SOURCES: dict[int, Source] = {}


def keep_lines(function: FunctionType) -> Source:
    """Note its file's lines as they are now, since the file may be edited later."""
    code = function.__code__
    if (source := _SOURCES.get(id(code))) is None:
        linecache.checkcache(code.co_filename)
        new = Source(linecache.getlines(code.co_filename, function.__globals__))
        # One call decides between threads that both got here.
        if (source := _SOURCES.setdefault(id(code), new)) is new:
            weakref.finalize(code, _SOURCES.pop, id(code), None).atexit = False
    return source


def read(function: FunctionType) -> Source:
    """Its `tree` is None if there is no source to trust."""
    source = keep_lines(function)
    if not source.is_read:
        source.tree = _definition(function.__code__, "".join(source.lines))
        source.is_read = True
    return source


def refusal(place: Place, cause: str, lines: list[str] | None = None) -> CompileError:
    lines = lines or linecache.getlines(place.file)
    text = "".join(lines[place.line - 1 : place.line]).strip()
    return CompileError(
        f"{place.file}, line {place.line}: cannot compile {place.function}: {cause}\n    {text}"
    )


def compile_like(code: CodeType, statements: list[ast.stmt]) -> CodeType:
    """Compile statements as a part of the file that `code` is from."""
    module = ast.fix_missing_locations(ast.Module(statements, []))
    return _compile(module, code.co_filename, code.co_flags & _FUTURE)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def _compile(module: ast.Module, file: str, flags: int) -> CodeType:
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        code: CodeType = compile(module, file, "exec", flags | _TOP_LEVEL_AWAIT, dont_inherit=True)
    return code


def _definition(code: CodeType, text: str) -> ast.FunctionDef | None:
    flags = code.co_flags & _FUTURE
    module, nodes, codes = _parsed(text, flags)
    key = code.co_name, code.co_firstlineno
    for node, statement in nodes.get(key, ()):
        candidates = codes.get(key, [])
        if len(nodes[key]) > 1 or not any(_is_same(code, each) for each in candidates):
            # A notebook compiles each statement by itself, and then knows of no imports.
            is_alone = isinstance(node, ast.Lambda) and not code.co_freevars
            wrapped = ast.copy_location(ast.Expr(node), node) if is_alone else statement
            made = _compile(ast.Module([wrapped], []), "", flags)
            candidates = [c for c in nested_code(made) if (c.co_name, c.co_firstlineno) == key]
            if len(candidates) != 1 or not _is_same(code, candidates[0]):
                continue
        return _mangled(as_def(copied(node)), module, node)
    return None


def as_def(node: Any) -> ast.FunctionDef:
    """A lambda or a `def`, as a `def` with nothing that is evaluated where it is defined."""
    made: Any = ast.parse("def function(): pass").body[0]
    is_lambda = isinstance(node, ast.Lambda)
    made.name = "<lambda>" if is_lambda else node.name
    made.body = [ast.copy_location(ast.Return(node.body), node.body)] if is_lambda else node.body
    made.args = arguments = copied(node.args)
    arguments.defaults, arguments.kw_defaults = [], [None] * len(arguments.kwonlyargs)
    for parameter in ast.walk(arguments):
        if isinstance(parameter, ast.arg):
            parameter.annotation = None
    definition: ast.FunctionDef = ast.copy_location(made, node)
    return definition


_Key = tuple[str, int]


@functools.lru_cache(maxsize=32)
def _parsed(
    text: str, flags: int
) -> tuple[ast.Module, dict[_Key, list[tuple[Any, ast.stmt]]], dict[_Key, list[CodeType]]]:
    """A file, and its functions by name and first line: with their top statements, and compiled."""
    try:
        module = ast.parse(text)
        compiled = _compile(module, "", flags)
    except (SyntaxError, ValueError):
        return ast.Module([], []), {}, {}
    nodes: dict[_Key, list[tuple[Any, ast.stmt]]] = {}
    codes: dict[_Key, list[CodeType]] = {}
    for statement in module.body:
        for node in ast.walk(statement):
            if isinstance(node, ast.FunctionDef):
                line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
                nodes.setdefault((node.name, line), []).append((node, statement))
            elif isinstance(node, ast.Lambda):
                nodes.setdefault(("<lambda>", node.lineno), []).append((node, statement))
    for code in nested_code(compiled):
        codes.setdefault((code.co_name, code.co_firstlineno), []).append(code)
    return module, nodes, codes


def _is_same(loaded: CodeType, made: CodeType) -> bool:
    if any("@pytest_ar" in each.co_names for each in (loaded, *nested_code(loaded))):
        # pytest has rewritten its asserts, which only adds names and constants.
        return _ingredients(made) - {"AssertionError"} <= _ingredients(loaded)
    return _essence(loaded) == _essence(made)


def _essence(code: CodeType) -> tuple[Any, ...]:
    constants = [_essence(c) if isinstance(c, CodeType) else _spelt(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants


def _ingredients(code: CodeType) -> set[str]:
    every = [code, *nested_code(code)]
    numbers = {repr(c) for each in every for c in each.co_consts if type(c) is float}
    return numbers.union(*(each.co_names for each in every))


def _spelt(constant: object) -> object:
    return sorted(map(repr, constant)) if isinstance(constant, frozenset) else repr(constant)


def _mangled(tree: ast.FunctionDef, module: ast.Module, original: Any) -> ast.FunctionDef:
    """Spell out the private names of a method, which is about to leave its class."""
    private = [
        (node, name)
        for node in ast.walk(tree)
        for name in ("id", "attr", "arg")
        if (text := getattr(node, name, None) or "").startswith("__") and not text.endswith("__")
    ]
    classes = (
        [each for each in ast.walk(module) if isinstance(each, ast.ClassDef)] if private else []
    )
    if around := [each for each in classes if original in ast.walk(each)]:
        for node, name in private:
            setattr(node, name, f"_{around[-1].name.lstrip('_')}{getattr(node, name)}")
    return tree
