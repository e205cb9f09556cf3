"""`add_system` takes the engine's own systems on trust, so they are held to `strict` here."""

import pytest

from ecs_game import World, explain, load_scene
from ecs_game.core.running.plugins import modules_in
from tests.saves.demos import DEMOS


@pytest.mark.parametrize("plugin", sorted(modules_in("ecs_game.systems")))
def test_every_built_in_system_is_strict_and_has_no_condition(plugin):
    world = World(plugin)
    systems = world._ticker.setup.running_order()
    assert any(each.plugin == plugin for each in systems)
    for each in systems:
        assert each.function.__compiled__.is_strict and each.when is None, each.name
    assert explain(world) == []


@pytest.mark.parametrize("demo", DEMOS)
def test_no_line_of_a_demos_compiled_systems_needs_python(demo):
    world = load_scene(demo)
    world.tick()
    assert explain(world) == []
