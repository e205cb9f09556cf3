"""What the `terrain` plugin reads and keeps on each entity."""

from ecs_game import component
from ecs_game.components.space import Position


@component(requires=[Position])
class Barrier:
    """Makes the cell that it stands in a wall until it dies or is despawned: a gate or a tower."""

    blocks_shots: bool = True


@component
class Flying:
    """Walls and costly ground do nothing to it."""


@component
class Footing:
    """Kept by `terrain`: the last place at which a body was known to stand clear of walls."""

    x: float = 0.0
    y: float = 0.0
    cost: float = 1.0
    room: float = 0.0
    """Metres that it can go any way without meeting a wall or other ground; -1 in a wall."""
    stamp: int = -1
    """That of the map on which this was so."""


@component
class Route:
    """Kept by `terrain`: a fighter's way to the cell `goal`. Cells count row by row."""

    goal: int = -1
    cell: int = -1
    clear: bool = False
    """Whether going straight will get it there."""
    detour: bool = False
    via_x: float = 0.0
    via_y: float = 0.0
    """The point to make for, on a detour."""
    due: bool = False
    """Whether it is to be planned again."""
    turn_at: int = 0
    """The tick at which it is due in any case."""
    x: float = 0.0
    y: float = 0.0
    """Where it stood at its last turn, by which it notices that it is held up."""
    giving_way: bool = False
