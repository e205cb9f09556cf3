"""Built-in functions that go over an iterable, as the loops that they come to.

A generator expression is fused with the loop over `ITEMS`, so it stays lazy and needs no object.
"""

import ast
import functools
import sys
from typing import Any

from ecs_game.core.compiler import semantics
from ecs_game.core.compiler.syntax.scopes import copied

HELPERS: dict[str, Any] = {
    "FIT": semantics.fit,
    "NARROW": semantics.narrow,
    "IS_FLOAT": semantics.is_float,
    "SORT_BY": semantics.sort_by,
    "ABS": abs,
    "NO_ITEM": semantics.no_item,
}

_BEST = """
result = best = None
found = False
for item in ITEMS:
    rank = {rank}
    if not found or rank {order} best:
        result, best, found = item, rank, True
if not found:
    result = {empty}
"""

_SUM = """
result = {start}
for item in ITEMS:
    result = {fit}(result + {narrow}(item))
"""

# From Python 3.12 on, floats are summed with Neumaier's compensation.
_COMPENSATED_SUM = """
result, lost = {start}, 0.0
for item in ITEMS:
    item = {narrow}(item)
    total = {fit}(result + item)
    if IS_FLOAT(result) and {is_compensated}:
        lost += (result - total) + item if ABS(result) >= ABS(item) else (item - total) + result
    result = total
if lost and lost - lost == 0 and IS_FLOAT(result):
    result += lost
"""

_SORTED = """
result = []
for item in ITEMS:
    result.append(item)
"""

_RANKED = """
ranks = []
for each in result:
    ranks.append(key(each))
SORT_BY(result, ranks, {reverse})
"""

_OTHERS = {
    "any": "result = False\nfor item in ITEMS:\n if item:\n  result = True\n  break",
    "all": "result = True\nfor item in ITEMS:\n if not item:\n  result = False\n  break",
    "list": _SORTED,
    "tuple": _SORTED + "result = function(result)",
    "set": "result = {*()}\nfor item in ITEMS:\n result.add(item)",
}

_PARAMETERS: dict[str, tuple[list[str], list[str]]] = {
    "sum": (["start"], ["start"]),
    "min": ([], ["key", "default"]),
    "max": ([], ["key", "default"]),
    "sorted": ([], ["key", "reverse"]),
    "next": (["default"], []),
} | dict.fromkeys(_OTHERS, ([], []))
"""After the iterable: what may be given by position, and what by name."""


def parameters_of(name: str, call: ast.Call) -> list[str] | None:
    """What each argument after the first is, or None if the call cannot be expanded."""
    if name not in _PARAMETERS or not call.args:
        return None
    positional, named = _PARAMETERS[name]
    given = positional[: len(call.args) - 1] + [each.arg or "" for each in call.keywords]
    is_plain = not any(isinstance(each, ast.Starred) for each in call.args)
    fits = len(call.args) <= 1 + len(positional) and all(k.arg in named for k in call.keywords)
    is_none = any(k.arg == "key" and isinstance(k.value, ast.Constant) for k in call.keywords)
    return given if is_plain and fits and not is_none and len(set(given)) == len(given) else None


def expansion(name: str, given: list[str], is_narrowed: bool) -> list[ast.stmt]:
    """Statements that set `result`. They may use `function`, and the parameters given."""
    return list(map(copied, _parsed(name, tuple(given), is_narrowed)))


@functools.cache
def _parsed(name: str, given: tuple[str, ...], is_narrowed: bool) -> list[ast.stmt]:
    if name in ("min", "max"):
        text = _BEST.format(
            rank="key(item)" if "key" in given else "item",
            order="<" if name == "min" else ">",
            empty="default" if "default" in given else "NO_ITEM(function)",
        )
    elif name == "sum":
        text = (_COMPENSATED_SUM if sys.version_info >= (3, 12) else _SUM).format(
            start="function((), start)" if given else "0",
            fit="FIT" * is_narrowed,
            narrow="NARROW" * is_narrowed,
            is_compensated="True" if sys.version_info >= (3, 14) else "IS_FLOAT(item)",
        )
    elif name == "sorted":
        reverse = "reverse" if "reverse" in given else "False"
        in_order = _RANKED if "key" in given else "SORT_BY(result, result, {reverse})"
        text = _SORTED + in_order.format(reverse=reverse)
    elif name == "next":
        empty = "default" if given else "NO_ITEM(function)"
        text = "result, found = None, False\nfor item in ITEMS:\n result, found = item, True\n"
        text += f" break\nif not found:\n result = {empty}"
    else:
        text = _OTHERS[name]
    return ast.parse(text).body
