import gc
import importlib
import os
import sys
import weakref

import pytest

from ecs_game import PluginError, World, load_scene
from ecs_game.components import Position
from ecs_game.core import tooling

PLUGIN = """
from ecs_game import component
from ecs_game.components import Died, Position
{imports}

@component
class Boat:
    trips: int = 0

def sail(world):
    for _, boat, at in world.query(Boat, Position):
        boat.trips += 1
        at.x += {speed}

def plugin(world):
    world.record(Died)
    world.spawn(Boat(), Position())
    world.add_system(sail)
"""

pytestmark = pytest.mark.usefixtures("own_imports")


def write(path, text):
    """Always in the same second, which is all that Python's bytecode knows."""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    os.utime(path, (1e9, 1e9))
    return path


def boats(folder, speed, imports="", name="boats.py"):
    return write(folder / name, PLUGIN.format(speed=speed, imports=imports))


def a_step(world):
    before = world.get(1, Position).x
    world.tick()
    return world.get(1, Position).x - before


def test_a_path_gives_what_the_file_now_holds_and_other_worlds_keep_their_code(tmp_path):
    first = World(path := boats(tmp_path, 1))
    first.save(tmp_path / "a.save")
    boats(tmp_path, 2)
    assert a_step(World.load(tmp_path / "a.save", path)) == 2
    assert (a_step(World(path)), a_step(first), a_step(first.fork())) == (2, 1, 1)


def test_a_file_that_is_unchanged_keeps_its_classes(tmp_path):
    World(path := boats(tmp_path, 1))
    module = sys.modules["boats"]
    write(tmp_path / "tides.py", "def plugin(world): ...")
    World(tmp_path / "tides.py", path)
    assert sys.modules["boats"] is module


@pytest.mark.parametrize("used_first", [False, True])
def test_a_module_that_the_user_imported_is_imported_again_after_an_edit(tmp_path, used_first):
    path = boats(tmp_path, "SPEED" if used_first else 1, "SPEED = 1")
    sys.path.append(str(tmp_path))
    module = importlib.import_module("boats")
    if used_first:
        World(module)
    boats(tmp_path, "SPEED" if used_first else 2, "SPEED = 2")
    assert a_step(World(path)) == 2


@pytest.mark.parametrize(
    ("imports", "plugin", "other"),
    [
        ("from tides import SPEED", "boats.py", "tides.py"),
        ("from .tides import SPEED", "boats/__init__.py", "boats/tides.py"),
    ],
)
def test_an_edit_of_a_file_that_it_imports_counts(tmp_path, imports, plugin, other):
    path = boats(tmp_path, "SPEED", imports, plugin)
    for speed in 1, 2, 1:
        write(tmp_path / other, f"SPEED = {speed}")
        assert a_step(World(path)) == speed


def test_a_broken_edit_is_reported_each_time_and_can_be_mended(tmp_path):
    world = World(path := boats(tmp_path, 1))
    boats(tmp_path, "(")
    for _ in range(2):
        with pytest.raises(PluginError, match=r"SyntaxError.*boats\.py, line 1\d\)$"):
            world.use(path)
    assert a_step(world) == 1
    world.use(boats(tmp_path, 3))
    assert (a_step(world), len(world), world.plugins) == (3, 1, ("boats",))


def test_reloading_leaves_no_old_class_and_no_old_listener_behind(tmp_path):
    world = World(path := boats(tmp_path, 1))
    world.tick()
    world.use(boats(tmp_path, 2))
    old = weakref.ref(sys.modules["boats"].Boat)
    for speed in 3, 4:
        world.tick()
        world.use(boats(tmp_path, speed))
    gc.collect()
    assert world.get(1, sys.modules[path.stem].Boat).trips == 3
    assert (old(), len(tooling.state(world).events.taps)) == (None, 1)


def test_what_a_scene_added_directly_sees_the_new_classes(tmp_path):
    scene = "\ndef scene(world):\n    world.add_system(lambda w: w.spawn(Boat(), Position()))"
    path = write(tmp_path / "boats.py", PLUGIN.format(speed=1, imports="") + scene)
    world = load_scene(path)
    world.use(write(path, PLUGIN.format(speed=2, imports="") + scene))
    world.tick()
    assert [at.x for _, at in world.query(Position)] == [2, 2]
