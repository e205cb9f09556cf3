"""Schelling's segregation: whoever has too few neighbours of their own group moves away."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from ecs_game import InputError, Limits, Measure, World, batch, compiled, component
from ecs_game.components import Bounds, Shape, TickLimit
from ecs_game.drawing import Backdrop, Canvas, Look, Slider
from ecs_game.grids import Grid

Count = Annotated[int, Limits(at_least=0)]


@component
class Resident:
    group: Annotated[int, Limits(0, 1)] = 0
    happy: bool = False


@dataclass
class Wishes:
    """A resource: a resident wants `alike` of its own group within `radius` cells."""

    radius: Count = 2
    alike: Count = 8


@compiled
def settle(world: World) -> None:
    grid, wishes = world[Grid], world[Wishes]
    for entity, resident in world.query(Resident, shuffle=True):
        neighbours = grid.neighbours(*grid.cell_of(entity), wishes.radius)
        alike = sum(world.get(other, Resident).group == resident.group for other in neighbours)
        resident.happy = alike >= wishes.alike
        if not resident.happy:
            grid.move(entity, *grid.random_empty(world.rng))


def happy(world: World) -> float | None:
    """The share who stayed where they were at their last turn."""
    rows = world.rows(Resident)
    return float(world.column(Resident.happy)[rows].mean()) if len(rows) else None


def plugin(world: World) -> None:
    world.add_system(settle)
    world.declare(Measure("happy", happy))
    world.declare(Slider("Wishes.radius", 1, 5))
    world.declare(Slider("Wishes.alike", 0, 24))
    world.declare(Look(draw))
    world.declare(Backdrop(grid=False))


def scene(
    world: World,
    *,
    size: Annotated[int, Limits(1, 10_000)] = 100,
    residents: Count = 8000,
    radius: Count = 2,
    alike: Count = 8,
) -> None:
    """A mild wish for like neighbours divides a town."""
    if residents >= size * size:
        raise InputError(f"{residents:,} residents leave no empty cell in a town of size {size}")
    world.declare(Slider("size", 10, 300, 10))
    world.declare(Slider("residents", 0, 10_000, 100))
    world[Wishes] = Wishes(radius, alike)
    world[Bounds], world[TickLimit] = Bounds(size, size), TickLimit(100)
    world[Grid] = grid = Grid(size, size, single=True)
    groups = np.arange(residents) % 2
    grid.scatter(world.rng, world.spawn_many(residents, batch(Resident, group=groups)))


def draw(world: World, canvas: Canvas) -> None:
    """The unhappy are smaller."""
    table = world.table(Resident)
    x, y = world[Grid].cells_of(table["entity"])
    colours = np.array([[240, 160, 50], [70, 140, 230]])[table["Resident.group"]]
    sizes = np.where(table["Resident.happy"], 0.5, 0.3)
    canvas.shapes(x + 0.5, y + 0.5, sizes, colours, shape=Shape.SQUARE)
