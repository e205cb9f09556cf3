"""Craig Reynolds's boids: keep apart, fly alike, stay together.

A plugin with a neighbour search, a look and a scene of its own.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ecs_game import Limits, NonNegative, Positive, World, batch, compiled, component, maths
from ecs_game.components import Bounds, Edge, MousePressed, Position, Shape, TickLimit, Velocity
from ecs_game.drawing import Backdrop, Canvas, Controls, Layer, Look, Slider, Status
from ecs_game.neighbours import Nearby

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
    world.declare(Slider("Urges.apart", 0, 50, 0.5))
    world.declare(Slider("Urges.alike", 0, 10))
    world.declare(Slider("Urges.together", 0, 20))
    world.declare(Look(draw, layer=Layer.UNITS, replaces=[Boid]))
    world.declare(Backdrop("#0d1220", grid=False, clip=True))
    world.declare(Status(lambda world: f"{len(world.rows(Boid)):,} boids"))
    world.declare(Controls(mouse="scatter the flock"))


def scene(world: World, *, count: Annotated[int, Limits(1, 1_000_000)] = 3000) -> None:
    """Thousands of birds find their flocks; click to scatter them."""
    world.declare(Slider("count", 100, 20_000, 100))
    height = float(np.sqrt(count * _SQUARE_METRES_EACH / 1.6))
    world[Bounds] = bounds = Bounds(1.6 * height, height, Edge.WRAP)
    world[TickLimit] = TickLimit(None)
    x, y = world.rng.uniform(0, (bounds.width, bounds.height), (count, 2)).T
    # Rounded, since the last bit of a rare draw comes from the system's C library.
    vx, vy = world.rng.normal(0, Boid().speed, (2, count)).round(11)
    world.spawn_many(count, Boid(), batch(Position, x=x, y=y), batch(Velocity, x=vx, y=vy))


@compiled
def steer(world: World) -> None:
    """All decide before any turns, so that the order does not matter."""
    nearby = Nearby(world, Boid, Velocity, wrap=Bounds in world and world[Bounds].edge is Edge.WRAP)
    wishes = []
    for entity, boid, _, velocity in world.query(Boid, Position, Velocity):
        x, y = _urge(world, nearby, entity)
        x, y = velocity.x + x * world.dt, velocity.y + y * world.dt
        to_own_speed = boid.speed / max(maths.hypot(x, y), 1e-9)
        wishes.append((velocity, x * to_own_speed, y * to_own_speed))
    for velocity, x, y in wishes:
        velocity.x, velocity.y = x, y


@compiled
def _urge(world: World, nearby: Nearby, entity: int) -> tuple[float, float]:
    urges, here, own = world[Urges], world.get(entity, Position), world.get(entity, Velocity)
    seen, apart_x, apart_y, join_x, join_y = 0, 0.0, 0.0, 0.0, 0.0
    for other in nearby.within(here.x, here.y, world.get(entity, Boid).sight):
        if other != entity:
            there, theirs = world.get(other, Position), world.get(other, Velocity)
            dx, dy = nearby.offset(here.x, here.y, there.x, there.y)
            push = urges.apart / max(dx * dx + dy * dy, 0.01)
            seen, apart_x, apart_y = seen + 1, apart_x - push * dx, apart_y - push * dy
            join_x += urges.alike * (theirs.x - own.x) + urges.together * dx
            join_y += urges.alike * (theirs.y - own.y) + urges.together * dy
    return apart_x + join_x / max(seen, 1), apart_y + join_y / max(seen, 1)


@compiled
def scatter(world: World) -> None:
    """Turn the boids near a click straight away from it."""
    for click in world.read(MousePressed):
        for _, _, position, velocity in world.query(Boid, Position, Velocity):
            dx, dy = position.x - click.x, position.y - click.y
            if maths.hypot(dx, dy) <= _SCARE_RADIUS:
                velocity.x, velocity.y = dx, dy


def draw(world: World, canvas: Canvas) -> None:
    """An arrowhead for each, with its heading as its hue, so that a flock has one colour."""
    rows = world.rows(Boid, Position, Velocity)
    x, y = world.column(Position.x)[rows], world.column(Position.y)[rows]
    heading = np.arctan2(world.column(Velocity.y)[rows], world.column(Velocity.x)[rows])
    colour = 170 + 85 * np.cos(heading[:, None] + np.radians([0, 120, 240]))
    canvas.lines(x, y, x - 1.6 * np.cos(heading), y - 1.6 * np.sin(heading), colour, opacity=0.4)
    canvas.shapes(x, y, 0.55, colour, shape=Shape.TRIANGLE, angle=heading)
