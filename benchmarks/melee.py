"""The melee's first 240 ticks, deaths and splats included: the engine against plain esper."""

import argparse
import os
import statistics
import time
from collections.abc import Callable

from benchmarks.plain_esper import Battle
from benchmarks.scenes import melee
from benchmarks.timing import milliseconds
from ecs_game import World, compiled, component
from ecs_game.components import Blow, Fighter, Weapon

TICKS = 240


@component
class Armour:
    share: float = 0.5


@compiled
def deflect(world: World, blow: Blow) -> None:
    if blow.kind != "fire" and world.has(blow.target, Armour):
        blow.amount *= 1 - world.get(blow.target, Armour).share


def armoured(units: int) -> World:
    """Armour halves every blow and weapons are twice as strong, so it is the same battle."""
    world = melee(units)
    world.intercept(Blow, deflect)
    world.add(world.entities(world.rows(Fighter)), Armour())
    world.column(Weapon.damage)[:] *= 2
    return world


def warmed_up(units: int) -> World:
    """As in a window: its systems are bound before the clock starts."""
    (world := melee(units)).warm_up()
    return world


def milliseconds_a_tick(tick: Callable[[int], None], ticks: int = TICKS) -> float:
    """One tick a call, as a game runs them."""
    return milliseconds(lambda: [tick(1) for _ in range(ticks)], time.perf_counter) / ticks


def compare(units: int, rounds: int) -> list[float]:
    """The median tick of esper; and of the engine as it comes, warmed up, and with armour."""
    times: list[list[float]] = [[], [], [], []]
    for _ in range(rounds):
        with Battle(melee(units)) as battle:
            times[0].append(milliseconds_a_tick(battle.tick))
            for make, taken in zip((melee, warmed_up, armoured), times[1:], strict=True):
                make(units).tick(TICKS)  # Compiles, and warms the caches.
                world = make(units)
                taken.append(milliseconds_a_tick(world.tick))
                battle.require_same_as(world)
    return [statistics.median(each) for each in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("units", type=int, nargs="*", default=[40, 1_000, 10_000])
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    # A small battle would go on for many seconds before every system had been compiled.
    os.environ["ECS_GAME_COMPILE"] = "always"
    print("   units   esper ms  engine ms   ratio  warmed up  with armour")
    for units in arguments.units:
        plain, engine, warm, armour = compare(units, arguments.rounds)
        ratios = f"{plain / engine:7.1f} {plain / warm:10.1f} {armour / engine:12.2f}"
        print(f"{units:8,} {plain:10.3f} {engine:10.4f} {ratios}", flush=True)


if __name__ == "__main__":
    main()
