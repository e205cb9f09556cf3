"""Walking on a map. A fighter says where it is going, and `terrain` plans the way."""

import math

from ecs_game import World, compiled
from ecs_game.components import Engage, Fighter, Flying, GoTo, Position, Route, Terrain

_REPLAN_SECONDS = 0.5
_PATIENCE = 0.3
"""The chance that one who is held up stands still until its next turn."""


@compiled
def on_foot(world: World, entity: int) -> bool:
    return Terrain in world and world.has(entity, Route) and not world.has(entity, Flying)


@compiled
def next_stop(world: World, entity: int, x: float, y: float) -> tuple[float, float, bool]:
    """The point to make for on the way to this one, and whether it is the end of a clear way."""
    terrain, route, here = world[Terrain], world.get(entity, Route), world.get(entity, Position)
    cell, clear = _cell(terrain, here.x, here.y), route.clear
    route.due, route.cell = cell != route.cell, cell
    if route.turn_at <= world.ticks:
        _take_turn(world, entity, route, here)
    # An enemy's every step is not worth a new plan, but a new order is.
    if route.due or world.has(entity, GoTo) or world.has(entity, Engage):
        goal = _cell(terrain, x, y)
        if goal != route.goal:
            route.due, route.goal, clear = True, goal, False
    if not route.detour:
        return x, y, clear
    return (here.x, here.y, False) if route.giving_way else (route.via_x, route.via_y, False)


@compiled
def _cell(terrain: Terrain, x: float, y: float) -> int:
    column, row = terrain.cell_at(x, y)
    return row * terrain.width + column


@compiled
def _take_turn(world: World, entity: int, route: Route, here: Position) -> None:
    """By turns, so that a change to the map does not have everybody planned in one tick."""
    period = math.ceil(_REPLAN_SECONDS * world.hz)
    route.due, route.turn_at = True, world.ticks + period - (world.ticks + entity) % period
    pace = world.get(entity, Fighter).speed / world[Terrain].cost_at(here.x, here.y)
    is_held_up = abs(here.x - route.x) + abs(here.y - route.y) < pace * _REPLAN_SECONDS / 4
    # If all pushed all the time, three could wedge each other in a gate for ever.
    route.giving_way = is_held_up and route.detour and world.rng.random() < _PATIENCE
    route.x, route.y = here.x, here.y
