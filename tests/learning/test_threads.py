"""Worlds tick on threads where they keep to themselves, and end as they would one by one."""

import _thread
import threading
from dataclasses import dataclass

import numpy as np
import pytest

from ecs_game import World, Worlds, compiled
from ecs_game.components import Position
from ecs_game.core import many_worlds

ORDER = []
SHARED = np.zeros(1, np.int64)
STEPS = np.array([1.0, 2.0])


@dataclass
class Notes:
    number: int
    seen: np.ndarray
    total: float = 0.0
    spins: bool = False


def walk(world):
    for entity, at in world.query(Position):
        at.x += STEPS[entity % 2] * world.rng.random()
        world[Notes].seen[0] = at.x
        if at.x > 9:
            world.despawn(entity)
            world.spawn(Position(0, at.y + 1))


def add_up(world):
    for _, at in world.query(Position):
        world[Notes].total += at.x


def divide(world):
    for _, at in world.query(Position):
        at.y = 1 / (world[Notes].number % 5 * 100 + 6 - world.ticks)


def append_to_a_global(world):
    ORDER.append(world[Notes].number)


def add_to_a_global_array(world):
    SHARED[0] += 1


def call_python(world):
    world[Notes].total = float(f"{world.ticks}.5".split()[0])


def spin(world):
    notes = world[Notes]
    while notes.spins:
        notes.seen[0] += 1


@compiled
def look(world):
    for _, at in world.query(Position):
        world[Notes].seen[1] += at.x / (world[Notes].number - 3)


def scene(world):
    world[Notes] = Notes(world.seed, np.zeros(2))
    for _ in range(5):
        world.spawn(Position(world.rng.random(), 0))


@pytest.fixture
def tasks(monkeypatch):
    """How many ran in each call without the GIL."""
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    monkeypatch.setenv("ECS_GAME_THREADS", "3")
    counts, run = [], many_worlds._run
    monkeypatch.setattr(many_worlds, "_run", lambda given: counts.append(len(given)) or run(given))
    return counts


def worlds_with(*functions, count=40):
    systems = [compiled(each) for each in functions]

    def plugin(world):
        for system in systems:
            world.add_system(system)

    worlds = Worlds(scene, plugin, seeds=range(count))
    worlds.tick(2)
    return worlds


def ending(*functions, then=None):
    worlds = worlds_with(*functions)
    failures = [many_worlds.tick_all(worlds, 9, then) for _ in range(2)]
    said = [(index, repr(e), getattr(e, "__notes__", None)) for run in failures for index, e in run]
    return said, [(w.ticks, repr(w[Notes]), repr(list(w.query(Position)))) for w in worlds]


@pytest.mark.parametrize(
    ("functions", "then"), [((walk, add_up), None), ((walk, divide), None), ((walk,), look)]
)
def test_they_end_as_in_python_errors_and_all(functions, then, tasks, monkeypatch):
    found = ending(*functions, then=then)
    assert sum(tasks) >= 40
    assert max(tasks) > 1
    assert bool(found[0]) == (add_up not in functions)
    monkeypatch.setenv("ECS_GAME_COMPILE", "never")
    monkeypatch.setenv("ECS_GAME_THREADS", "1")

    assert ending(*functions, then=then) == found


@pytest.mark.parametrize("function", [append_to_a_global, add_to_a_global_array, call_python])
def test_worlds_that_may_change_what_others_see_go_in_order(function, tasks):
    worlds = worlds_with(walk, function)
    ORDER.clear()
    SHARED[0] = 0
    worlds.tick(3)
    assert not tasks
    assert ORDER in ([], [number for number in range(40) for _ in range(3)])
    assert SHARED[0] == 120 * (function is add_to_a_global_array)


@pytest.mark.parametrize("spinning", [0, 1])
def test_ctrl_c_stops_a_world_on_any_thread(spinning, tasks):
    worlds = worlds_with(spin, count=2)
    notes = worlds[spinning][Notes]
    notes.spins = True

    def interrupt():
        while not notes.seen[0]:
            threading.Event().wait(0.01)
        _thread.interrupt_main()

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        worlds.tick()
    assert tasks
    with pytest.raises(RuntimeError, match="half-ticked"):
        worlds[spinning].tick()


def test_an_ordinary_world_needs_no_threads(tasks):
    assert many_worlds.tick_all([World(), World()], 3) == []
    assert not tasks
