"""Units that `tactics` plays."""

from ecs_game import NonNegative, component
from ecs_game.components.health import Health
from ecs_game.components.space import Position, Velocity


@component
class Activity:
    """A fighter's last attack or heal: it paces the next one, and the view draws it."""

    ready_at: int = 0
    """The first tick on which it may act again."""
    acted_at: int | None = None
    aim_x: float = 0.0
    aim_y: float = 0.0
    healing: bool = False


@component(requires=[Velocity, Activity, Position, Health])
class Fighter:
    """Walks at `speed` metres a second, and picks targets within `sight` metres."""

    speed: NonNegative = 3.0
    sight: NonNegative = 24.0
