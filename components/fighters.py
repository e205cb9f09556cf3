"""Units that `tactics` plays."""

from dataclasses import field

from ecs_game import NonNegative, component
from ecs_game.components.health import Health
from ecs_game.components.space import Position, Velocity


@component
class Activity:
    """A fighter's last attack or heal, which paces the next and is drawn, and its present aim."""

    ready_at: int = 0
    """The first tick on which it may act again."""
    acted_at: int | None = None
    aim_x: float = 0.0
    aim_y: float = 0.0
    healing: bool = False
    target: int | None = field(default=None, compare=False)
    """Whom it is fighting, marching on or tending. `tactics` writes it anew on every tick."""


@component(requires=[Velocity, Activity, Position, Health])
class Fighter:
    """Walks at `speed` metres a second, and picks targets within `sight` metres."""

    speed: NonNegative = 3.0
    sight: NonNegative = 24.0


@component
class Spared:
    """`tactics` never picks it as a target. It can still be healed, or named in an `Engage`."""
