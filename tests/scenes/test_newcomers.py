"""A built-in that came after the release never takes a user's name.

`timers`, `Level` and `skirmish` stand in for such newcomers.
"""

import pytest

from ecs_game import InputError, World, components, load_scene
from ecs_game.core.host import HOST
from ecs_game.core.running.importing import import_file
from ecs_game.scenes import find_scene, list_plugins, list_scenes
from ecs_game.systems import timers
from tests.scenes.files import written

MINE = """\
from dataclasses import dataclass
@dataclass
class Level:
    floor: float = 0
def climb(world):
    for _, level in world.query(Level):
        level.floor += world.rng.random()
def plugin(world):
    world.add_system(climb)
"""


@pytest.fixture(autouse=True)
def newcomers(monkeypatch):
    for names, name in ("systems", "timers"), ("classes", "Level"), ("demos", "skirmish"):
        released = getattr(HOST, f"released_{names}")
        monkeypatch.setattr(HOST, f"released_{names}", [n for n in released if n != name])
    monkeypatch.setattr("ecs_game._furnish_core", lambda: None)


@pytest.fixture
def mine(tmp_path):
    return import_file(written(tmp_path, MINE, "timers.py"))


def climbed(world, mine):
    entity = world.spawn(mine.Level(), components.Level(3))
    world.tick(3)
    return world.get(entity, mine.Level).floor


def test_a_users_plugin_keeps_its_name_and_its_draws_in_either_order(mine):
    alone, first, second = World(mine), World(mine, timers), World(timers, mine)
    assert alone.plugins == ("timers",)
    assert first.plugins == second.plugins == ("timers", "timers#engine")
    assert [s.name for s in first.systems] == [s.name for s in second.systems]
    assert climbed(alone, mine) == climbed(first, mine) == climbed(second, mine)
    assert first.digest() == second.digest()


def test_a_released_plugin_keeps_its_name(tmp_path):
    assert World(written(tmp_path, MINE, "motion.py")).plugins == ("motion#2",)


def test_a_failed_plugin_gives_the_name_back(tmp_path):
    world = World("timers")
    with pytest.raises(ZeroDivisionError):
        world.use(written(tmp_path, "def plugin(world): 1 / 0", "timers.py"))
    assert [s.name for s in world.systems] == [s.name for s in World("timers").systems]


@pytest.mark.parametrize("step", [1, -1])
def test_a_save_holds_both_namesakes_and_never_takes_one_for_the_other(tmp_path, mine, step):
    world = World(*[mine, timers][::step])
    climbed(world, mine)
    world.save(tmp_path / "a.save")
    loaded = World.load(tmp_path / "a.save", mine)
    assert climbed(loaded, mine) == climbed(world, mine)
    assert (loaded.plugins, loaded.digest()) == (world.plugins, world.digest())
    with pytest.raises(InputError, match="needs the plugin timers"):
        World.load(tmp_path / "a.save")


def test_a_newcomer_does_not_stand_in_for_a_registered_class(tmp_path, mine, monkeypatch):
    world = World()
    world.register(mine.Level)
    world.spawn(mine.Level(2))
    with monkeypatch.context() as before_it_came:
        before_it_came.delattr(components, "Level")
        world.save(tmp_path / "a.save")
    assert World.load(tmp_path / "a.save", mine.Level).digest() == world.digest()
    with pytest.raises(InputError, match="needs the class Level"):
        World.load(tmp_path / "a.save")


def test_a_scene_means_the_users_class_and_plugin(tmp_path, mine):
    text = 'plugins = ["Timers"]\n[spawn.a]\nlevel = {floor = 2}\n"ecs_game.Level" = {value = 5}'
    world = load_scene(written(tmp_path, text), mine)
    assert world.plugins == ("timers",)
    assert (world.get(1, mine.Level).floor, world.get(1, components.Level).value) == (2, 5)


def test_an_installed_plugin_and_its_scene_keep_their_names(install):
    install("timers", "clocks", {"clocks/__init__.py": MINE, "clocks/skirmish.toml": "seed = 9"})
    assert [s.name for s in World("timers").systems] == ["timers.climb"]
    assert World(timers, "timers").plugins == ("timers", "timers#engine")
    assert [p.installed for p in list_plugins() if p.name == "timers"] == [True]
    assert (find_scene("skirmish").plugin, find_scene("ecs_game:skirmish").plugin) == ("timers", "")
    listed = {scene.name: scene.installed for scene in list_scenes() if "skirmish" in scene.name}
    assert listed == {"skirmish": True, "ecs_game:skirmish": False}


def test_a_demo_finds_its_own_plugin_when_an_installed_one_has_its_name(install):
    install("defence", "guard", {"guard.py": MINE})
    assert [s.name for s in World("defence").systems] == ["defence.climb"]
    world = load_scene("defence")
    world.tick()
    assert "defence.march" in [s.name for s in world.systems]


def test_a_file_without_a_suffix_keeps_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert find_scene("skirmish").path.suffix == ".toml"
    written(tmp_path, "seed = 9", "skirmish")
    assert load_scene("skirmish").seed == 9
