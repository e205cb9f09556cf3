"""`@compiled`, which sends each call the way that its arguments ask for."""

import functools
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar, cast, overload

import numpy as np

from ecs_game.core.compiler.calling.runtime import THREAD, runtime_without_a_world
from ecs_game.core.compiler.calling.variants import Compiled
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.core.compiler.syntax.narrowing import DIALECTS
from ecs_game.core.errors import warn
from ecs_game.core.layers import Layer
from ecs_game.core.schema.symbol_column import SymbolColumn
from ecs_game.core.schema.text_column import TextColumn

F = TypeVar("F", bound=Callable[..., Any])


@overload
def compiled(function: F) -> F: ...
@overload
def compiled(*, strict: bool = False) -> Callable[[F], F]: ...
def compiled(function: F | None = None, *, strict: bool = False) -> F | Callable[[F], F]:
    """Make a system, or any function with loops, run as machine code once that pays.

    It gives the same results and errors as it does in plain Python. With `strict`, `add_system`
    raises CompileError for any line that would have to call Python.
    """
    if function is None:
        return functools.partial(compiled, strict=strict)
    if not isinstance(function, FunctionType):
        return function
    mark = Compiled(function, strict)
    system, of_arrays = mark.system, mark.variants[Dialect.ARRAYS]

    @functools.wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        if dialect := DIALECTS.get(id(caller := sys._getframe(1).f_code)):
            variant = mark.variants[dialect]
            is_own_call = variant.is_recursive and caller.co_name == function.__name__
            if THREAD.is_warming or is_own_call or not variant.has_loop:
                return variant.python(*arguments, **named)
        elif (
            len(arguments) == 1 and not named and hasattr(type(world := arguments[0]), "_compiled")
        ):
            return world._compiled.call(system, world, arguments)
        given = (*arguments, *named.values())
        world, has_component, has_array, has_column = None, False, False, False
        for each in given:
            if (kind := type(each)) is np.ndarray:
                has_array = True
            elif kind is not float and kind is not int:
                world = each if world is None and hasattr(kind, "_compiled") else world
                has_component |= hasattr(kind, "__schema__")
                has_column |= kind is SymbolColumn or kind is TextColumn
                has_array |= has_column or issubclass(kind, np.ndarray)
        if not dialect:
            variant = of_arrays if has_array and world is None and not has_component else system
            if has_column and variant is of_arrays:
                arguments = tuple(map(_as_numbers, arguments))
                named = {name: _as_numbers(each) for name, each in named.items()}
        if named:
            arguments, named = _by_position(function, arguments, named)
        # One component or event, from plain code, is too little work to hand over.
        if named or has_component or (world is None and not variant.has_loop):
            return variant.python(*arguments, **named)
        runtime = runtime_without_a_world() if world is None else world._compiled
        if variant is not system and _may_wrap(function, arguments):
            with np.errstate(over="ignore"):
                return runtime.call(variant, world, arguments)
        return runtime.call(variant, world, arguments)

    call.__compiled__ = mark  # type: ignore[attr-defined]
    return cast(F, call)


def _as_numbers(value: Any) -> Any:
    """A function of arrays sees the codes in a column of text or enums."""
    if not isinstance(value, SymbolColumn):
        return value
    if any(each != code for code, each in enumerate(value.values) if code):
        warn("a function of arrays sees the codes of a text or enum column; say so with .codes")
    return value.codes


def _may_wrap(function: FunctionType, arguments: tuple[Any, ...]) -> bool:
    """In a function of arrays `np.uint64` wraps round with no warning, as hashes rely on."""
    for each in arguments:
        if (each.dtype.type if type(each) in (np.ndarray, Layer) else type(each)) is np.uint64:
            return True
    return "uint64" in function.__code__.co_names


def _by_position(
    function: FunctionType, arguments: tuple[Any, ...], named: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """As many of the named arguments as can be given by position."""
    code, defaults, rest = function.__code__, function.__defaults__ or (), dict(named)
    for index in range(max(len(arguments), code.co_posonlyargcount), code.co_argcount):
        place = index - code.co_argcount + len(defaults)
        if (
            index != len(arguments)
            or not rest
            or (code.co_varnames[index] not in rest and place < 0)
        ):
            break
        arguments += (rest.pop(code.co_varnames[index], defaults[place] if place >= 0 else None),)
    return arguments, rest
