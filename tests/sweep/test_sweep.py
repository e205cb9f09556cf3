import numpy as np
import pytest

from ecs_game import InputError
from ecs_game.components import FactionMember
from ecs_game.sweep import Measure, Sweep
from tests.sweep.helpers import records_of, write


def measuring(**reads):
    def plugin(world):
        for name, read in reads.items():
            world.declare(Measure(name, read))

    return plugin


def test_every_setting_gets_the_same_seeds(dice):
    results = Sweep(dice, seeds=range(5, 8), vary={"odds": "0:1:0.5"}).run(processes=0)
    runs = [(row.seed, row.settings["odds"]) for row in results.rows()]
    assert runs == [(seed, odds) for seed in (5, 6, 7) for odds in (0, 0.5, 1)]


def test_the_last_setting_is_checked_before_the_first_run():
    vary = {"spawn.red.count": [1, 2], "prefabs.archer.Weapon.damage": [10, -1]}
    with pytest.raises(InputError, match=r"Weapon\.damage.*at least 0"):
        Sweep("skirmish", seeds=1, vary=vary)


def test_a_python_scene_may_refuse_a_setting_itself(tmp_path):
    scene = write(
        tmp_path / "picky.py",
        """
        from ecs_game import InputError
        def scene(world, *, sides: int = 2):
            if sides > 2:
                raise InputError("too many sides")
        """,
    )
    with pytest.raises(InputError, match="too many sides"):
        Sweep(scene, seeds=1, vary={"sides": [2, 3]})


def test_a_scene_that_raises_for_the_first_seed_loses_only_that_run(tmp_path):
    scene = write(tmp_path / "odd.py", "def scene(world):\n    1 / world.seed\n")
    results = Sweep(scene, seeds=2, ticks=1).run(processes=0)
    assert [row.ended for row in results.rows()] == ["error", "tick_limit"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seeds": 0}, "seeds must be"),
        ({"seeds": 2.5}, "seeds must be"),
        ({"seeds": range(-1, 2)}, "a seed must be"),
        ({"seeds": range(10**30)}, "from 1 to"),
        ({"seeds": []}, "from 1 to"),
        ({"seeds": [1, 2.5]}, "a seed must be"),
        ({"seeds": [4, 2, 4]}, "the seed 4 is given twice"),
        ({"ticks": -1}, "ticks must be"),
        ({"vary": {"seed": [1, 2]}}, "a seed is also given"),
        ({"vary": {"odd": [1]}}, "did you mean odds"),
        ({"vary": {"odds": [1]}, "set": {"odds": 0}}, "both set and varied"),
    ],
)
def test_bad_arguments_are_refused(dice, arguments, cause):
    with pytest.raises(InputError, match=cause):
        Sweep(dice, **{"seeds": 1} | arguments)


@pytest.mark.parametrize(("fault", "start"), [("raise", "ValueError: bad"), ("exit", "SystemExit")])
def test_a_run_that_raises_is_a_row_and_the_rest_go_on(dice, out, fault, start):
    results = Sweep(dice, seeds=6, set={"fault": fault}).run(out, processes=0)
    assert [row.seed for row in results.rows() if row.digest] == [0, 1, 2, 4, 5]
    assert (results.errors, results.first_error.seed) == (1, 3)
    assert results.first_error.error.startswith(start)
    assert "roll at tick 0" in results.first_error.error
    assert "in misbehave" in results.traceback
    assert len(out.read_text().splitlines()) == 7 and "\x1b" not in out.read_text()


def test_an_endless_scene_stops_at_ticks_or_after_ten_minutes(dice):
    endless = {"fault": "endless", "hz": 0.1}
    for ticks, expected in ((7, 7), (None, 60)):
        (row,) = Sweep(dice, seeds=1, set=endless, ticks=ticks).run(processes=0).rows()
        assert (row.ticks, row.ended) == (expected, "tick_limit")


def test_a_plugin_adds_measures(dice):
    plugin = measuring(
        debt=lambda world: np.float32(-0.5) * world.seed,
        even=lambda world: np.int64(world.seed) % 2 == 0,
        word=lambda world: "1_0",
        rare=lambda world: [None, float("nan"), 4, 6][world.seed],
    )
    results = Sweep(dice, plugin, seeds=4).run(processes=0)
    assert list(results.rows())[3].measures == {"debt": -1.5, "even": 0, "word": "1_0", "rare": 6}
    means = [results.tallies[0].mean(name) for name in ("debt", "even", "word", "rare")]
    assert means == [-0.75, 0.5, None, 5]
    assert "mean debt" in results.table() and "word" not in results.table()


def test_a_measure_cannot_change_the_digest(dice):
    meddling = measuring(meddle=lambda world: world.spawn(FactionMember("green")))
    plain, measured = (Sweep(dice, *p, seeds=1).run(processes=0).rows() for p in ([], [meddling]))
    assert next(plain).digest == next(measured).digest


def test_a_measure_that_gives_no_number_is_named_in_the_error(dice):
    results = Sweep(dice, measuring(many=lambda world: [1]), seeds=1).run(processes=0)
    assert "not list (in the measure many)" in results.first_error.error


@pytest.mark.parametrize("name", ["winner", "odds"])
def test_a_measure_cannot_take_another_columns_name(dice, name):
    with pytest.raises(InputError, match=f"cannot be called '{name}'"):
        Sweep(dice, measuring(**{name: len}), seeds=1, vary={"odds": [1]})


def test_a_parameter_with_a_columns_name_gets_a_column_of_its_own(tmp_path, out):
    scene = write(tmp_path / "clash.py", "def scene(world, *, ticks: int = 0): ...")
    Sweep(scene, seeds=1, vary={"ticks": [9]}, ticks=2).run(out, processes=0)
    assert [(each["set.ticks"], each["ticks"]) for each in records_of(out)] == [("9", "2")]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1", "'=1", "\uff1d1"])
def test_names_cannot_become_formulas_and_negative_numbers_stay_numbers(dice, out, name):
    plugin = measuring(**{name: lambda world: name, "debt": lambda world: -2.5})
    sweep = Sweep(dice, plugin, seeds=1, vary={"red": [name], "note": [-3]}, set={"odds": 1})
    (row,) = sweep.run(out, processes=0).rows()
    assert (row.winner, row.settings["red"], row.measures[name]) == (name, name, name)
    (record,) = records_of(out)
    assert (record.pop("note"), record.pop("debt")) == ("-3", "-2.5")
    parts = [part.strip() for cell in [*record, *record.values()] for part in cell.split(";")]
    assert not [part for part in parts if part.startswith(tuple("=+-@\uff1d"))]


def test_a_mirror_match_favours_neither_side():
    mirror = {
        "hz": 5,
        "spawn.blue.prefab": "knight",
        "spawn.red.count": 4,
        "spawn.blue.count": 4,
        "spawn.red.area": [24, 16, 29, 24],
        "spawn.blue.area": [31, 16, 36, 24],
    }
    (tally,) = Sweep("skirmish", seeds=400, set=mirror).run(processes=0).tallies
    assert (tally.runs, tally.errors, tally.tick_limits) == (400, 0, 0)
    assert tally.wins.total() >= 300, "too many draws for the shares to mean much"
    for side in ("red", "blue"):
        assert tally.share(side).low < 0.5 < tally.share(side).high
