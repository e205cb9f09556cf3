"""What both kinds of map come to, and the keys that say what a cell is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from ecs_game import Floats
from ecs_game.components import Terrain
from ecs_game.core.schema.fields import Limits
from ecs_game.paths.terrain import LEAST_COST, MAX_MAP_CELLS
from ecs_game.scenes.places import Place
from ecs_game.scenes.values import convert

GROUND_KEYS: dict[str, Any] = {
    "solid": bool,
    "cost": Annotated[float, Limits(at_least=LEAST_COST)],
    "blocks_shots": bool,
}
_MOST_DRAWS = 50


@dataclass(frozen=True)
class Placement:
    """A group, as `[spawn]` would give it, with a point in metres for each member."""

    table: Mapping[str, Any]
    place: Place
    x: Floats
    y: Floats
    advice: str = ""
    """What to add, if there is no such prefab."""
    classes: Sequence[tuple[Sequence[str], Mapping[str, Any]]] = ()
    """Tables of fields, each of which counts only if one of its names is a component's."""


@dataclass(frozen=True)
class Map:
    terrain: Terrain
    placements: list[Placement]
    files: list[Path] = field(default_factory=list)
    """All that it was read from, but for the scene itself."""


def ground(given: Mapping[str, tuple[Any, Place]], solid: bool = False) -> tuple[float, bool]:
    """A cell's cost and whether it blocks shots, from those of `GROUND_KEYS` that are given."""
    values = {
        key: value if (key, value) == ("cost", math.inf) else convert(value, GROUND_KEYS[key], at)
        for key, (value, at) in given.items()
    }
    cost = values.get("cost", math.inf if values.get("solid", solid) else 1.0)
    if values.get("solid"):
        # Tiled has no way to leave out one property of a class, so a cost beside it is no mistake.
        cost = math.inf
    if values.get("blocks_shots") and cost < math.inf:
        raise given["blocks_shots"][1].error("only a wall can block shots; add solid = true")
    return cost, values.get("blocks_shots", True)


def scattered(
    stream: np.random.Generator, area: Sequence[float], count: int, terrain: Terrain | None
) -> Floats:
    """Random x and y in an area. They avoid walls, unless there is next to nothing else."""
    points = stream.uniform(area[:2], area[2:], (count, 2))
    if terrain:
        found, drawn = points[:0], points
        for _ in range(_MOST_DRAWS):
            x, y = (
                np.clip(drawn / terrain.cell, 0, (terrain.width - 1, terrain.height - 1))
                .astype(int)
                .T
            )
            found = np.concatenate([found, drawn[terrain.cost[y, x] < math.inf]])
            if len(found) >= count:
                break
            drawn = stream.uniform(area[:2], area[2:], (max(count, 1000), 2))
        points[: len(found)] = found[:count]
    return points.T


def require_size(width: int, height: int, place: Place) -> None:
    if not 0 < width * height <= MAX_MAP_CELLS or width < 0:
        side = math.isqrt(MAX_MAP_CELLS)
        raise place.error(
            f"is {width:,} by {height:,} cells; a map has from 1 to {MAX_MAP_CELLS:,} "
            f"({side:,} by {side:,})"
        )
