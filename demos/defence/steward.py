"""The computer as a player. It gives the commands that a person would, but builds no maze."""

import math

import numpy as np

from ecs_game import World
from ecs_game.components import Level, Position, Terrain, Weapon
from ecs_game.demos.defence.building import blueprint, objection, upgrade_price
from ecs_game.demos.defence.ground import Cell, distance, is_firm, routes
from ecs_game.demos.defence.hero import STOMP_RANGE
from ecs_game.demos.defence.things import (
    Build,
    CallWave,
    Campaign,
    Foe,
    Game,
    Hero,
    Invasion,
    Order,
    Screen,
    Stomp,
    Tower,
    Upgrade,
    Way,
)

_THINKING_SECONDS = 0.7
_ENOUGH_TOWERS, _CROWD = 7, 4


def on_duty(world: World) -> bool:
    is_turn = world.ticks % max(round(_THINKING_SECONDS * world.hz), 1) == 0
    return is_turn and Way in world and (world[Game].steward or world[Game].screen is Screen.TITLE)


def manage(world: World) -> None:
    if not _spend(world) and not len(world.rows(Foe)):
        world.send(CallWave())
    _lead(world)


def _spend(world: World) -> bool:
    """On a few towers of each kind in turn, then on improving those, and then on more."""
    towers = [(level.value, each) for each, level, _, _ in world.query(Level, Tower, Weapon)]
    if len(towers) >= _ENOUGH_TOWERS and (price := upgrade_price(world, min(towers)[1])):
        if price <= world[Game].gold:
            world.send(Upgrade(min(towers)[1]))
        return price <= world[Game].gold
    armed = [name for name in world[Campaign].shop if blueprint(world, name)[1]]
    if not armed:
        return False
    name = armed[max(len(towers) - 2, 0) % len(armed)]
    tower, weapon = blueprint(world, name)
    if weapon and tower.price <= world[Game].gold:
        for cell in _sites(world, weapon.range)[:5]:
            if not objection(world, name, cell):
                world.send(Build(name, *cell))
                return True
    return False


def _sites(world: World, reach: float) -> list[Cell]:
    """Beside the way, with those that reach the most of it first. Luck varies the order."""
    terrain, way = world[Terrain], {c for route in routes(world, world[Way].flow) for c in route}
    y, x = np.mgrid[: terrain.height, : terrain.width]
    covered = sum((x - at) * (x - at) + (y - up) * (y - up) <= reach * reach for at, up in way)
    worth = covered * (1 + 0.6 * world.rng.random(x.shape))
    best = np.argsort(-worth, axis=None, kind="stable").tolist()
    cells = [(index % terrain.width, index // terrain.width) for index in best]
    return [cell for cell in cells if cell not in way and is_firm(terrain, cell)]


def _lead(world: World) -> None:
    """The hero waits among the towers, and stomps on crowds."""
    towers = [at for _, at, _, _ in world.query(Position, Tower, Weapon)]
    way = [(x + 0.5, y + 0.5) for route in routes(world, world[Way].flow) for x, y in route]
    for _, hero, here in world.query(Hero, Position):
        foes = [at for _, at, _ in world.query(Position, Foe)]
        if sum(distance(here, at.x, at.y) < STOMP_RANGE for at in foes) >= _CROWD:
            world.send(Stomp())
        if towers and way and world[Invasion].wave:
            post = min(way, key=lambda at: math.fsum(distance(each, *at) for each in towers))
            if distance(Position(*post), hero.post_x, hero.post_y) > 1.5:
                world.send(Order(*post))
