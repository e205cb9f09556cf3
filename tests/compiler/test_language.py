"""Each construct gives the same world undecorated, interpreted and compiled."""

import math
from typing import NamedTuple

import numpy as np
import pytest

from ecs_game import ChildOf, compiled
from ecs_game.components import Health
from tests.compiler.forms import (
    Beast,
    Crown,
    Cry,
    Mark,
    Mood,
    Spot,
    Weather,
    agreed,
    meadow,
    outcome,
)

SPEED = {Mood.CALM: 1, Mood.ANGRY: 2.5}
STEPS = [(1, 0), (0, 1), (-1, 0)]
TABLE = np.array([3, 1, 4], np.int32)
ORIGIN = Spot(1, 2)
SYSTEMS = []


def system(function):
    SYSTEMS.append(function)
    return function


class Pair(NamedTuple):
    low: float
    high: float = 9.0


@compiled
def clamp(value, low=0, high=1):
    return low if value < low else min(value, high)


@compiled
def nearest_beast(world, spot):
    best, least = None, math.inf
    for other, there, _ in world.query(Spot, Beast):
        if 0 < (distance := math.hypot(there.x - spot.x, there.y - spot.y)) < least:
            best, least = other, distance
    return best, least


@system
def moving(world):
    for _, spot, beast in world.query(Spot, Beast, without=[Mark]):
        spot.x += beast.energy * world.dt
        spot.y = world.ticks / world.hz + len(world)


@system
def helpers_and_nested_queries(world):
    for _, spot, beast in world.query(Spot, Beast):
        beast.friend, distance = nearest_beast(world, spot)
        spot.y = -clamp(distance - 2, high=2) + clamp(beast.age)


@system
def spreading_tuples(world):
    for _, spot in world.query(Spot):
        ends = spot.x, spot.y
        spot.x, spot.y = clamp(spot.y, *STEPS[1]), max(*ends) + math.hypot(*Pair(*ends))


@system
def filtering_into_a_list(world):
    kept = []
    for entity, spot in world.query(Spot):
        if spot.x > spot.y:
            kept.append(entity)
        spot.y = sum(kept) + (entity - 4).bit_length() + (-(2**63) + entity - 2).bit_length()


@system
def following_ids(world):
    for _, beast in world.query(Beast):
        if beast.friend in world and world.has(beast.friend, Spot):
            world.get(beast.friend, Spot).x += beast.age


@system
def events_of_this_very_call(world):
    for entity, beast in world.query(Beast):
        world.send(Cry(entity, beast.energy, word=beast.name, target=beast.friend))
    cries = world.read(Cry)
    for cry in cries:
        if cry.word == "bo" and cry.target is not None:
            world[Weather].rain += cry.loudness / len(cries)
    world.send(cries[-1])
    world[Weather].days += len(world.read(Cry))


@system
def births_and_deaths(world):
    for entity, beast in world.query(Beast, shuffle=True):
        if world.despawning(entity):
            continue
        if beast.awake:
            young = world.spawn(Beast(beast.energy / 2, mood=beast.mood, name=beast.name))
            world.add(young, Mark(young))
        else:
            world.spawn(ORIGIN, Crown(), Health(beast.energy))
        if beast.friend is not None:
            world.despawn(beast.friend)


@system
def adding_and_removing(world):
    for entity in world:
        if world.has(entity, Mark):
            world.remove(entity, Mark)
            if entity % 2:
                world.add(entity, Mark(7), Spot(entity))
        else:
            world.add(entity, Crown())
            if entity % 3 == 0:
                world.remove(entity, Mark)


@system
def children_and_expiry(world):
    for entity, _ in world.query(Beast):
        world.spawn(ChildOf(entity), Spot(len(world.children(entity))))
        world.add(entity, Mark(world.ticks), seconds=0.02)
        if len(world.children(entity)) > entity % 3:
            world.despawn(entity)


