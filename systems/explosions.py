"""Splats: one for each death at a position, and one for each `Explode`."""

import math

from ecs_game import Phase, World, compiled
from ecs_game.components import Died, Explode, Position, Splat, Timer, TimerFired

__all__ = ["plugin"]

SPLAT_SECONDS = 2.0
DEATH_SCALE = 0.2
"""At scale 1 a splat ends 40 m across, which suits a spaceship but not a soldier."""


def plugin(world: World) -> None:
    world.use("timers")
    world.add_system(fade, Phase.RESOLVE)
    world.add_system(burst, Phase.RESOLVE, after=[fade, "combat.deaths"])


@compiled(strict=True)
def burst(world: World) -> None:
    """Spawn the new splats, each with its own clock."""
    for died in world.read(Died):
        if world.has(died.entity, Position):
            place = world.get(died.entity, Position)
            _spawn(world, place.x, place.y, DEATH_SCALE)
    for blast in world.read(Explode):
        _spawn(world, blast.x, blast.y, blast.scale)


@compiled
def _spawn(world: World, x: float, y: float, scale: float) -> None:
    world.spawn(Position(x, y), Splat(world.rng.random() * math.tau, scale), Timer(SPLAT_SECONDS))


@compiled(strict=True)
def fade(world: World) -> None:
    """Despawn the splats whose clock has run out."""
    for fired in world.read(TimerFired):
        if world.has(fired.entity, Splat):
            world.despawn(fired.entity)
