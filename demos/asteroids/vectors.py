"""Points and velocities as complex numbers, with which turning is a multiplication."""

import cmath
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import Ints, World
from ecs_game.components import Body, Position, Velocity
from ecs_game.demos.asteroids.things import FIELD

Vectors: TypeAlias = NDArray[np.complex128]


def vector(given: Position | Velocity) -> complex:
    return complex(given.x, given.y)


def towards(angle: float) -> complex:
    return cmath.rect(1.0, angle)


def any_direction(world: World) -> complex:
    return towards(world.rng.uniform(0, math.tau))


def places(world: World, rows: Ints) -> Vectors:
    return world.column(Position.x)[rows] + 1j * world.column(Position.y)[rows]


def velocities(world: World, rows: Ints) -> Vectors:
    return world.column(Velocity.x)[rows] + 1j * world.column(Velocity.y)[rows]


def shortest(offsets: Vectors) -> Vectors:
    """The same offsets, the short way round the field."""
    return offsets - FIELD * (np.rint(offsets.real / FIELD) + 1j * np.rint(offsets.imag / FIELD))


def solid(place: complex, velocity: complex, radius: float) -> tuple[Position, Velocity, Body]:
    """The components of something that moves and collides."""
    position = Position(place.real % FIELD, place.imag % FIELD)
    return position, Velocity(velocity.real, velocity.imag), Body(radius)
