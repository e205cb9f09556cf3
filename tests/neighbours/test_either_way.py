"""A search gives the same result as Python and as machine code, on the grid and in the tree."""

import subprocess
import sys

import numpy as np
import pytest

from ecs_game.neighbours import overlapping, pairs, within
from tests.neighbours.test_against_brute_force import LAYOUTS, Field


def two_heaps(rng, count):
    return rng.normal(0, 0.4, (2, count)) + [[4], [1]] * rng.integers(2, size=count)


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("layout", [*LAYOUTS, two_heaps])
def test_a_limit_keeps_the_same_pairs_either_way(layout, wrap, monkeypatch):
    field = Field(layout, 300, 0)
    world, some, others = field.world, field.some_rows(), field.some_rows()
    radii, found = [1.0, *field.radii(), field.rng.choice([0.5, 0.6, 0.9], 300)], []
    for way, patience in ("never", 10**6), ("always", pairs._PATIENCE):
        monkeypatch.setenv("ECS_GAME_COMPILE", way)
        monkeypatch.setattr(pairs, "_PATIENCE", patience)
        found.append(
            [
                np.array(each).tobytes()
                for radius, limit in zip(radii, [2, 1, 12, 3, 2, 3], strict=True)
                for each in (
                    within(world, some, others, radius, limit=limit, wrap=wrap),
                    overlapping(world, field.rows, radius, limit=limit, wrap=wrap),
                )
            ]
        )
    assert found[0] == found[1]


def test_small_searches_and_crowding_load_no_compiler(monkeypatch):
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
        print("llvmlite" in sys.modules)
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
