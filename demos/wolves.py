"""Wolves eat sheep and sheep eat grass. Animals act one at a time, in a new order every tick."""

from dataclasses import dataclass
from typing import Annotated

from ecs_game import Bools, Limits, Measure, World, batch, compiled, component
from ecs_game.components import Bounds, Shape, TickLimit
from ecs_game.drawing import Backdrop, Canvas, Look, Slider
from ecs_game.grids import Grid

GRASS_MEAL, SHEEP_MEAL = 5, 13
Count = Annotated[int, Limits(at_least=0)]
Chance = Annotated[float, Limits(0, 1)]


@component
class Sheep:
    energy: float = GRASS_MEAL


@component
class Wolf:
    energy: float = SHEEP_MEAL


@dataclass
class Rates:
    """A resource: each animal's chance of a birth in a tick, and the ticks that grass takes."""

    sheep_births: Chance = 0.4
    wolf_births: Chance = 0.2
    regrowth: Annotated[int, Limits(1, 1_000_000)] = 10


@compiled
def graze(world: World) -> None:
    grid, rates = world[Grid], world[Rates]
    for entity, sheep in world.query(Sheep, shuffle=True):
        x, y = grid.random_neighbour(world.rng, *grid.cell_of(entity))
        grid.move(entity, x, y)
        sheep.energy -= 1
        if grid["grown_at"][y, x] <= world.ticks:
            grid["grown_at"][y, x] = world.ticks + rates.regrowth
            sheep.energy += GRASS_MEAL
        if sheep.energy < 1:
            world.despawn(entity)
        elif world.rng.random() < rates.sheep_births:
            sheep.energy /= 2
            grid.move(world.spawn(Sheep(sheep.energy)), x, y)


@compiled
def hunt(world: World) -> None:
    grid, rates = world[Grid], world[Rates]
    for entity, wolf in world.query(Wolf, shuffle=True):
        x, y = grid.random_neighbour(world.rng, *grid.cell_of(entity))
        prey = [e for e in grid.at(x, y) if world.has(e, Sheep) and not world.despawning(e)]
        grid.move(entity, x, y)
        wolf.energy -= 1
        if prey:
            world.despawn(prey[world.rng.integers(len(prey))])
            wolf.energy += SHEEP_MEAL
        if wolf.energy < 0:
            world.despawn(entity)
        elif world.rng.random() < rates.wolf_births:
            wolf.energy /= 2
            grid.move(world.spawn(Wolf(wolf.energy)), x, y)


def grass(world: World) -> Bools:
    """Where it is grown. The layer holds the tick at which each cell's is back."""
    return world[Grid]["grown_at"] <= world.ticks


def plugin(world: World) -> None:
    world.add_system(graze)
    world.add_system(hunt, after=graze)
    world.declare(Measure("sheep", lambda world: len(world.rows(Sheep))))
    world.declare(Measure("wolves", lambda world: len(world.rows(Wolf))))
    world.declare(Measure("grass", lambda world: grass(world).sum()))
    world.declare(Slider("Rates.sheep_births", 0, 1))
    world.declare(Slider("Rates.wolf_births", 0, 1))
    world.declare(Slider("Rates.regrowth", 1, 100))
    world.declare(Look(draw))
    world.declare(Backdrop(grid=False))


def scene(
    world: World,
    *,
    size: Annotated[int, Limits(1, 10_000)] = 100,
    sheep: Count = 1000,
    wolves: Count = 500,
    sheep_births: Chance = 0.4,
    wolf_births: Chance = 0.2,
    regrowth: Annotated[int, Limits(1, 1_000_000)] = 10,
) -> None:
    """Wolves, sheep and grass rise and fall in turn."""
    world.declare(Slider("sheep", 0, 5000, 50))
    world.declare(Slider("wolves", 0, 2500, 25))
    rng = world.rng
    world[Rates] = Rates(sheep_births, wolf_births, regrowth)
    world[Bounds], world[TickLimit] = Bounds(size, size), TickLimit(500)
    world[Grid] = grid = Grid(size, size, wrap=True)
    eaten = rng.random((size, size)) < 0.5
    grid.add_layer("grown_at", eaten * rng.integers(1, regrowth + 1, eaten.shape))
    for kind, count, meal in (Sheep, sheep, GRASS_MEAL), (Wolf, wolves, SHEEP_MEAL):
        energy = rng.uniform(1, 2 * meal, count)
        grid.scatter(rng, world.spawn_many(count, batch(kind, energy=energy)))


def draw(world: World, canvas: Canvas) -> None:
    canvas.grid(grass(world), palette=["#a68b5e", "#5f9c4a"])
    for kind, colour, shape in (Sheep, "#ffffff", Shape.CIRCLE), (Wolf, "#15151e", Shape.TRIANGLE):
        x, y = world[Grid].cells_of(world.entities(world.rows(kind)))
        canvas.shapes(x + 0.5, y + 0.5, 0.45, colour, shape=shape)
