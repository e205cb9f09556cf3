"""Missiles, which the ship and the saucer fire alike."""

from ecs_game import Ints, World
from ecs_game.components import Body, Position, Velocity
from ecs_game.demos.asteroids.delays import lifetime
from ecs_game.demos.asteroids.things import Missile
from ecs_game.demos.asteroids.vectors import solid, vector

SPEED, SECONDS, RADIUS = 167.0, 3.0, 2.0
MOST = 4
"""In flight at once, for each side."""


def in_flight(world: World, *, hostile: bool) -> Ints:
    """The rows of one side's missiles."""
    rows = world.rows(Missile)
    return rows.compress(world.column(Missile.hostile)[rows] == hostile)


def fire(world: World, shooter: int, direction: complex, *, hostile: bool) -> None:
    """Launch one from the shooter's rim, unless its side has too many in flight."""
    if len(in_flight(world, hostile=hostile)) < MOST:
        rim = vector(world.get(shooter, Position)) + direction * world.get(shooter, Body).radius
        velocity = vector(world.get(shooter, Velocity)) + direction * SPEED
        world.spawn(Missile(hostile), *solid(rim, velocity, RADIUS), lifetime(SECONDS))
