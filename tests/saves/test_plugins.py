"""A loaded world has the systems that the saved one had, or the load says what is missing."""

import sys

import esper
import pytest

from ecs_game import InputError, World, load_scene
from ecs_game.components import Bounds, Position
from ecs_game.scenes import SceneInfo
from tests.saves.files import edit, plugin_file, plugin_from
from tests.scenes.conftest import install  # noqa: F401

DRIFT = """
    def drift(world):
        world.column(Position.x)[world.rows(Position)] += world.rng.random()
    def plugin(world):
        world.use("motion")
        world.add_system(drift)
"""


def schedule(world):
    return [(system.name, system.plugin) for system in world.systems]


def go_on_alike(world, loaded):
    world.tick(3)
    loaded.tick(3)
    return (schedule(loaded), loaded.digest()) == (schedule(world), world.digest())


def played(*plugins):
    world = World(*plugins)
    world.spawn(Position(0, 0))
    world.tick(2)
    return world


def drift(world):
    world.column(Position.x)[world.rows(Position)] += world.rng.random()


def test_built_in_plugins_and_the_name_of_the_scene_come_back_by_themselves(reloaded):
    world = load_scene("skirmish", "poison")
    loaded = reloaded(world)
    assert loaded.plugins == world.plugins
    assert loaded.declared(SceneInfo) == world.declared(SceneInfo)
    assert go_on_alike(world, loaded)


def test_a_file_is_never_run_unless_it_is_passed(tmp_path, path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = plugin_file(tmp_path, "breeze", DRIFT)
    world = played(file)
    world.save(path)
    assert go_on_alike(world, World.load(path, file))
    file.write_text("raise SystemExit('it was run')")
    del sys.modules["breeze"]
    with pytest.raises(InputError, match=r"needs the plugin breeze.*--plugin breeze\.py"):
        World.load(path)


@pytest.mark.parametrize("source", ["engine", "installed", "user"])
def test_a_save_cannot_have_a_module_imported(path, source):
    World().save(path)
    plugin = {"name": "this", "source": source}
    edit(path, "world.json", lambda world: world["setup"]["plugins"].append(plugin))
    with pytest.raises(InputError, match="plugin this"):
        World.load(path)
    assert "this" not in sys.modules


def test_a_demo_does_not_stand_in_for_a_plugin_of_the_same_name(path):
    world = played(mine := plugin_from(DRIFT, "poison"))
    world.save(path)
    with pytest.raises(InputError, match="needs the plugin poison"):
        World.load(path)
    assert go_on_alike(world, World.load(path, mine))


def test_an_installed_plugin_is_found_and_is_named_once_it_is_gone(install, tmp_path, path):  # noqa: F811
    source = plugin_file(tmp_path, "gust", DRIFT).read_text()
    install("wind", "installed_wind", {"installed_wind.py": source})
    world = played("wind")
    world.save(path)
    assert go_on_alike(world, World.load(path))
    (tmp_path / "site/wind-1.dist-info/entry_points.txt").unlink()
    with pytest.raises(InputError, match="plugin wind, which is not installed"):
        World.load(path)


def test_every_missing_function_is_named_and_one_may_bring_another(path):
    def inner(world):
        world.add_system(drift)

    def outer(world):
        world.use(inner)

    world = played(outer)
    world.save(path)
    with pytest.raises(
        InputError, match=r"plugin outer.*World\.load\(path, outer\).*missing: inner"
    ):
        World.load(path)
    assert go_on_alike(world, World.load(path, outer))


class Nudge(esper.Processor):
    def process(self):
        for _, place in esper.get_component(Position):
            place.y += 1


def test_systems_added_directly_are_named_and_keep_their_streams_once_supplied(path, reloaded):
    def set_up(world):
        world.add_system(drift)
        world.add_system(drift, name="again")
        world.add_processor(Nudge())

    world = played("motion")
    set_up(world)
    world.tick(2)
    world.save(path)
    with pytest.raises(
        InputError, match=r"outside any plugin: drift, again, Nudge\. Pass a plugin"
    ):
        World.load(path)
    loaded = World.load(path, set_up)
    assert go_on_alike(world, loaded)
    assert go_on_alike(world, reloaded(loaded, set_up))


def test_a_system_that_was_removed_stays_removed(reloaded):
    world = played(mine := plugin_from(DRIFT))
    world.remove_system("mine.drift")
    assert go_on_alike(world, reloaded(reloaded(world, mine), mine))


def test_a_plugin_may_gain_systems_and_losing_one_is_a_warning(path):
    played(plugin_from(DRIFT)).save(path)
    with pytest.warns(UserWarning, match="'mine.drift', which the plugin 'mine' no longer adds"):
        loaded = World.load(path, plugin_from(DRIFT.replace("drift", "float_off")))
    assert ("mine.float_off", "mine") in schedule(loaded)


def test_what_a_saved_plugin_spawns_at_set_up_is_not_spawned_twice(reloaded):
    mine = plugin_from("def plugin(world): world.spawn(Position(1, 1))")
    world = World(mine)
    assert reloaded(world, mine).digest() == world.digest()


def test_a_plugin_that_is_new_to_the_world_is_set_up_after_the_load(reloaded):
    mine = plugin_from("def plugin(world): world.spawn(Position(len(world), 0))")
    assert reloaded(played(), mine).get(2, Position).x == 1


def test_a_plugin_can_read_a_saved_resource_while_it_is_set_up(reloaded):
    mine = plugin_from("def plugin(world): world.declare(Level(int(world[Bounds].width)))")
    world = World()
    world[Bounds] = Bounds(30, 20)
    world.use(mine)
    assert reloaded(world, mine).declared(mine.Level) == [mine.Level(30)]
