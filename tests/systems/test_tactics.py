import itertools

import numpy as np
import pytest

from ecs_game import World, batch
from ecs_game.components import (
    Activity,
    Attack,
    Body,
    FactionMember,
    Fighter,
    Heal,
    Healer,
    Health,
    Neutral,
    Outcome,
    Position,
    Refused,
    Velocity,
    Weapon,
)

BATTLE = ["tactics", "motion", "combat", "healing", "factions", "explosions", "crowding"]


def fighter(world, factions, x, y=0, *more, speed=3):
    return world.spawn(Fighter(speed, 24), FactionMember(factions), Position(x, y), *more)


def test_a_fighter_walks_towards_the_nearest_living_enemy():
    world = World("tactics")
    red = fighter(world, "red", 0)
    fighter(world, "red", 3), fighter(world, "blue", 4, 0, Health(0))
    fighter(world, "blue", 11), fighter(world, "blue", 0, -10)
    world.tick()
    velocity = world.get(red, Velocity)
    assert (velocity.x, velocity.y) == pytest.approx((0, -3))


def test_it_stops_in_range_and_attacks_once_a_cooldown():
    world = World("tactics", "motion", hz=50)
    archer = fighter(world, "red", 0, 0, Weapon(1, range=20, cooldown=1.1))
    dummy = fighter(world, "blue", 20.5, speed=0)
    attacks, when = world.record(Attack), []
    for tick in range(150):
        world.tick()
        when += [tick] * (len(attacks) - len(when))
    assert when == [9, 64, 119]
    assert attacks == [Attack(archer, dummy)] * 3
    assert world.get(archer, Position).x == pytest.approx(0.54)


def test_a_pursuer_lands_its_blows_on_a_slower_enemy_who_flees():
    world = World("tactics", "motion", "combat")
    fighter(world, "red", 0, 0, Weapon(10))
    coward = fighter(world, "blue", 3, 0, Weapon(0, range=0.1))

    def flee(world):
        world.get(coward, Velocity).x = 2

    world.add_system(flee, after="tactics")
    refusals = world.record(Refused)
    world.tick(600)
    assert (refusals, world.get(coward, Health).current) == ([], 910)


def test_an_enemy_exactly_in_range_is_struck_from_where_one_stands():
    world = World("tactics", "motion")
    archer = fighter(world, "red", 0, 0, Weapon(1, range=20))
    dummy = fighter(world, "blue", 20, speed=0)
    attacks = world.record(Attack)
    world.tick(5)
    assert (attacks, world.get(archer, Position)) == ([Attack(archer, dummy)], Position(0, 0))


