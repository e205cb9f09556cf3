"""The benchmark battles, at any size."""

import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ecs_game import World, batch, load_scene
from ecs_game.components import FactionMember, Fighter, Position

MELEE = Path(__file__).with_name("melee.toml")
_SQUARE_METRES_A_UNIT = 25
_SHARES = {"red_knights": 0.35, "red_archers": 0.15, "blue_knights": 0.35, "blue_archers": 0.15}


def melee(units: int, seed: int | None = None) -> World:
    """Two armies mixed evenly, at the same density whatever their size."""
    side = math.sqrt(units * _SQUARE_METRES_A_UNIT)
    settings: dict[str, object] = {"size": [side, side]}
    for group, share in _SHARES.items():
        settings[f"spawn.{group}.count"] = round(units * share)
        settings[f"spawn.{group}.area"] = [0, 0, side, side]
    return load_scene(MELEE, seed=seed, set=settings)


def armies_apart(units: int) -> World:
    """Two armies, each on 100 m by 100 m however many they are, and out of each other's sight."""
    world, rng = melee(units), np.random.default_rng(1)
    blue = world.column(FactionMember.factions) == ("blue",)
    world.column(Position.x)[:] = rng.uniform(0, 100, len(world)) + 300 * blue
    world.column(Position.y)[:] = rng.uniform(0, 100, len(world))
    return world


def many_factions(units: int) -> World:
    world = melee(units)
    names = [f"faction {row % 1000}" for row in range(len(world))]
    world.add(world.entities(world.rows(Fighter)), batch(FactionMember, factions=names))
    return world


def one_far_away(units: int) -> World:
    world = melee(units)
    world.column(Position.x)[0] = world.column(Position.y)[0] = 1e6
    return world


def one_point(units: int) -> World:
    world = melee(units)
    world.column(Position.x)[:] = world.column(Position.y)[:] = 0
    return world


AWKWARD: dict[str, Callable[[int], World]] = {
    "two dense armies out of sight": armies_apart,
    "1,000 factions": many_factions,
    "one unit 1,000,000 m away": one_far_away,
    "all on one point": one_point,
}
