"""Names for the arrays that the engine hands out, and small questions about NumPy's values."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

A = TypeVar("A", bound=Array)


def is_whole(value: object, least: int) -> bool:
    """Whether it is an integer, Python's or NumPy's, of `least` or more. True is not one."""
    return isinstance(value, int | np.integer) and type(value) is not bool and int(value) >= least


def read_only(array: A) -> A:
    """Lock an array that several readers share."""
    array.setflags(False)  # type: ignore[call-arg]  # Naming `write` doubles the cost.
    return array


def handed_out(array: A) -> A:
    """As `read_only`, but for an empty array, which `rng.permutation` shuffles in place."""
    if array.size:
        array.setflags(False)  # type: ignore[call-arg]
    return array


# On a short array, `min`, `max` and `all` each take several times as long as these.


def lowest(array: Array) -> Any:
    """The least item of an array that is not empty, or nan if it holds one."""
    return array.item(array.argmin())


def highest(array: Array) -> Any:
    return array.item(array.argmax())


def all_true(mask: Bools) -> bool:
    return not mask.size or mask.item(mask.argmin())
