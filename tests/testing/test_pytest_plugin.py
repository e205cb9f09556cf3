"""The plugin as a user meets it: in a pytest run of their own, with no configuration."""

import os
import re
import subprocess
import sys

import pytest

TESTS = """
import gc, sys, weakref
from dataclasses import dataclass

def test_nothing_heavy_is_imported_before_a_fixture_is_used():
    assert "ecs_game.testing.pytest_plugin" in sys.modules
    assert not {"numpy", "esper", "llvmlite", "pyglet", "ecs_game.core"} & set(sys.modules)

worlds = []

def test_a_world_starts_empty(world):
    from ecs_game.components import Health
    assert (len(world), world.ticks, world.seed, world.plugins) == (0, 0, 0, ())
    world.use("combat")
    world.spawn(Health())
    world.tick()
    worlds.append(weakref.ref(world))

def test_the_next_one_too_and_the_last_is_freed(world):
    gc.collect()
    assert (len(world), world.ticks, world.plugins, worlds[0]()) == (0, 0, (), None)

def test_a_scene_by_name_or_beside_the_test(scene):
    assert scene("battle", seed=3).seed == 3
    assert len(scene("pair.toml", set={"spawn.a.count": 5})) == 5

def test_fails_after_a_refusal(world):
    from ecs_game.components import Attack, Damage, Health, Position
    world.use("combat")
    one, other = (world.spawn(Health(), Position(x, 0)) for x in (0, 50))
    world.tick(2)
    world.send(Attack(one, other))
    for _ in range(30):
        world.send(Damage(one, 1.5))
        world.tick()
    assert world.get(other, Health).current < 1000

def test_fails_in_a_scene(scene):
    from ecs_game import batch
    from ecs_game.components import Damage
    world = scene("pair.toml", seed=9)
    world.send(batch(Damage, target=range(1, 5001), amount=1))
    assert False

def test_fails_in_a_system(world):
    @dataclass
    class Shout:
        text: str
    class Unprintable:
        def __repr__(self): raise RuntimeError
    class Raw:
        def __repr__(self): return chr(27) + "[2J"
    def crash(world):
        for event in Shout("help"), Unprintable(), Raw():
            world.send(event)
        1 / 0
    world.add_system(crash)
    world.tick()

def test_fails_with_a_world_of_its_own():
    from ecs_game import World
    from ecs_game.components import Heal
    mine = World("healing", seed=41)
    mine.send(Heal(1, 2))
    mine.tick()
    assert False

def test_fails_to_load(scene):
    scene("batle")

def test_fails_without_a_world():
    assert False
"""


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "tests").mkdir()
    (folder / "tests/test_mine.py").write_text(TESTS)
    (folder / "tests/pair.toml").write_text("[spawn.a]\ncount = 2\nHealth = {}")
    inherited = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    command = [sys.executable, "-m", "pytest", "-rA", "--tb=short", "--color=no"]
    return subprocess.run(command, cwd=folder, env=inherited, capture_output=True, text=True).stdout


def report(output, test):
    """The lines under the test's "ecs-game world" heading, with runs of spaces closed up."""
    failure = re.split(r"\n[_=]{3,} ", output.partition(f" {test} _")[2])[0]
    lines = failure.partition(" ecs-game world ")[2].splitlines()[1:]
    return [" ".join(line.split()) for line in lines]


@pytest.mark.parametrize(
    "test",
    [
        "test_nothing_heavy_is_imported_before_a_fixture_is_used",
        "test_a_world_starts_empty",
        "test_the_next_one_too_and_the_last_is_freed",
        "test_a_scene_by_name_or_beside_the_test",
    ],
)
def test_the_fixtures_are_found_and_keep_their_promises(output, test):
    assert f"PASSED tests/test_mine.py::{test}" in output, output


def test_a_failure_shows_the_seed_the_tick_and_the_last_events(output):
    lines = report(output, "test_fails_after_a_refusal")
    assert lines[:3] == ["seed 0, tick 32, 2 entities", "plugins: combat", "last events:"]
    assert lines[-4:-2] == [
        "tick 31 the test Damage(target=1, amount=1.5)",
        "tick 31 combat.damage Damaged(source=None, target=1, amount=1.5)",
    ]


def test_a_refusal_and_its_reason_outlast_later_events(output):
    assert report(output, "test_fails_after_a_refusal")[-2:] == [
        "last refusals, of 1:",
        "tick 2 combat.attacks Refused(kind=attack, source=1, target=2, reason=out_of_range)",
    ]


def test_a_batch_is_cut_short_and_a_forgotten_plugin_is_pointed_out(output):
    lines = report(output, "test_fails_in_a_scene")
    assert lines[0] == "scene pair, seed 9, tick 0, 2 entities"
    assert lines[-2:] == [
        "tick 0 the test ... and 4,997 more",
        'note: Damage does nothing without world.use("combat")',
    ]


def test_a_half_ticked_world_and_awkward_events_are_reported_too(output):
    assert report(output, "test_fails_in_a_system")[2:] == [
        "stopped in the system crash at tick 0",
        "last events:",
        "tick 0 crash Shout(text='help')",
        "tick 0 crash Unprintable(... cannot be shown: RuntimeError)",
        r"tick 0 crash \x1b[2J",
    ]


def test_a_world_that_the_test_made_itself_is_reported(output):
    lines = report(output, "test_fails_with_a_world_of_its_own")
    assert lines[0] == "seed 41, tick 1, 0 entities"
    assert lines[-1] == "recent Refused(kind=heal, source=1, target=2, reason=missing)"


def test_a_bad_scene_is_reported_without_the_loaders_frames(output):
    assert "batle: no such scene; did you mean battle?" in output
    assert "catalogue.py" not in output


def test_other_failures_are_left_alone(output):
    assert "FAILED tests/test_mine.py::test_fails_without_a_world" in output
    assert report(output, "test_fails_without_a_world") == []
