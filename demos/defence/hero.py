"""The hero. `tactics` does his walking and striking, by the orders that these systems give."""

import math

from ecs_game import World
from ecs_game.components import (
    Damage,
    Died,
    Engage,
    Flying,
    GoTo,
    Health,
    Killed,
    Level,
    Position,
    Recover,
    Stunned,
    Terrain,
    Weapon,
)
from ecs_game.demos.defence.ground import cells_of, distance
from ecs_game.demos.defence.looks import sprite
from ecs_game.demos.defence.things import Career, Foe, Happened, Hero, Keep, Order, Stomp
from ecs_game.paths import shortest_path
from ecs_game.scenes import prefab

STOMP_RANGE, STOMP_SECONDS, _STUN_SECONDS = 2.5, 20.0, 2.5
_RETURN_SECONDS = 12.0
_GUARDED, _LEASH, _PICKED = 2.0, 3.0, 0.6
"""How near his post a foe must come, how far he follows it, and how near a click must be."""
_KILLS_FOR_LEVELS = (4, 12, 26, 45)
_RESTING_SHARE = 0.08
"""Of his health, which comes back in each second that he is not fighting."""


def level_of(career: Career) -> int:
    return 1 + sum(career.kills >= kills for kills in _KILLS_FOR_LEVELS)


def muster(world: World) -> None:
    """He comes out of the keep at the start, and a while after each death."""
    career = world[Career]
    career.stomps_in = max(career.stomps_in - world.dt, 0)
    career.returns_in = max(career.returns_in - world.dt, 0)
    if career.returns_in == 0 and not len(world.rows(Hero)):
        x, y = world[Terrain].centre(*cells_of(world, Keep)[0])
        post = Hero(*world[Terrain].standing_place(x - 2, y, 0.5))
        world.spawn(*prefab(world, "hero", post, Position(x, y), sprite("hero", world.ticks)))


def obey(world: World) -> None:
    terrain = world[Terrain]
    for order in world.read(Order)[-1:]:
        for entity, hero, at in world.query(Hero, Position):
            x, y = terrain.standing_place(order.x, order.y, 0.3)
            if not shortest_path(terrain.cost, terrain.cell_at(at.x, at.y), terrain.cell_at(x, y)):
                world.send(Happened("refusal", order.x, order.y, "He cannot get there"))
                continue
            quarry = _nearest_walker(world, order.x, order.y, _PICKED)
            hero.post_x, hero.post_y, hero.hunting = x, y, quarry is not None
            if world.has(entity, other := Engage if quarry is None else GoTo):
                world.remove(entity, other)
            world.add(entity, GoTo(x, y) if quarry is None else Engage(quarry))


def guard(world: World) -> None:
    for entity, hero, at, health in world.query(Hero, Position, Health, without=[GoTo]):
        if world.has(entity, Engage):
            quarry = world.get(entity, Engage).target
            if hero.hunting:
                hero.post_x, hero.post_y = at.x, at.y
            elif quarry in world and _from(world, quarry, hero.post_x, hero.post_y) > _LEASH:
                world.remove(entity, Engage)
            continue
        hero.hunting = False
        if (intruder := _nearest_walker(world, hero.post_x, hero.post_y, _GUARDED)) is not None:
            world.add(entity, Engage(intruder))
        elif distance(at, hero.post_x, hero.post_y) > 0.7:
            world.add(entity, GoTo(hero.post_x, hero.post_y))
        elif health.current < health.maximum:
            world.send(Recover(entity, _RESTING_SHARE * health.maximum * world.dt))


def stomp(world: World) -> None:
    if not world.read(Stomp) or world[Career].stomps_in > 0:
        return
    for entity, at, weapon, _ in world.query(Position, Weapon, Hero):
        world[Career].stomps_in = STOMP_SECONDS
        world.send(Happened("quake", at.x, at.y))
        for foe, _ in world.query(Foe, without=[Flying]):
            if _from(world, foe, at.x, at.y) <= STOMP_RANGE:
                world.send(Damage(foe, 1.5 * weapon.damage, entity, "quake"))
                world.add(foe, Stunned(), seconds=_STUN_SECONDS)


def learn(world: World) -> None:
    career = world[Career]
    career.kills += sum(world.has(kill.source, Hero) for kill in world.read(Killed))
    dead = [death.entity for death in world.read(Died)]
    for entity, level, health, weapon, at, _ in world.query(Level, Health, Weapon, Position, Hero):
        if entity in dead:
            career.returns_in = _RETURN_SECONDS
            world.send(Happened("fall", at.x, at.y, "The hero has fallen"))
        elif level.value < level_of(career):
            level.value, weapon.damage = level.value + 1, weapon.damage * 1.45
            health.maximum = health.current = health.maximum * 1.3
            if level.value == level_of(career):
                world.send(Happened("level", at.x, at.y, f"Level {level.value}"))


def _nearest_walker(world: World, x: float, y: float, reach: float) -> int | None:
    foes = [(_from(world, foe, x, y), foe) for foe, _ in world.query(Foe, without=[Flying])]
    away, foe = min(foes, default=(math.inf, 0))
    return foe if away <= reach else None


def _from(world: World, entity: int, x: float, y: float) -> float:
    return distance(world.get(entity, Position), x, y)
