"""What the autopilot can work out about the next few seconds. It changes nothing."""

import math
from typing import NamedTuple

import numpy as np

from ecs_game import Bools, Floats, Ints, World, maths
from ecs_game.components import Body
from ecs_game.demos.asteroids import missiles, ship
from ecs_game.demos.asteroids.vectors import (
    Vectors,
    angle_of,
    length,
    places,
    shortest,
    towards,
    turned,
    velocities,
)

AHEAD = np.linspace(0.1, 2.0, 20)
"""The times, in seconds from now, at which a path is checked."""
_DRAG = -maths.log(ship.COASTING)
_KEPT_AHEAD = maths.exp(-_DRAG * AHEAD)


class Things(NamedTuple):
    """Some of what is on the field. Offsets are from the ship; velocities are over the field."""

    offset: Vectors
    velocity: Vectors
    radius: Floats

    @classmethod
    def seen_from(cls, origin: complex, world: World, rows: Ints) -> "Things":
        offsets = shortest(places(world, rows) - origin)
        return cls(offsets, velocities(world, rows), world.column(Body.radius)[rows])

    def only(self, which: Bools) -> "Things":
        return Things(self.offset[which], self.velocity[which], self.radius[which])


def impacts(targets: Things, start: Vectors, velocity: Vectors, margin: float = 1.0) -> Floats:
    """When each missile (a row) would meet each target (a column), or infinity.

    Only the middle `margin` of a target's radius counts.
    """
    offset = shortest(targets.offset - start[:, None])
    closing = velocity[:, None] - targets.velocity
    speed = np.maximum(length(closing), 1e-9)
    # Turned so that the missile flies along the real axis.
    ahead = turned(offset, closing.conj()) / speed
    room = (targets.radius * margin) ** 2 - ahead.imag**2
    times = (ahead.real - np.sqrt(np.maximum(room, 0))) / speed
    return np.where((room > 0) & (ahead.real > 0), np.maximum(times, 0), np.inf)


def leads(targets: Things, own_velocity: complex, wait: float) -> tuple[Floats, Floats]:
    """For each target, the angle at which to fire after `wait`, and the missile's time to it."""
    drift = targets.velocity - own_velocity
    offset = targets.offset + drift * wait
    distance = np.maximum(length(offset), 1e-9)
    drift = turned(drift, offset.conj()) / distance
    # The missile matches the target's sideways speed, and closes with what it has left.
    share = drift.imag / missiles.SPEED
    sine = np.minimum(np.maximum(share, -1), 1)
    cosine = np.sqrt(1 - sine**2)
    closing = missiles.SPEED * cosine - drift.real
    gap = np.maximum(distance - ship.RADIUS - targets.radius / 2, 0)
    flight = np.where((closing > 0) & (share == sine), gap / np.maximum(closing, 1e-9), np.inf)
    return angle_of(turned(offset, cosine + 1j * sine)), flight


def turn_between(angle: float, courses: Floats) -> Floats:
    """The shorter turn to each course, in radians anticlockwise."""
    return (courses - angle + math.pi) % math.tau - math.pi


def coasting_path(velocity: complex, kept: Floats = _KEPT_AHEAD) -> Vectors:
    """Where the ship is by the time that it has only these shares of its speed left."""
    return velocity * (1 - kept) / _DRAG + 0j


def burning_paths(velocity: complex, angle: float, courses: Floats) -> Vectors:
    """A path (a row) for each course: coast while turning to it, and then thrust."""
    turning = np.minimum(abs(turn_between(angle, courses))[:, None] / ship.TURN, AHEAD)
    burning, kept = AHEAD - turning, maths.exp(-_DRAG * turning)
    drifted = coasting_path(velocity, kept) + velocity * kept * burning
    pushed = towards(courses)[:, None] * ship.THRUST / 2 * burning**2
    return np.asarray(drifted + pushed, np.complex128)


def clearances(threats: Things, paths: Vectors) -> Floats:
    """The gap between hulls, for each path, threat and time."""
    theirs = threats.offset[:, None] + threats.velocity[:, None] * AHEAD
    gaps: Floats = length(theirs - paths[..., None, :]) - (threats.radius + ship.RADIUS)[:, None]
    return gaps
