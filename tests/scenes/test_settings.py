import numpy as np
import pytest

from ecs_game import InputError
from ecs_game.scenes import load_scene, parse_setting, parse_settings, parse_value, parse_values
from tests.scenes.files import SKIRMISH, edited, refusal, written


@pytest.mark.parametrize(
    ("settings", "old", "new"),
    [
        ({"prefabs.archer.Weapon.damage": 55}, "40.0", "55"),
        ({"PREFABS.Archer.weapon.DAMAGE": np.float32(55)}, "40.0", "55"),
        ({"prefabs.archer.Weapon.damage": 40}, "", ""),
        ({"prefabs.archer.Weapon.range": 9}, "20.0 }\n\n", "9 }\n\n"),
        ({"prefabs.archer.Level.value": 4}, "Weapon", "Level.value = 4\nWeapon"),
        ({"spawn.red.count": np.int64(9)}, "count = 3", "count = 9"),
        ({'spawn."red".area': (1, 2, 3, 4)}, "0, 0, 40, 50", "1, 2, 3, 4"),
        ({"spawn.red.FactionMember.factions": "green"}, '["red"]', '["green"]'),
        ({"spawn.tree.Position.y": 2, "spawn.tree.Position": {}}, "x = 50.0, y = 25.0", "y = 2"),
        ({"hz": 30}, "seed", "hz = 30\nseed"),
        ({"seed": 3}, "seed = 7", "seed = 3"),
        ({"tick_limit": None}, "seed", 'tick_limit = "none"\nseed'),
    ],
)
def test_a_setting_is_the_same_as_editing_the_file(tmp_path, settings, old, new):
    expected = load_scene(written(tmp_path, edited(old, new), "edited.toml"))
    assert load_scene(written(tmp_path), set=settings).digest() == expected.digest()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("spawn.rde.count", 1, "spawn.rde: no such group; did you mean red?"),
        ("prefabs.archr.Level.value", 1, "prefabs.archr: no such prefab; did you mean archer?"),
        ("spawn.red.Wepon.range", 1, "spawn.red.Wepon: no such component; did you mean Weapon?"),
        ("spawn.red.Weapon.rnge", 1, "spawn.red.Weapon.rnge: no such field; did you mean range?"),
        ("sede", 1, "sede: no such key; did you mean seed?"),
        ("archer.Level", 1, "archer.Level: no such key; did you mean prefabs.archer.Level?"),
        ("red.count", 1, "red.count: no such key; did you mean spawn.red.count?"),
        ("size.width", 1, "size.width: size is a list, which has no keys; set all of it"),
        ("spawn.red.count", "1,5", 'spawn.red.count: must be a whole number, not "1,5"; write'),
        ("spawn.red.count", 10**7, "spawn.red.count: this makes 10,000,000 entities"),
    ],
)
def test_a_setting_that_names_nothing_or_does_not_fit_is_refused(tmp_path, key, value, message):
    assert refusal(written(tmp_path), set={key: value}).startswith(f"setting {message}")


def test_settings_spelt_as_on_the_command_line_are_refused_with_an_example(tmp_path):
    with pytest.raises(TypeError, match="set is a dict, such as"):
        load_scene(written(tmp_path), set=["seed=3"])


def test_a_setting_that_would_change_nothing_is_refused(tmp_path):
    text = edited("count = 3", "Weapon.range = 5") + "[prefabs.unused]\nLevel = {}"
    path = written(tmp_path, text)
    assert "every group" in refusal(path, set={"prefabs.archer.Weapon.range": 1})
    assert "every group" in refusal(path, set={"prefabs.archer.Position.x": 1})
    assert "no group uses" in refusal(path, set={"prefabs.unused.Level.value": 2})
    assert "a seed is also given" in refusal(path, seed=1, set={"Seed": 2})
    assert "set twice" in refusal(path, set={"spawn.red.count": 1, "spawn.Red.Count": 2})


@pytest.mark.parametrize("key", ["", "spawn..count", "spawn.red.", 'a"b', 3])
def test_a_key_is_names_with_dots_between(tmp_path, key):
    assert refusal(written(tmp_path, SKIRMISH), set={key: 1}).startswith("a setting's key is like")


def test_the_callers_settings_are_left_alone(tmp_path):
    settings = {"spawn.tree.Position": {"x": 1}, "spawn.tree.Position.y": 2}
    load_scene(written(tmp_path), set=settings)
    assert settings["spawn.tree.Position"] == {"x": 1}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("60", 60),
        (" -1.5e3 ", -1500.0),
        (".5", 0.5),
        ("1_000", 1000),
        ("True", True),
        ("red", "red"),
        ('"60"', "60"),
        ("", ""),
        ("1,5", "1,5"),
        ("#ff0000", "#ff0000"),
        ("1 # of 2", "1 # of 2"),
        ('["#f00"]', ["#f00"]),
        ("[red, blue]", ["red", "blue"]),
        ("{ x = 1 }", {"x": 1}),
    ],
)
def test_a_command_line_value_is_toml_or_else_text(text, value):
    assert (parse_value(text), type(parse_value(text))) == (value, type(value))


def test_commas_in_brackets_and_quotes_do_not_split_values():
    assert parse_values('1,[2,3],"a,b",it\'s,{x=1,y=2}') == [
        1,
        [2, 3],
        "a,b",
        "it's",
        {"x": 1, "y": 2},
    ]


def test_a_setting_splits_at_its_first_equals_sign():
    assert parse_setting("title = a=b") == ("title", "a=b")
    with pytest.raises(InputError, match='KEY=VALUE, not "count"'):
        parse_setting("count")
    with pytest.raises(InputError, match="seed is set twice"):
        parse_settings(["seed=1", "seed=2"])
