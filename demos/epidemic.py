"""A virus on a network of acquaintances, with the rules of Mesa's `virus_on_network`."""

from dataclasses import dataclass
from enum import Enum
from functools import partial
from typing import Annotated

from ecs_game import Limits, Measure, World, compiled, component
from ecs_game.components import Pace, TickLimit
from ecs_game.drawing import Backdrop, Canvas, Look, Slider, node_places
from ecs_game.networks import Network

Chance = Annotated[float, Limits(0, 1)]


class State(Enum):
    SUSCEPTIBLE = "#58a6e8"
    INFECTED = "#ff5d52"
    RESISTANT = "#8b93a1"


@component
class Person:
    state: State = State.SUSCEPTIBLE


@dataclass
class Virus:
    """A resource of chances: to infect a neighbour and to recover, in a tick; then to resist."""

    spread: Chance = 0.4
    recovery: Chance = 0.12
    resistance: Chance = 0.5


@compiled
def infect(world: World) -> None:
    network, virus, rng = world[Network], world[Virus], world.rng
    for entity, person in world.query(Person, shuffle=True):
        if person.state is State.INFECTED:
            for other in network.neighbours(entity):
                neighbour = world.get(other, Person)
                if neighbour.state is State.SUSCEPTIBLE and rng.random() < virus.spread:
                    neighbour.state = State.INFECTED
            if rng.random() < virus.recovery:
                resists = rng.random() < virus.resistance
                person.state = State.RESISTANT if resists else State.SUSCEPTIBLE


def how_many(state: State, world: World) -> int:
    return int((world.column(Person.state)[world.rows(Person)] == state).sum())


def draw(world: World, canvas: Canvas) -> None:
    ids, x, y = node_places(world)
    states = world.column(Person.state)[world.rows_of(ids)]
    for state in State:
        canvas.shapes(x[states == state], y[states == state], 0.7, state.value)


def plugin(world: World) -> None:
    world.add_system(infect)
    for state in State:
        world.declare(Measure(state.name.lower(), partial(how_many, state)))
    for chance in "spread", "recovery", "resistance":
        world.declare(Slider(f"Virus.{chance}", 0, 1))
    world.declare(Look(draw, replaces=[Person]))
    world.declare(Backdrop(grid=False))


def scene(
    world: World,
    *,
    people: Annotated[int, Limits(2, 1_000_000)] = 300,
    degree: Annotated[float, Limits(0, 50)] = 3.0,
    outbreak: Annotated[int, Limits(at_least=0)] = 3,
    spread: Chance = 0.4,
    recovery: Chance = 0.12,
    resistance: Chance = 0.5,
) -> None:
    """A virus runs through a network, until too many resist it."""
    world.declare(Slider("people", 10, 1000, 10))
    world.declare(Slider("degree", 0, 10))
    world[Virus], world[TickLimit] = Virus(spread, recovery, resistance), TickLimit(150)
    world[Pace] = Pace(1 / 8)
    world[Network] = network = Network()
    network.add(ids := world.spawn_many(people, Person()))
    world.add(ids[:outbreak], Person(State.INFECTED))
    # Any pairs, all as likely. A pair's number says who is first, and how far on the other is.
    pairs = people * (people - 1) // 2
    drawn = world.rng.choice(pairs, min(round(degree * people / 2), pairs), replace=False)
    network.link_many(ids[drawn % people], ids[(drawn + drawn // people + 1) % people])
