"""Tools for writing a rule once, for one action and ten thousand alike."""

import dis
import functools
import math
import sys
from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar, cast

import numpy as np

from ecs_game import World, compiled
from ecs_game.battle.living import alive, living
from ecs_game.battle.reach import obstructed, range_of, within
from ecs_game.battle.verdicts import Verdict, report_refusals
from ecs_game.core.arrays import Array
from ecs_game.core.compiler.kernels import calls_kernel

__all__ = [
    "Verdict",
    "alive",
    "compiled_when_busy",
    "living",
    "obstructed",
    "range_of",
    "report_refusals",
    "values_or",
    "within",
]

F = TypeVar("F", bound=Callable[..., Any])

_ITEMS_WORTH_NUMBA = 100_000
"""Python gets through about this many items in the time that Numba takes to start."""
_EXACT = """abs bool bool_ ceil copy copysign dtype empty empty_like floor float64 full inf int8
    int32 int64 isfinite isinf isnan max maximum min minimum nan nonzero ones pi shape size sqrt
    tau trunc uint8 uint32 uint64 view where zeros zeros_like"""
_INEXACT = {*dir(math), *dir(np), *dir(np.linalg)}.difference(_EXACT.split())


def compiled_when_busy(function: F) -> F:
    """As `@compiled`, but plain Python until Numba is worth importing. The results are the same.

    So a small test starts at once. The length of the first argument is the measure of the work.
    A loop with a step that Numba may round otherwise, such as `**` or `hypot`, is always compiled.
    """
    kernel, items = compiled(function), 0
    if not _rounds_alike(function.__code__):
        return kernel

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal items
        if "numba" not in sys.modules and (items := items + len(arguments[0])) < _ITEMS_WORTH_NUMBA:
            with np.errstate(all="ignore"):
                return function(*arguments)
        return kernel(*arguments)

    return calls_kernel(cast(F, call))


def _rounds_alike(code: CodeType) -> bool:
    return (
        _INEXACT.isdisjoint(code.co_names)
        and not any(step.argrepr in ("**", "**=", "@", "@=") for step in dis.get_instructions(code))
        and all(_rounds_alike(inner) for inner in code.co_consts if isinstance(inner, CodeType))
    )


def values_or(world: World, field: Any) -> Array:
    """A copy of a number field's column, with its default where the component is lacking."""
    values: Array = np.where(world.mask(field.owner), world.column(field), _default(field))
    return values


@functools.lru_cache(maxsize=256)
def _default(field: Any) -> Any:
    return getattr(field.owner(), field.name)
