"""A program written against the release finds every name, and can call it as it did."""

import importlib
import os
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from ecs_game import NO_VALUE, World, components, load_scene
from ecs_game.drawing import paint
from ecs_game.runs import Run
from ecs_game.sweep import Sweep
from ecs_game.turns import start
from tests.released.files import entries_of_both
from tests.released.names import breaks, describe

EXTRAS = "web video plot tiled cluster dev"
MODULES = defaultdict(dict)
for path, description in entries_of_both("names").items():
    MODULES[path.partition(":")[0]][path.partition(":")[2]] = description


@pytest.mark.parametrize("entry", MODULES)
def test_every_public_name_can_be_used_as_it_was(entry):
    module, broken = importlib.import_module(entry.split()[1]), []
    for path, old in MODULES[entry].items():
        name, _, member = path.partition(".")
        owner = getattr(module, name, None) if member else module
        if owner is World and not old:
            # A property may become a plain attribute.
            owner = World()
        if not hasattr(owner, member or name) or name not in getattr(module, "__all__", [name]):
            broken.append(f"{path}: it is gone")
        elif old:
            new = describe(getattr(owner, member or name))
            broken += [f"{path}: {each}" for each in breaks(old, new)]
    assert broken == []


@pytest.mark.parametrize(
    ("old", "new", "compatible"),
    [
        ("a b=1", "a b=1 c=2 * d=3", True),
        ("a / * b", "z b=1", True),
        ("*a b=1", "*z c=2 b=1", True),
        ("a b=1", "a", False),
        ("a b=1", "a b=2", False),
        ("a b=1", "a b", False),
        ("a b=1", "a c=2 b=1", False),
        ("a b=1", "a * b=1", False),
        ("a", "z", False),
        ("a", "a /", False),
        ("a", "a * b", False),
        ("* a=1", "", False),
        ("*a", "", False),
        ("*a", "b=1 *a", False),
        ("**a", "b=1 **a", False),
    ],
)
def test_parameters_are_compatible_only_if_every_old_call_means_the_same(old, new, compatible):
    assert (breaks({"parameters": old.split()}, {"parameters": new.split()}) == []) == compatible


def test_built_in_fields_are_still_columns():
    world = World()
    for entry, fields in entries_of_both("columns").items():
        name = entry.split()[1]
        for field in fields:
            assert world.column(getattr(getattr(components, name), field)) is not None
    assert NO_VALUE == -(2**63)


def test_what_the_engine_hands_out_keeps_its_attributes():
    world, turn = World("motion"), start(load_scene("tictactoe"))
    results = Sweep("skirmish", seeds=1, ticks=1).run(processes=1)
    for thing, attributes in [
        (world.systems[0], "name phase plugin function"),
        (world.snapshot(), "ticks nbytes"),
        (Run(world), "world title last_tick interactive"),
        (paint(world), "width height scale area"),
        (turn, "moves"),
        (turn.moves[0], "label cell key"),
        (results, "tallies path total done resumed errors first_error"),
        (results.tallies[0], "settings runs wins draws tick_limits errors"),
    ]:
        assert [name for name in attributes.split() if not hasattr(thing, name)] == []


def test_pytest_has_the_fixtures_world_and_scene(world, scene):
    assert (len(world), world.seed, world.hz, world.plugins) == (0, 0, 60, ())
    loaded = scene("skirmish", "healing", seed=3, set={"spawn.red.count": 2})
    assert (len(loaded), loaded.seed, "healing" in loaded.plugins) == (22, 3, True)


def test_the_package_keeps_its_name_extras_and_entry_points():
    text = (Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8")
    project = tomllib.loads(text)["project"]
    assert project["name"] == "ecs-game-engine"
    assert project["optional-dependencies"].keys() >= set(EXTRAS.split())
    assert "ecs-game" in project["scripts"]
    assert "ecs_game" in project["entry-points"]["pytest11"]


def test_an_installed_package_gives_plugins_and_scenes_by_entry_point(tmp_path):
    for name, text in {
        "moat-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: moat\nVersion: 1\n",
        "moat-1.dist-info/entry_points.txt": "[ecs_game.plugins]\nmoat = moat\n",
        "moat/__init__.py": "def plugin(world):\n    print('flooded')\n",
        "moat/scenes/drawbridge.toml": 'plugins = ["moat"]\n',
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    program = f"""
import sys
sys.path.append({str(tmp_path)!r})
from ecs_game import load_scene
assert "moat" in load_scene("drawbridge").plugins
"""
    done = python(program)
    assert (done.returncode, "flooded" in done.stdout) == (0, True), done.stderr


def test_the_environment_caps_the_threads():
    program = """
from ecs_game import load_scene
load_scene("battle", set={"spawn.red_knights.count": 30000}).tick(2)
"""
    assert "ECS_GAME_THREADS must be" in python(program, ECS_GAME_THREADS="many").stderr


def python(program, **variables):
    command, env = [sys.executable, "-c", program], os.environ | variables
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=300)
