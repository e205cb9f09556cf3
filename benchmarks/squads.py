"""Twenty agents against twenty, under the built-in combat rules. Each sees its six nearest."""

from ecs_game import Phase, World, batch, compiled, component
from ecs_game.components import (
    Attack,
    Bounds,
    Damaged,
    Dead,
    Edge,
    FactionMember,
    Health,
    Position,
    TickLimit,
    Velocity,
    Weapon,
)
from ecs_game.learning import Agents, Observer

SIDE, SEEN, SIZE, RANGE, HEALTH, STEPS = 20, 6, 25.0, 3.0, 10.0, 200
WALKS = (0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)
STRIKE = len(WALKS)
"""The last action, which attacks the nearest enemy that the agent saw."""


@component
class Soldier:
    slot: int = 0
    foe: int | None = None


@compiled(strict=True)
def obey(world: World) -> None:
    actions = world[Agents].actions
    for entity, me, velocity in world.query(Soldier, Velocity, without=[Dead]):
        action, foe = int(actions[me.slot]), me.foe
        x, y = WALKS[action % STRIKE]
        velocity.x, velocity.y = x * world.hz, y * world.hz
        if action == STRIKE and foe is not None:
            world.send(Attack(entity, foe))


@compiled(strict=True)
def reward(world: World) -> None:
    rewards = world[Agents].rewards
    for hit in world.read(Damaged):
        if hit.source is not None:
            rewards[world.get(hit.source, Soldier).slot] += hit.amount


@compiled(strict=True)
def observe(world: World) -> None:
    agents = world[Agents]
    observations, alive = agents.observations, agents.alive
    alive[:] = False
    living = [
        (at.x, at.y, health.current / HEALTH, me.slot < SIDE, entity)
        for entity, me, at, health in world.query(Soldier, Position, Health, without=[Dead])
    ]
    for entity, me, at in world.query(Soldier, Position, without=[Dead]):
        slot, here_x, here_y = me.slot, at.x, at.y
        # The nearest so far, in order, with a spare place at the end.
        squares, nearest = [1e9] * (SEEN + 1), [-1] * (SEEN + 1)
        for index, (x, y, _, _, other) in enumerate(living):
            square, rank = (x - here_x) * (x - here_x) + (y - here_y) * (y - here_y), SEEN
            if square < squares[SEEN - 1] and other != entity:
                while rank and square < squares[rank - 1]:
                    squares[rank], nearest[rank] = squares[rank - 1], nearest[rank - 1]
                    rank -= 1
                squares[rank], nearest[rank] = square, index
        alive[slot], me.foe = True, None
        for rank in range(min(SEEN, len(living) - 1)):
            x, y, health, is_red, other = living[nearest[rank]]
            is_foe = is_red != (slot < SIDE)
            observations[slot, rank] = x - here_x, y - here_y, health, 1.0 if is_foe else -1.0
            if is_foe and me.foe is None:
                me.foe = other


def plugin(world: World) -> None:
    world.use("motion")
    world.use("combat")
    world.add_system(obey)
    world.add_system(reward, Phase.CLEANUP)
    world.declare(Observer(observe))


def scene(world: World) -> None:
    world[Bounds], world[TickLimit] = Bounds(SIZE, SIZE, Edge.STOP), TickLimit(STEPS)
    world[Agents] = Agents(2 * SIDE, (SEEN, 4), choices=STRIKE + 1)
    for first, side in (0, "red"), (SIDE, "blue"):
        x, y = world.rng.uniform(0, SIZE / 2, SIDE), world.rng.uniform(0, SIZE, SIDE)
        world.spawn_many(
            SIDE,
            batch(Soldier, slot=range(first, first + SIDE)),
            batch(Position, x=x + (SIZE / 2 if first else 0), y=y),
            Velocity(),
            Health(HEALTH),
            Weapon(2, RANGE),
            FactionMember(side),
        )
