import sys
import types
from dataclasses import dataclass

import esper
import pytest

from ecs_game import PluginError, World
from tests.core.kinds import Label, Mood, Note, Ping, Point, in_a_system

SOURCE = """
from dataclasses import dataclass

@dataclass
class Rain:
    drops: int = 0

def fall(world):
    world[Rain].drops += 1

def plugin(world):
    world[Rain] = Rain()
    world.add_system(fall)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A folder whose modules, and whose place on the import path, are forgotten afterwards."""
    monkeypatch.setattr(sys, "path", sys.path[:])
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]


def install(folder, **sources):
    """Lay out a distribution with an entry point for each source."""
    info = folder / "weather-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: weather\nVersion: 1\n")
    points = "".join(f"{name} = {name}_module\n" for name in sources)
    (info / "entry_points.txt").write_text(f"[ecs_game.plugins]\n{points}")
    for name, source in sources.items():
        (folder / f"{name}_module.py").write_text(source)
    sys.path.insert(0, str(folder))


def names(world):
    return [system.name for system in world.systems]


def test_a_second_use_does_nothing_in_whichever_form():
    from ecs_game.systems import combat

    world = World("combat")
    before = names(world)
    for form in ("combat", combat, combat.plugin):
        world.use(form)
    assert (world.plugins, names(world)) == (("combat",), before)


def test_plugins_that_use_each_other_are_each_set_up_once():
    def hen(world):
        world.use(egg)

    def egg(world):
        world.use(hen)

    assert World(hen).plugins == ("egg", "hen")


def test_a_users_plugin_never_takes_the_name_of_a_built_in():
    def combat(world):
        pass

    assert World(combat, "combat").plugins == ("combat", "combat#2")


def test_a_file_is_a_plugin_and_its_dataclasses_become_known(folder):
    (path := folder / "rain.py").write_text(SOURCE)
    world = World(path, path)
    assert names(world) == ["rain.fall"]
    assert "Rain" in [kind.__name__ for kind in world._setup.known_types()]


@pytest.mark.parametrize("name", ["storm", "esper"])
@pytest.mark.parametrize("file", ["", "__init__.py"])
def test_a_package_is_a_plugin_named_after_its_folder(folder, name, file):
    (package := folder / name).mkdir()
    (package / "rain.py").write_text(SOURCE)
    (package / "__init__.py").write_text("from .rain import plugin")
    assert names(World(package / file)) == [f"{name}.fall"]


def test_a_file_named_like_another_module_does_not_replace_it(folder):
    (path := folder / "esper.py").write_text(SOURCE)
    assert names(World(path)) == ["esper.fall"]
    assert sys.modules["esper"] is esper


def test_a_name_is_never_taken_for_a_file_or_a_module(folder):
    (path := folder / "rain.py").write_text("raise SystemExit('imported')")
    sys.path.insert(0, str(folder))
    for name in (str(path), "rain"):
        with pytest.raises(PluginError, match="no plugin named"):
            World(name)


def test_an_installed_plugin_is_used_by_name_and_a_broken_one_harms_no_other(folder):
    install(folder, rain=SOURCE, hail="import no_such_library")
    assert names(World("rain")) == ["rain.fall"]
    with pytest.raises(PluginError, match=r"plugin hail cannot be imported.*no_such_library"):
        World("hail")


def test_an_entry_point_that_names_no_plugin_is_refused_by_name(folder):
    install(folder, rain="count = 3")
    (folder / "weather-1.dist-info/entry_points.txt").write_text(
        "[ecs_game.plugins]\nrain = rain_module:count"
    )
    with pytest.raises(PluginError, match="plugin rain: rain_module:count is neither"):
        World("rain")


def test_an_unknown_plugin_is_named_with_the_nearest():
    with pytest.raises(PluginError, match="no plugin named combta; did you mean combat"):
        World("combta")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "no such file"),
        ("x = 1", "rain has no function plugin"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("def plugin(world:", "SyntaxError"),
        ("\n1 / 0", r"ZeroDivisionError.*rain\.py, line 2"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(folder, source, message):
    path = folder / "rain.py"
    if source:
        path.write_text(source)
    with pytest.raises(PluginError, match=message):
        World(path)


@pytest.mark.parametrize("wrong", [3, None, types.ModuleType("empty")])
def test_anything_else_is_not_a_plugin(wrong):
    with pytest.raises((TypeError, PluginError), match="plugin"):
        World(wrong)


class Idle(esper.Processor):
    def process(self):
        pass


def failing(*actions):
    def clumsy(world):
        world.use("timers")
        world.add_system(lambda world: None)
        world.add_processor(Idle())
        world.declare(Note())
        world[Note] = Note(2)
        world.send(Ping(2))
        world.rng.random()
        for action in actions:
            action(world)
        raise OSError("no luck")

    return clumsy


def populated():
    world = World()
    world.spawn(Point(1), Note(1))
    world[Note] = Note(1)
    world.send(Ping(1))
    return world


CHANGES = [
    lambda world: world.column(Point.x).fill(5),
    lambda world: world.spawn(Point()),
    lambda world: world.add(1, Label()),
    lambda world: world.despawn(1),
]


@pytest.mark.parametrize("action", [*CHANGES, World.tick, lambda w: w.restore(World().snapshot())])
def test_a_plugin_whose_set_up_raises_has_changed_nothing(action):
    world = populated()
    with pytest.raises(OSError, match="no luck") as caught:
        world.use(failing(action))
    assert caught.value.__notes__ == ["while setting up the plugin clumsy"]
    assert (world.plugins, world.systems, world.declared(Note)) == ((), (), [])
    assert world.digest() == populated().digest()
    with world.esper():
        assert esper.get_processor(Idle) is None
        assert esper.get_component(Note) == [(1, Note(1))]


def test_a_set_up_that_raises_inside_a_system_leaves_that_systems_changes():
    def try_it(world):
        world.get(1, Point).y = 2
        world.add(1, Note(3))
        with pytest.raises(OSError, match="no luck"):
            world.use(failing(*CHANGES))

    world = populated()
    in_a_system(world, try_it)
    assert [world.components(entity) for entity in world] == [[Note(3), Point(1, 2)]]
    assert world.read(Ping) == []


def test_registering_a_class_makes_it_and_the_classes_in_its_fields_known():
    @dataclass
    class Diary:
        moods: list[Mood]

    world = World()
    assert Mood not in world._setup.known_types()
    world.register(Diary)
    assert {Diary, Mood} <= set(world._setup.known_types())
    with pytest.raises(TypeError, match="only dataclasses and enums"):
        world.register(dict)
