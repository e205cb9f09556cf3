"""Rocks: their waves, and how they split."""

import math

from ecs_game import World
from ecs_game.components import Position
from ecs_game.demos.asteroids import delays
from ecs_game.demos.asteroids.things import CENTRE, FIELD, Game, Rock, Ship
from ecs_game.demos.asteroids.vectors import any_direction, solid, towards, turned, vector

POINTS = {64.0: 20, 32.0: 50, 16.0: 100}
"""By radius."""
SPEED = 100.0
WAVES = (4, 6, 8, 10, 11)
"""How many rocks each wave has. The last goes on for ever."""
WAVE_SECONDS = 4.0


def spawn(world: World, place: complex, radius: float, direction: complex) -> int:
    rock = Rock(int(world.rng.integers(1 << 16)))
    return world.spawn(rock, *solid(place, direction * SPEED, radius))


def split(world: World, place: complex, radius: float) -> None:
    """Leave the two halves of a rock, if it was big enough. They always draw apart."""
    if radius / 2 in POINTS:
        direction = any_direction(world)
        parting = towards(0.5 + (math.pi / 2 - 0.5) * world.rng.random())
        spawn(world, place, radius / 2, turned(direction, parting))
        spawn(world, place, radius / 2, turned(direction, parting.conjugate()))


def spawn_wave(world: World, wave: int, ship: complex) -> None:
    """The rocks appear half a field from the ship, so that none is ever an ambush."""
    for _ in range(WAVES[min(wave, len(WAVES)) - 1]):
        spawn(world, ship + any_direction(world) * FIELD / 2, max(POINTS), any_direction(world))


def next_wave(world: World) -> None:
    """Send in the next wave, a while after the last rock has gone."""
    if len(world.rows(Rock)):
        return
    for _, game in world.query(Game):
        if game.lives > 0 and delays.waited(world, "wave", WAVE_SECONDS):
            game.wave += 1
            ships = (vector(place) for _, _, place in world.query(Ship, Position))
            spawn_wave(world, game.wave, next(ships, CENTRE))
