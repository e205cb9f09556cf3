"""The autopilot. It has the player's controls and no more, and thinks ten times a second."""

import math

import numpy as np

from ecs_game import Bools, Floats, World, maths
from ecs_game.components import Position, Timer, TimerFired, Velocity
from ecs_game.demos.asteroids import foresight, missiles
from ecs_game.demos.asteroids.foresight import AHEAD, Things
from ecs_game.demos.asteroids.ship import RADIUS, TURN
from ecs_game.demos.asteroids.things import Game, Mode, Rock, Saucer, Ship
from ecs_game.demos.asteroids.vectors import length, towards, vector

THINK_SECONDS = 0.1
_COURSES = np.linspace(0, math.tau, 16, endpoint=False)
_COMFORT = 30.0
"""A gap between hulls that is wide enough."""
_CAUTION = maths.exp(-1.5 * AHEAD)
"""The further ahead a danger is, the less it counts."""
_TOLERABLE = 0.05
_LONGEST_SHOT = 0.9 * missiles.SECONDS


def clock() -> Timer:
    """The Game has this during the demonstration. The autopilot thinks each time it fires."""
    return Timer(THINK_SECONDS, repeat=True, name="think")


def autopilot(world: World) -> None:
    """Fly the ship in the demonstration."""
    due = any(fired.name == "think" for fired in world.read(TimerFired))
    if not any(game.mode is Mode.DEMO for _, game in world.query(Game)):
        return
    for _, ship, place, velocity in world.query(Ship, Position, Velocity):
        ship.fire = False
        if due:
            _think(world, ship, vector(place), vector(velocity))
        turn = math.remainder(ship.course - ship.angle, math.tau) / (TURN * world.dt)
        ship.turn = min(max(turn, -1.0), 1.0)


def _think(world: World, ship: Ship, place: complex, velocity: complex) -> None:
    prey = (world.mask(Rock) | world.mask(Saucer)).nonzero()[0]
    targets = Things.seen_from(place, world, prey)
    doomed = _doomed(world, place, targets)
    spare = missiles.MOST - len(missiles.in_flight(world, hostile=False))
    ship.fire = _would_hit(targets, doomed, ship.angle, velocity, spare)

    dangers = np.concatenate([world.rows(Rock), missiles.in_flight(world, hostile=True)])
    threats = Things.seen_from(place, world, dangers)
    if (course := _escape(threats, ship.angle, velocity)) is not None:
        ship.course = course
        ship.thrust = abs(math.remainder(course - ship.angle, math.tau)) < 0.6
    elif not doomed.all():
        _hunt(ship, targets.only(~doomed), velocity)
    else:
        ship.thrust = False


def _doomed(world: World, place: complex, targets: Things) -> Bools:
    """Which targets a missile is already on its way to."""
    doomed = np.zeros(len(targets.radius), bool)
    if len(rows := missiles.in_flight(world, hostile=False)) and len(doomed):
        shots = Things.seen_from(place, world, rows)
        times = foresight.impacts(targets, shots.offset, shots.velocity)
        left = missiles.SECONDS * (1 - world.column(Timer.progress)[rows])
        doomed[times.argmin(axis=1)[times.min(axis=1) < left]] = True
    return doomed


def _would_hit(targets: Things, doomed: Bools, angle: float, velocity: complex, spare: int) -> bool:
    """Whether a shot now is worth a missile. The last is kept for something close."""
    if not spare or doomed.all():
        return False
    nose = np.array([towards(angle)])
    times = foresight.impacts(targets, nose * RADIUS, velocity + nose * missiles.SPEED, 0.9)[0]
    return bool(times[~doomed].min() < (_LONGEST_SHOT if spare > 1 else 1.2))


def _escape(threats: Things, angle: float, velocity: complex) -> float | None:
    """The course on which to thrust, if coasting is dangerous and that is clearly better."""
    staying = _danger(foresight.clearances(threats, foresight.coasting_path(velocity)))
    if staying < _TOLERABLE:
        return None
    courses = angle + _COURSES
    near = threats.only(length(threats.offset) < 550)
    fleeing = _danger(foresight.clearances(near, foresight.burning_paths(velocity, angle, courses)))
    fleeing += 0.01 * abs(foresight.turn_between(angle, courses))
    return float(courses[fleeing.argmin()]) if fleeing.min() < 0.8 * staying else None


def _danger(gaps: Floats) -> Floats:
    closeness = np.minimum(np.maximum(1 - gaps / _COMFORT, 0), 1.5)
    danger: Floats = (closeness**2 * _CAUTION).sum(axis=(-2, -1))
    return danger


def _hunt(ship: Ship, targets: Things, velocity: complex) -> None:
    """Turn to whatever can be hit soonest, and go after it if it is out of range."""
    angles, flights = foresight.leads(targets, velocity, THINK_SECONDS)
    turns = abs(foresight.turn_between(ship.angle, angles))
    best = (np.minimum(flights, 10 + length(targets.offset) / 100) + 2 * turns / TURN).argmin()
    ship.course = float(angles[best])
    ship.thrust = bool(
        flights[best] > _LONGEST_SHOT and turns[best] < 0.4 and length(velocity) < 120
    )
