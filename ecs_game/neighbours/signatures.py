"""Kernels that allocate nothing and have one signature, which is read from their annotations.

Numba would otherwise compile each again for every mix of writable and read-only arrays. With no
arrays of their own they count no references, which makes them much quicker to compile.
"""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeAlias, TypeVar, cast

import numpy as np
from numba import types
from numpy.typing import NDArray

from ecs_game import Bools, Floats, Ints
from ecs_game.core.compiler.kernels import dispatcher

F = TypeVar("F", bound=Callable[..., Any])

Codes: TypeAlias = Annotated[NDArray[np.int32], types.Array(types.int32, 1, "C", readonly=True)]
# These may be written to. Unsigned indices spare Numba's test for an index from the end.
OutFloats: TypeAlias = Annotated[Floats, types.float64[::1]]
OutInts: TypeAlias = Annotated[Ints, types.int64[::1]]
Indices: TypeAlias = Annotated[NDArray[np.uint32], types.uint32[::1]]
FloatRows: TypeAlias = Annotated[Floats, types.float64[:, ::1]]
IntRows: TypeAlias = Annotated[Ints, types.int64[:, ::1]]
IndexRows: TypeAlias = Annotated[NDArray[np.uint32], types.uint32[:, ::1]]

signed = cast(Callable[[Any], int], np.int64)
"""In a kernel, `int` leaves a narrow or unsigned number as it is."""

_PLAIN: dict[object, Any] = {
    bool: types.boolean,
    int: types.int64,
    float: types.float64,
    Bools: types.Array(types.boolean, 1, "C", readonly=True),
    Ints: types.Array(types.int64, 1, "C", readonly=True),
    Floats: types.Array(types.float64, 1, "C", readonly=True),
}


def kernel(function: F) -> F:
    """For Python to call, with contiguous arrays. It is compiled, or loaded, at once."""
    compiled = dispatcher(function, _nrt=False)
    if compiled is not function:
        hints = [each.annotation for each in inspect.signature(function).parameters.values()]
        compiled.compile(
            tuple(_PLAIN[hint] if hint in _PLAIN else hint.__metadata__[0] for hint in hints)
        )
        compiled.disable_compile()
    return cast(F, compiled)


def helper(function: F) -> F:
    """For kernels to call. It is compiled with the first of them that is not on disk."""
    return cast(F, dispatcher(function, _nrt=False, no_cpython_wrapper=True))


def inlined(function: F) -> F:
    return cast(F, dispatcher(function, _nrt=False, no_cpython_wrapper=True, forceinline=True))
