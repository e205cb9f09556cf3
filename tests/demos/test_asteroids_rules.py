"""The ship, missiles, rocks, saucer, collisions and splats, played by the keys."""

import cmath
import itertools
import math

import pytest
from pytest import approx

from ecs_game.components import Bounds, Edge, Splat, Timer
from ecs_game.demos.asteroids import collisions, saucer
from ecs_game.demos.asteroids.things import CENTRE, Missile, Rock, Saucer, Ship
from tests.demos.arcade import FAR, Arcade


@pytest.fixture
def arcade():
    return Arcade.quiet()


def test_a_game_starts_with_four_lives_and_a_ship_at_the_centre(arcade):
    assert arcade.world[Bounds] == Bounds(1024, 1024, Edge.WRAP)
    assert (arcade.game.lives, arcade.game.score, arcade.game.wave) == (4, 0, 1)
    assert (arcade.place(arcade.ship), arcade.radius(arcade.ship)) == (512 + 512j, 24)


@pytest.mark.parametrize("hz", [30, 144])
@pytest.mark.parametrize(("key", "turn"), [("left", 250), ("a", 250), ("right", -250), ("d", -250)])
def test_the_ship_turns_250_degrees_a_second(key, turn, hz):
    arcade = Arcade.quiet(hz=hz)
    arcade.hold(key, hz)
    arcade.world.tick(5)
    assert math.degrees(arcade.world.get(arcade.ship, Ship).angle) == approx((90 + turn) % 360)


@pytest.mark.parametrize("hz", [30, 144])
def test_the_ship_gains_120_a_second_and_coasts_down_by_half(hz):
    arcade = Arcade.quiet(hz=hz)
    arcade.hold("up", hz)
    assert arcade.velocity(arcade.ship) == approx(120j)
    arcade.world.tick(hz)
    assert arcade.velocity(arcade.ship) == approx(60j)


def test_the_ship_reaches_500_and_wraps(arcade):
    arcade.hold("w", 300)
    assert arcade.velocity(arcade.ship) == approx(500j)
    assert arcade.place(arcade.ship) == approx(512 + (512 + 1462.5 - 1024) * 1j, abs=1)


def test_a_lost_ship_returns_to_the_centre_after_four_seconds(arcade):
    arcade.move_ship(800 + 800j, 50)
    arcade.crash()
    assert arcade.game.lives == 3
    assert arcade.ticks_until(lambda: arcade.all(Ship)) == 240
    assert (arcade.place(arcade.ship), arcade.velocity(arcade.ship)) == (CENTRE, 0)


@pytest.mark.parametrize(
    ("arrange", "blocks"),
    [
        (lambda arcade: arcade.rock(CENTRE + 102), True),
        (lambda arcade: arcade.rock(CENTRE + 103), False),
        (lambda arcade: arcade.saucer(900 + 900j), True),
        (lambda arcade: arcade.missile(900 + 900j, hostile=True), True),
        (lambda arcade: arcade.missile(900 + 900j, hostile=False), True),
    ],
)
def test_the_ship_waits_for_no_saucer_no_missile_and_no_rock_within_102(arcade, arrange, blocks):
    arcade.crash()
    hazard = arrange(arcade)
    arcade.world.tick(250)
    assert bool(arcade.all(Ship)) != blocks
    arcade.world.despawn(hazard)
    arcade.world.tick()
    assert arcade.all(Ship)


def test_a_missile_flies_at_167_plus_the_ships_speed_for_three_seconds(arcade):
    arcade.move_ship(velocity=40)
    arcade.tap("space")
    [missile] = arcade.all(Missile)
    assert arcade.velocity(missile) == approx(arcade.velocity(arcade.ship) + 167j)
    assert arcade.ticks_until(lambda: missile not in arcade.world) == 180


def test_the_ship_has_at_most_four_missiles_whatever_the_saucer_has(arcade):
    arcade.missile(900 + 900j, hostile=True)
    for _ in range(6):
        arcade.tap("space")
    assert len(arcade.all(Missile)) == 1 + 4


def test_holding_the_key_keeps_firing(arcade):
    arcade.hold("space", 40)
    assert [arcade.world.get(each, Timer).ticks for each in arcade.all(Missile)] == [39, 21, 3]