@system
def chance(world):
    rng = world.rng
    for _, spot, beast in world.query(Spot, Beast):
        spot.x, spot.y = rng.random() + rng.uniform(-1, beast.age), rng.normal(1, scale=2)
        beast.age = rng.integers(5) + rng.integers(2, 2**40) % 3 + rng.integers(0, 1, endpoint=True)


@system
def names_and_enums(world):
    for _, beast in world.query(Beast):
        beast.energy += SPEED.get(beast.mood, 0) + beast.mood.value + len(beast.name)
        beast.awake = "red" in beast.tags or beast.name.startswith("a")
        match beast.mood:
            case Mood.CALM if beast.name:
                beast.mood = Mood(9)
            case Mood.ANGRY | Mood.AFRAID:
                beast.mood = Mood.CALM
            case _:
                beast.name = beast.mood.name
        for tag in beast.tags:
            if tag not in ("wild", "tame"):
                beast.name = tag
        world[Weather].season = beast.name or "none"


@system
def methods_and_properties(world):
    for _, beast in world.query(Beast):
        beast.feed(2 if beast.is_old else world[Weather].height_at(beast.age, -1))


@system
def arrays(world):
    weather = world[Weather]
    rows, columns = weather.heights.shape
    for y in range(rows):
        for x in range(columns - 1, -1, -2):
            weather.heights[y, x] += weather.heights[y - 1][x] / 2
    for index, count in enumerate(weather.counts[1:-1]):
        weather.counts[index] += count + int(TABLE[index]) + weather.heights.size
    weather.days = int(sum(weather.counts))


@system
def lists(world):
    ages = [(beast.age, entity) for entity, beast in world.query(Beast) if beast.energy > 1]
    kept = []
    for age, entity in sorted(ages, reverse=True)[:4]:
        kept.append(Spot(age, entity))
        kept[0].x += 0.5
    kept.pop(1)
    for spot, (dx, dy) in zip(reversed(kept), STEPS, strict=True):
        world.spawn(Spot(spot.x + dx, spot.y + dy))
    weather = world[Weather]
    weather.rain += max(ages)[1] + min(spot.x for spot in kept) + sum(1.5 for _ in world.query())
    weather.days += any(a > 4 for a, _ in ages) + all(a for a, _ in ages) + ((1, 2) in ages)


@system
def whole_numbers_stay_whole(world):
    for _, spot, beast in world.query(Spot, Beast):
        total = 0
        for _ in range(beast.age):
            total += 0.5
        spot.x, spot.y = -total, -1 * max(0, spot.y)


@system
def variables_kept_between_turns(world):
    previous = None
    for entity, spot in world.query(Spot):
        if entity > 2:
            spot.y = seen.high + previous.x  # noqa: F821
        seen, previous = Pair(spot.x, high=spot.y + 1), Spot(spot.x)  # noqa: F841
    else:
        world[Weather].days += entity


@system
def leaving_loops(world):
    count = 0
    while True:
        count += 1
        for kind in (Spot, Beast, Mark):
            if world.has(count, kind):
                continue
            world[Weather].days += count
            break
        if count > 8:
            return


@pytest.mark.parametrize("function", SYSTEMS)
def test_all_three_forms_give_one_world(function):
    digest = agreed(function)
    assert isinstance(digest, str)
    assert digest != outcome(lambda world: None, "never")


def test_old_survivors_are_found_among_ids_that_have_run_far_ahead():
    def aged():
        world = meadow()
        for _ in range(3):
            world.despawn(world.spawn_many(2000))
        world.spawn(Spot(), Beast(friend=2))
        return world

    assert isinstance(agreed(following_ids, aged), str)


def test_a_list_is_cut_short_from_any_place():
    def cut(world):
        for entity, spot in world.query(Spot):
            items = [1, 2, 4, 8]
            del items[entity % 12 - 6 :]
            spot.x = sum(items)

    assert isinstance(agreed(cut), str)
