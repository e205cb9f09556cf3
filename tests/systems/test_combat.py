import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from ecs_game import World, batch
from ecs_game.components import (
    Attack,
    Damage,
    Damaged,
    Dead,
    Died,
    FactionMember,
    Heal,
    Healer,
    Health,
    Level,
    Neutral,
    Position,
    Refused,
    Weapon,
)
from ecs_game.systems import combat


@pytest.fixture
def arena():
    return World("combat")


@pytest.mark.parametrize(
    ("health", "expected"),
    [
        (Health(), (1000, 1000)),
        (Health(500), (500, 1000)),
        (Health(2000), (2000, 2000)),
        (Health(maximum=80), (80, 80)),
    ],
)
def test_health_fills_in_what_is_not_given(health, expected):
    assert (health.current, health.maximum) == expected


def test_a_batch_of_health_fills_in_the_same():
    assert list(batch(Health, current=[500, 2000])) == [Health(500), Health(2000)]
    assert list(batch(Health, maximum=[80, 90])) == [Health(80, 80), Health(90, 90)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Health(-1),
        lambda: Health(81, 80),
        lambda: Health(math.nan),
        lambda: Health(maximum=0),
        lambda: batch(Health, current=[1, 99], maximum=50),
        lambda: Weapon(-1),
        lambda: Weapon(1, range=-1),
        lambda: Weapon(math.inf),
        lambda: Healer(-1),
        lambda: Damage(1, -5),
        lambda: batch(Damage, target=[1, 2], amount=[1, math.nan]),
        lambda: Position(math.inf, 0),
    ],
)
def test_negative_and_non_finite_numbers_raise_when_given(make):
    with pytest.raises(ValueError, match="must be"):
        make()


@pytest.mark.parametrize(("lead", "dealt"), [(5, 151.5), (4, 101), (-4, 101), (-5, 50.5)])
def test_five_levels_change_damage_by_half(arena, lead, dealt):
    source = arena.spawn(Health(), Position(), Weapon(101), Level(10 + lead))
    target = arena.spawn(Health(), Position(), Level(10))
    blows = arena.record(Damaged)
    arena.send(Attack(source, target))
    arena.tick()
    assert blows == [Damaged(source, target, dealt)]
    assert arena.get(target, Health).current == 1000 - dealt


def test_no_level_is_level_one_and_no_weapon_is_a_harmless_melee_one(arena):
    veteran = arena.spawn(Health(), Position(), Weapon(10), Level(6))
    bare, far = arena.spawn(Health(), Position(2, 0)), arena.spawn(Health(), Position(4.01, 0))
    blows = arena.record(Damaged)
    arena.send(batch(Attack, source=[veteran, bare], target=[bare, veteran]))
    arena.tick()
    assert [blow.amount for blow in blows] == [15, 0]
    assert combat.refusal(arena, bare, far) == "out_of_range"


def test_the_first_reason_that_holds_is_the_one_given(arena):
    red = FactionMember("red")
    prop = arena.spawn(Health(0), Position(), Neutral())
    corpse, near = arena.spawn(Health(0), Position(), red), arena.spawn(Health(), Position(), red)
    far, unplaced = arena.spawn(Health(), Position(9, 0), red), arena.spawn(Health())
    stranger, gone = arena.spawn(Health(), Position(9, 0)), arena.spawn()
    arena.despawn(gone)
    expected = [
        Refused("attack", prop, gone, "missing"),
        Refused("attack", near, unplaced, "missing"),
        Refused("attack", 999, near, "missing"),
        Refused("attack", prop, prop, "neutral"),
        Refused("attack", corpse, corpse, "source_dead"),
        Refused("attack", near, near, "self_target"),
        Refused("attack", near, far, "ally"),
        Refused("attack", near, stranger, "out_of_range"),
    ]
    refusals = arena.record(Refused)
    for each in expected:
        arena.send(Attack(each.source, each.target))
    arena.tick()
    assert refusals == expected


def test_actions_in_an_empty_world_are_refused_as_missing():
    world = World("combat", "healing")
    refusals = world.record(Refused)
    world.send(Attack(1, 2)), world.send(Damage(1, 2)), world.send(Heal(1, 2))
    world.tick()
    assert [(each.kind, each.reason) for each in refusals] == [
        ("attack", "missing"),
        ("damage", "missing"),
        ("heal", "missing"),
    ]


def test_two_can_kill_each_other_in_one_tick(arena):
    one, other = arena.spawn_many(2, Health(10), Position(), Weapon(10)).tolist()
    deaths = arena.record(Died)
    arena.send(Attack(one, other)), arena.send(Attack(other, one))
    arena.tick()
    assert deaths == [Died(one), Died(other)]


def test_blows_on_one_target_add_up(arena):
    gang = arena.spawn_many(7, Health(), Position(), Weapon(10))
    victim = arena.spawn(Health(), Position())
    arena.send(batch(Attack, source=gang, target=victim))
    arena.tick()
    assert arena.get(victim, Health).current == 930


def test_hitting_the_dead_is_allowed_and_changes_nothing(arena):
    source, corpse = (
        arena.spawn(Health(), Position(), Weapon(5)),
        arena.spawn(Health(0), Position()),
    )
    arena.tick()
    heard = [arena.record(kind) for kind in (Refused, Damaged, Died)]
    arena.send(Attack(source, corpse))
    arena.tick()
    assert heard == [[], [], []]
    assert arena.get(corpse, Health).current == 0


@pytest.mark.parametrize("how", ["damage", "view", "column"])
def test_however_health_runs_out_died_is_sent_once(arena, how):
    orc = arena.spawn(Health(60))
    deaths = arena.record(Died)
    if how == "damage":
        arena.send(Damage(orc, 70))
    elif how == "view":
        arena.get(orc, Health).current -= 70
    else:
        arena.column(Health.current)[:] = 0
    arena.tick(3)
    assert deaths == [Died(orc)]
    assert arena.has(orc, Dead)
    assert arena.get(orc, Health).current == 0


UNIT = st.integers(1, 6)
AMOUNT = st.floats(0, 1e4)
ACTION = (
    st.builds(Attack, UNIT, UNIT) | st.builds(Heal, UNIT, UNIT) | st.builds(Damage, UNIT, AMOUNT)
)


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(ACTION, max_size=8), max_size=8), st.integers(0, 99))
def test_health_stays_within_bounds(ticks, seed):
    world, rng = World("combat", "healing"), np.random.default_rng(seed)
    world.spawn_many(
        6,
        batch(Health, maximum=rng.uniform(1, 500, 6)),
        batch(Weapon, damage=rng.uniform(0, 300, 6)),
        batch(Healer, amount=rng.uniform(0, 300, 6)),
        batch(FactionMember, factions=["red", "blue"] * 3),
        Position(),
    )
    deaths = world.record(Died)
    for actions in ticks:
        for action in actions:
            world.send(action)
        world.tick()
        for entity, health in world.query(Health):
            assert 0 <= health.current <= health.maximum
            assert (health.current == 0) == world.has(entity, Dead) == deaths.count(Died(entity))
