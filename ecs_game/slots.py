"""A game's saved slots, as its systems and looks see them."""

from ecs_game import World
from ecs_game.components import Slots

__all__ = ["saved_slots"]


def saved_slots(world: World) -> tuple[str, ...]:
    """The names of the slots that exist, the last saved first."""
    return world[Slots].names if Slots in world else ()
