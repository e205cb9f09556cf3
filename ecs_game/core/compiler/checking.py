"""Syntax that cannot be compiled, whatever its values are. Lowering refuses the rest."""

import ast
from collections.abc import Iterator

from ecs_game.core.compiler.reading import Source

_PLAIN = "move this part to a system without @compiled"
NO_NEW_TEXT = "text cannot be built, except in print and raise; use fixed names or an enum"

_REFUSED: dict[type[ast.AST] | tuple[type[ast.AST], ...], str] = {
    (ast.Try, ast.TryStar): "try is not supported; test first, as with world.has",
    (ast.With, ast.AsyncWith): f"with is not supported; {_PLAIN}",
    (ast.Dict, ast.DictComp): (
        "a dict cannot be made; keep the values in a component, or in an array of a resource"
    ),
    (ast.Set, ast.SetComp): "a set cannot be made; use a tuple or a list",
    ast.Lambda: (
        "a lambda is not supported; in place of key=, compare tuples, "
        "as in min((distance, other) for ...)"
    ),
    (ast.FunctionDef, ast.AsyncFunctionDef): (
        "a function cannot be defined inside it; define it outside, with @compiled"
    ),
    ast.ClassDef: "a class cannot be defined inside it; define it outside",
    (ast.Import, ast.ImportFrom): "it cannot import; import at the top of the file",
    (ast.Global, ast.Nonlocal): (
        "it cannot assign to an outer variable, which would not be saved or rewound; "
        "keep the value in a resource"
    ),
    (ast.Yield, ast.YieldFrom): "yield is not supported; return a list",
    (ast.Await, ast.AsyncFor): "it cannot wait: a system runs to its end",
    ast.Delete: "del is not supported; use world.remove, world.despawn or a list's pop",
    (ast.MatchClass, ast.MatchMapping, ast.MatchSequence): (
        "a case can match only values; use if for a pattern"
    ),
    ast.JoinedStr: NO_NEW_TEXT,
    ast.Starred: "* can only spread a tuple over a call's arguments; name each value",
}


def check(source: Source) -> None:
    """Raise CompileError for the first such syntax."""
    tree = source.tree
    if isinstance(tree, ast.AsyncFunctionDef):
        raise source.refusal(tree, "it is async; a system runs to its end, so use def")
    if tree.args.vararg or tree.args.kwarg:
        raise source.refusal(tree, "* and ** are not supported; name each parameter")
    for statement in tree.body:
        for node in _compiled_parts(statement):
            if isinstance(node, ast.keyword) and node.arg is None:
                raise source.refusal(node, "** is not supported; name each argument")
            for syntax, cause in _REFUSED.items():
                if isinstance(node, syntax):
                    raise source.refusal(node, cause)


def is_print(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", None) == "print"


def _compiled_parts(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those inside it, but for annotations and what Python itself evaluates."""
    if isinstance(node, ast.Raise) or is_print(node):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        if isinstance(node, ast.Call) and isinstance(child, ast.Starred):
            yield from _compiled_parts(child.value)
        elif child is not getattr(node, "annotation", None) and child is not getattr(
            node, "msg", 0
        ):
            yield from _compiled_parts(child)
