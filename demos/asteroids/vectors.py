"""Points and velocities as complex numbers, which are added and scaled as they are.

Their own product, `abs` and angle differ from one CPU to the next, so those are written out here.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import Ints, World, maths
from ecs_game.components import Body, Position, Velocity
from ecs_game.demos.asteroids.things import FIELD

Vectors: TypeAlias = NDArray[np.complex128]


def vector(given: Position | Velocity) -> complex:
    return complex(given.x, given.y)


def towards(angle: Any) -> Any:
    """The vector of length 1 at an angle. This and the next three take one value or an array."""
    return maths.cos(angle) + 1j * maths.sin(angle)


def turned(given: Any, by: Any) -> Any:
    """The complex product: turned by the angle of `by`, and stretched by its length."""
    along = given.real * by.real - given.imag * by.imag
    return along + 1j * (given.real * by.imag + given.imag * by.real)


def length(given: Any) -> Any:
    return np.sqrt(given.real * given.real + given.imag * given.imag)


def angle_of(given: Any) -> Any:
    return maths.atan2(given.imag, given.real)


def any_direction(world: World) -> complex:
    return complex(towards(world.rng.uniform(0, math.tau)))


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
