"""A machine with no function of rows is a compiled loop. It must do what the arrays do."""

import functools
import inspect
import itertools
import operator
from enum import Enum, Flag

import numpy as np
import pytest

from ecs_game import World, batch, component, explain
from ecs_game.components import Damaged, Dead, Healed, Health, MovementState, StateChanged, Timer
from ecs_game.machines import Machine, always, for_each, machine_diagram, named_in, when
from tests.machines.lamps import BRIGHT, DIM, OFF, Lamp, lights, world_with

CONDITIONS = [
    when(Lamp.up),
    when(Lamp.down),
    when(Dead),
    when(Health.current) < np.float32(50.5),
    when(Health.current) >= when(Health.maximum),
    when(Timer.target) == None,  # noqa: E711
    when(Timer.target) > 20,
    when(MovementState.state) != "R",
    named_in(Damaged.target),
    named_in(Damaged.source),
]


def wear(world, entity):
    if world.has(entity, Health):
        world.get(entity, Health).current *= 0.9


def flip(world, entity):
    world.get(entity, Lamp).up = not world.get(entity, Lamp).up


def note(world, entity):
    world.get(entity, Lamp).down = world.get(entity, Lamp).light is DIM


def random_guard(rng):
    a, b, c = (CONDITIONS[n] for n in rng.choice(len(CONDITIONS), 3, replace=False))
    return [a & ~b, a & (b | c), ~(a | b) & c, a | b & c][rng.integers(4)]


def played(seed, first_guard):
    rng = np.random.default_rng(seed)
    ways = [(OFF, DIM), (DIM, BRIGHT), (BRIGHT, OFF)]
    table = [(OFF, first_guard & (when(MovementState.state) == "L"), OFF)]
    table += [(old, random_guard(rng) | named_in(Healed.target), new) for old, new in ways]
    table += [(DIM, when(Health.current) < 30, OFF)]
    behaviours = {"during": {DIM: wear, OFF: flip}, "on_exit": {DIM: note}, "on_enter": {DIM: note}}
    options = {k: {s: for_each(f) for s, f in each.items()} for k, each in behaviours.items()}
    world = world_with(table, **options)
    ids = world.spawn_many(80, batch(Lamp, up=rng.random(80) < 0.5, down=rng.random(80) < 0.5))
    for part in Dead(), Health(100), Timer(1), Timer(1, target=30), *map(MovementState, "RL"):
        world.add(ids[rng.random(80) < 0.4], part)
    changes = world.record(StateChanged)
    for _ in range(12):
        for source, target in rng.integers(1, 90, (20, 2)).tolist():
            world.send(Damaged(source if source % 2 else None, target, 1))
            world.send(Healed(None, source, 1))
        world.tick()
    return world, changes


@pytest.mark.parametrize("mode", ["never", "always"])
@pytest.mark.parametrize("seed", range(4))
def test_the_loop_and_the_arrays_agree(monkeypatch, seed, mode):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    (looped, changes), (plain, expected) = played(seed, always), played(seed, when(lambda *_: True))
    assert hasattr(looped.declared(Machine)[0].system, "__compiled__")
    assert not hasattr(plain.declared(Machine)[0].system, "__compiled__")
    assert changes == expected and len(changes) > 50
    assert looped.digest() == plain.digest()
    assert explain(looped) == []


class Bits(Flag):
    ONE = 1
    TWO = 2


Many = Enum("Many", [f"S{number}" for number in range(20)])
Lone = Enum("Lone", ["ONLY"])


@pytest.mark.parametrize("states", [Bits, Many, Lone])
def test_any_enum_will_do(monkeypatch, states):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    every, world = list(states), World()

    @component
    class Stage:
        entity: states = every[0]

    steps = [(old, always, new) for old, new in itertools.pairwise(every)]
    Machine(Stage.entity, steps).add_to(world)
    runner = world.spawn(Stage())
    world.tick(len(steps) + 1)
    assert world.get(runner, Stage).entity is every[-1]


def test_a_behaviour_for_each_entity_is_named_in_the_source_and_the_diagram():
    machine = Machine(
        Lamp.light, [(OFF, always, DIM), (DIM, always, BRIGHT)], during={DIM: for_each(flip)}
    )
    assert "flip" in inspect.getsource(machine.system)
    assert "do / flip" in machine_diagram(machine)
    with pytest.raises(TypeError, match=r"function of \(world, entity\)"):
        for_each(3)


def test_it_may_stand_beside_a_function_of_rows():
    def brighten(world, rows):
        world.column(Lamp.light)[rows] = BRIGHT

    ladder = [(OFF, when(Lamp.up), DIM), (DIM, when(Lamp.down), BRIGHT)]
    world = world_with(ladder, during={OFF: for_each(flip), DIM: brighten})
    world.spawn(Lamp())
    world.tick(2)
    assert lights(world) == [BRIGHT]


def test_a_machine_with_too_many_conditions_for_a_table_still_runs():
    levels = [when(Health.current) == level for level in range(1, 19)]
    odd, even = (functools.reduce(operator.or_, levels[start::2]) for start in (0, 1))
    world = world_with([(OFF, odd, DIM), (DIM, even, BRIGHT)])
    for level in 17, 18:
        world.spawn(Lamp(), Health(level))
    world.tick(2)
    assert lights(world) == [DIM, OFF]
