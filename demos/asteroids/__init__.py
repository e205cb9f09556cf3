"""Asteroids, after Ron Jeffries's version of the arcade game.

Each rule is in the module named after its subject, and `things` has the data. Lengths are pixels.
"""

from typing import Annotated

from ecs_game import Limits, Phase, World
from ecs_game.components import Bounds, Edge, Splat, TickLimit
from ecs_game.demos.asteroids import (
    collisions,
    delays,
    game,
    hud,
    looks,
    noises,
    pilot,
    rocks,
    saucer,
    ship,
)
from ecs_game.demos.asteroids.things import FIELD, Bonus, Game, Missile, Rock, Saucer, Ship
from ecs_game.drawing import Backdrop, Controls, Layer, Look, Status

__all__ = ["plugin", "scene"]


def plugin(world: World) -> None:
    for name in ("keyboard", "timers", "motion", "explosions"):
        world.use(name)
    game.MACHINE.add_to(world, Phase.INPUT, after=["keyboard", "timers"])
    for system in (delays.expire, ship.obey_keys, pilot.autopilot, ship.fly, ship.fire):
        world.add_system(system)
    world.add_system(saucer.raid)
    world.add_system(collisions.collide, Phase.RESOLVE, before="explosions")
    for system in (rocks.next_wave, saucer.next_saucer, ship.next_ship):
        world.add_system(system, Phase.CLEANUP)

    keys = {key: action for action, names in ship.KEYS.items() for key in names}
    # Down is claimed so that a player who reaches for it does not pan the view.
    world.declare(Controls(keys | {"down": "nothing: there is no brake", "enter": "start a game"}))
    world.declare(Backdrop("#05070d", grid=False, clip=True))
    world.declare(Look(looks.draw_stars, layer=Layer.GROUND))
    things = [Ship, Rock, Saucer, Missile, Bonus]
    world.declare(Look(looks.draw_things, layer=Layer.UNITS, replaces=things))
    world.declare(Look(looks.draw_splats, replaces=[Splat]))
    world.declare(Look(hud.draw, layer=Layer.LABELS))
    world.declare(Status(hud.status))
    noises.declare(world)


def scene(
    world: World,
    *,
    lives: Annotated[int, Limits(at_least=1, at_most=99)] = 4,
    wave: Annotated[int, Limits(at_least=1, at_most=999)] = 1,
) -> None:
    """The arcade game, which plays itself until you press a key."""
    world[Bounds] = Bounds(FIELD, FIELD, Edge.WRAP)
    world[TickLimit] = TickLimit(None)
    game.start_demo(world, world.rows_of([world.spawn(Game(first_lives=lives, first_wave=wave))]))
