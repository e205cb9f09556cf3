"""How foes march, fight, get in and die."""

from ecs_game import World, compiled
from ecs_game.components import (
    Activity,
    Attack,
    Blow,
    Dead,
    Died,
    Flying,
    Health,
    Position,
    Recover,
    Stunned,
    Terrain,
    Velocity,
    Weapon,
)
from ecs_game.demos.defence.ground import distance
from ecs_game.demos.defence.things import (
    Armour,
    Foe,
    Game,
    Happened,
    Hero,
    Keep,
    Mender,
    Slowed,
    Splits,
    Way,
)
from ecs_game.demos.defence.waves import spawn_foe

_AT_THE_DOOR, _ARMS_LENGTH = 0.4, 1.0
_MENDING_RANGE, _MENDING_SECONDS = 2.0, 2.5


@compiled
def march(world: World) -> None:
    """Those on foot make for the next cell of the way. Those that fly go straight to the keep."""
    terrain, flow = world[Terrain], world[Way].flow
    for entity, foe, at, velocity in world.query(Foe, Position, Velocity):
        if world.has(entity, Flying):
            x, y, foe.to_go = _nearest_door(world, at)
        else:
            column, row = terrain.cell_at(at.x, at.y)
            across, up = flow.direction(column, row)
            x, y = column + across + 0.5 + foe.lane, row + up + 0.5 + foe.lane
            foe.to_go = min(flow.distance(column + across, row + up), 1e9)
            foe.to_go += distance(at, x, y)
        speed = 0.0 if world.has(entity, Stunned) else foe.speed
        speed /= 2 if world.has(entity, Slowed) else 1
        pace = speed / max(distance(at, x, y), 0.01)
        velocity.x, velocity.y = (x - at.x) * pace, (y - at.y) * pace


@compiled
def _nearest_door(world: World, at: Position) -> tuple[float, float, float]:
    x, y, least = at.x, at.y, 1e9
    for _, door, _ in world.query(Position, Keep):
        if (away := distance(at, door.x, door.y)) < least:
            x, y, least = door.x, door.y, away
    return x, y, least


def brawl(world: World) -> None:
    """The foe that the hero has reached stands and fights him."""
    for hero, activity, here, _ in world.query(Activity, Position, Hero):
        if (target := activity.target) is None or not world.has(target, Weapon):
            continue
        foe, there = world.get(target, Foe), world.get(target, Position)
        if distance(here, there.x, there.y) <= _ARMS_LENGTH:
            velocity = world.get(target, Velocity)
            velocity.x = velocity.y = 0.0
            foe.rest -= world.dt
            if foe.rest <= 0:
                foe.rest = world.get(target, Weapon).cooldown
                world.send(Attack(target, hero))


def mend(world: World) -> None:
    for _, mender, here in world.query(Mender, Position, without=[Stunned]):
        mender.rest -= world.dt
        if mender.rest > 0:
            continue
        mender.rest = _MENDING_SECONDS
        for patient, health, at, _ in world.query(Health, Position, Foe):
            is_near = distance(here, at.x, at.y) <= _MENDING_RANGE
            if is_near and health.current < health.maximum:
                # A share of the lesser's health, or an ogre among shamans could not be killed.
                most = min(health.maximum, 300.0)
                world.send(Recover(patient, mender.share * most))
                world.send(Happened("mend", at.x, at.y))


@compiled
def deflect(world: World, blow: Blow) -> None:
    if world.has(blow.target, Armour) and blow.kind != "lightning" and blow.kind != "shard":
        blow.amount *= 1 - world.get(blow.target, Armour).share


@compiled
def breach(world: World) -> None:
    game = world[Game]
    for entity, foe, at in world.query(Foe, Position, without=[Dead]):
        if foe.to_go < _AT_THE_DOOR:
            game.lives = max(game.lives - foe.lives, 0)
            world.send(Happened("breach", at.x, at.y))
            world.despawn(entity)


def fall(world: World) -> None:
    game = world[Game]
    for death in world.read(Died):
        if not world.has(death.entity, Foe):
            continue
        at, bounty = world.get(death.entity, Position), world.get(death.entity, Foe).bounty
        game.gold, game.kills = game.gold + bounty, game.kills + 1
        world.send(Happened("kill", at.x, at.y, f"+{bounty}"))
        if world.has(death.entity, Splits):
            splits = world.get(death.entity, Splits)
            for _ in range(splits.count):
                x, y = at.x + world.rng.random() - 0.5, at.y + world.rng.random() - 0.5
                is_open = world[Way].flow.distance(*world[Terrain].cell_at(x, y)) < 1e9
                spawn_foe(world, splits.into, *((x, y) if is_open else (at.x, at.y)))
        world.despawn(death.entity)
