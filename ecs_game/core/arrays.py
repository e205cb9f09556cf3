"""Names for the arrays that the engine hands out."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

A = TypeVar("A", bound=Array)


def read_only(array: A) -> A:
    """Lock an array that several readers share."""
    array.setflags(write=False)
    return array
