"""A squad of learners against as many of the same archers, who are played by `tactics`."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ecs_game import Limits, Phase, World, batch, compiled, component
from ecs_game.components import (
    Activity,
    Attack,
    Bounds,
    Damaged,
    Died,
    Edge,
    FactionMember,
    Fighter,
    Health,
    Position,
    TickLimit,
    Velocity,
    Weapon,
)
from ecs_game.learning import Agents, Observer

WIDTH, HEIGHT = 32.0, 20.0
HEALTH, DAMAGE, RANGE, COOLDOWN, SPEED = 100.0, 12.5, 7.0, 0.6, 5.0
FOES, FRIENDS = 4, 3
"""A learner sees so many, nearest first. Action 0 goes for the first foe, 1 for the second..."""
WALKS = (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)
"""The actions after those."""


@component
class Learner:
    slot: int = 0


@compiled(strict=True)
def nearest(world: World, entity: int, of_learners: bool) -> list[tuple[float, int]]:
    """The distance and id of every other fighter on one side, nearest first."""
    here, found = world.get(entity, Position), []
    for other, there in world.query(Position, having=[Fighter]):
        if other != entity and world.has(other, Learner) == of_learners:
            dx, dy = there.x - here.x, there.y - here.y
            found.append((math.sqrt(dx * dx + dy * dy), other))
    found.sort()
    return found


@compiled(strict=True)
def obey(world: World) -> None:
    actions = world[Agents].actions
    for entity, me, here, velocity, act in world.query(Learner, Position, Velocity, Activity):
        action, x, y = int(actions[me.slot]), 0.0, 0.0
        if action >= FOES:
            x, y = WALKS[action - FOES]
        elif action < len(foes := nearest(world, entity, False)):
            distance, foe = foes[action]
            there = world.get(foe, Position)
            if distance > RANGE:
                x, y = (there.x - here.x) / distance, (there.y - here.y) / distance
            elif act.ready_at <= world.ticks:
                world.send(Attack(entity, foe))
                act.ready_at = world.ticks + round(COOLDOWN * world.hz)
                act.acted_at, act.aim_x, act.aim_y = world.ticks, there.x, there.y
        velocity.x, velocity.y = x * SPEED, y * SPEED


@compiled(strict=True)
def reward(world: World) -> None:
    """The whole squad shares each hit and each death, on either side."""
    gain = 0.0
    for hit in world.read(Damaged):
        gain += hit.amount / HEALTH * (-0.25 if world.has(hit.target, Learner) else 0.5)
    for death in world.read(Died):
        gain += -0.5 if world.has(death.entity, Learner) else 0.5
    rewards = world[Agents].rewards
    for slot in range(len(rewards)):
        rewards[slot] += gain


@compiled(strict=True)
def observe(world: World) -> None:
    """A row for the learner itself, and then one for each foe and friend that it sees."""
    agents = world[Agents]
    agents.alive[:] = False
    for entity, me, here, health, act in world.query(Learner, Position, Health, Activity):
        agents.alive[me.slot], seen = True, agents.observations[me.slot]
        wait = max(act.ready_at - world.ticks, 0) * world.dt / COOLDOWN
        seen[0] = 2 * here.x / WIDTH - 1, 2 * here.y / HEIGHT - 1, wait, health.current / HEALTH
        look(world, entity, False, seen[1 : 1 + FOES])
        look(world, entity, True, seen[1 + FOES :])


@compiled(strict=True)
def look(world: World, entity: int, at_learners: bool, rows: NDArray[np.float32]) -> None:
    here = world.get(entity, Position)
    for rank, (distance, other) in enumerate(nearest(world, entity, at_learners)[: len(rows)]):
        there, health = world.get(other, Position), world.get(other, Health)
        dx, dy = there.x - here.x, there.y - here.y
        rows[rank] = dx / RANGE, dy / RANGE, distance / RANGE, health.current / HEALTH


def plugin(world: World) -> None:
    for name in "tactics", "motion", "combat":
        world.use(name)
    world.add_system(obey, after="tactics.fight")
    world.add_system(reward, Phase.RESOLVE, after="combat.deaths")
    world.declare(Observer(observe))


def scene(
    world: World, *, squad: Annotated[int, Limits(1, 100)] = 5, autopilot: bool = False
) -> None:
    """Five learners against five archers. Until they are trained, each goes for its nearest foe."""
    world[Bounds] = Bounds(WIDTH, HEIGHT, Edge.STOP)
    world[TickLimit] = TickLimit(round(30 * world.hz))
    world[Agents] = Agents(squad, (1 + FOES + FRIENDS, 4), choices=FOES + len(WALKS))
    # `tactics` never shoots for a fighter that has no sight, and `obey` overrules its walking.
    learners = Fighter(SPEED, WIDTH if autopilot else 0), batch(Learner, slot=range(squad))
    for side, left, own in ("blue", 2, learners), ("red", WIDTH - 8, [Fighter(SPEED, WIDTH)]):
        x, y = world.rng.uniform(left, left + 6, squad), world.rng.uniform(3, HEIGHT - 3, squad)
        gear = Health(HEALTH), Weapon(DAMAGE, RANGE, COOLDOWN), FactionMember(side)
        world.spawn_many(squad, batch(Position, x=x, y=y), *gear, *own)
    if autopilot:
        world.remove_system(obey)
