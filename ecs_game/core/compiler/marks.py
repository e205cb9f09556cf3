"""How the compiler tells functions apart."""

import sysconfig
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from ecs_game.core.modules import is_standard

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

IN_PYTHON: set[object] = set()
REHEARSALS: dict[object, Callable[[Any], object]] = {}
AT_ONCE: set[object] = set()
MAKERS: dict[object, Any] = {}
_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


def in_python(function: F) -> F:
    """Mark a function that machine code is to call as Python, and that `strict` allows.

    It is for work that is rare, or done on whole arrays. Its annotation suggests the result's type.
    """
    IN_PYTHON.add(function)
    return function


def at_once(function: F) -> F:
    """For a loop that a game calls in each turn: the first call compiles it, not a later one."""
    AT_ONCE.add(function)
    return function


def rehearsal_of(*owners: object) -> Callable[[F], F]:
    """Mark a function that runs, on some tiny example, the loops behind these classes or functions.

    `warm_up` gives it each of them that a system names, and each instance that the world holds.
    """

    def mark(function: F) -> F:
        REHEARSALS.update(dict.fromkeys(owners, function))
        return function

    return mark


def made_by(maker: Callable[..., object]) -> Callable[[F], F]:
    """For an `__init__`: machine code copies in `maker`, which gives an instance that it can hold.

    If the instance has to be one of Python's, the class is called as if it were `in_python`.
    """

    def mark(initialiser: F) -> F:
        MAKERS[initialiser] = maker
        return in_python(initialiser)

    return mark


def assemble(kind: type[T], *fields: Any) -> T:
    """A dataclass with these fields, which must never change, without calling its `__init__`."""
    made = object.__new__(kind)
    for name, value in zip(kind.__dataclass_fields__, fields, strict=True):  # type: ignore[attr-defined]
        object.__setattr__(made, name, value)
    return made


def is_compiled(function: Any) -> bool:
    """Whether `@compiled` made it. A wrapper of such a function has copied its attributes."""
    mark = getattr(function, "__compiled__", None) if isinstance(function, FunctionType) else None
    return mark is not None and mark.function is getattr(function, "__wrapped__", None)


def module_of(function: FunctionType) -> str:
    return str(getattr(function, "__globals__", {}).get("__name__"))


def is_the_engines(function: Any) -> bool:
    module = module_of(function)
    return module.startswith("ecs_game.") and not module.startswith("ecs_game.demos")


def is_a_service(function: FunctionType) -> bool:
    """Whether it is `in_python`, or gives one of the engine's warnings, which is as printing."""
    warns = function.__name__.lstrip("_").startswith("warn") and is_the_engines(function)
    return warns or function in IN_PYTHON


def is_the_compilers(function: FunctionType) -> bool:
    """Whether it was written to be inlined, in place of something else."""
    return module_of(function).endswith(("builtins.protocols", "builtins.recipes"))


def is_worth_inlining(function: FunctionType, into: FunctionType) -> bool:
    """A plain function is, if it is the user's own or of the engine's libraries."""
    module = module_of(function)
    package = module.partition(".")[0]
    if package == "ecs_game":
        is_library = not module.startswith("ecs_game.core.") or module.endswith("compiler.lanes")
        return is_library or is_the_compilers(function)
    if package == module_of(into).partition(".")[0]:
        return True
    is_installed = function.__code__.co_filename.startswith(_LIBRARIES)
    return not is_installed and not is_standard(package)
