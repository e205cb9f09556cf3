"""What every library is asked to do.

An entity has four components: Position(x, y), Velocity(x, y), Health(current, maximum) and
Level(value).
"""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

DT = 1 / 60

Ids = NDArray[np.int64]
Totals = tuple[int, float, float, float]
"""The number of entities, and the sums of their x, y and health."""


class Values(NamedTuple):
    """The fields of some new entities."""

    x: NDArray[np.float64]
    y: NDArray[np.float64]
    vx: NDArray[np.float64]
    vy: NDArray[np.float64]
    health: NDArray[np.float64]
    maximum: NDArray[np.float64]
    level: NDArray[np.int64]


class Base:
    """One world. A library is handed its input in the form it likes best, before timing starts."""

    floats: ClassVar[str] = "float64"
    cannot: ClassVar[dict[str, str]] = {}
    """Why the library has no way to do a workload."""

    def __init__(self, capacity: int, tags: bool) -> None:
        raise NotImplementedError

    @staticmethod
    def values(values: Values) -> Any:
        return values

    @staticmethod
    def ids(ids: Ids) -> Any:
        return ids

    def spawn(self, values: Any) -> Sequence[int] | Ids:
        """Make entities, ready for the next query, and return their ids."""
        raise NotImplementedError

    def despawn(self, ids: Any) -> None:
        """Delete entities. It need not take effect until the next `spawn`."""
        raise NotImplementedError

    def move(self) -> None:
        """One tick of position += velocity * DT."""
        raise NotImplementedError

    def retag(self, old: Any, new: Any) -> None:
        """Take the tag from some entities, give it to others, and take 1 health from the tagged."""
        raise NotImplementedError

    def totals(self) -> Totals:
        raise NotImplementedError


class OneAtATime(Base):
    """For a library with no calls that take many entities."""

    @staticmethod
    def values(values: Values) -> Any:
        return list(zip(*(column.tolist() for column in values), strict=True))

    @staticmethod
    def ids(ids: Ids) -> Any:
        return ids.tolist()
