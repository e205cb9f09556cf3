import sys

import pytest

from ecs_game import InputError, PluginError
from ecs_game.scenes import Listing, find_scene, list_plugins, list_scenes, load_scene
from tests.scenes.files import refusal, written

BEES = '''\
"""Bees that buzz."""
from dataclasses import dataclass
@dataclass
class Bee:
    stripes: int = 3
def plugin(world): ...
def scene(world, *, count=2):
    """A small swarm."""
    world.spawn_many(count, Bee())
'''
HIVE = 'description = "One hive"\nplugins = ["bees"]\n[spawn.a]\ncount = 5\nBee = {}'


@pytest.fixture
def bees(install):
    install("bees", "apiary", {"apiary/__init__.py": BEES, "apiary/hive.toml": HIVE})


def test_every_built_in_scene_loads_by_name():
    scenes = [scene for scene in list_scenes() if not scene.installed]
    assert {"battle", "siege"} <= {scene.name for scene in scenes}
    for scene in scenes:
        assert scene.description and not scene.broken
        assert load_scene(scene.name).systems


def test_an_installed_plugin_brings_its_scenes(bees):
    assert (len(load_scene("bees")), len(load_scene("Hive"))) == (2, 5)
    assert load_scene("bees").plugins == load_scene("hive").plugins == ("bees",)
    assert Listing("hive", "One hive", installed=True) in list_scenes()
    assert Listing("bees", "A small swarm", installed=True) in list_scenes()
    assert Listing("bees", "Bees that buzz", installed=True) in list_plugins()


@pytest.mark.parametrize("target", ["apiary.rules", "apiary.rules:plugin"])
def test_scene_files_are_found_beside_the_plugins_module_without_importing_it(install, target):
    files = {"apiary/__init__.py": "", "apiary/rules.py": BEES, "apiary/scenes/hive.toml": HIVE}
    install("bees", target, files)
    source = find_scene("hive")
    assert (source.path.read_text(), source.plugin) == (HIVE, "bees")
    assert "apiary" not in sys.modules
    assert len(load_scene("bees")) == 2


@pytest.mark.parametrize("source", ["import no_such_library", "def (", "raise SystemExit(3)", ""])
def test_a_broken_plugin_is_named_and_affects_nothing_else(install, bees, source):
    install("wasps", "nest", {"nest/__init__.py": source})
    install("ghosts", "never.installed", {})
    assert len(load_scene("hive")) == 5
    assert len(load_scene("siege")) > 0
    assert "hive" in [scene.name for scene in list_scenes()]
    assert [each.name for each in list_plugins() if each.broken] == ["ghosts", "wasps"]
    with pytest.raises(PluginError, match="wasps"):
        load_scene("wasps")


def test_a_shared_name_takes_its_plugins_in_front(install, bees):
    files = {"nest/__init__.py": BEES, "nest/hive.toml": "seed = 8", "nest/siege.toml": "seed = 9"}
    install("wasps", "nest", files)
    with pytest.raises(InputError, match="write bees:hive or wasps:hive"):
        load_scene("hive")
    assert (load_scene("wasps:hive").seed, load_scene("wasps:siege").seed) == (8, 9)
    assert find_scene("siege").plugin == ""
    assert {"siege", "wasps:siege", "bees:hive"} <= {scene.name for scene in list_scenes()}


def test_a_name_is_not_taken_for_a_folder_that_shares_it(tmp_path, monkeypatch, bees):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "hive").mkdir()
    assert len(load_scene("hive")) == 5


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("batle", "no such scene; did you mean battle?"),
        ("my_map", "no such scene; did you mean my_map.toml?"),
        ("mymap.toml", "no such file; did you mean my_map.toml?"),
        ("battle.toml", "no such file; did you mean battle?"),
        ("nowhere/a.toml", "no such file"),
        ("combat", "no such scene; it is a plugin, so add it to a scene"),
        ("maps", "is a folder, not a scene"),
        ("", "no such scene; choose from"),
        ("a" * 90, "no such scene; choose from"),
    ],
)
def test_an_unknown_scene_gets_the_nearest(tmp_path, monkeypatch, typed, message):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, name="my_map.toml")
    (tmp_path / "maps").mkdir()
    assert refusal(typed).startswith(message)
