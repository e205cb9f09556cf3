"""Craig Reynolds's boids: keep apart, fly alike, stay together.

A plugin written on whole columns, with the neighbour search, a look and a scene of its own.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ecs_game import Floats, Limits, NonNegative, Positive, World, batch, component
from ecs_game.components import Bounds, Edge, MousePressed, Position, Shape, TickLimit, Velocity
from ecs_game.drawing import Backdrop, Canvas, Controls, Layer, Look, Status
from ecs_game.neighbours import around, within

_SQUARE_METRES_EACH = 8
_SCARE_RADIUS = 20.0


@component(requires=[Position, Velocity])
class Boid:
    """Flies at `speed`, and heeds the others within `sight`."""

    speed: Positive = 10.0
    sight: Positive = 4.0


@dataclass
class Urges:
    """A resource: how strongly each rule steers."""

    apart: NonNegative = 14.0
    alike: NonNegative = 2.5
    together: NonNegative = 4.0


def plugin(world: World) -> None:
    world.use("motion")
    world[Urges] = Urges()
    world.add_system(scatter)
    world.add_system(steer, after=scatter)
    world.declare(Look(draw, layer=Layer.UNITS, replaces=[Boid]))
    world.declare(Backdrop("#0d1220", grid=False, clip=True))
    world.declare(Status(lambda world: f"{len(world.rows(Boid)):,} boids"))
    world.declare(Controls(mouse="scatter the flock"))


def scene(world: World, *, count: Annotated[int, Limits(1, 1_000_000)] = 3000) -> None:
    """Thousands of birds find their flocks; click to scatter them."""
    height = float(np.sqrt(count * _SQUARE_METRES_EACH / 1.6))
    world[Bounds] = bounds = Bounds(1.6 * height, height, Edge.WRAP)
    world[TickLimit] = TickLimit(None)
    x, y = world.rng.uniform(0, (bounds.width, bounds.height), (count, 2)).T
    vx, vy = world.rng.normal(0, Boid().speed, (2, count))
    world.spawn_many(count, Boid(), batch(Position, x=x, y=y), batch(Velocity, x=vx, y=vy))


def steer(world: World) -> None:
    rows, urges = world.rows(Boid, Position, Velocity), world[Urges]
    vx, vy = world.column(Velocity.x), world.column(Velocity.y)
    wrap = Bounds in world and world[Bounds].edge is Edge.WRAP
    boid, other, dx, dy = within(world, rows, rows, world.column(Boid.sight), wrap=wrap)

    def total(of_each_pair: Floats) -> Floats:
        return np.bincount(boid, of_each_pair, len(vx)).astype(float)[rows]

    seen = np.maximum(total(np.ones(len(boid))), 1)
    closeness = 1 / np.maximum(dx * dx + dy * dy, 0.01)
    for velocity, offset in (vx, dx), (vy, dy):
        apart = -total(offset * closeness)
        alike = total(velocity[other] - velocity[boid]) / seen
        together = total(offset) / seen
        urge = urges.apart * apart + urges.alike * alike + urges.together * together
        velocity[rows] += urge * world.dt

    to_own_speed = world.column(Boid.speed)[rows] / np.maximum(np.hypot(vx[rows], vy[rows]), 1e-9)
    vx[rows] *= to_own_speed
    vy[rows] *= to_own_speed


def scatter(world: World) -> None:
    """Turn the boids near a click straight away from it."""
    for click in world.read(MousePressed):
        rows = around(world, click.x, click.y, _SCARE_RADIUS, world.rows(Boid, Position, Velocity))
        world.column(Velocity.x)[rows] = world.column(Position.x)[rows] - click.x
        world.column(Velocity.y)[rows] = world.column(Position.y)[rows] - click.y


def draw(world: World, canvas: Canvas) -> None:
    """An arrowhead for each, with its heading as its hue, so that a flock has one colour."""
    rows = world.rows(Boid, Position, Velocity)
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    heading = np.arctan2(world.column(Velocity.y)[rows], world.column(Velocity.x)[rows])
    colour = 170 + 85 * np.cos(heading[:, None] + np.radians([0, 120, 240]))
    canvas.lines(x, y, x - 1.6 * np.cos(heading), y - 1.6 * np.sin(heading), colour, opacity=0.4)
    canvas.shapes(x, y, 0.55, colour, shape=Shape.TRIANGLE, angle=heading)
