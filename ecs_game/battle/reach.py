"""Whether a weapon reaches. `tactics` and `combat` both ask, and must get the same answer."""

from ecs_game import World
from ecs_game.components import Position, Terrain, Weapon

_BARE_RANGE = Weapon().range


def within(metres: float, here: Position, there: Position) -> bool:
    """Whether two positions are no further apart than this."""
    dx, dy = there.x - here.x, there.y - here.y
    return dx * dx + dy * dy <= metres * metres


def range_of(world: World, entity: int) -> float:
    """How far an entity's blows reach, with its `Weapon` or without one."""
    return world.get(entity, Weapon).range if world.has(entity, Weapon) else _BARE_RANGE


def obstructed(world: World, here: Position, there: Position) -> bool:
    """Whether a wall stands in the way of a blow."""
    return Terrain in world and not world[Terrain].clear_shot(here.x, here.y, there.x, there.y)
