"""`assert_deterministic` passes honest plugins, and names the place where another goes wrong."""

import itertools
import random
import re
import time
from dataclasses import dataclass, field

import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Damage, FactionMember, Health, Position, Timer, Velocity
from ecs_game.testing import assert_deterministic
from ecs_game.verify import trials
from tests.saves import everything


@dataclass
class Bag:
    items: dict[str, list[float]] = field(default_factory=dict)
    count: int = 0


def maker(act, from_tick=0):
    """Worlds whose `game.culprit` calls `act`, or what `act` returns if it takes no world."""

    def make_world():
        action = act if act.__code__.co_argcount else act()

        def culprit(world):
            if world.ticks >= from_tick:
                action(world)

        def game(world):
            world.add_system(lambda world: world.rng.random(), name="game.innocent")
            world.add_system(culprit)

        world = World("motion", "combat", game)
        world[Bag] = Bag()
        for _ in range(4):
            world.spawn(Position(0, 0), Velocity(1, 0), Health(), Bag())
        world.despawn(1)
        return world

    return make_world


def verdict(act, from_tick=0, ticks=30):
    """The tick, the place, the first value, how the other run was made, and its value."""
    with pytest.raises(AssertionError) as failure:
        assert_deterministic(maker(act, from_tick), ticks)
    pattern = (
        r"at tick (\d+), in the system game\.culprit\.\n  (.+)\n +first run: +(.+)\n +(.+?): +(.+)"
    )
    found = re.search(pattern, str(failure.value))
    assert found, failure.value
    return int(found[1]), *found.groups()[1:]


def put(world, value):
    world.get(3, Position).y = value


def test_an_honest_plugin_passes():
    def honest(world):
        put(world, world.rng.random())
        world.send(Damage(2, 100))
        world.despawn(world.spawn(FactionMember(f"side {world.ticks}"), Timer(1)))
        world[Bag].items[str(world.ticks)] = [np.inf - np.inf, np.float32(1)]

    assert_deterministic(maker(honest), 60)
    assert_deterministic(everything.make, 5)


def test_the_random_module_is_caught_at_its_first_use():
    tick, place, first, how, second = verdict(lambda world: put(world, random.random()), 17)
    assert (tick, place, how) == (17, "entity 3, Position.y", "second run")
    assert 0 <= float(first) != float(second) < 1


def test_so_is_the_random_module_when_the_plugin_seeds_it():
    def seeded():
        random.seed(1)
        return lambda world: put(world, random.random())

    assert verdict(seeded)[:2] == (0, "entity 3, Position.y")


def test_the_clock_is_caught():
    assert verdict(lambda world: put(world, time.perf_counter()), 3)[:2] == (
        3,
        "entity 3, Position.y",
    )


@pytest.mark.parametrize("period", [2, 3, 5, 30])
def test_a_global_that_merely_counts_is_caught_even_if_a_run_leaves_it_as_it_was(period):
    calls = itertools.cycle(range(period))
    found = verdict(lambda world: put(world, float(next(calls) == 0)))
    assert found == (0, "entity 3, Position.y", "1.0", "second run", "0.0")


def test_a_global_that_is_only_ever_switched_on_is_caught():
    seen = set()

    def act(world):
        if world.ticks == 20:
            seen.add("boss")
        put(world, len(seen))

    assert verdict(act) == (0, "entity 3, Position.y", "0.0", "after a rewind", "1.0")


def test_a_closure_is_caught():
    def counting():
        calls = itertools.count()
        return lambda world: put(world, next(calls))

    assert verdict(counting, 4) == (4, "entity 3, Position.y", "0.0", "after a rewind", "1.0")


def test_a_closure_is_caught_beyond_the_history_that_is_kept(monkeypatch):
    monkeypatch.setattr(trials, "_HISTORY_BYTES", 0)

    def once():
        left = [1.0]
        return lambda world: put(world, left.pop() if left else 0.0)

    assert verdict(once, 28)[0] == 28


