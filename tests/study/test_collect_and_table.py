from dataclasses import dataclass
from enum import Enum

import pandas as pd
import polars as pl
import pytest

from ecs_game import InputError, Measure, World, component, load_scene
from ecs_game.components import FactionMember, Position


def growing():
    world = World()
    world.add_system(lambda world: world.spawn(Position(world.ticks)))
    return world


def test_a_series_starts_with_the_state_before_the_next_tick():
    world = growing()
    series = world.collect(size=len)
    world.spawn()
    world.tick(2)
    world.tick()
    assert series == {"tick": [0, 1, 2, 3], "size": [1, 2, 3, 4]}


def test_rows_fall_on_multiples_of_every():
    world = growing()
    world.tick(3)
    series = world.collect(every=5, size=len)
    world.tick(13)
    assert series == {"tick": [5, 10, 15], "size": [5, 10, 15]}


def test_collected_values_are_copies_and_measuring_changes_no_digest():
    world, unmeasured = growing(), growing()
    series = world.collect(x=lambda w: w.column(Position.x), luck=lambda w: w.rng.random())
    world.tick(2)
    unmeasured.tick(2)
    assert world.digest() == unmeasured.digest()
    world.column(Position.x)[:] = 9
    assert [list(x) for x in series["x"]] == [[], [0], [0, 1]]


def test_without_functions_it_collects_the_declared_measures():
    world = growing()
    series = world.collect()
    world.declare(Measure("crowded", lambda world: len(world) > 1))
    world.tick(2)
    assert pd.DataFrame(series).to_dict("list") == {"tick": [0, 1, 2], "crowded": [0, 0, 1]}


def test_a_battles_measures_are_its_survivors_and_a_late_faction_had_none():
    world = load_scene("skirmish")
    series = world.collect()
    world.tick()
    world.spawn(FactionMember(("tick",)))
    world.tick()
    assert series == {"tick": [0, 1, 2], "blue": [20] * 3, "red": [20] * 3, "tick alive": [0, 0, 1]}


def test_a_world_with_nothing_to_measure_counts_its_entities():
    world = growing()
    series = world.collect()
    world.tick()
    assert series == {"tick": [0, 1], "entities": [0, 1]}


def test_a_measure_that_raises_is_named_and_leaves_whole_rows_and_a_whole_tick():
    world = growing()
    series = world.collect(size=len, share=lambda world: 1 / (2 - len(world)))
    with pytest.raises(ZeroDivisionError) as raised:
        world.tick(5)
    assert raised.value.__notes__ == ["in the measure share"]
    assert series == {"tick": [0, 1], "size": [0, 1], "share": [0.5, 1]}
    assert world.snapshot().ticks == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [({"every": 0}, "every is"), ({"every": 1.5}, "every is"), ({"tick": len}, "called 'tick'")],
)
def test_bad_arguments_are_refused_at_once(given, message):
    with pytest.raises(InputError, match=message):
        World().collect(**given)


class Mood(Enum):
    CALM = 1
    CROSS = 2


@component
class Person:
    name: str = ""
    mood: Mood = Mood.CALM
    friend: int | None = None
    awake: bool = True


@dataclass
class Purse:
    coins: int
    debt: float | None = None


def people():
    world = World()
    world.spawn(Person("gone"), Purse(0))
    world.spawn(Person("Ann", friend=3), Purse(5, 1.5))
    world.spawn(Person("Bo", Mood.CROSS, awake=False), Purse(7))
    world.spawn(Person("Cy"), Purse(1), Position())
    world.despawn(1)
    return world


def test_polars_and_pandas_take_a_table_as_it_is():
    table = people().table(Person, Purse, without=[Position])
    assert pl.DataFrame(table).to_dict(as_series=False) == {
        "entity": [2, 3],
        "Person.name": ["Ann", "Bo"],
        "Person.mood": ["CALM", "CROSS"],
        "Person.friend": [3, None],
        "Person.awake": [True, False],
        "Purse.coins": [5, 7],
        "Purse.debt": [1.5, None],
    }
    frame = pd.DataFrame(table)
    assert frame.groupby("Person.mood")["Purse.coins"].sum().to_dict() == {"CALM": 5, "CROSS": 7}
    assert frame["Person.friend"].isna().tolist() == [False, True]


def test_a_table_is_a_copy_and_an_empty_one_has_its_columns():
    world = people()
    world.table(Position)["Position.x"][:] = 4
    assert world.get(4, Position).x == 0
    assert pl.DataFrame(World().table(Person, Purse)).shape == (0, 7)
