"""A plain opponent: it finishes off the weak, mends real wounds, and otherwise closes in."""

import math

from ecs_game import World
from ecs_game.components import Attack, Heal, Healer, Health, Weapon
from ecs_game.demos.duel.pieces import PARTIES, Step, cell_of, members, party_of
from ecs_game.turns import Offer

_STEP_WORTH = 3.0
"""In points of health: more than a bandage, less than a blow."""


def score(world: World, offer: Offer) -> float:
    match offer.event:
        case Attack(source, target) if party_of(world, target) and world.has(source, Weapon):
            damage = world.get(source, Weapon).damage
            return damage + 10 * min(damage / world.get(target, Health).current, 1)
        case Attack():
            # A tree, which is worth felling only for want of a way round.
            return _STEP_WORTH - 0.5
        case Heal(source, target) if world.has(source, Healer):
            health = world.get(target, Health)
            return min(world.get(source, Healer).amount, health.maximum - health.current)
        case Step(entity, cell):
            before = _distance_to_enemy(world, entity, cell_of(world, entity))
            return _STEP_WORTH + before - _distance_to_enemy(world, entity, cell)
    return 0.0


def _distance_to_enemy(world: World, entity: int, cell: tuple[int, int]) -> float:
    others = [party for party in PARTIES if party != party_of(world, entity)]
    enemies = [enemy for party in others for enemy in members(world, party)]
    return min((math.dist(cell, cell_of(world, enemy)) for enemy in enemies), default=0.0)
