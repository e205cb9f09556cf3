"""The vector forms give what their plain functions do."""

import math

import numpy as np
import pytest

from ecs_game import compiled
from ecs_game.core.compiler.lanes import gather_within, nearest_in_lanes, nearest_in_runs, sort_few
from ecs_game.core.compiler.llvm import machine_code


@compiled
def search(places, numbers, cuts, x, y, least, patience):
    points = [each for each in places[0]], [each for each in places[1]], [n for n in numbers]  # noqa: C416
    starts, found, seeker = [each for each in cuts], [-5], (x, y, numbers[3])  # noqa: C416
    gather_within(found, points, (cuts[1], cuts[6]), (x, y, least), (5.0, math.inf))
    unsorted = found * 2
    sort_few(found)
    return (
        nearest_in_lanes(points, (cuts[0], cuts[4]), seeker),
        nearest_in_runs(points, starts, (0, 2, 3, 3), seeker, least, patience),
        unsorted,
        found,
    )


@pytest.mark.parametrize("count", [12, 60, 900])
def test_ties_empty_runs_and_far_points_come_out_as_in_python(count, monkeypatch):
    rng = np.random.default_rng(count)
    for _ in range(40):
        places = rng.choice([0, 1, 2, 3, 4, 1e200, math.inf], (2, count))
        cuts = np.sort(rng.integers(count - 7, size=9))
        given = places, rng.integers(count, size=count), cuts, *rng.choice([0.0, 1.5], 2).tolist()
        given += float(rng.choice([0, 1, 9, math.inf])), int(rng.choice([0, 30, 5000]))
        monkeypatch.setenv("ECS_GAME_COMPILE", "never")
        wanted = search(*given)
        monkeypatch.setenv("ECS_GAME_COMPILE", "always")
        assert search(*given) == wanted
    (variant,) = [each for each in search.__compiled__.variants.values() if each.programs]
    assert not (variant.lessons.failures or variant.programs[0].python_lines)


def test_a_run_past_the_end_of_the_points_raises_as_in_python(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    with pytest.raises(IndexError):
        search(np.zeros((2, 9)), np.arange(9), np.arange(0, 27, 3), 0.0, 0.0, 1.0, 99)


@pytest.mark.parametrize("name", ["ECS_GAME_CPU", "NUMBA_CPU_NAME"])
def test_the_environment_may_name_the_cpu(name, monkeypatch):
    monkeypatch.delenv("ECS_GAME_CPU", raising=False)
    monkeypatch.setenv(name, "generic")
    assert machine_code._cpu.__wrapped__() == ("generic", "")
