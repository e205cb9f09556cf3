"""What each fighter does this tick: tend an ally, or else close in and strike."""

import math
from typing import Any

import numpy as np

from ecs_game import Bools, Floats, Ints, World, compiled
from ecs_game.components import (
    Activity,
    Attack,
    Fighter,
    Heal,
    Healer,
    Neutral,
    Position,
    Velocity,
    Weapon,
)
from ecs_game.systems.tactics import targets
from ecs_game.systems.tactics.acting import act

_BARE_RANGE = Weapon().range


def fight(world: World) -> None:
    """Set every fighter's velocity, and send the attacks and heals of those who are ready."""
    if not len(everyone := targets.living(world, Fighter, Velocity, Activity)):
        return
    fighters, enemy = everyone, targets.enemies_in_sight(world, everyone)
    if len(world.rows(Healer)):
        free = ~_tend(world, everyone)
        fighters, enemy = everyone[free], enemy[free]

    goal = enemy
    if len(lost := (enemy < 0).nonzero()[0]):
        goal = enemy.copy()
        goal[lost] = targets.enemies_to_march_on(world, fighters[lost], everyone)
    column = world.column
    motion = column(Position.x), column(Position.y), column(Velocity.x), column(Velocity.y)
    traits = column(Fighter.speed), world.mask(Weapon), column(Weapon.range)
    clock = column(Activity.ready_at), world.ticks, world.dt
    striking, victims, idle = _close_in(fighters, goal, enemy, *motion, *traits, *clock)
    act(world, Attack, striking, victims)
    if len(idle) and len(world.rows(Neutral)):
        prop = targets.props_in_range(world, idle)
        act(world, Attack, idle[prop >= 0], prop[prop >= 0])


def _tend(world: World, fighters: Ints) -> Bools:
    """Have each healer with a patient stand and heal. True for those who do."""
    tending = world.mask(Healer)[fighters] & (world.column(Healer.amount)[fighters] > 0)
    patient = targets.patients(world, healers := fighters[tending])
    tending[tending] = patient >= 0
    healers, patient = healers[patient >= 0], patient[patient >= 0]
    world.column(Velocity.x)[healers] = world.column(Velocity.y)[healers] = 0
    ready = world.column(Activity.ready_at)[healers] <= world.ticks
    act(world, Heal, healers[ready], patient[ready])
    return tending


@compiled
def _close_in(
    fighters: Ints,
    goal: Ints,
    enemy: Ints,
    x: Floats,
    y: Floats,
    vx: Floats,
    vy: Floats,
    speed: Floats,
    armed: Bools,
    ranges: Floats,
    ready_at: Ints,
    now: int,
    dt: float,
) -> tuple[Ints, Ints, Ints]:
    """Walk each fighter towards its goal until its enemy is in range.

    Returns who strikes, whom they strike, and who is ready but has no enemy in range.
    """
    poised, idle = np.empty(len(fighters), np.int64), np.empty(len(fighters), np.int64)
    poised_count = idle_count = 0
    old_vx, old_vy = vx.copy(), vy.copy()

    def walk(row: Any, dx: float, dy: float, onward: bool) -> None:
        # At most half the way, so that two who are fast meet and do not swap places.
        pace = min(speed[row] / math.sqrt(dx * dx + dy * dy + 1e-300), 0.5 / dt) * onward
        vx[row], vy[row] = dx * pace + 0.0, dy * pace + 0.0

    # No branches here, as each would go either way at random. Unsigned rows index fastest.
    for index, row in enumerate(fighters.view(np.uint64)):
        other = np.uint64(goal[index] if goal[index] >= 0 else fighters[index])
        dx, dy = x[other] - x[row], y[other] - y[row]
        reach = ranges[row] if armed[row] else _BARE_RANGE
        arrived = (enemy[index] >= 0) & (dx * dx + dy * dy <= reach * reach)
        walk(row, dx, dy, not arrived)
        poised[poised_count], idle[idle_count] = index, row
        poised_count += (ready_at[row] <= now) & arrived
        idle_count += (ready_at[row] <= now) & (not arrived)

    striking, victims = np.empty(poised_count, np.int64), np.empty(poised_count, np.int64)
    for place, index in enumerate(poised[:poised_count]):
        striker, victim = striking[place], victims[place] = fighters[index], enemy[index]
        # Blows land after everyone has moved, so it follows an enemy who is moving away.
        dx, dy = x[victim] - x[striker], y[victim] - y[striker]
        walk(striker, dx, dy, dx * old_vx[victim] + dy * old_vy[victim] > 0)
    return striking, victims, idle[:idle_count]
