"""Long loops are shared among threads where their turns cannot meet, and mean the same."""

import contextlib
import math
from dataclasses import dataclass, field

import pytest

from ecs_game import World, compiled
from ecs_game.core.compiler.checking import ir_of
from ecs_game.core.compiler.lanes import LANES, nearest_in_window
from tests.compiler.forms import Beast, Cry, Spot

COUNT, INNER = 1500, 90


@dataclass
class Plan:
    odd_one: int = -1
    found: list = field(default_factory=list)


def weight(number):
    total = 0.0
    for step in range(INNER):
        total += math.sqrt(number + step)
    return total


def own_rows(world):
    for entity, spot, beast in world.query(Spot, Beast):
        spot.x += weight(entity)
        beast.age += 1


def sending(world):
    for entity, spot in world.query(Spot):
        spot.x += weight(entity)
        if entity == world[Plan].odd_one:
            world.send(Cry(entity))


def breaking(world):
    for entity, spot in world.query(Spot):
        spot.x += weight(entity)
        if entity == world[Plan].odd_one:
            break


def raising(world):
    for entity, spot in world.query(Spot):
        spot.x += 1
        spot.x += weight(entity) / (entity - world[Plan].odd_one)


def own_places(world):
    given, made = [1.0 * each for each in range(COUNT)], [0.5] * COUNT
    for place in range(COUNT):
        made[place] += weight(given[COUNT - 1 - place])
    world[Plan].found.append(made[:])


def peeking(world):
    made = [0.5] * COUNT
    other = made if world[Plan].odd_one > 0 else made[:]
    for place in range(COUNT):
        made[place] = weight(place) + other[place - 1]
    world[Plan].found.append(made[:])


def writing_elsewhere(world):
    made = [0.5] * COUNT
    for place in range(COUNT):
        made[3 if place == world[Plan].odd_one else place] = weight(place)
    world[Plan].found.append(made[:])


def past_the_end(world):
    made = [0.5] * (COUNT - 200)
    try:
        for place in range(COUNT):
            made[place] = weight(place)
    except IndexError:
        world[Plan].found.append(made[:])


def other_rows(world):
    for entity, spot in world.query(Spot):
        spot.x = weight(entity) + world.get(max(entity - 1, 1), Spot).x


def summing(world):
    total = 0.0
    for entity, spot in world.query(Spot):
        spot.x = total = total + weight(entity)


def drawing(world):
    for entity, spot in world.query(Spot):
        spot.x = weight(entity) * world.rng.random()


def short_turns(world):
    for _, spot in world.query(Spot):
        spot.x += 1


def uncounted(world):
    """The fast form of `*` is a loop in a loop, and neither takes from the budget."""
    made = [0.5, 1.5] * (COUNT * INNER)
    world[Plan].found.append(made[-3:])


def searching(world):
    """The loop has no other inside, but a fast form that takes from the budget."""
    room, made = 3 * LANES, [0] * (COUNT * 10)
    points = [0.5 * n for n in range(room)], [0.0] * room, list(range(room))
    starts = [n // 2 for n in range(room)]
    for place in range(len(made)):
        made[place] = nearest_in_window(points, starts, (0, 7), (place % 97 / 7, 0.0, 3), 9.0)
    world[Plan].found.append(made[:])


SHARED = own_rows, sending, breaking, raising, own_places, peeking, writing_elsewhere, past_the_end
SHARED += (searching,)
ALONE = other_rows, summing, drawing, short_turns, uncounted


def world_of(system, odd_one=-1):
    world = World()
    world[Plan] = Plan(odd_one)
    for number in range(COUNT):
        world.spawn(Spot(1.0), *[Beast()] * (number % 7 != 0))
    world.add_system(system)
    return world


def outcome(system, odd_one):
    world = world_of(system, odd_one)
    with contextlib.suppress(ZeroDivisionError):
        world.tick(2)
    rows = [repr(each) for each in (*world.query(Spot), *world.query(Beast))]
    return world.ticks, rows, world[Plan].found, list(world.read(Cry))


@pytest.mark.parametrize("function", SHARED + ALONE)
def test_threads_change_nothing(function, monkeypatch):
    system = compiled(function)
    is_shared = "own.share" in ir_of(system.__compiled__, world_of(system))
    assert is_shared == (function in SHARED)
    for odd_one in -1, 700:
        monkeypatch.setenv("ECS_GAME_COMPILE", "never")
        expected = outcome(system, odd_one)
        monkeypatch.setenv("ECS_GAME_COMPILE", "always")
        for threads in "127":
            monkeypatch.setenv("ECS_GAME_THREADS", threads)
            assert outcome(system, odd_one) == expected
