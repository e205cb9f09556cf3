"""Starting, winning and losing."""

from ecs_game import InputError, World
from ecs_game.components import OpenEnded, Pace, Terrain
from ecs_game.demos.defence.ground import flow_round, routes
from ecs_game.demos.defence.things import (
    Campaign,
    Career,
    Foe,
    Game,
    Hand,
    Happened,
    Hero,
    Invasion,
    Keep,
    Lair,
    Screen,
    Shot,
    Tower,
)
from ecs_game.scenes import prefab

TOUGHNESS = {"easy": 0.7, "normal": 1.0, "hard": 1.45}


def running(world: World) -> bool:
    return Terrain in world and world[Game].screen in (Screen.TITLE, Screen.PLAYING)


def begin(world: World) -> None:
    """On the first tick, so that a mistake in the scene does not wait for its wave."""
    campaign = world[Campaign]
    if not (len(world.rows(Keep)) and len(world.rows(Lair)) and campaign.waves):
        raise InputError("defence needs a map with a Keep and a Lair, and a Campaign with waves")
    if not all(routes(world, flow_round(world, []))):
        raise InputError("defence: the map has no way from the lair to the keep")
    foes = [(name, Foe) for wave in campaign.waves for name in wave]
    for name, kind in [("hero", Hero), *((name, Tower) for name in campaign.shop), *foes]:
        if kind not in map(type, prefab(world, name)):
            raise InputError(f"defence: the prefab {name!r} needs a {kind.__name__}")
    world[OpenEnded] = OpenEnded()
    restart(world, world[Game].screen)


def restart(world: World, screen: Screen) -> None:
    for kind in (Foe, Tower, Shot, Hero):
        world.despawn(world.entities(world.rows(kind)))
    game, campaign = world[Game], world[Campaign]
    game.screen, game.gold, game.lives, game.kills = screen, campaign.gold, campaign.lives, 0
    world[Invasion], world[Career], world[Hand], world[Pace] = Invasion(), Career(), Hand(), Pace()


def judge(world: World) -> None:
    game, invasion = world[Game], world[Invasion]
    all_have_come = invasion.wave == len(world[Campaign].waves) and not invasion.coming
    if game.lives > 0 and (len(world.rows(Foe)) or not all_have_come):
        return
    if game.screen is Screen.TITLE:
        restart(world, Screen.TITLE)
    else:
        game.screen = Screen.WON if game.lives > 0 else Screen.LOST
        world[Hand], world[Pace] = Hand(), Pace()
        world.send(Happened(game.screen.value))
