import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from benchmarks.scenes import melee
from ecs_game import InputError, World, batch
from ecs_game.components import Bounds, FactionMember, Health, Position
from ecs_game.neighbours import around, nearest, overlapping, within


@pytest.mark.parametrize(
    ("mode", "count", "most"), [("never", 500, 1_000), ("always", 20_000, 500)]
)
def test_memory_does_not_depend_on_distance(mode, count, most, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)

    def peak(spread):
        world, places = World(), np.random.default_rng(1).uniform(0, spread, (2, count))
        world.spawn_many(count, batch(Position, x=places[0], y=places[1]))
        rows = world.rows(Position)
        tracemalloc.start()
        try:
            nearest(world, rows, rows, 1), within(world, rows, rows, 1)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    def afresh(spread):
        """Machine code keeps its lists' room from call to call, for each world and thread."""
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(peak, spread).result()

    afresh(1e3)  # Reads the source, and compiles.
    assert 100 * count < afresh(1e12) <= 1.1 * afresh(1e3) < most * count


@pytest.mark.parametrize("factions", [2, 1000])
def test_a_hundred_thousand_on_one_point_find_their_oldest_enemy(factions):
    world, count = World(), 100_000
    names = [f"f{row % factions}" for row in range(count)]
    world.spawn_many(count, Position(3, 3), batch(FactionMember, factions=names))
    rows = world.rows(Position)
    assert (nearest(world, rows, rows, 24, allied=False) == (rows % factions == 0)).all()


def test_a_limit_bounds_the_pairs_of_a_heap():
    world = World()
    world.spawn_many(50_000, Position())
    rows = world.rows(Position)
    assert np.bincount(within(world, rows, rows, 1, limit=3).first).tolist() == [3] * 50_000
    assert len(overlapping(world, rows, 1, limit=3).first) == 3 * 50_000 - 6


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("count", [5, 500])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_position_that_is_not_finite_is_near_to_nothing(count, bad):
    world = World()
    world.spawn_many(count, batch(Position, x=np.arange(count)))
    world.column(Position.x)[0] = bad
    rows = world.rows(Position)
    assert nearest(world, rows, rows).tolist()[:3] == [-1, 2, 1]
    for pairs in within(world, rows, rows, np.inf), overlapping(world, rows, 2):
        assert 0 not in pairs.first
        assert 0 not in pairs.second


def test_an_offset_goes_the_short_way_round():
    world = World()
    world[Bounds] = Bounds(100, 50, "wrap")
    world.spawn(Position(99, 1)), world.spawn(Position(1, 48))
    pairs = overlapping(world, [0, 1], 2, wrap=True)
    assert (pairs.dx.tolist(), pairs.dy.tolist()) == ([2], [-3])
    assert around(world, 0, 0, 3, wrap=True).tolist() == [0, 1]


@pytest.mark.usefixtures("either_way")
def test_an_empty_world_has_no_neighbours():
    world = World()
    assert nearest(world, [], []).tolist() == around(world, 0, 0, 1).tolist() == []
    assert len(overlapping(world, [], 1).first) == len(within(world, [], [], 1).first) == 0


@pytest.mark.parametrize(
    ("seekers", "radius", "message"),
    [
        ([-1], 1, "row -1 has no Position"),
        ([1], 1, "row 1 has no Position"),
        ([9], 1, "row 9 has no Position"),
        ([0], -1, "radius must be 0 or more"),
        ([0], np.nan, "radius must be 0 or more"),
        ([0], np.ones(3), "a value for each of the world's 2 rows"),
        ([True, False], 1, "flat array of rows"),
    ],
)
@pytest.mark.usefixtures("either_way")
def test_bad_arguments_are_named(seekers, radius, message):
    world = World()
    world.spawn(Position()), world.spawn(Health())
    for search in nearest, within:
        with pytest.raises((TypeError, ValueError), match=message):
            search(world, seekers, [0], radius)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    def digest(threads):
        monkeypatch.setenv("ECS_GAME_THREADS", threads)
        world = melee(32_000)
        world.tick(3)
        return world.digest()

    with ThreadPoolExecutor(3) as worlds:
        alone = digest("1")
        assert list(worlds.map(digest, ["2", "3", "8"])) == [alone] * 3
    with pytest.raises(InputError, match="ECS_GAME_THREADS must be a whole number"):
        digest("many")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_can_search_on_threads():
    script = """if True:
        import os, signal
        from benchmarks.scenes import melee
        world = melee(32_000)
        world.tick()
        if not os.fork():
            signal.alarm(60)
            world.tick()
            os._exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    env, root = os.environ | {"ECS_GAME_THREADS": "2"}, Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", script], env=env, cwd=root) == b"7\n"
