"""Splats: one for each death at a position, and one for each `Explode`."""

import math

from ecs_game import Floats, Phase, World, batch
from ecs_game.components import Died, Explode, Position, Splat, Timer, TimerFired

__all__ = ["plugin"]

SPLAT_SECONDS = 2.0
DEATH_SCALE = 0.2
"""At scale 1 a splat ends 40 m across, which suits a spaceship but not a soldier."""
_CLOCK = batch(Timer, seconds=SPLAT_SECONDS)


def plugin(world: World) -> None:
    world.use("timers")
    world.add_system(fade, Phase.RESOLVE)
    world.add_system(burst, Phase.RESOLVE, after=[fade, "combat.deaths"])


def burst(world: World) -> None:
    """Spawn the new splats, each with its own clock."""
    if deaths := world.read_batch(Died):
        rows = world.rows_of(deaths.entity[world.has(deaths.entity, Position)])
        _spawn(world, world.column(Position.x)[rows], world.column(Position.y)[rows], DEATH_SCALE)
    if asked := world.read_batch(Explode):
        _spawn(world, asked.x, asked.y, asked.scale)


def _spawn(world: World, x: Floats, y: Floats, scale: Floats | float) -> None:
    splats = batch(Splat, angle=world.rng.random(len(x)) * math.tau, scale=scale)
    world.spawn_many(len(x), batch(Position, x=x, y=y), splats, _CLOCK)


def fade(world: World) -> None:
    """Despawn the splats whose clock has run out."""
    if fired := world.read_batch(TimerFired):
        world.despawn(fired.entity[world.has(fired.entity, Splat)])
