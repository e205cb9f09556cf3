"""Towers at work."""

from ecs_game import World, compiled
from ecs_game.components import Damage, Damaged, Flying, Level, Position, Weapon
from ecs_game.demos.defence.ground import distance
from ecs_game.demos.defence.things import Foe, Happened, Leapt, Shot, Slowed, Tower

_SPEEDS = {"arrow": 11.0, "shard": 8.0, "ball": 5.5}
_LEAP, _KEPT_BY_A_LEAP = 1.8, 0.75
_SLOWED_SECONDS = 2.0


@compiled
def fire(world: World) -> None:
    for entity, tower, weapon, at in world.query(Tower, Weapon, Position):
        tower.rest = max(tower.rest - world.dt, 0.0)
        if tower.rest > 0 or (target := _foremost(world, weapon, at)) is None:
            continue
        tower.rest = weapon.cooldown
        world.send(Happened(weapon.kind, at.x, at.y))
        if weapon.kind == "lightning":
            _electrify(world, entity, target)
        else:
            aim = world.get(target, Position)
            shot = Shot(entity, target, weapon.kind, weapon.damage, tower.splash, aim.x, aim.y)
            world.spawn(Position(at.x, at.y), shot)


@compiled
def _foremost(world: World, weapon: Weapon, here: Position) -> int | None:
    """Of the foes in range, the one with the least way to go."""
    found, least = None, 1e18
    for entity, foe, at in world.query(Foe, Position):
        in_range = distance(here, at.x, at.y) <= weapon.range
        if in_range and foe.to_go < least and _can_hit(world, weapon.kind, entity):
            found, least = entity, foe.to_go
    return found


@compiled
def _can_hit(world: World, kind: str, foe: int) -> bool:
    return kind != "ball" or not world.has(foe, Flying)


@compiled
def _electrify(world: World, tower: int, first: int) -> None:
    """It leaps on to the nearest foe not yet struck: once, and once more for each level."""
    struck, damage = [first], world.get(tower, Weapon).damage
    for _ in range(world.get(tower, Level).value + 1):
        last, nearest, least = world.get(struck[-1], Position), 0, _LEAP
        for entity, at, _ in world.query(Position, Foe):
            if (away := distance(last, at.x, at.y)) < least and entity not in struck:
                nearest, least = entity, away
        if least < _LEAP:
            struck.append(nearest)
    x, y = world.get(tower, Position).x, world.get(tower, Position).y + 0.8
    for entity in struck:
        at = world.get(entity, Position)
        to_x, to_y = at.x, at.y + world.get(entity, Foe).height / 2
        world.send(Damage(entity, damage, tower, "lightning"))
        world.send(Leapt(x, y, to_x, to_y))
        x, y, damage = to_x, to_y, damage * _KEPT_BY_A_LEAP


@compiled
def fly(world: World) -> None:
    for entity, shot, at in world.query(Shot, Position):
        if shot.target in world:
            aim = world.get(shot.target, Position)
            shot.to_x, shot.to_y = aim.x, aim.y
        left, step = distance(at, shot.to_x, shot.to_y), _SPEEDS[shot.kind] * world.dt
        if left <= step:
            _land(world, shot)
            world.despawn(entity)
        else:
            at.x += (shot.to_x - at.x) * step / left
            at.y += (shot.to_y - at.y) * step / left
            shot.flown += step


@compiled
def _land(world: World, shot: Shot) -> None:
    for entity, at, _ in world.query(Position, Foe):
        splashed = distance(at, shot.to_x, shot.to_y) < shot.splash
        if entity == shot.target or (splashed and _can_hit(world, shot.kind, entity)):
            world.send(Damage(entity, shot.damage, shot.tower, shot.kind))
    if shot.splash > 0:
        world.send(Happened("chill" if shot.kind == "shard" else "blast", shot.to_x, shot.to_y))


def chill(world: World) -> None:
    for hit in world.read(Damaged):
        if hit.kind == "shard":
            world.add(hit.target, Slowed(), seconds=_SLOWED_SECONDS)
