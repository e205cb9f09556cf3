"""The saucer: it crosses the field in zigzags, firing as it goes."""

import math

from ecs_game import World
from ecs_game.components import Position, Timer, TimerFired, Velocity
from ecs_game.demos.asteroids import delays, missiles
from ecs_game.demos.asteroids.things import FIELD, Game, Saucer, Ship
from ecs_game.demos.asteroids.vectors import (
    angle_of,
    any_direction,
    places,
    shortest,
    solid,
    towards,
    turned,
    vector,
)

RADIUS, SPEED, POINTS = 20.0, 150.0, 200
AWAY_SECONDS = PRESENT_SECONDS = 7.0
ZIGZAG_SECONDS, FIRE_SECONDS = 1.1, 0.5
COURSES = (0.0, 0.0, math.pi / 4, -math.pi / 4)
AIMED_SHARE = 0.25


def next_saucer(world: World) -> None:
    """Send one in after a time without, from each side by turns."""
    if len(world.rows(Saucer)):
        return
    for _, game in world.query(Game):
        if delays.waited(world, "saucer", AWAY_SECONDS):
            direction = -1 if game.saucers % 2 else 1
            game.saucers += 1
            # The left and right edges are one line, since the field wraps.
            body = solid(world.rng.uniform(0, FIELD) * 1j, direction * SPEED, RADIUS)
            saucer = world.spawn(Saucer(direction), *body, delays.lifetime(PRESENT_SECONDS))
            world.spawn(Timer(ZIGZAG_SECONDS, repeat=True, target=saucer, name="zigzag"))
            world.spawn(Timer(FIRE_SECONDS, repeat=True, target=saucer, name="fire"))


def raid(world: World) -> None:
    """Change course, or fire, when one of the saucer's timers says so."""
    for fired in world.read(TimerFired):
        if (saucer := fired.target) is None or not world.has(saucer, Saucer):
            continue
        if fired.name == "zigzag":
            course = COURSES[world.rng.integers(len(COURSES))]
            moving = world.get(saucer, Saucer).direction * SPEED * towards(course)
            world.add(saucer, Velocity(moving.real, moving.imag))
        elif fired.name == "fire":
            aimed = world.rng.random() < AIMED_SHARE and len(world.rows(Ship))
            direction = _aim(world, saucer) if aimed else any_direction(world)
            missiles.fire(world, saucer, direction, hostile=True)


def _aim(world: World, saucer: int) -> complex:
    """The way to fire so that the missile, with the saucer's speed added, heads for the ship.

    It does not lead its target, so a ship that keeps moving is safe.
    """
    offset = shortest(places(world, world.rows(Ship)) - vector(world.get(saucer, Position)))[0]
    line = towards(angle_of(offset))
    sideways = turned(vector(world.get(saucer, Velocity)), line.conjugate()).imag
    sine = min(max(sideways / missiles.SPEED, -1), 1)
    return complex(turned(line, complex(math.sqrt(1 - sine * sine), -sine)))
