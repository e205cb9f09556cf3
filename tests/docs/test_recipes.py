"""Each recipe does what its title says, and all of them work together."""

import importlib
import random
import sys

import pytest

from ecs_game import World
from ecs_game.components import (
    Attack,
    Damage,
    Damaged,
    FactionMember,
    Fighter,
    Health,
    KeyPressed,
    Killed,
    Level,
    Position,
    Stunned,
    Weapon,
)
from ecs_game.drawing import Texts, paint
from ecs_game.testing import assert_deterministic
from tests.commands import ecs_game
from tests.docs.pages import ROOT, blocks_of

IMPORTS, *RECIPES, _ = (block.code for block in blocks_of(ROOT / "docs/recipes.md"))
NAMES = [code.rpartition("\ndef ")[2].partition("(")[0] for code in RECIPES]
BATTLE = ["tactics", "motion", "crowding", "combat", "healing", "timers"]
TOGETHER = f"""
from ecs_game.components import FactionMember, Stunned

def curse(world):
    for hit in world.read(Damaged):
        world.add(hit.target, [Stunned(), Slowed(), Enraged()][world.ticks % 3], seconds=0.3)

def plugin(world, order={BATTLE + NAMES}):
    for name in order:
        world.use(globals().get(name, name))
    world.add_system(curse, Phase.CLEANUP, name="curse")

def scene(world):
    for number in range(8):
        place, side = (number % 2 * 2, number // 2 * 1.5), ["red", "blue"][number % 2]
        weapon = Weapon(30 + number, cooldown=0.1, kind="fire" if number % 3 else "")
        extra = [Hunter(), Coward(9, 9), Brittle(2), Hunter()][number // 2]
        kit = weapon, Armour(), Keen(0.3), Shield(20), Experience(1), extra
        world.spawn(Fighter(), Position(*place), Health(maximum=70), FactionMember(side), *kit)
        world.spawn(Item(), Position(*place))
"""


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    """The page as one module."""
    folder = tmp_path_factory.mktemp("recipes")
    (folder / "recipe_book.py").write_text("\n\n".join([IMPORTS, *RECIPES, TOGETHER]))
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield importlib.import_module("recipe_book")
    del sys.modules["recipe_book"]


def fighter(world, faction, x, *more, speed=3):
    return world.spawn(Fighter(speed), FactionMember(faction), Position(x, 0), *more)


def amounts(world, attacker, defender, blows=1):
    """What each of so many blows does, all in one tick, and the one who was struck."""
    source, target = (world.spawn(Health(1e6), Position(), *kit) for kit in (attacker, defender))
    hits = world.record(Damaged)
    for _ in range(blows):
        world.send(Attack(source, target))
    world.tick()
    return [hit.amount for hit in hits], source, target


def test_there_are_ten_of_at_most_fifteen_lines():
    lengths = [sum(bool(line) for line in code.splitlines()) for code in RECIPES]
    assert (len(lengths), max(lengths) <= 15) == (10, True), lengths


@pytest.mark.parametrize(("kind", "dealt"), [("", 25), ("fire", 100)])
def test_armour_stops_all_but_fire(book, kind, dealt):
    world = World("combat", book.armour)
    assert amounts(world, [Weapon(100, kind=kind)], [book.Armour(0.75)])[0] == [dealt]


def test_about_so_many_hits_are_critical(book):
    dealt = amounts(World("combat", book.criticals), [Weapon(1), book.Keen(0.25)], [], 400)[0]
    assert (set(dealt), 70 < dealt.count(2) < 130) == ({1, 2}, True)


def test_a_shield_absorbs_what_armour_leaves_and_breaks(book):
    world = World("combat", book.shields, book.armour)
    dealt, _, knight = amounts(world, [Weapon(40)], [book.Armour(), book.Shield(30)], 3)
    assert (dealt, world.has(knight, book.Shield)) == ([0, 10, 20], False)


def test_a_stun_and_a_slow_expire(book):
    world = World("tactics", "motion", book.effects, hz=10)
    red, _ = fighter(world, "red", 0), fighter(world, "blue", 90, speed=0)
    world.add(red, Stunned(), seconds=1), world.add(red, book.Slowed(), seconds=2)
    for expected in 0, 1.5, 4.5:
        world.tick(10)
        assert world.get(red, Position).x == pytest.approx(expected)