@pytest.mark.parametrize(
    ("radius", "points", "halves"), [(64, 20, [32, 32]), (32, 50, [16, 16]), (16, 100, [])]
)
def test_a_shot_rock_scores_and_splits(arcade, radius, points, halves):
    rock = arcade.rock(CENTRE + 200j, radius)
    arcade.tap("space")
    arcade.ticks_until(lambda: rock not in arcade.world)
    pieces = arcade.all(Rock)[1:]
    assert (arcade.game.score, arcade.all(Missile)) == (points, [])
    assert [arcade.radius(each) for each in pieces] == halves
    assert [abs(arcade.velocity(each)) for each in pieces] == approx([100] * len(halves))
    assert len({arcade.velocity(each) for each in pieces}) == len(halves)


def test_waves_grow_to_eleven_four_seconds_apart_and_start_far_from_the_ship():
    arcade, sizes = Arcade(), []
    arcade.world.remove_system(saucer.next_saucer)
    for _ in range(6):
        sizes.append(len(rocks := arcade.all(Rock)))
        for rock in rocks:
            assert (arcade.radius(rock), abs(arcade.velocity(rock))) == (64, approx(100))
            assert abs(arcade.place(rock) - CENTRE) > 500
        arcade.clear(Rock)
        arcade.world.tick()
        assert arcade.ticks_until(lambda: arcade.all(Rock)) == 240
    assert sizes == [4, 6, 8, 10, 11, 11]


@pytest.fixture
def raided():
    """Saucers come and go, and nothing can be hit."""
    arcade = Arcade()
    arcade.world.remove_system(collisions.collide)
    return arcade


def test_the_saucer_is_away_seven_seconds_and_present_seven_from_each_side_in_turn(raided):
    for direction in (1, -1, 1):
        assert raided.ticks_until(lambda: raided.all(Saucer)) == 420
        [visitor] = raided.all(Saucer)
        assert (raided.radius(visitor), raided.velocity(visitor)) == (20, 150 * direction)
        assert raided.ticks_until(lambda: not raided.all(Saucer)) == 420


def test_the_saucer_turns_each_66_ticks_and_fires_each_30_with_four_in_flight(raided):
    raided.ticks_until(lambda: raided.all(Saucer))
    [visitor], turns, shots, seen = raided.all(Saucer), [], [], set()
    for tick in range(1, 420):
        before = raided.velocity(visitor)
        raided.world.tick()
        turns += [tick] * (raided.velocity(visitor) != before)
        for missile in set(raided.all(Missile)) - seen:
            shots.append(tick)
            seen.add(missile)
            assert abs(raided.velocity(missile) - raided.velocity(visitor)) == approx(167)
    assert turns and all(tick % 66 == 0 for tick in turns)
    # Each lasts for six turns to fire, so two of every six are missed.
    assert shots == [30, 60, 90, 120, 210, 240, 270, 300, 390]


def test_half_the_saucers_courses_are_straight_and_a_quarter_of_its_shots_are_aimed(raided):
    raided.ticks_until(lambda: raided.all(Saucer))
    [visitor], courses, aimed = raided.all(Saucer), [], 0
    world = raided.world
    world.remove_system("motion.move")
    world.get(visitor, Timer).pause()
    for _, timer in world.query(Timer):
        if timer.target == visitor:
            timer.seconds = world.dt
    for _ in range(600):
        world.tick()
        [missile] = raided.all(Missile)
        bearing = cmath.phase(raided.velocity(missile) / (CENTRE - raided.place(visitor)))
        aimed += abs(bearing) < 1e-6
        courses.append(round(math.degrees(cmath.phase(raided.velocity(visitor)))))
        assert abs(raided.velocity(visitor)) == approx(150)
        raided.clear(Missile)
    shares = {course: courses.count(course) / 600 for course in courses}
    assert shares == approx({0: 0.5, 45: 0.25, -45: 0.25}, abs=0.06)
    assert aimed / 600 == approx(0.25, abs=0.06)


