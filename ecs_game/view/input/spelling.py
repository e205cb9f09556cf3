"""Finding a misspelt key that is only compared with, which nothing could notice as it runs."""

import ast
import inspect
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

from ecs_game import World
from ecs_game.components.input_names import KEY_NAMES, misspelling

_EVENTS = {"KeyPressed", "KeyReleased", "KeyRepeated"}


def warn_of_misspelt_keys(world: World) -> None:
    """Look for `press.key == "esc"` and the like, in each system that names a key's event."""
    for system in world.systems:
        code = getattr(inspect.unwrap(system.function), "__code__", None)
        if not code or _EVENTS.isdisjoint(code.co_names):
            continue
        try:
            tree = ast.parse(textwrap.dedent(inspect.getsource(code)))
        except (OSError, SyntaxError):
            continue
        for name, line in _names_compared(tree):
            if name not in KEY_NAMES:
                place = code.co_filename, code.co_firstlineno + line - 1
                warnings.warn_explicit(misspelling(name), UserWarning, *place)


def _names_compared(tree: ast.AST) -> Iterator[tuple[str, int]]:
    for node in ast.walk(tree):
        others: list[Any] = []
        if isinstance(node, ast.Match) and _is_a_key(node.subject):
            parts = (part for case in node.cases for part in ast.walk(case.pattern))
            others = [part.value for part in parts if isinstance(part, ast.MatchValue)]
        elif isinstance(node, ast.Compare) and _is_a_key(node.left):
            # Not `in` a text, such as "wasd", which lists several.
            is_equality = isinstance(node.ops[0], ast.Eq | ast.NotEq)
            others = (
                node.comparators[:1] if is_equality else getattr(node.comparators[0], "elts", [])
            )
        for other in others:
            if isinstance(other, ast.Constant) and isinstance(other.value, str):
                yield other.value, other.lineno


def _is_a_key(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "key"
