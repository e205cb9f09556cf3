"""A tower defence. Its map, waves, towers and foes are in the scene, defence.toml.

Each rule is in the module named after its subject, and `things` has the data. Input becomes
commands in `controls`, or comes from the `steward`.
"""

from ecs_game import Measure, Phase, World
from ecs_game.components import Blow, Pace, Terrain
from ecs_game.demos.defence import (
    building,
    controls,
    effects,
    foes,
    game,
    ground,
    hero,
    hints,
    hud,
    landscape,
    looks,
    menus,
    noises,
    panels,
    shooting,
    steward,
    things,
    waves,
)
from ecs_game.demos.defence.things import Campaign, Career, Game, Hand, Invasion
from ecs_game.drawing import Backdrop, Controls, GameWindow, Layer, Look, Sheet, Status
from ecs_game.systems import terrain

__all__ = ["plugin"]


def plugin(world: World) -> None:
    for rules in ("tactics", "motion", "combat", "healing", "timers", terrain):
        world.use(rules)
    world.register(things.Lair, things.Keep, things.Hero, things.Tower)
    world.register(things.Foe, things.Armour, things.Splits, things.Mender)
    for resource in (Campaign, Game, Invasion, Career, Hand, Pace):
        world[resource] = resource()
    _add_rules(world)
    _declare_looks(world)
    noises.declare(world)
    world.declare(Measure("wave", lambda world: world[Invasion].wave))
    world.declare(Measure("lives", lambda world: world[Game].lives))
    world.declare(Measure("gold", lambda world: world[Game].gold))


def _add_rules(world: World) -> None:
    """Within a phase they run in the order given."""
    world.add_system(game.begin, Phase.INPUT, when=lambda w: w.ticks == 0 and Terrain in w)
    world.add_system(controls.listen, Phase.INPUT)
    world.add_system(steward.manage, Phase.INPUT, when=steward.on_duty)
    for system in (building.sell, building.upgrade, building.build):
        world.add_system(system, Phase.INPUT, when=game.running)
    for system in (ground.survey, waves.invade, hero.muster, hero.obey, hero.guard, hero.stomp):
        world.add_system(
            system, after="terrain.raise_barriers", before="tactics", when=game.running
        )
    for system in (foes.march, foes.brawl, foes.mend, shooting.fire, shooting.fly):
        world.add_system(system, after="tactics", when=game.running)
    for system in (shooting.chill, effects.flinch, hero.learn, foes.breach, foes.fall):
        world.add_system(system, Phase.RESOLVE, after=["combat", "healing"], when=game.running)
    for system in (game.judge, effects.show_news, effects.pose, effects.pose_hero):
        world.add_system(system, Phase.CLEANUP, when=game.running)
    world.add_system(effects.stand_still, Phase.CLEANUP, when=lambda world: not game.running(world))
    for name in ("tactics", "motion", "expiry"):
        world.run_when(name, game.running)
    world.intercept(Blow, foes.deflect)


def _declare_looks(world: World) -> None:
    world.declare(GameWindow(size=panels.SIZE, pan=False))
    world.declare(Controls(controls.KEYS | dict.fromkeys("12345", "buy"), mouse="build, or lead"))
    world.declare(Backdrop(landscape.GRASS, grid=False, margins=(1 / 3, 2.25, 1 / 3, 5 / 12)))
    world.declare(Status(hud.status))
    world.declare(Sheet(looks.THINGS, crisp=True, pivot=(0.5, 0.25)))
    world.declare(Sheet(landscape.GROUND, cell=(16, 16), crisp=True))
    for file in (effects.BITS, menus.LOGO):
        world.declare(Sheet(file, crisp=True))
    world.declare(Look(landscape.draw, layer=Layer.GROUND, replaces=[Terrain]))
    world.declare(Look(hints.draw, layer=Layer.GROUND + 2))
    world.declare(Look(looks.draw_shots, replaces=[things.Shot]))
    world.declare(Look(looks.draw_bolts))
    labelled = [things.Foe, things.Hero, effects.Words]
    world.declare(Look(looks.draw_labels, layer=Layer.LABELS, replaces=labelled, keep_sprites=True))
    world.declare(Look(hud.draw, layer=Layer.LABELS))
    world.declare(Look(menus.draw, layer=Layer.LABELS))
