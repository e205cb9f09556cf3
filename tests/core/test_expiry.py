import math
from dataclasses import dataclass

import pytest

from ecs_game import Phase, World
from ecs_game.testing import assert_deterministic
from tests.core.kinds import Flag, Mover, Note, Point


@dataclass
class Paused:
    pass


def lifetime(world, entity=1, kind=Flag):
    return world.run_until(lambda world: not world.has(entity, kind), 200)


@pytest.mark.parametrize(
    ("hz", "seconds", "ticks"), [(60, 2, 120), (50, 1.1, 55), (60, 0.02, 2), (60, 0, 1)]
)
def test_a_component_lasts_its_time_rounded_up_to_whole_ticks(hz, seconds, ticks):
    world = World(hz=hz)
    world.add(world.spawn(), Flag(), seconds=seconds)
    assert lifetime(world) == ticks


def test_every_system_meets_it_equally_often_wherever_it_was_added():
    world, met = World(hz=1), []
    world.spawn()
    world.add_system(lambda w: w.add(1, Flag(), seconds=3), when=lambda w: w.ticks == 1)
    for phase in Phase.INPUT, Phase.CLEANUP:
        world.add_system(lambda w, p=phase: w.has(1, Flag) and met.append(p), phase)
    world.tick(8)
    assert sorted(met) == [Phase.INPUT] * 3 + [Phase.CLEANUP] * 3


def test_adding_again_starts_the_time_again_and_without_a_time_is_for_good():
    world = World(hz=1)
    world.add(world.spawn_many(3), Flag(), Note(), seconds=3)
    world.tick(2)
    world.add(1, Flag(), seconds=2)
    world.add(2, Flag())
    world.despawn(3)
    assert (lifetime(world), world.components(2)) == (2, [Flag()])


def test_one_that_is_renewed_at_the_last_moment_never_lapses():
    world = World()
    world.watch(Flag)
    world.spawn()
    world.add_system(lambda world: world.add(1, Flag(), seconds=world.dt))
    world.tick(5)
    assert (world.has(1, Flag), world.added(Flag), world.removed(Flag)) == (True, [], [])


def test_what_it_required_stays():
    world = World()
    world.add(world.spawn(), Mover(), seconds=0)
    world.tick()
    assert world.components(1) == [Point()]


def test_it_expires_though_the_system_that_added_it_has_gone():
    world = World(hz=1)
    world.spawn()
    world.add_system(lambda world: world.add(1, Flag(), seconds=2), name="curse")
    world.tick()
    world.remove_system("curse")
    assert lifetime(world) == 2


def test_the_countdown_can_be_paused():
    world = World(hz=1)
    world.run_when("expiry", lambda world: Paused not in world)
    world.add(world.spawn(), Flag(), seconds=3)
    world.tick()
    world[Paused] = Paused()
    world.tick(10)
    del world[Paused]
    assert lifetime(world) == 2


@pytest.mark.parametrize("seconds", [-1, math.nan, math.inf, "2", True])
def test_a_bad_time_raises_and_changes_nothing(seconds):
    world = World()
    world.spawn()
    with pytest.raises((TypeError, ValueError), match="seconds must be"):
        world.add(1, Flag(), seconds=seconds)
    assert world.components(1) == []


def curses(world):
    def curse(world):
        world.add(world.spawn(), Flag(), Note(), seconds=world.rng.uniform(0, 0.1))
        world.despawn(world.removed(Note)[:1])

    world.register(Flag, Note)
    world.watch(Note)
    world.add_system(curse)


def test_countdowns_and_watches_go_through_snapshots_saves_and_verify(tmp_path):
    assert_deterministic(lambda: World(curses), ticks=30)
    world = World(curses)
    world.tick(10)
    world.add(world.spawn(), Flag(), seconds=1e300)
    world.save(tmp_path / "a.save")
    loaded = World.load(tmp_path / "a.save", curses)
    for _ in range(10):
        assert loaded.digest() == world.digest()
        world.tick()
        loaded.tick()


def test_the_time_left_is_part_of_the_digest():
    digests = set()
    for seconds in None, 1, 2:
        world = World()
        world.add(world.spawn(), Flag(), seconds=seconds)
        digests.add(world.digest())
    assert len(digests) == 3


def test_the_countdowns_of_the_despawned_do_not_pile_up():
    world = World()
    world.add(crowd := world.spawn_many(2000), Flag(), seconds=1e6)
    world.despawn(crowd)
    world.tick(16)
    assert not world.snapshot().countdowns


def test_each_of_a_crowd_goes_on_time_through_busy_ticks_and_quiet_ones():
    world = World()
    crowd = world.spawn_many(10_000, Flag())
    world.add(crowd[:9000], Flag(), seconds=9 * world.dt)
    for ticks, chosen in (1, crowd[:1]), (2, crowd[1:100]), (6, crowd[100:102]):
        world.add(chosen, Flag(), seconds=ticks * world.dt)
    world.despawn(crowd[101])
    left = []
    for _ in range(10):
        world.tick()
        left.append(world.count(Flag))
    assert left == [9998, *[9899] * 4, *[9898] * 3, 1000, 1000]