def test_a_component_kept_in_a_closure_is_caught():
    def keeping():
        kept = {}

        def act(world):
            kept.setdefault("place", world.get(3, Position)).y += 1

        return act

    _, place, first, how, second = verdict(keeping)
    assert (place, first, how) == ("how it ended", "returned", "after a rewind")
    assert second.startswith("StaleViewError: Position.y")


def test_a_dependence_on_rows_is_caught_by_loading():
    found = verdict(lambda world: put(world, len(world.column(Position.x))))
    assert found == (0, "entity 3, Position.y", "4.0", "after a save and load", "3.0")


@pytest.mark.parametrize(
    ("act", "place", "first", "second"),
    [
        (
            lambda world, n: world.send(Damage(2, n)),
            "entity 2, the event Damage.amount",
            "Damage(target=2, amount=0.0, source=None, kind='')",
            "Damage(target=2, amount=1.0, source=None, kind='')",
        ),
        (
            lambda world, n: n and world.send(Damage(4, 0)),
            "entity 4, the event Damage",
            "not sent",
            "Damage(target=4, amount=0.0, source=None, kind='')",
        ),
        (
            lambda world, n: world.send(Bag(count=n)),
            "the event Bag.count",
            "Bag(items={}, count=0)",
            "Bag(items={}, count=1)",
        ),
        (
            lambda world, n: world.get(4, Bag).items.update(a=[0.5, n]),
            "entity 4, Bag.items",
            "{'a': [0.5, 0]}",
            "{'a': [0.5, 1]}",
        ),
        (lambda world, n: setattr(world[Bag], "count", n), "the resource Bag.count", "0", "1"),
        (
            lambda world, n: n and world.__delitem__(Bag),
            "the resource Bag",
            "Bag(items={}, count=0)",
            "no Bag",
        ),
        (
            lambda world, n: world.add(2, FactionMember("ab"[n])),
            "entity 2, FactionMember.factions",
            "('a',)",
            "('b',)",
        ),
        (
            lambda world, n: world.add(2, Timer(1, target=n or None)),
            "entity 2, Timer.target",
            "None",
            "1",
        ),
        (
            lambda world, n: n and world.remove(3, Velocity),
            "entity 3, Velocity",
            "Velocity(x=1.0, y=0.0)",
            "no Velocity",
        ),
        (
            lambda world, n: n and world.spawn(Position(1, 2)),
            "entity 5",
            "not in the world",
            "Position(x=1.0, y=2.0)",
        ),
        (lambda world, n: n and world.despawn(world.spawn()), "the world's next id", "5", "6"),
    ],
)
def test_any_part_of_the_state_is_named_with_both_values(act, place, first, second):
    calls = itertools.count()
    found = verdict(lambda world: act(world, next(calls)), 2)
    assert found == (2, place, first, "second run", second)


def test_an_extra_draw_is_named_though_nothing_else_differs_yet():
    calls = itertools.count()
    found = verdict(lambda world: world.rng.random(next(calls)))
    assert found[1:3] == ("the position of the random stream of game.culprit", "not drawn from")


def test_a_long_value_is_cut_to_the_part_that_differs():
    calls = itertools.count(7777)
    found = verdict(lambda world: world[Bag].items.update(a=[*[0] * 500, next(calls), *[0] * 500]))
    assert "7777" in found[2] and "7778" in found[4]
    assert len(found[2]) < 250


def test_a_difference_in_setting_up_is_called_that():
    def make_world():
        world = World()
        world.spawn(Position(random.random(), 0))
        return world

    with pytest.raises(
        AssertionError, match=r"while the world is set up\.\n  entity 1, Position\.x"
    ):
        assert_deterministic(make_world)


def test_a_systems_own_exception_comes_through():
    with pytest.raises(ZeroDivisionError):
        assert_deterministic(maker(lambda world: 1 / 0))


def test_a_check_that_could_not_fail_is_refused():
    world = World()
    with pytest.raises(TypeError, match="a new World each time"):
        assert_deterministic(lambda: world)
    with pytest.raises(TypeError, match="a function that makes"):
        assert_deterministic(world)
    with pytest.raises(TypeError, match="must return a World, not None"):
        assert_deterministic(lambda: None)
    with pytest.raises(ValueError, match="1 or more"):
        assert_deterministic(World, ticks=0)
