"""Where things are. Units are metres and seconds, and y points up."""

import math
from dataclasses import dataclass
from enum import StrEnum

from ecs_game import NonNegative, component


@component
class Position:
    """A point, in metres."""

    x: float = 0.0
    y: float = 0.0


@component
class Velocity:
    """Metres a second."""

    x: float = 0.0
    y: float = 0.0


@component(requires=[Position])
class Offset:
    """With `ChildOf`, where `motion` keeps a child: this many metres from its parent."""

    x: float = 0.0
    y: float = 0.0


@component
class Body:
    """The room that `crowding` keeps for an entity. A fighter without one has radius 0.5."""

    radius: NonNegative = 0.5


class Edge(StrEnum):
    """What `motion` does with something that passes the bounds."""

    OPEN = "open"
    STOP = "stop"
    WRAP = "wrap"


@dataclass(frozen=True)
class Bounds:
    """A resource: the field, from (0, 0) to (width, height)."""

    width: float
    height: float
    edge: Edge = Edge.OPEN

    def __post_init__(self) -> None:
        for name in ("width", "height"):
            if not 0 < (length := getattr(self, name)) < math.inf:
                raise ValueError(f"Bounds.{name} must be a finite number above 0, not {length!r}")
            object.__setattr__(self, name, float(length))
        object.__setattr__(self, "edge", Edge(self.edge))
