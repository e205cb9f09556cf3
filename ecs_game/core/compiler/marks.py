"""How the engine's libraries open a function to compiled systems. It stays the function it was."""

from collections.abc import Callable
from typing import TypeVar

F = TypeVar("F", bound=Callable[..., object])
T = TypeVar("T", bound=type)

COMPILABLE: set[object] = set()
IN_PYTHON: set[object] = set()
SELF_CONTAINED: set[object] = set()


def compilable(function: F) -> F:
    """It is written in the language of compiled systems, and is compiled into its callers."""
    COMPILABLE.add(function)
    return function


def in_python(function: F) -> F:
    """Machine code calls back to it, at about 3 µs a call. Its annotation types the result."""
    IN_PYTHON.add(function)
    return function


def self_contained(kind: T) -> T:
    """No argument can make its methods overflow, loop for ever, or index from or past an end.

    Their checks then share one error, which makes machine code shorter and sooner to compile.
    """
    SELF_CONTAINED.update(each for each in vars(kind).values() if callable(each))
    return kind


def is_compiled(function: object) -> bool:
    """Whether `@compiled` made it. A wrapper of such a function has copied its attributes."""
    mark = getattr(function, "__compiled__", None)
    return mark is not None and mark.function is getattr(function, "__wrapped__", None)


def is_marked(function: object) -> bool:
    return is_compiled(function) or function in COMPILABLE or function in IN_PYTHON
