"""The map: what its colours mean, and the way across it."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from ecs_game import World, compiled
from ecs_game.components import Position, Terrain
from ecs_game.demos.defence.things import Keep, Lair, Way
from ecs_game.paths import FlowField

Cell = tuple[int, int]

ROAD, MARSH, BRIDGE, WATER, FOREST = "tan", "olive", "peru", "steelblue", "darkgreen"


def cells_of(world: World, kind: type, without: tuple[type, ...] = ()) -> list[Cell]:
    terrain = world[Terrain]
    return [
        terrain.cell_at(at.x, at.y) for _, at, _ in world.query(Position, kind, without=without)
    ]


def is_firm(terrain: Terrain, cell: Cell) -> bool:
    """Whether it is open grass or road."""
    x, y = cell
    is_open = terrain.cost_of(x, y) < math.inf
    return is_open and terrain.palette[terrain.paint[y, x]] not in (MARSH, BRIDGE)


def survey(world: World) -> None:
    """Find the way again whenever a tower has come or gone."""
    terrain = world[Terrain]
    if Way not in world or world[Way].stamp != terrain.stamp:
        world[Way] = Way(terrain.stamp, FlowField(terrain.cost, cells_of(world, Keep)))


def flow_round(world: World, walls: Iterable[Cell]) -> FlowField:
    """The way to the keep as it would be with these walls too."""
    cost = world[Terrain].cost.copy()
    for x, y in walls:
        cost[y, x] = math.inf
    return _flow(cost.tobytes(), len(cost), tuple(cells_of(world, Keep)))


@functools.lru_cache(maxsize=4)
def _flow(costs: bytes, rows: int, doors: tuple[Cell, ...]) -> FlowField:
    """Kept, since every frame asks about the cell under the pointer."""
    return FlowField(np.frombuffer(costs).reshape(rows, -1), doors)


def routes(world: World, flow: FlowField) -> list[list[Cell]]:
    """From each lair to the keep."""
    return [flow.path(*lair) or [] for lair in cells_of(world, Lair)]


@compiled
def distance(at: Position, x: float, y: float) -> float:
    return math.sqrt((x - at.x) * (x - at.x) + (y - at.y) * (y - at.y))
