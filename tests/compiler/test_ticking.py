"""Whole ticks in machine code give what ticks in Python give, and Python then sees all of it."""

import gc
import sys
import weakref
from dataclasses import dataclass

import pytest

from ecs_game import ChildOf, MissingError, StaleViewError, World, compiled, explain
from ecs_game.grids import Grid
from tests.compiler.forms import Beast, Cry, Mark, Mood, Spot


@dataclass
class Tally:
    cries: int = 0


@compiled(strict=True)
def breed(world):
    for entity, beast in world.query(Beast):
        beast.age += 1
        if beast.age % 5 == 0:
            world.spawn(Beast(name=beast.name, mood=Mood.ANGRY), Spot(world.rng.random()))
            world.send(Cry(entity, beast.age, beast.name))
        if beast.age == 9:
            world.despawn(entity)


@compiled(strict=True)
def mark(world):
    for cry in world.read(Cry):
        world[Tally].cries += 1
        if cry.source in world:
            world.add(cry.source, Mark(world[Tally].cries))


@compiled(strict=True)
def unmark(world):
    for entity, beast in world.query(Beast, having=[Mark]):
        if beast.age == 7:
            world.remove(entity, Mark)


def herd(count=6):
    world = World()
    world[Tally] = Tally()
    for age in range(count):
        world.spawn(Beast(age=age % 5, name="ab"[age % 2]))
    for system in breed, mark, unmark:
        world.add_system(system)
    return world


@pytest.fixture(autouse=True)
def always(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")


def python_calls(action):
    calls = []
    sys.setprofile(
        lambda frame, what, _: calls.append(frame.f_code.co_name) if what == "call" else 0
    )
    try:
        action()
    finally:
        sys.setprofile(None)
    return calls


def test_spawns_despawns_and_events_need_no_python():
    world = herd()
    world.tick(20)
    assert len(python_calls(lambda: world.tick(200))) < 600  # Fewer than the systems run.


def looking(world):
    for _, beast in world.query(Beast):
        beast.energy += len(world.read(Cry))


def crying(world):
    world.send(Cry(world.ticks, word="python"))


def adopting(world):
    beasts = [entity for entity, _ in world.query(Beast)]
    world.spawn(ChildOf(beasts[0]))
    world.add(beasts[-1], Spot(), seconds=0.05)


def penned(world):
    world[Grid] = Grid(3, 3)
    world[Grid].scatter(world.rng, list(world))


SETUPS = {
    "alone": lambda world: None,
    "a reader": lambda world: world.add_system(looking, after=breed, before=mark),
    "a sender": lambda world: world.add_system(crying, before=mark),
    "children and expiry": lambda world: world.add_system(adopting),
    "a watch": lambda world: world.watch(Mark),
    "a grid": penned,
    "a condition": lambda world: world.run_when(mark, lambda world: world.ticks % 3),
    "objects": lambda world: [world.components(entity) for entity in world],
}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("stride", [1, 37])
def test_it_is_the_world_that_python_would_have_made(setup, stride, monkeypatch):
    found = []
    for mode in "never", "always":
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        SETUPS[setup](world := herd(40))
        world.tick(stride)
        start, heard = world.snapshot(), world.record(Cry)
        for _ in range(111 // stride):
            world.tick(stride)
        seen = [world.digest(), repr([world.components(entity) for entity in world]), heard[:]]
        world.restore(start)
        world.tick(50)
        found.append([*seen, world.digest(), world.rows(Mark).tolist()])
    assert found[0] == found[1]


def test_a_view_goes_stale_when_machine_code_takes_its_component():
    world = herd(1)
    world.tick(6)
    beast, held = world.get(1, Beast), world.get(1, Mark)
    world.tick(2)
    assert beast.age == 8
    with pytest.raises(StaleViewError):
        held.level  # noqa: B018
    world.tick()
    with pytest.raises(StaleViewError):
        beast.age  # noqa: B018
    with pytest.raises(MissingError, match=r"despawned by \S*breed at tick 8"):
        world.get(1, Beast)


def test_an_error_names_its_system_and_its_tick():
    @compiled
    def failing(world):
        for _, beast in world.query(Beast):
            beast.energy = 1 / (40 - world.ticks)

    (world := herd()).add_system(failing, name="failing")
    with pytest.raises(ZeroDivisionError) as caught:
        world.tick(100)
    assert (caught.value.__notes__, world.ticks) == (["in the system failing at tick 40"], 40)


def test_a_change_between_two_calls_is_seen():
    world = herd()
    world.tick(10)
    world[Tally] = Tally(1000)
    world.tick(10)
    assert world[Tally].cries > 1000


def test_a_world_that_has_run_in_machine_code_is_freed_at_once():
    world = herd()
    world.tick(20)
    state = weakref.ref(world._state)
    gc.disable()
    try:
        del world
        assert state() is None
    finally:
        gc.enable()


def test_a_resource_that_a_system_replaces_keeps_its_fast_forms(monkeypatch):
    @compiled(strict=True)
    def renew(world):
        earlier = world[Tally]
        if world.ticks % 2:
            world[Tally] = Tally(earlier.cries * 2)
        earlier.cries += 1
        world[Tally].cries += 10

    def ending(mode):
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        (world := herd()).add_system(renew)
        world.tick(20)
        return world[Tally], explain(world)

    assert ending("always") == (ending("never")[0], [])