def test_a_shot_saucer_scores_200_and_stays_away_seven_seconds():
    arcade = Arcade()
    arcade.clear(Rock)
    arcade.rock(FAR)
    arcade.ticks_until(lambda: arcade.all(Saucer))
    [visitor] = arcade.all(Saucer)
    arcade.move_ship(arcade.place(visitor) - 35j)
    arcade.tap("space")
    assert (visitor in arcade.world, arcade.game.score) == (False, 200)
    assert arcade.ticks_until(lambda: arcade.all(Saucer)) == 420


HITS = {
    ("our missile", "rock"): 100,
    ("our missile", "saucer"): 200,
    ("ship", "their missile"): 0,
    ("ship", "rock"): 0,
}
KINDS = ["ship", "our missile", "their missile", "rock", "saucer"]


def put(arcade, kind, place):
    if kind == "ship":
        arcade.move_ship(place)
        return arcade.ship
    if kind.endswith("missile"):
        return arcade.missile(place, hostile=kind == "their missile")
    return getattr(arcade, kind)(place)


@pytest.mark.parametrize("places", [(700 + 700j, 702 + 700j), (1023 + 1023j, 0j)], ids=str)
@pytest.mark.parametrize("pair", [*itertools.combinations(KINDS, 2), ("rock", "rock")], ids=str)
def test_only_these_collide_and_across_the_wrap_too(arcade, pair, places):
    things = [put(arcade, kind, place) for kind, place in zip(pair, places, strict=True)]
    arcade.world.tick()
    assert [each in arcade.world for each in things] == [pair not in HITS] * 2
    assert arcade.game.score == HITS.get(pair, 0)
    assert arcade.game.lives == 4 - (pair in HITS and "ship" in pair)


def test_a_rock_that_hits_the_ship_splits_and_one_life_is_lost_however_many_hit(arcade):
    near, further = arcade.rock(CENTRE + 80, 64), arcade.rock(CENTRE - 87, 64)
    arcade.world.tick()
    assert (near in arcade.world, further in arcade.world) == (False, True)
    assert [arcade.radius(each) for each in arcade.all(Rock)] == [16, 64, 32, 32]
    assert (arcade.game.lives, arcade.game.score) == (3, 0)


def test_a_missile_hits_one_thing_and_a_thing_takes_one_missile(arcade):
    arcade.rock(CENTRE + 200j), arcade.rock(CENTRE + 200j)
    arcade.tap("space")
    arcade.ticks_until(lambda: not arcade.all(Missile))
    assert (len(arcade.all(Rock)), arcade.game.score) == (2, 100)
    arcade.missile(CENTRE + 200j, False), arcade.missile(CENTRE + 200j, False)
    arcade.world.tick()
    assert (len(arcade.all(Missile)), arcade.game.score) == (1, 200)


def test_a_dead_ship_neither_fires_nor_is_hit(arcade):
    arcade.crash()
    rock = arcade.rock(CENTRE)
    arcade.hold("space", 30)
    assert (arcade.all(Missile), rock in arcade.world, arcade.game.lives) == ([], True, 3)


def test_the_ship_and_the_saucer_leave_a_splat_each_and_a_rock_a_smaller_one(arcade):
    arcade.saucer(CENTRE + 60j)
    arcade.tap("space")
    arcade.ticks_until(lambda: not arcade.all(Saucer))
    arcade.rock(CENTRE + 30)
    arcade.world.tick()
    scales = {arcade.place(each): splat.scale for each, splat in arcade.world.query(Splat)}
    assert len(arcade.all(Splat)) == 3
    assert scales[CENTRE + 30] < min(scales[CENTRE], scales[CENTRE + 60j])


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_two_overlapping_splats_keep_their_own_clocks_and_last_exactly_two_seconds(hz):
    arcade, born = Arcade.quiet(hz=hz), {}
    for _ in range(2):
        rock = arcade.rock(CENTRE + 100j)
        arcade.tap("space")
        arcade.ticks_until(lambda rock=rock: rock not in arcade.world)
        born[arcade.all(Splat)[-1]] = arcade.world.ticks
    older, newer = (arcade.world.get(each, Timer).progress for each in born)
    assert 0 == newer < older < 1
    for splat, birth in born.items():
        arcade.ticks_until(lambda splat=splat: splat not in arcade.world)
        assert arcade.world.ticks - birth == 2 * hz
