"""Walking on a map. A fighter says where it is going, and `terrain` plans the way."""

import math

from ecs_game import World, compiled
from ecs_game.components import Fighter, Flying, Position, Route, Terrain

_REPLAN_SECONDS = 0.25
_PATIENCE = 0.3
"""The chance that one who is held up stands still until its next turn."""


@compiled
def on_foot(world: World, entity: int) -> bool:
    return Terrain in world and world.has(entity, Route) and not world.has(entity, Flying)


@compiled
def next_stop(world: World, entity: int, x: float, y: float) -> tuple[float, float, bool]:
    """The point to make for on the way to this one, and whether it is the end of a clear way."""
    terrain, route, here = world[Terrain], world.get(entity, Route), world.get(entity, Position)
    column, row = terrain.cell_at(here.x, here.y)
    goal_column, goal_row = terrain.cell_at(x, y)
    cell, goal = row * terrain.width + column, goal_row * terrain.width + goal_column
    clear = route.clear and goal == route.goal
    # By turns, so that a change to the map does not have everybody planned in one tick.
    is_turn = (world.ticks + entity) % math.ceil(_REPLAN_SECONDS * world.hz) == 0
    route.due = is_turn or cell != route.cell or goal != route.goal
    route.cell, route.goal = cell, goal
    if is_turn:
        _give_way_if_held_up(world, entity, route, here)
    if route.waypoint < 0:
        return x, y, clear
    if route.giving_way:
        return here.x, here.y, False
    x, y = terrain.centre(route.waypoint % terrain.width, route.waypoint // terrain.width)
    return x, y, False


@compiled
def _give_way_if_held_up(world: World, entity: int, route: Route, here: Position) -> None:
    """If all pushed all the time, three could wedge each other in a gate for ever."""
    pace = world.get(entity, Fighter).speed / world[Terrain].cost_at(here.x, here.y)
    is_held_up = abs(here.x - route.x) + abs(here.y - route.y) < pace * _REPLAN_SECONDS / 4
    route.giving_way = is_held_up and route.waypoint >= 0 and world.rng.random() < _PATIENCE
    route.x, route.y = here.x, here.y
