"""`changed` gives the entities whose component has another value, however it was written."""

import math
import sys
from dataclasses import dataclass, field

import pytest

from ecs_game import Phase, World, compiled, component
from ecs_game.testing import assert_deterministic


@component
class Lamp:
    oil: float = 1.0
    colour: str = "red"
    owner: int | None = None
    lit: bool = False


@dataclass
class Bag:
    items: list = field(default_factory=list)


@dataclass
class Heard:
    ids: list = field(default_factory=list)


def listen(world):
    world[Heard].ids.append(world.changed(Lamp) + world.changed(Bag))


def plugin(world):
    world.watch(Lamp)
    world.watch(Bag)
    world[Heard] = Heard()
    world.add_system(listen, Phase.CLEANUP)


@pytest.fixture
def world():
    world = World(sys.modules[__name__])
    world.spawn_many(3, Lamp(), Bag())
    return world


def through_a_column(world):
    world.column(Lamp.oil)[1] = 0.5


@compiled
def in_machine_code(world):
    world.get(2, Lamp).oil = 0.5


@pytest.mark.parametrize(
    "write",
    [
        lambda world: setattr(world.get(2, Lamp), "oil", -1.0),
        lambda world: setattr(world.get(2, Lamp), "colour", "blue"),
        lambda world: setattr(world.get(2, Lamp), "owner", 0),
        lambda world: setattr(world.get(2, Lamp), "lit", True),
        lambda world: world.add(2, Lamp(3.0)),
        lambda world: world.get(2, Bag).items.append("key"),
        through_a_column,
        in_machine_code,
    ],
)
@pytest.mark.parametrize("tick", [0, 2])
def test_any_write_is_heard_of_once(world, write, tick, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world.add_system(write, when=lambda world: world.ticks == tick)
    world.tick(4)
    assert world[Heard].ids == [[2] if each == tick else [] for each in range(4)]


def test_the_same_value_a_gain_and_a_loss_are_no_change(world):
    world.column(Lamp.oil)[:] = 0.0, math.nan, 1.0
    world.tick()
    world.column(Lamp.oil)[:] = -0.0, -math.nan, 1.0
    world.add(3, Lamp(), Bag())
    world.spawn(Lamp(7.0))
    world.remove(1, Bag)
    world.add(1, Bag(["new"]))
    world.tick()
    assert world[Heard].ids == [[1, 2], []]


def test_each_system_hears_once_and_a_change_expires_after_the_next_tick(world):
    early = []
    world.add_system(lambda world: early.append(world.changed(Lamp)), Phase.INPUT, name="early")
    world.add_system(through_a_column, when=lambda world: world.ticks == 1)
    outside = []
    for _ in range(4):
        world.tick()
        outside.append(world.changed(Lamp))
    assert world[Heard].ids == [[], [2], [], []]
    assert early == [[], [], [2], []]
    assert outside == [[], [2], [], []]


def test_it_works_with_no_system_and_from_the_first_call():
    world = World()
    old = world.spawn(Lamp())
    world.watch(Lamp)
    young = world.spawn(Lamp())
    for entity in young, old:
        world.get(entity, Lamp).oil = 2
    assert world.changed(Lamp) == world.changed(Lamp) == [old, young]
    world.tick()
    assert world.changed(Lamp) == []
    with pytest.raises(ValueError, match=r"call world.watch\(Bag\)"):
        world.changed(Bag)


def test_it_follows_entities_whose_rows_move(world):
    crowd = [world.spawn(Lamp(float(each))) for each in range(600)]
    world.despawn(crowd[:-1])
    world.get(crowd[-1], Lamp).oil = 0
    world.tick()
    assert world[Heard].ids == [[crowd[-1]]]


@pytest.mark.parametrize("ticks", [0, 2])
def test_a_change_that_is_still_unheard_goes_through_snapshots_forks_and_saves(
    world, ticks, tmp_path
):
    world.tick(ticks)
    world.get(1, Lamp).colour = "green"
    world.get(3, Bag).items.append(1)
    world.save(tmp_path / "lamps.save")
    snapshot, fork = world.snapshot(), world.fork()
    world.tick(3)
    world.restore(snapshot)
    for each in world, fork, World.load(tmp_path / "lamps.save", sys.modules[__name__]):
        each.tick(2)
        assert each[Heard].ids[ticks:] == [[1, 3], []]


def test_asking_leaves_the_digest_alone(world):
    through_a_column(world)
    before = world.digest()
    assert world.changed(Lamp) == [2]
    assert world.digest() == before


def flicker(world):
    world.get(int(world.rng.integers(1, 4)), Lamp).oil += 1


def test_a_world_that_asks_is_deterministic():
    def make():
        world = World(sys.modules[__name__])
        world.add_system(flicker, Phase.CLEANUP, after=listen)
        world.spawn_many(3, Lamp())
        return world

    assert_deterministic(make, ticks=30)
