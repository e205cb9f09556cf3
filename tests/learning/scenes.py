"""Small scenes with agents."""

from ecs_game import compiled
from ecs_game.components import Outcome, Position, TickLimit
from ecs_game.learning import Agents, Observer


@compiled
def walk(world):
    agents = world[Agents]
    for _, here in world.query(Position):
        here.x += (agents.actions[0] - 1) + world.rng.uniform(-0.1, 0.1)
        agents.rewards[0] += here.x
        if here.x > 3:
            world[Outcome] = Outcome("walker")


@compiled
def see(world):
    agents = world[Agents]
    for _, here in world.query(Position):
        agents.observations[0] = here.x, world.ticks + world.rng.random()
        agents.alive[0] = here.x > -3


def corridor(world, *, limit=9):
    """It ends in all three ways: to the right, to the left, and by the clock."""
    world.spawn(Position(world.rng.uniform(-2, 2), 0))
    world[Agents], world[TickLimit] = Agents(1, (2,), choices=3), TickLimit(limit)
    world.add_system(walk)
    world.declare(Observer(see))


def drift(world):
    agents = world[Agents]
    agents.observations += agents.actions[:, None]
    agents.rewards = agents.actions.sum(axis=1)


def glider(world, *, count=1):
    world[Agents] = Agents(count, (3, 2), action_shape=(2,))
    world[TickLimit] = TickLimit(5)
    world.add_system(drift)


def take_turns(world):
    agents = world[Agents]
    agents.observations[:] = 1
    agents.alive = [True, world.ticks != 2, world.ticks >= 3]


def relay(world):
    """The second dies for one step, and the third comes late."""
    world[Agents], world[TickLimit] = Agents(3, (1,), choices=2), TickLimit(5)
    world.declare(Observer(take_turns))
