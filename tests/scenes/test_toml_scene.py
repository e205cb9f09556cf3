from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import pytest

from ecs_game import NonNegative, component
from ecs_game.components import (
    Bounds,
    Edge,
    FactionMember,
    Health,
    Neutral,
    Position,
    TickLimit,
    Weapon,
)
from ecs_game.scenes import SceneInfo, check_scene, load_scene
from tests.scenes.files import SKIRMISH, edited, refusal, written


class Rarity(Enum):
    COMMON = 1
    RARE = 2


@dataclass
class Item:
    name: str
    rarity: Rarity = Rarity.COMMON
    weight: NonNegative = 1.0


@dataclass
class Bag:
    items: list[Item] = field(default_factory=list)
    prices: dict[str, float] = field(default_factory=dict)
    best: Item | None = None


@dataclass
class Weather:
    wind: float = 0.0
    rain: bool = False


def loot(world):
    world.register(Bag, Weather)
    world[Weather] = Weather(wind=3.0)


def places(world, faction):
    members = world.query(Position, FactionMember)
    return [(at.x, at.y) for _, at, member in members if member.factions == (faction,)]


def test_a_group_is_its_prefab_with_its_own_fields_laid_over(tmp_path):
    world = load_scene(written(tmp_path))
    weapons = [(weapon.damage, weapon.range) for _, weapon in world.query(Weapon)]
    assert weapons == [(40, 20)] * 3 + [(40, 30)] * 2
    [(_, at, health, _)] = world.query(Position, Health, Neutral)
    assert (at.x, at.y, health.current, health.maximum) == (50, 25, 2000, 2000)


def test_a_group_is_spread_over_its_area(tmp_path):
    world = load_scene(written(tmp_path, edited("count = 2", "count = 500")))
    xs, ys = zip(*places(world, "blue"), strict=True)
    assert (round(min(xs)), round(max(xs)), round(min(ys)), round(max(ys))) == (60, 100, 0, 50)


def test_changing_one_group_moves_nobody_else(tmp_path):
    before = load_scene(written(tmp_path))
    after = load_scene(written(tmp_path, edited("count = 3", "count = 30")))
    assert places(after, "blue") == places(before, "blue")
    assert places(after, "red")[:3] == places(before, "red")


def test_a_given_seed_replaces_the_files(tmp_path):
    path = written(tmp_path)
    assert load_scene(path, seed=7).digest() == load_scene(path).digest()
    assert places(load_scene(path, seed=0), "red") != places(load_scene(path), "red")
    assert refusal(path, seed=-1) == "setting seed: must be at least 0, not -1"


def test_the_files_name_and_title_are_not_state(tmp_path):
    one = load_scene(written(tmp_path))
    other = load_scene(written(tmp_path, edited("Skirmish", "Other"), "other.toml"))
    assert one.declared(SceneInfo) == [SceneInfo("skirmish", "Skirmish")]
    assert other.declared(SceneInfo) == [SceneInfo("other", "Other")]
    assert one.digest() == other.digest()


def test_size_and_edge_give_the_bounds(tmp_path):
    assert load_scene(written(tmp_path))[Bounds] == Bounds(100, 50, Edge.OPEN)
    assert load_scene(written(tmp_path, 'edge = "Wrap"\n' + SKIRMISH))[Bounds].edge is Edge.WRAP


@pytest.mark.parametrize(
    ("keys", "ticks"),
    [("", 36_000), ("hz = 30", 18_000), ("tick_limit = 5", 5), ('tick_limit = "none"', None)],
)
def test_the_tick_limit_is_ten_minutes_unless_given(tmp_path, keys, ticks):
    assert load_scene(written(tmp_path, f"{keys}\n{SKIRMISH}"))[TickLimit] == TickLimit(ticks)


