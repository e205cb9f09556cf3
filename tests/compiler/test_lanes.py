"""The vector forms give what their plain functions do."""

import math

import numpy as np
import pytest

from ecs_game import compiled
from ecs_game.core.compiler.lanes import (
    LANES,
    NOBODY,
    UNSURE,
    Cells,
    box_of,
    cell_at,
    gather_within,
    nearest_in_runs,
    nearest_in_window,
    sort_few,
    sort_into_cells,
)
from ecs_game.core.compiler.llvm import machine_code


@compiled
def search(places, numbers, cuts, x, y, least, patience):
    points = [each for each in places[0]], [each for each in places[1]], [n for n in numbers]  # noqa: C416
    starts, found, seeker = [each for each in cuts], [-5], (x, y, numbers[3])  # noqa: C416
    gather_within(found, points, (cuts[1], cuts[6]), (x, y, least), (5.0, math.inf))
    unsorted = found * 2
    sort_few(found)
    return (
        nearest_in_window(points, starts, (1, 2), seeker, least),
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


@compiled
def sort_and_search(coordinates, columns, lines, room):
    places = [(coordinates[0, n], coordinates[1, n], n) for n in range(coordinates.shape[1])]
    cells, starts = Cells(-1.0, 0.5, 0.75, columns, lines), [7] * (columns * lines + 1)
    points = [math.inf] * room, [math.inf] * room, [NOBODY] * room
    sort_into_cells(points, starts, places, cells)
    found = [nearest_in_window(points, starts, (0, columns), each, 6.0) for each in places]
    return box_of(places), [cell_at(cells, x, y) for x, y, _ in places], points, starts, found


def test_points_are_sorted_into_cells_and_found_as_in_python(monkeypatch):
    rng, found = np.random.default_rng(0), set()
    for count in range(40):
        coordinates = rng.choice([*np.arange(-2, 7, 0.5), -1e300, math.inf], (2, count))
        given = coordinates, *rng.integers(3, 6, size=2).tolist(), count + LANES
        monkeypatch.setenv("ECS_GAME_COMPILE", "never")
        wanted = sort_and_search(*given)
        monkeypatch.setenv("ECS_GAME_COMPILE", "always")
        assert sort_and_search(*given) == wanted
        found |= set(wanted[-1])
    assert UNSURE in found and len(found) > 20
    (variant,) = [each for each in sort_and_search.__compiled__.variants.values() if each.programs]
    assert not (variant.lessons.failures or variant.programs[0].python_lines)
    with pytest.raises(IndexError):
        sort_and_search(np.zeros((2, 6)), 3, 3, 5)


def test_a_run_past_the_end_of_the_points_raises_as_in_python(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    with pytest.raises(IndexError):
        search(np.zeros((2, 9)), np.arange(9), np.arange(0, 27, 3), 0.0, 0.0, 1.0, 99)


@pytest.mark.parametrize("name", ["ECS_GAME_CPU", "NUMBA_CPU_NAME"])
def test_the_environment_may_name_the_cpu(name, monkeypatch):
    monkeypatch.delenv("ECS_GAME_CPU", raising=False)
    monkeypatch.setenv(name, "generic")
    assert machine_code._cpu.__wrapped__() == ("generic", "")
