"""Who is still alive. Health may have run out before `combat` has added `Dead`."""

from ecs_game import Ints, World
from ecs_game.components import Dead, Health, Position


def alive(world: World, entity: int) -> bool:
    """Whether the entity is in the world, and has health left."""
    return (
        world.has(entity, Health)
        and world.get(entity, Health).current > 0
        and not world.has(entity, Dead)
    )


def living(world: World, *kinds: type) -> Ints:
    """The rows of the living that have a position and these components."""
    placed = world.mask(*kinds, Health, Position, without=[Dead])
    return (placed & (world.column(Health.current) > 0)).nonzero()[0]
