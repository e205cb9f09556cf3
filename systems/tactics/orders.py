"""What each fighter does this tick: tend an ally, or else close in and strike."""

import math

import numpy as np

from ecs_game import Bools, Floats, Ints, World, batch, compiled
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
from ecs_game.rules import ticks_in, values_or
from ecs_game.systems.tactics import targets

_NEVER = 2.0**62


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
    ready, in_range = _close_in(
        fighters,
        goal,
        enemy,
        world.column(Position.x),
        world.column(Position.y),
        world.column(Velocity.x),
        world.column(Velocity.y),
        world.column(Fighter.speed),
        values_or(world, Weapon.range),
        world.column(Activity.ready_at),
        world.ticks,
        world.dt,
    )
    if len(striking := (ready & in_range).nonzero()[0]):
        _act(world, Attack, fighters[striking], enemy[striking])
    if len(world.rows(Neutral)) and len(idle := fighters[ready & ~in_range]):
        prop = targets.props_in_range(world, idle)
        _act(world, Attack, idle[prop >= 0], prop[prop >= 0])


def _tend(world: World, fighters: Ints) -> Bools:
    """Have each healer with a patient stand and heal. True for those who do."""
    tending = world.mask(Healer)[fighters]
    patient = targets.patients(world, healers := fighters[tending])
    tending[tending] = patient >= 0
    healers, patient = healers[patient >= 0], patient[patient >= 0]
    world.column(Velocity.x)[healers] = world.column(Velocity.y)[healers] = 0
    ready = world.column(Activity.ready_at)[healers] <= world.ticks
    _act(world, Heal, healers[ready], patient[ready])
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
    reach: Floats,
    ready_at: Ints,
    now: int,
    dt: float,
) -> tuple[Bools, Bools]:
    """Walk each fighter towards its goal until in range. Who is ready, and who has its enemy?"""
    ready, in_range = np.empty(len(fighters), np.bool_), np.empty(len(fighters), np.bool_)
    for index, row in enumerate(fighters):
        other = goal[index] if goal[index] >= 0 else row
        dx, dy = x[other] - x[row], y[other] - y[row]
        squared = dx * dx + dy * dy
        arrived = (enemy[index] >= 0) & (squared <= reach[row] * reach[row])
        # At most half the way, so that two who are fast meet and do not swap places.
        pace = 0.0 if arrived | (squared == 0) else min(speed[row] / math.sqrt(squared), 0.5 / dt)
        vx[row], vy[row] = dx * pace, dy * pace
        ready[index], in_range[index] = ready_at[row] <= now, arrived
    # Blows land after everyone has moved, and none is wasted on an enemy who is stepping away.
    for index, row in enumerate(fighters):
        if ready[index] & in_range[index]:
            other = enemy[index]
            dx, dy = x[other] + vx[other] * dt - x[row], y[other] + vy[other] * dt - y[row]
            ready[index] = dx * dx + dy * dy <= reach[row] * reach[row]
    return ready, in_range


def _act(world: World, action: type[Attack | Heal], rows: Ints, aims: Ints) -> None:
    if not len(rows):
        return
    world.send(batch(action, source=world.entities(rows), target=world.entities(aims)))
    cooldown = values_or(world, Healer.cooldown if action is Heal else Weapon.cooldown, rows)
    wait = np.minimum(ticks_in(cooldown, world.hz), _NEVER)
    world.column(Activity.ready_at)[rows] = world.ticks + wait
    world.column(Activity.acted_at)[rows] = world.ticks
    world.column(Activity.aim_x)[rows] = world.column(Position.x)[aims]
    world.column(Activity.aim_y)[rows] = world.column(Position.y)[aims]
    world.column(Activity.healing)[rows] = action is Heal
