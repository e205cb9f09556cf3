import csv
import math

import pandas as pd
import polars as pl
import pytest

from ecs_game import InputError, Measure, load_scene
from ecs_game.components import Outcome
from ecs_game.sweep import Sweep
from ecs_game.sweep.planning.grid import Grid
from ecs_game.sweep.results.plot import figure_of
from ecs_game.sweep.results.student_t import t_95
from tests.sweep.helpers import lines_of, write

GROWTH = """
from ecs_game import Measure

def scene(world, *, rate: int = 1):
    world.add_system(lambda world: world.spawn_many(rate * world.seed))

def plugin(world):
    world.declare(Measure("size", len))
    world.declare(Measure("word", lambda world: "=1"))
"""


@pytest.fixture
def growth(tmp_path):
    return write(tmp_path / "growth.py", GROWTH)


def sweep_of(scene, seeds=3):
    return Sweep(scene, seeds=seeds, vary={"rate": [2, 1]}, ticks=5)


@pytest.mark.parametrize(
    ("freedom", "t"), [(1, 12.706), (2, 4.303), (9, 2.262), (30, 2.042), (1000, 1.962)]
)
def test_students_t_is_that_of_the_printed_tables(freedom, t):
    assert t_95(freedom) == pytest.approx(t, abs=5e-4)


def test_a_model_is_tabulated_by_its_measures_and_not_in_draws(growth):
    results = sweep_of(growth).run(processes=0)
    assert results.tallies[1].interval("size") == pytest.approx((5 - 12.42, 5 + 12.42), abs=0.01)
    assert [" ".join(line.split()) for line in results.table().splitlines()] == [
        "rate runs mean ticks mean size (95%)",
        "2 3 5.00 10.0 +/- 24.8",
        "1 3 5.00 5.0 +/- 12.4",
    ]


def test_a_plot_counts_the_values_that_a_mean_leaves_out():
    def ratio(world):
        world.declare(Measure("ratio", lambda world: [1, math.inf, None, 3][world.seed]))

    tallies = Sweep(empty, ratio, seeds=4, ticks=1).run(processes=0).tallies
    (axes,) = figure_of("", Grid({}), tallies, None, ["ratio"]).axes
    assert axes.get_title() == "mean ratio\n2 left out: infinite or missing"


def test_a_models_plot_has_its_means_and_intervals(growth):
    results = sweep_of(growth).run(processes=0)
    drawn = figure_of("", Grid({"rate": [2, 1]}), results.tallies, None, ["size", "word"])
    (axes,) = drawn.axes
    assert axes.lines[0].get_xydata().tolist() == [[1, 5], [2, 10]]
    band = axes.collections[0].get_paths()[0].vertices
    assert {y for x, y in band if x == 1} == set(results.tallies[1].interval("size"))
    assert results.plot()._repr_png_().startswith(b"\x89PNG")


def test_a_scene_may_be_a_function_and_its_own_endings_are_counted():
    def settling(world, *, patience: int = 1):
        def settle(world):
            if world.ticks == patience + world.seed:
                world[Outcome] = Outcome(None, "settled")

        world.add_system(settle)
        world.declare(Measure("seed again", lambda world: world.seed))

    assert len(load_scene(settling, set={"patience": 2}).systems) == 1
    sweep = Sweep(settling, seeds=2, vary={"patience": [1, 3]}, ticks=4)
    heading, *lines = sweep.run().table().splitlines()
    assert heading.split()[:5] == ["patience", "runs", "settled", "tick", "limit"]
    assert [line.split()[2:4] for line in lines] == [["2", "0"], ["1", "1"]]
    with pytest.raises(InputError, match="a worker cannot import settling"):
        sweep.run(processes=1)


def test_pandas_and_polars_take_the_records_and_the_series(growth):
    results = sweep_of(growth, seeds=2).run(processes=0, every=2)
    rows = pd.DataFrame(results.records())
    assert list(rows) == ["seed", "rate", "ended", "ticks", "digest", "size", "word", "error"]
    assert rows[["rate", "seed", "size"]].values.tolist() == [
        [2, 0, 0],
        [2, 1, 10],
        [1, 0, 0],
        [1, 1, 5],
    ]
    one_run = pl.DataFrame(results.series()).filter(seed=1, rate=2)
    assert one_run["tick", "size", "word"].rows() == [(n, 2 * n, "=1") for n in (0, 2, 4, 5)]


def test_the_series_are_whole_however_the_sweep_was_stopped_and_resumed(growth, tmp_path):
    rows, series, whole = (tmp_path / f"{name}.csv" for name in ("rows", "series", "whole"))
    sweep_of(growth).run(processes=1, series=whole)
    sweep_of(growth, seeds=1).run(rows, processes=0)
    sweep_of(growth, seeds=2).run(rows, processes=0, series=series)
    series.write_bytes(series.read_bytes()[:-50])
    rows.write_text("".join(rows.read_text().splitlines(keepends=True)[:-2]))
    assert sweep_of(growth).run(rows, processes=0, series=series).done == 6
    assert lines_of(series) == lines_of(whole)
    assert len(list(csv.reader(series.open()))) == 1 + 6 * 6


def test_a_file_with_other_series_is_refused_and_left_alone(growth, tmp_path):
    sweep_of(growth).run(processes=0, series=(series := tmp_path / "series.csv"))
    for path in series, write(tmp_path / "notes.txt", "milk"):
        before = path.read_bytes()
        with pytest.raises(InputError, match="does not hold this sweep's series"):
            sweep_of(growth).run(processes=0, series=path, every=2)
        assert path.read_bytes() == before


def test_an_edit_does_not_reach_a_sweep_half_way(growth):
    def edit(results):
        growth.write_text(GROWTH.replace("rate * world.seed", "0"))

    assert sweep_of(growth).run(processes=0, progress=edit).tallies[1].mean("size") == 5


def empty(world):
    world.spawn()


def test_the_table_says_when_the_scenes_limit_stopped_runs_short_of_the_ticks(tmp_path):
    sweep = Sweep(empty, seeds=2, ticks=1000, vary={"hz": [1, 2]})
    note = "2 of 4 runs stopped at the scene's tick limit, short of the 1,000 ticks asked for"
    for resumed in 0, 4:
        results = sweep.run(tmp_path / "runs.csv", processes=0)
        assert results.resumed == resumed and note in results.table()
    lifted = Sweep(empty, seeds=1, ticks=1000, set={"hz": 1, "tick_limit": "none"}).run(processes=0)
    assert lifted.records()[0]["ticks"] == 1000 and "limit" not in lifted.table()


@pytest.mark.parametrize(
    ("values", "mean", "cell"),
    [
        ([1.0, math.inf, 3.0, -math.inf], 2, "2 infinite"),
        ([1.0, None, math.nan, math.inf], 1, "1 infinite, 2 missing"),
        ([math.inf] * 4, None, "4 infinite"),
        ([None] * 4, None, "4 missing"),
        ([1, 2, 3, "never"], 2, "1 text"),
        ([1, 2, 3, 6], 3, None),
        (["a", "b", None, "c"], None, None),
    ],
)
def test_the_table_counts_the_values_that_a_mean_leaves_out(values, mean, cell):
    def ratio(world):
        world.declare(Measure("ratio", lambda world: values[world.seed]))

    results = Sweep(empty, ratio, seeds=4, ticks=1).run(processes=0)
    headings, line = results.table().splitlines()
    assert results.tallies[0].mean("ratio") == mean
    assert headings.endswith("ratio left out") == bool(cell)
    assert not cell or line.endswith(f"  {cell}")
