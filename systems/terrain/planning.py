"""Giving each fighter whose `Route` is due its next waypoint. `tactics` walks it there."""

import math
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from ecs_game import Ints, World, compiled, in_python
from ecs_game.components import (
    Engage,
    FactionMember,
    Fighter,
    Flying,
    GoTo,
    Position,
    Route,
    Spared,
    Terrain,
)
from ecs_game.paths import Router
from ecs_game.rules import living

_FRONT_SECONDS = 0.5
_ROUTERS: WeakKeyDictionary[World, tuple[int, Router]] = WeakKeyDictionary()
"""Each world's latest, with its map's stamp. It is no state: it only saves searching again."""


@dataclass
class Fronts:
    """A resource: the cells in which each side's enemies stood a moment ago.

    They are state, and flow fields follow from them alone, so a restored world goes on alike.
    """

    until: int = 0
    stamp: int = 0
    cells: dict[tuple[str, ...], tuple[Ints, Ints]] = field(default_factory=dict)
    """Those in the open, and those in walls."""


@compiled(strict=True)
def plan(world: World) -> None:
    """Give each fighter a `Route`, and plan those that are due."""
    if Terrain in world:
        for entity, _ in world.query(Fighter, without=[Route]):
            world.add(entity, Route())
        if any(route.due for _, route, _ in world.query(Route, Position, without=[Flying])):
            _plan_those_due(world)


@in_python
def _plan_those_due(world: World) -> None:
    """Go straight if nothing is in the way, and otherwise by a shared flow field."""
    terrain, router, due = world[Terrain], _router(world), world.column(Route.due)
    rows = (due & world.mask(Route, Position, without=[Flying])).nonzero()[0]
    cells = _cells(world, rows)
    # The map may have been replaced by a smaller one.
    goals = np.minimum(world.column(Route.goal)[rows], terrain.width * terrain.height - 1)
    clear, waypoints = router.straight(cells, goals), np.full(len(rows), -1)
    if len(lost := (~clear).nonzero()[0]):
        waypoints[lost] = _waypoints(world, router, rows[lost], cells[lost], goals[lost])
    world.column(Route.clear)[rows], world.column(Route.detour)[rows] = clear, waypoints >= 0
    y, x = np.divmod(waypoints, terrain.width)
    world.column(Route.via_x)[rows] = (x + 0.5) * terrain.cell
    world.column(Route.via_y)[rows] = (y + 0.5) * terrain.cell
    due[rows] = False


def _router(world: World) -> Router:
    terrain, kept = world[Terrain], _ROUTERS.get(world)
    if kept is None or kept[0] != terrain.stamp:
        kept = _ROUTERS[world] = terrain.stamp, Router(terrain.cost)
    return kept[1]


def _waypoints(world: World, router: Router, rows: Ints, cells: Ints, goals: Ints) -> Ints:
    """One with an order makes for its own goal, and the rest for the nearest enemy by foot."""
    factions, found = world.column(FactionMember.factions), np.full(len(rows), -1)
    sides = np.where(
        world.mask(FactionMember, without=[GoTo, Engage])[rows], factions.codes[rows], 0
    )
    for code in np.flatnonzero(np.bincount(sides)).tolist():
        group = (sides == code).nonzero()[0]
        if not (code and (side := factions.values[code])):
            found[group] = router.towards(cells[group], goals[group])
            continue
        in_the_open, in_walls = _front(world, side)
        found[group] = router.towards_any(cells[group], in_the_open)
        # Gates and towers are for those who have no way to anybody else.
        if len(in_walls) and len(group := group[found[group] < 0]):
            group = group[~np.isin(cells[group], in_the_open, kind="table")]
            found[group] = router.towards_any(cells[group], in_walls)
    return found


def _front(world: World, side: tuple[str, ...]) -> tuple[Ints, Ints]:
    terrain = world[Terrain]
    fronts = world[Fronts] if Fronts in world else None
    if not fronts or fronts.until <= world.ticks or fronts.stamp != terrain.stamp:
        until = world.ticks + math.ceil(_FRONT_SECONDS * world.hz)
        world[Fronts] = fronts = Fronts(until, terrain.stamp)
    if side not in fronts.cells:
        rows, factions = living(world, Fighter), world.column(FactionMember.factions)
        friendly = np.array([not set(side).isdisjoint(each or ()) for each in factions.values])
        allied = world.mask(FactionMember)[rows] & friendly.take(factions.codes[rows], mode="clip")
        held = np.zeros(terrain.cost.size, bool)
        held[_cells(world, rows[~(allied | world.mask(Spared)[rows])])] = True
        cells = np.flatnonzero(held).astype(np.int64)
        walled = terrain.cost.take(cells) == math.inf
        fronts.cells[side] = cells[~walled], cells[walled]
    return fronts.cells[side]


def _cells(world: World, rows: Ints) -> Ints:
    terrain = world[Terrain]
    x = np.clip(world.column(Position.x)[rows] / terrain.cell, 0, terrain.width - 1)
    y = np.clip(world.column(Position.y)[rows] / terrain.cell, 0, terrain.height - 1)
    cells: Ints = y.astype(np.int64) * terrain.width + x.astype(np.int64)
    return cells
