"""`@compiled`, which sends each call the way that its arguments ask for."""

import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

from ecs_game.core.compiler import kernels
from ecs_game.core.compiler.interpreting import INLINED, Compiled, take_note
from ecs_game.core.compiler.reading import keep_lines

F = TypeVar("F", bound=Callable[..., Any])

_RAW = frozenset({np.ndarray, int, float, bool})


def compiled(function: F) -> F:
    """Make a system, or a function that one calls, run as machine code once that pays.

    It gives the same results and errors as it does in plain Python. A function that takes only
    arrays and numbers, and is called from plain code, is compiled by Numba at its first call.
    """
    kernel = functools.cache(lambda: kernels.jit(function))
    if not isinstance(function, FunctionType):
        return cast(F, functools.wraps(function)(lambda *arguments: kernel()(*arguments)))
    mark = Compiled(function)
    keep_lines(function)
    take_note(function.__code__)

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        if id(sys._getframe(1).f_code) in INLINED:
            return mark.python(*arguments, **named)
        if len(arguments) == 1 and not named and hasattr(world := arguments[0], "_compiled"):
            return world._compiled.call(mark, world, arguments)
        if named:
            bound = inspect.signature(function).bind(*arguments, **named)
            bound.apply_defaults()
            if bound.kwargs:
                return mark.python(*arguments, **named)
            arguments = bound.args
        if arguments and type(arguments[0]) is np.ndarray and _RAW.issuperset(map(type, arguments)):
            return kernel()(*arguments)
        world = None
        for argument in arguments:
            if hasattr(argument, "_compiled"):
                world = argument
            elif hasattr(argument, "__schema__"):
                # One component or event, from plain code: too little work to hand over.
                return mark.python(*arguments)
        if world is not None:
            return world._compiled.call(mark, world, arguments)
        has_arrays = any(isinstance(argument, np.ndarray) for argument in arguments)
        if (mark.is_lowered and not has_arrays) or any(map(dataclasses.is_dataclass, arguments)):
            return mark.python(*arguments)
        return kernel()(*arguments)

    call.__compiled__ = mark  # type: ignore[attr-defined]
    return kernels.calls_kernel(cast(F, call))