@pytest.mark.parametrize("sides", [2, 4])
def test_sides_that_were_spawned_by_turns_march_alike(sides):
    world, place = World("tactics"), np.arange(1200)
    side = place % sides
    names = batch(FactionMember, factions=[f"side {number % 2}" for number in side])
    world.spawn_many(1200, Fighter(), names, batch(Position, x=side % 2 * 100, y=place // 2))
    world.tick()
    pace = abs(world.column(Velocity.x))
    assert all(pace[side == number].mean() > 2.95 for number in range(sides))


def test_a_healer_that_heals_nothing_fights():
    world = World("tactics")
    quack = fighter(world, "red", 0, 0, Healer(0))
    fighter(world, "red", -1, 0, Health(1)), fighter(world, "blue", 8)
    world.tick()
    assert world.get(quack, Velocity) == Velocity(3, 0)


@pytest.mark.parametrize(
    ("arms", "obstacle"),
    [
        ([Weapon(500), Body(1.5)], []),
        ([Weapon(500, 0.9)], []),
        ([Weapon(500)], [Neutral(), Body(4)]),
    ],
)
def test_crowding_never_holds_a_fighter_out_of_range_for_good(arms, obstacle):
    world = World(*BATTLE)
    fighter(world, "red", 0, 0, *arms), fighter(world, "blue", 30, 0, *arms)
    if obstacle:
        world.spawn(Position(15, 0), Health(100), *obstacle)
    assert world.run_until(lambda world: Outcome in world, 1000) < 600


def test_an_enemy_out_of_sight_is_marched_on_but_not_shot():
    world = World("tactics")
    sniper = fighter(world, "red", 0, 0, Weapon(1, range=500))
    fighter(world, "blue", 128)
    attacks = world.record(Attack)
    world.tick()
    assert (world.get(sniper, Velocity), attacks) == (Velocity(3, 0), [])


def test_a_whole_army_marches_on_one_distant_enemy():
    world, places = World("tactics"), np.random.default_rng(0).uniform(0, 100, 1500)
    for _ in range(2):
        world.spawn_many(1500, Fighter(), FactionMember("red"), batch(Position, y=places))
        if len(world) == 1500:
            fighter(world, "blue", 1e6)
    world.tick()
    assert np.count_nonzero(world.column(Velocity.x) > 2.99) == 3000


def test_a_prop_is_struck_only_with_no_enemy_in_range():
    world = World("tactics")
    red, tree = fighter(world, "red", 0), world.spawn(Health(), Neutral(), Position(1, 0))
    blue = fighter(world, "blue", 9)
    attacks = world.record(Attack)
    world.tick(60)
    world.get(blue, Position).x = -2
    world.tick()
    assert attacks == [Attack(red, tree), Attack(red, blue), Attack(blue, red)]


def test_a_healer_tends_the_most_hurt_ally_in_sight_before_fighting():
    world = World("tactics", "healing")
    cleric = fighter(world, "red", 0, 0, Healer(1000), Weapon(1))
    enemy = fighter(world, "blue", 1, 0, Health(1))
    grazed, bleeding = (
        fighter(world, "red", -5, 0, Health(900)),
        fighter(world, "red", -20, 0, Health(50)),
    )
    fighter(world, "red", -25, 0, Health(1))
    heals, attacks = world.record(Heal), world.record(Attack)
    world.tick(120)
    assert heals == [Heal(cleric, bleeding), Heal(cleric, grazed)]
    assert Attack(cleric, enemy) not in attacks
    world.tick()
    assert Attack(cleric, enemy) in attacks


def test_a_mirror_duel_kills_both_and_has_no_winner():
    world = World(*BATTLE)
    duellists = [fighter(world, f, x, 0, Health(100), Weapon(30)) for f, x in [("a", 0), ("b", 9)]]
    world.run_until(lambda world: Outcome in world, 1000)
    assert world[Outcome] == Outcome(None, "draw")
    assert not any(entity in world for entity in duellists)


@pytest.mark.parametrize(
    ("survivors", "outcome"),
    [
        (["red", ["red", "blue"]], Outcome("red", "victory")),
        ([["red", "blue"], ["blue", "red"]], Outcome("blue", "victory")),
        ([["a", "b"], ["b", "c"], ["a", "c"]], Outcome(None, "draw")),
        ([[]], Outcome(None, "draw")),
        ([[], []], None),
        (["red", "blue", "red"], None),
        (["red", ["red", "blue"], "blue"], None),
    ],
)
def test_a_battle_ends_when_no_two_fighters_are_enemies(survivors, outcome):
    world = World("tactics")
    for factions in survivors:
        fighter(world, factions, 0)
    world.tick()
    assert world[Outcome] == outcome if outcome else Outcome not in world


def test_reinforcements_reopen_a_battle_but_another_plugins_outcome_stands():
    world = World("tactics")
    fighter(world, "red", 0)
    world.tick()
    fighter(world, "blue", 0)
    world.tick()
    assert Outcome not in world
    world[Outcome] = Outcome("blue", "flag taken")
    world.tick()
    assert world[Outcome] == Outcome("blue", "flag taken")


def test_the_order_of_the_plugins_does_not_change_the_result():
    def digest(plugins):
        world, places = World(*plugins), np.random.default_rng(0).uniform(0, 20, (2, 30))
        sides = batch(FactionMember, factions=["red", "blue"] * 15)
        place = batch(Position, x=places[0], y=places[1])
        world.spawn_many(30, Fighter(), Health(maximum=50), Weapon(30), Healer(5), sides, place)
        world.tick(100)
        return world.digest()

    assert (
        len(set(map(digest, itertools.islice(itertools.permutations(BATTLE), 0, None, 839)))) == 1
    )


def test_a_fighter_that_has_only_taken_aim_has_the_activity_that_it_began_with():
    world = World("tactics")
    fighter = world.spawn(Fighter(), Weapon(), FactionMember("red"))
    foe = world.spawn(Fighter(), Position(15, 0), FactionMember("blue"))
    world.tick()
    assert world.get(fighter, Activity).target == foe
    assert world.get(fighter, Activity) == Activity()
