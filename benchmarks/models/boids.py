"""The standard boids. Birds act one at a time, and each sees where the earlier ones have flown."""

import math

import numpy as np

from ecs_game import Measure, World, batch, compiled, component
from ecs_game.components import Bounds, Edge, Position, Shape
from ecs_game.drawing import Canvas, Look
from ecs_game.neighbours import Nearby

COHERE, MATCH, SEPARATE, TOO_CLOSE, SPEED = 0.03, 0.05, 0.015, 1.0, 1.0


@component(requires=[Position])
class Bird:
    """Its heading has a length of 1."""

    x: float = 1.0
    y: float = 0.0
    sight: float = 5.0


@compiled
def fly(world: World) -> None:
    nearby, bounds = Nearby(world, Bird, wrap=True), world[Bounds]
    for entity, bird, here in world.query(Bird, Position, shuffle=True):
        seen, x, y = 0, 0.0, 0.0
        # The index is from the start of the tick, and a bird may have flown into sight since.
        for other in nearby.within(here.x, here.y, bird.sight + SPEED):
            there, heading = world.get(other, Position), world.get(other, Bird)
            dx, dy = nearby.offset(here.x, here.y, there.x, there.y)
            squared = dx * dx + dy * dy
            if other != entity and squared <= bird.sight * bird.sight:
                pull = COHERE - SEPARATE if squared < TOO_CLOSE * TOO_CLOSE else COHERE
                seen, x, y = (
                    seen + 1,
                    x + (pull * dx + MATCH * heading.x),
                    y + (pull * dy + MATCH * heading.y),
                )
        x, y = bird.x + x / max(seen, 1), bird.y + y / max(seen, 1)
        length = math.sqrt(x * x + y * y)
        bird.x, bird.y = x / length, y / length
        here.x = (here.x + SPEED * bird.x) % bounds.width
        here.y = (here.y + SPEED * bird.y) % bounds.height


def alignment(world: World) -> float:
    """The length of the mean heading: 1 when all fly the same way."""
    birds = world.table(Bird)
    return math.hypot(birds["Bird.x"].mean(), birds["Bird.y"].mean())


def plugin(world: World) -> None:
    world.add_system(fly)
    world.declare(Measure("alignment", alignment))
    world.declare(Look(draw, replaces=[Bird]))


def scene(world: World, *, size: float = 150, birds: int = 400, sight: float = 15) -> None:
    world[Bounds] = Bounds(size, size, Edge.WRAP)
    x, y = world.rng.uniform(0, size, (2, birds))
    east, north = world.rng.uniform(-1, 1, (2, birds))
    length = np.sqrt(east * east + north * north)
    headings = batch(Bird, x=east / length, y=north / length, sight=sight)
    world.spawn_many(birds, headings, batch(Position, x=x, y=y))


def draw(world: World, canvas: Canvas) -> None:
    birds = world.table(Bird, Position)
    x, y, angle = (
        birds["Position.x"],
        birds["Position.y"],
        np.arctan2(birds["Bird.y"], birds["Bird.x"]),
    )
    canvas.shapes(x, y, 1.0, "skyblue", shape=Shape.TRIANGLE, angle=angle)
