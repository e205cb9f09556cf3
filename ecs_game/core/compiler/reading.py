"""A function's syntax tree, and places in it."""

import ast
import functools
import linecache
import weakref
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import NamedTuple

from ecs_game.core.errors import CompileError


class Place(NamedTuple):
    file: str
    line: int
    function: str


@dataclass(eq=False)
class Source:
    """One `def`. Closures that are made from it share this."""

    file: str
    lines: list[str]
    tree: ast.FunctionDef | ast.AsyncFunctionDef
    local_names: frozenset[str]
    narrowed: set[ast.AST] = field(default_factory=set)
    """Where machine code has a plain 64-bit number, and Python could have another kind."""

    def place(self, node: ast.AST) -> Place:
        return Place(self.file, getattr(node, "lineno", self.tree.lineno), self.tree.name)

    def refusal(self, node: ast.AST, cause: str) -> CompileError:
        file, line, name = self.place(node)
        text = self.lines[line - 1].strip()
        return CompileError(f"{file}, line {line}: cannot compile {name}: {cause}\n    {text}")


_SOURCES: dict[int, Source] = {}
_LINES: dict[int, list[str]] = {}


def keep_lines(function: FunctionType) -> list[str]:
    """Its file's lines as they were when first asked for: the file may be edited later."""
    code = function.__code__
    if id(code) not in _LINES:
        linecache.checkcache(code.co_filename)
        _LINES[id(code)] = linecache.getlines(code.co_filename, function.__globals__)
        weakref.finalize(code, _forget, id(code))
    return _LINES[id(code)]


def _forget(key: int) -> None:
    del _LINES[key]
    _SOURCES.pop(key, None)


def read(function: FunctionType) -> Source:
    code = function.__code__
    if id(code) not in _SOURCES:
        lines = keep_lines(function)
        tree = _definition(code, lines)
        names = frozenset(code.co_varnames + code.co_cellvars)
        _SOURCES[id(code)] = Source(code.co_filename, lines, tree, names)
    return _SOURCES[id(code)]


def _definition(code: CodeType, lines: list[str]) -> ast.FunctionDef | ast.AsyncFunctionDef:
    where = f"{code.co_filename}, line {code.co_firstlineno}: cannot compile {code.co_name}"
    if code.co_name == "<lambda>":
        raise CompileError(f"{where}: it is a lambda; write it with def")
    found = _definitions("".join(lines)).get((code.co_name, code.co_firstlineno))
    if found is None:
        raise CompileError(
            f"{where}: its source cannot be read; put it in a file or a notebook's cell, "
            "and start Python again if the file has changed"
        )
    return found


@functools.lru_cache(maxsize=16)
def _definitions(text: str) -> dict[tuple[str, int], ast.FunctionDef | ast.AsyncFunctionDef]:
    """Each function of a file, by its name and the line on which Python says that it starts."""
    try:
        pending: list[ast.AST] = [ast.parse(text)]
    except SyntaxError:
        return {}
    found = {}
    for node in pending:
        pending.extend(n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr))
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found[node.name, min(each.lineno for each in [node, *node.decorator_list])] = node
    return found
