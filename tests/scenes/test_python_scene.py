import pytest

from ecs_game import InputError
from ecs_game.components import Health, TickLimit
from ecs_game.scenes import SceneInfo, check_scene, find_scene, load_scene
from tests.scenes.files import refusal, written

CAMP = """\
from __future__ import annotations
from typing import Annotated
from ecs_game import Limits
from ecs_game.components import Edge, Health, TickLimit

calls = []

def plugin(world):
    world.use("combat")

def scene(world, *, orcs: Annotated[int, Limits(at_least=0)] = 2, health=50, edge=Edge.OPEN):
    calls.append((world.plugins, edge))
    world.spawn_many(orcs, Health(health))
    world[TickLimit] = TickLimit(None)
"""


@pytest.fixture
def camp(tmp_path):
    return written(tmp_path, CAMP, "orc_camp.py")


def test_its_plugin_and_the_callers_are_in_use_before_the_scene_is_called(camp):
    world = load_scene(camp, "motion", seed=4)
    assert find_scene(camp).module.calls == [(("combat", "motion", "orc_camp"), "open")]
    assert (len(world), world.seed, world[TickLimit]) == (2, 4, TickLimit(None))
    assert world.declared(SceneInfo) == [SceneInfo("orc_camp", "Orc camp")]


def test_settings_are_converted_by_annotation_or_default(camp):
    world = load_scene(camp, set={"Orcs": 3.0, "health": 7.5, "edge": "WRAP"})
    assert [health.current for _, health in world.query(Health)] == [7.5] * 3
    assert find_scene(camp).module.calls[-1][1].name == "WRAP"


def test_the_rate_and_the_limit_can_be_set(camp):
    world = load_scene(camp, set={"hz": 30, "tick_limit": 9})
    assert (world.hz, world[TickLimit]) == (30, TickLimit(9))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"orks": 1}, "setting orks: no such parameter; did you mean orcs?"),
        ({"orcs": -1}, "setting orcs: must be at least 0, not -1"),
        ({"health": "lots"}, 'setting health: must be a whole number, not "lots"'),
        ({"health": float("nan")}, "setting health: must be a finite number, not nan"),
    ],
)
def test_a_bad_setting_is_refused_before_the_scene_is_called(camp, settings, message):
    assert refusal(camp, set=settings) == message
    assert find_scene(camp).module.calls == []


def test_checking_does_not_call_the_scene(camp):
    check_scene(camp, set={"orcs": 5})
    assert find_scene(camp).module.calls == []


def test_a_module_can_be_given_in_place_of_its_path(camp):
    assert load_scene(find_scene(camp).module).digest() == load_scene(camp).digest()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def plugin(world): ...", "has no function scene(world); add it to a scene: ecs-game run"),
        ("def scene(): ...", "scene must take the world first"),
        ("def scene(world, *, size): ...", "size: has no default; give it one with --set size="),
    ],
)
def test_a_module_that_is_no_scene_says_why(tmp_path, source, message):
    assert refusal(written(tmp_path, source, "no_scene.py")).startswith(message)


def test_a_scenes_own_exception_is_not_bad_input(tmp_path):
    with pytest.raises(ZeroDivisionError):
        load_scene(written(tmp_path, "def scene(world): 1 / 0", "dividing.py"))
    with pytest.raises(InputError, match=r"unfinished\.py.*SyntaxError"):
        load_scene(written(tmp_path, "def scene(", "unfinished.py"))
