"""Whom each fighter goes for in a small battle, where trying every pair beats any search.

It must choose exactly as `targets` does.
"""

import math

from ecs_game import World, compiled
from ecs_game.alliances import allies
from ecs_game.components import (
    Activity,
    Dead,
    FactionMember,
    Fighter,
    Healer,
    Health,
    Position,
    Spared,
    Velocity,
)

_MOST = 128
"""Entities with health. It must stay below the number from which `targets` takes a sample."""
_MOST_ENTITIES = 1000
"""In a larger world, counting would cost more than it could save."""


def are_few(world: World) -> bool:
    return len(world) <= _MOST or (
        len(world) <= _MOST_ENTITIES and len(world.rows(Health)) <= _MOST
    )


@compiled
def choose(world: World) -> bool:
    """Write each living fighter's `Activity.target`. False if there are none."""
    fighters, fair_game = [], []
    for entity, health, here, _, _, _ in world.query(
        Health, Position, Fighter, Velocity, Activity, without=[Dead]
    ):
        if health.current > 0:
            fighters.append(entity)
            if _is_somewhere(here) and not world.has(entity, Spared):
                fair_game.append((entity, here.x, here.y))
    for entity in fighters:
        target = None
        if _is_somewhere(world.get(entity, Position)):
            target = _patient(world, entity) or _nearest_enemy(world, entity, fair_game)
        world.get(entity, Activity).target = target
    return len(fighters) > 0


@compiled
def _nearest_enemy(world: World, entity: int, others: list[tuple[int, float, float]]) -> int | None:
    here, nearest, least = world.get(entity, Position), 0, math.inf
    own_x, own_y = here.x, here.y
    for other, x, y in others:
        squared = (x - own_x) * (x - own_x) + (y - own_y) * (y - own_y)
        is_nearer = squared < least or not nearest
        if is_nearer and other != entity and not allies(world, entity, other):
            nearest, least = other, squared
    return nearest or None


@compiled
def _patient(world: World, entity: int) -> int | None:
    """For a healer, the hurt ally in sight with the least share of its health, and then nearest."""
    if not (world.has(entity, Healer) and world.get(entity, Healer).amount > 0):
        return None
    here, sight = world.get(entity, Position), world.get(entity, Fighter).sight
    patient, least = None, (1.0, 0.0)
    for other, health, there, _ in world.query(Health, Position, FactionMember, without=[Dead]):
        if other != entity and 0 < health.current < health.maximum and _is_somewhere(there):
            dx, dy = there.x - here.x, there.y - here.y
            rank = health.current / health.maximum, dx * dx + dy * dy
            is_seen = sight >= 0 and rank[1] <= sight * sight
            if is_seen and rank < least and allies(world, entity, other):
                patient, least = other, rank
    return patient


@compiled
def _is_somewhere(position: Position) -> bool:
    # Columns are not checked, so a plugin may have left a nan in one.
    return math.isfinite(position.x) and math.isfinite(position.y)
