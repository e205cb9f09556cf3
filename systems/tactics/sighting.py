"""Finding another target for one who cannot walk round the wall that hides the nearest."""

import math

from ecs_game import World, compiled
from ecs_game.alliances import allies
from ecs_game.components import Activity, Engage, Fighter, Hold, Position, Spared, Terrain
from ecs_game.neighbours import Nearby
from ecs_game.rules import alive, obstructed, range_of, within

_TICKS_APART = 4
_MOST_TRIED = 64
"""In a larger crowd it tries a sample, and another the next time."""


@compiled
def look_past_walls(world: World) -> None:
    if Terrain not in world:
        return
    thwarted = []
    for entity, activity, fighter, here in world.query(
        Activity, Fighter, Position, without=[Engage]
    ):
        if not (fighter.speed == 0 or world.has(entity, Hold)):
            continue
        target, is_turn = activity.target, (world.ticks + entity) % _TICKS_APART == 0
        if target is None or not is_turn or activity.ready_at > world.ticks:
            continue
        if alive(world, entity) and not allies(world, entity, target):
            there = world.get(target, Position)
            if within(_reach(world, entity), here, there) and obstructed(world, here, there):
                thwarted.append(entity)
    if len(thwarted):
        fighters = Nearby(world, Fighter, without=[Spared])
        for entity in thwarted:
            here = world.get(entity, Position)
            _choose(world, entity, fighters.within(here.x, here.y, _reach(world, entity)))


@compiled
def _choose(world: World, entity: int, others: list[int]) -> None:
    here, least = world.get(entity, Position), math.inf
    stride = len(others) // _MOST_TRIED + 1
    for index in range(world.ticks // _TICKS_APART % stride, len(others), stride):
        other = others[index]
        if other != entity and alive(world, other) and not allies(world, entity, other):
            there = world.get(other, Position)
            dx, dy = there.x - here.x, there.y - here.y
            if dx * dx + dy * dy < least and not obstructed(world, here, there):
                world.get(entity, Activity).target, least = other, dx * dx + dy * dy


@compiled
def _reach(world: World, entity: int) -> float:
    return min(range_of(world, entity), world.get(entity, Fighter).sight)