def test_plain_dataclasses_can_be_nested_and_each_entity_gets_its_own(tmp_path):
    text = """
        [spawn.pedlars]
        count = 2
        bag.items = [{ name = "rope" }, { Name = "gem", rarity = "rare", weight = 2 }]
        bag.prices = { rope = 1 }
        bag.best = { name = "gem", rarity = 2 }
    """
    first, second = (bag for _, bag in load_scene(written(tmp_path, text), loot).query(Bag))
    items = [Item("rope"), Item("gem", Rarity.RARE, 2.0)]
    assert first == second == Bag(items, {"rope": 1.0}, Item("gem", Rarity.RARE))
    assert first.items[0] is not second.items[0]
    assert type(first.items[1].weight) is float


@pytest.mark.parametrize(
    ("bag", "message"),
    [
        ("items = [{}]", "items[0]: needs a value for name"),
        ('items = [{ nme = "a" }]', "items[0].nme: no such field; did you mean name?"),
        ('best = { name = "a", weight = -1 }', "best.weight: must be at least 0, not -1"),
        ("prices = { a = nan }", "prices.a: must be a finite number, not nan"),
        (
            'best = { name = "a", rarity = "rar" }',
            'best.rarity: no Rarity named "rar"; did you mean RARE?',
        ),
    ],
)
def test_a_mistake_deep_in_a_plain_component_is_named(tmp_path, bag, message):
    path = written(tmp_path, f"[spawn.a]\nBag = {{ {bag} }}")
    assert refusal(path, loot) == f"spawn.a.Bag.{message}"


def test_a_resource_table_is_laid_over_what_its_plugin_set(tmp_path):
    world = load_scene(written(tmp_path, "[resources.weather]\nrain = true"), loot)
    assert world[Weather] == Weather(wind=3.0, rain=True)


def test_a_file_may_name_a_plugin_that_was_passed_and_its_components(tmp_path):
    source = """\
from ecs_game import component
@component
class Glow:
    watts: float = 1.0
def plugin(world): ...
"""
    plugin = written(tmp_path, source, "scene_test_lamps.py")
    path = written(tmp_path, 'plugins = ["scene_test_lamps"]\n[spawn.a]\nGlow = { watts = 60 }')
    world = load_scene(path, Path(plugin))
    assert [glow.watts for glow in world.components(next(iter(world)))] == [60]
    advice = f"run it with --plugin {plugin}"
    assert refusal(path) == f'plugins: no plugin named "scene_test_lamps"; {advice}'


def test_a_class_that_lacks_its_decorator_is_pointed_out(tmp_path):
    plugin = written(tmp_path, "class Wet: ...\ndef plugin(world): ...", "scene_test_rain.py")
    message = refusal(written(tmp_path, "[spawn.a]\nWet = {}"), plugin)
    assert message.endswith("the class Wet in the plugin scene_test_rain is not a @dataclass")


def test_the_cores_own_dataclasses_are_not_components_and_take_no_name(tmp_path):
    @component
    class Limits:
        speed: float = 0.0

    path = written(tmp_path, "[spawn.a]\nLimits = {}")
    assert refusal(path).startswith("spawn.a.Limits: no such component")
    assert len(load_scene(path, lambda world: world.register(Limits)).rows(Limits)) == 1


def test_a_file_never_causes_an_import(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    written(tmp_path, "open('ran', 'w').close()\ndef plugin(world): ...", "beside.py")
    assert "--plugin beside.py" in refusal(written(tmp_path, 'plugins = ["beside.py"]'))
    assert "no plugin named" in refusal(written(tmp_path, 'plugins = ["beside"]'))
    assert not (tmp_path / "ran").exists()


def test_two_classes_of_one_name_are_told_apart_by_package(tmp_path):
    @component
    class Weapon:
        edge: float = 0.0

    def smithy(world):
        world.register(Weapon)

    message = refusal(written(tmp_path, "[spawn.a]\nWeapon = {}"), smithy)
    assert message.endswith('write "tests.Weapon" or "ecs_game.Weapon"')
    world = load_scene(written(tmp_path, '[spawn.a]\n"tests.Weapon" = { edge = 2 }'), smithy)
    assert [weapon.edge for _, weapon in world.query(Weapon)] == [2]


def test_checking_spawns_nothing(tmp_path):
    worlds = []
    check_scene(written(tmp_path), worlds.append)
    assert [len(world) for world in worlds] == [0]
