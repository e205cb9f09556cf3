"""A search gives the same result in NumPy, on the grid and through the heaps' trees."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from ecs_game.neighbours import changeover, overlapping, within
from tests.neighbours.test_against_brute_force import LAYOUTS, Field


def two_heaps(rng, count):
    return rng.normal(0, 0.4, (2, count)) + [[4], [1]] * rng.integers(2, size=count)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("layout", [*LAYOUTS, two_heaps])
def test_a_limit_keeps_the_same_pairs_either_way(layout, wrap, search_in):
    field = Field(layout, 500, 0)
    world, some, others = field.world, field.some_rows(), field.some_rows()
    radii, found = [1.0, *field.radii(), field.rng.choice([0.5, 0.6, 0.9], 500)], []
    for way in "numpy", "numba":
        search_in(way)
        found.append(
            [
                np.array(pairs).tobytes()
                for radius, limit in zip(radii, [2, 1, 12, 3, 2, 3], strict=True)
                for pairs in (
                    within(world, some, others, radius, limit=limit, wrap=wrap),
                    overlapping(world, field.rows, radius, limit=limit, wrap=wrap),
                )
            ]
        )
    assert found[0] == found[1]


def test_small_searches_and_crowding_never_import_numba(monkeypatch):
    monkeypatch.delenv("ECS_GAME_COMPILE", raising=False)
    code = """if True:
        import sys
        from ecs_game import World
        from ecs_game.components import Body, Position
        from ecs_game.neighbours import nearest
        world = World("crowding")
        world.spawn_many(40, Position(), Body())
        world.tick(10)
        nearest(world, world.rows(Body), world.rows(Body), allied=False)
        print("numba" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.parametrize(("pause", "changes"), [(0.0, True), (1.0, False)])
def test_numba_is_loaded_only_once_numpy_takes_much_of_the_time(pause, changes, monkeypatch):
    now = [100.0]
    monkeypatch.delenv("ECS_GAME_COMPILE", raising=False)
    monkeypatch.setattr(changeover, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    monkeypatch.setattr(changeover, "sys", SimpleNamespace(modules={}))
    choice = changeover.Changeover("layout")
    for _ in range(200):
        if not choice.kernels(100):
            with choice:
                now[0] += 0.01
        now[0] += pause
    assert bool(choice.kernels(100)) == changes


def test_the_setting_is_read_as_the_compiler_reads_it(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "Always ")
    monkeypatch.setattr(changeover, "sys", SimpleNamespace(modules={}))
    assert changeover.Changeover("layout").kernels(1)
