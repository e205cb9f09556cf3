import json
from dataclasses import dataclass, make_dataclass
from typing import Literal

import pytest

from ecs_game import InputError, World, load_scene
from ecs_game.components import Pace
from ecs_game.drawing import Slider
from ecs_game.sweep import Sweep
from ecs_game.view.exploring.dials import dials_of
from ecs_game.view.exploring.starts import Start
from tests.commands import ecs_game
from tests.exploring import pond
from tests.exploring.hands import POND, fresh, output_of


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3, 0, 1), "key is text"),
        (("a", 0), "numbers for low and high"),
        (("a", "0", "1"), "numbers for low and high"),
        (("a", 1, 1), "low that is below its high"),
        (("a", 0, float("inf")), "both finite"),
        (("a", 0, 1, 0), "step above 0"),
    ],
)
def test_a_range_that_is_no_range_is_refused(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Slider(*arguments)


@pytest.mark.parametrize(
    ("slider", "message"),
    [
        (Slider("stok", 0, 1), "no such parameter; did you mean stock?"),
        (Slider("Rule.pike", 0, 1), "did you mean Rules?"),
        (Slider("Rules.pikes", 0, 1), "did you mean pike?"),
        (Slider("Rules.pike"), "a number needs a range"),
        (Slider("Rules.pike", 0, 1, 0.5), "must be whole too"),
    ],
)
def test_a_slider_that_names_nothing_to_slide_says_why(slider, message):
    world = load_scene(POND)
    world.declare(slider)
    with pytest.raises(InputError, match=message) as refusal:
        dials_of(world)
    assert slider.key in str(refusal.value)


def test_a_headless_run_warns_of_a_misspelt_slider(tmp_path):
    (plugin := tmp_path / "typo.py").write_text(
        "from ecs_game.drawing import Slider\n"
        "def plugin(world): world.declare(Slider('stok', 0, 1))"
    )
    result = ecs_game("run", POND, "--plugin", plugin, "--headless", "--ticks", 1)
    assert result.exit_code == 0 and "did you mean stock?" in result.stderr


def test_the_type_decides_the_control_and_the_steps():
    @dataclass
    class Options:
        mode: Literal["a", "b"] = "b"
        season: pond.Season = pond.Season.SUMMER
        on: bool = True
        rate: float = 1
        count: int | None = None

    world = World()
    world[Options] = Options()
    for arguments in [
        ["mode"],
        ["season", pond.Season.SUMMER, pond.Season.WINTER],
        ["on", False, True],
        ["rate", 0, 1, 0.1],
        ["count", 1, 10, 4],
    ]:
        world.declare(Slider(f"Options.{arguments[0]}", *arguments[1:]))
    mode, season, on, rate, count = dials_of(world)
    assert (mode.choices, season.choices, on.is_switch) == (("a", "b"), ("SUMMER", "WINTER"), True)
    assert [rate.at(share) for share in (-1, 0.31, 2)] == [0, 0.3, 1]
    assert [repr(count.at(share)) for share in (0, 0.5, 0.9, 1)] == ["1", "5", "9", "10"]


def test_a_users_resource_wins_over_a_built_in_one_of_its_name():
    world, own = World(), make_dataclass("Pace", [("speed", float)])
    world[Pace], world[own] = Pace(), own(3.0)
    world.declare(Slider("Pace.speed", 0, 5))
    assert [dial.value for dial in dials_of(world)] == [3.0]


def test_a_python_scene_takes_a_resources_field_as_a_setting():
    digests = {fresh(3, **{key: 0.5}) for key in ("Rules.growth", "resources.rules.growth")}
    assert len(digests) == 1 and fresh(3) not in digests
    for settings, message in [
        ({"Rules.growth": 2}, r"setting Rules\.growth: must be .* not 2"),
        ({"Rules.grow": 0}, "did you mean growth"),
        ({"Rules.fed": True, "resources.Rules.fed": True}, "set twice"),
    ]:
        with pytest.raises(InputError, match=message):
            load_scene(POND, set=settings)


def test_a_field_can_be_swept():
    sweep = Sweep(POND, seeds=1, vary={"Rules.fed": [False, True]}, ticks=10)
    hungry, fed = (row["fish"] for row in sweep.run(processes=0).records())
    assert fed - hungry == pytest.approx(10)


@pytest.mark.parametrize("given", ["12", "a b", "", True, [1, "x y"], {"a": 1e-9}, None])
def test_the_command_repeats_any_setting(tmp_path, given):
    (scene := tmp_path / "my echo.py").write_text(
        "from ecs_game.drawing import Slider\n"
        "def scene(world, *, it: dict | list | bool | str | None = 0, n=1):\n"
        "    world.declare(Slider('n', 0, 1))\n"
        "    import json; print(json.dumps(it))\n"
    )
    if given is None:
        scene.write_text(scene.read_text().replace("dict | list | bool | str", "int"))
    command = Start(load_scene(scene, set={"it": given})).command({})
    assert json.loads(output_of(command, 0).splitlines()[0]) == given


@pytest.mark.parametrize("demo", ["wolves", "schelling", "flocking", "epidemic"])
def test_a_demo_takes_both_ends_of_each_slider_or_says_why_not(demo):
    dials = dials_of(load_scene(demo))
    assert {dial.is_parameter for dial in dials} == {False, True}
    for dial in dials:
        assert dial.nearest(dial.value) == dial.value
        for end in dial.low, dial.high:
            try:
                load_scene(demo, set={dial.key: end})
            except InputError as error:
                assert "no empty cell" in str(error)
