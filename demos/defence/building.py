"""Buying, improving and selling towers."""

import math
from collections.abc import Sequence

from ecs_game import World
from ecs_game.components import Barrier, Flying, Level, Position, Sprite, Terrain, Weapon
from ecs_game.demos.defence.ground import Cell, cells_of, flow_round, is_firm
from ecs_game.demos.defence.looks import sprite
from ecs_game.demos.defence.things import (
    Build,
    Foe,
    Game,
    Happened,
    Keep,
    Lair,
    Sell,
    Tower,
    Upgrade,
)
from ecs_game.scenes import prefab

TOP_LEVEL = 3


def blueprint(world: World, name: str) -> tuple[Tower, Weapon | None]:
    parts = {type(part): part for part in prefab(world, name)}
    return parts[Tower], parts.get(Weapon)


def tower_at(world: World, cell: Cell) -> int | None:
    towers = world.query(Position, Tower)
    return next((each for each, at, _ in towers if (at.x // 1, at.y // 1) == cell), None)


def objection(world: World, name: str, cell: Cell, begun: Sequence[Cell] = ()) -> str:
    """Why it cannot be built there, or "". `begun` are towers that are not on the map yet."""
    terrain, lairs, doors = world[Terrain], cells_of(world, Lair), cells_of(world, Keep)
    if not is_firm(terrain, cell) or cell in (*lairs, *doors, *begun):
        return "You cannot build there"
    if blueprint(world, name)[0].price > world[Game].gold:
        return "Not enough gold"
    if cell in (walkers := cells_of(world, Foe, without=(Flying,))):
        return "A foe is in the way"
    flow = flow_round(world, [cell, *begun])
    if any(flow.distance(*start) == math.inf for start in lairs + walkers):
        return "That would seal the way"
    return ""


def build(world: World) -> None:
    begun: list[Cell] = []
    for order in world.read(Build):
        cell, (x, y) = (order.x, order.y), world[Terrain].centre(order.x, order.y)
        if reason := objection(world, order.name, cell, begun):
            world.send(Happened("refusal", x, y, reason))
            continue
        tower, _ = blueprint(world, order.name)
        tower.name, tower.spent = order.name, tower.price
        world[Game].gold -= tower.price
        look, wall = sprite(f"{order.name} 1", world.ticks), Barrier(blocks_shots=False)
        world.spawn(*prefab(world, order.name, tower, Position(x, y), look, wall))
        world.send(Happened("build", x, y))
        begun.append(cell)


def upgrade_price(world: World, tower: int) -> int | None:
    """None if it can get no better."""
    level = world.get(tower, Level).value
    if level >= TOP_LEVEL or not world.has(tower, Weapon):
        return None
    return world.get(tower, Tower).price * (4 * level + 1) // 4


def improved(weapon: Weapon) -> Weapon:
    return Weapon(weapon.damage * 1.9, weapon.range + 0.35, weapon.cooldown * 0.9, weapon.kind)


def upgrade(world: World) -> None:
    # Once each, however many times it was asked for in this tick.
    for entity in dict.fromkeys(order.tower for order in world.read(Upgrade)):
        if not world.has(entity, Tower) or (price := upgrade_price(world, entity)) is None:
            continue
        tower, level = world.get(entity, Tower), world.get(entity, Level)
        at = world.get(entity, Position)
        if price > world[Game].gold:
            world.send(Happened("refusal", at.x, at.y, "Not enough gold"))
            continue
        world[Game].gold -= price
        tower.spent, level.value = tower.spent + price, level.value + 1
        world.add(entity, improved(world.get(entity, Weapon)))
        world.get(entity, Sprite).play(f"{tower.name} {level.value}", world.ticks)
        world.send(Happened("level", at.x, at.y, f"Level {level.value}"))


def refund(world: World, tower: int) -> int:
    return world.get(tower, Tower).spent * 3 // 4


def sell(world: World) -> None:
    for order in world.read(Sell):
        if world.has(order.tower, Tower) and not world.despawning(order.tower):
            at, gold = world.get(order.tower, Position), refund(world, order.tower)
            world[Game].gold += gold
            world.send(Happened("sale", at.x, at.y, f"+{gold}"))
            world.despawn(order.tower)