def test_a_buff_expires(book):
    world = World("tactics", "combat", book.effects, hz=10)
    red, _ = fighter(world, "red", 0, Weapon(10)), fighter(world, "blue", 1)
    world.add(red, book.Enraged(), seconds=1.5)
    hits = world.record(Damaged)
    world.tick(25)
    assert [hit.amount for hit in hits if hit.source == red] == [15, 15, 10]


def test_every_second_kill_is_a_level(book):
    world = World("combat", book.levelling)
    hero = world.spawn(book.Experience())
    for rat in world.spawn_many(5, Health(1)):
        world.send(Damage(rat, 1, source=hero))
    world.tick()
    assert world.get(hero, Level).value == 3


def test_a_weapon_wears_out(book):
    world = World("tactics", "combat", book.wear, hz=1)
    red, blue = fighter(world, "red", 0, Weapon(10), book.Brittle(3)), fighter(world, "blue", 1)
    world.tick(6)
    assert (world.get(blue, Health).current, world.has(red, Weapon)) == (970, False)


def test_an_inventory_follows_its_owner_and_goes_with_it(book):
    world = World(*BATTLE, book.inventory, hz=10)
    red, _ = fighter(world, "red", 0), fighter(world, "blue", 90, speed=0)
    coin, far = (world.spawn(book.Item(), Position(3, y)) for y in (0, 5))
    world.tick(20)
    assert list(world.children(red)) == [coin]
    assert world.get(coin, Position) == Position(world.get(red, Position).x, 0.8)
    world.send(Damage(red, 1000))
    world.tick()
    assert (coin in world, far in world) == (False, True)


def test_a_hunter_strikes_the_weakest_and_not_the_nearest(book):
    world = World(*BATTLE, book.hunting)
    red, _ = fighter(world, "red", 0, Weapon(1, 20), book.Hunter()), fighter(world, "blue", 5)
    weakling, attacks = fighter(world, "blue", 15, Health(9)), world.record(Attack)
    world.tick()
    assert attacks == [Attack(red, weakling)]


def test_a_coward_runs_home_when_hurt_and_stays_there(book):
    world = World(*BATTLE, book.fleeing, hz=10)
    red = fighter(world, "red", 0, book.Coward(-6, 0))
    fighter(world, "blue", 1.5, Weapon(400), speed=0)
    world.tick(60)
    assert world.get(red, Position).x == pytest.approx(-6)
    assert world.get(red, Health).current == 200


def test_the_battle_stands_still_behind_the_menu(book):
    world = World(*BATTLE, book.pause_menu)
    red, _ = fighter(world, "red", 0), fighter(world, "blue", 90)
    for paused, x in (False, 0.5), (True, 0.5), (False, 1):
        world.tick(10)
        assert world.get(red, Position).x == pytest.approx(x)
        assert any("Paused" in text for text in paint(world).screen.drawn(Texts).text) == paused
        world.send(KeyPressed("m"))


def together(book, seed):
    world = World()
    book.plugin(world, random.Random(seed).sample(BATTLE + NAMES, len(BATTLE + NAMES)))
    book.scene(world)
    return world


def test_they_work_together_alike_in_any_order_of_use(book):
    digests = set()
    for seed in range(4):
        world = together(book, seed)
        kills = world.record(Killed)
        world.tick(90)
        digests.add(world.digest())
    assert (len(digests), bool(kills), len(world.rows(book.Shield)) < 4) == (1, True, True)


def test_the_compiled_ones_give_one_result_as_python_and_as_machine_code(book, monkeypatch):
    digests = set()
    for mode in "never", "always":
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        world = World()
        book.plugin(world, ["combat", *NAMES])
        book.scene(world)
        kills = world.record(Killed)
        for _ in range(8):
            for red in 1, 5, 9, 13:
                world.send(Attack(red, red + 2)), world.send(Attack(red + 2, red))
            world.tick(10)
        digests.add(world.digest())
    assert (len(digests), bool(kills)) == (1, True)


def test_together_they_repeat_exactly(book):
    assert_deterministic(lambda: together(book, 0), ticks=40)


def test_together_they_pass_verify(book):
    assert ecs_game("verify", book.__file__, "--ticks", 40, "--processes", 2).exit_code == 0
