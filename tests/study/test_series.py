import math

import pandas as pd
import pytest
from PIL import Image

from ecs_game import Measure, World
from ecs_game.components import FactionMember
from ecs_game.series.plotting import figure_of_traces
from ecs_game.series.recorder import Series
from ecs_game.series.traces import Traces
from tests.commands import ecs_game
from tests.view.users import play, tap, viewing, words

MODEL = """
from ecs_game import Measure

def scene(world):
    world.add_system(lambda world: world.spawn())

def plugin(world):
    world.declare(Measure("size", len))
    world.declare(Measure("=note, of sorts", lambda world: "=1" if len(world) % 2 else None))
    world.declare(Measure("room", lambda world: 1 / (9 - len(world))))
"""


@pytest.fixture
def model(tmp_path, monkeypatch, own_imports):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.py").write_text(MODEL)
    return "model.py", "--headless"


def test_a_run_writes_its_first_tick_its_last_and_the_multiples(model, tmp_path):
    done = ecs_game("run", *model, "--ticks=7", "--series=a.csv", "--every=3", "--plot=a.png")
    assert (tmp_path / "a.csv").read_text().splitlines() == [
        'tick,size,"\'=note, of sorts",room',
        f"0,0,,{1 / 9}",
        f"3,3,'=1,{1 / 6}",
        f"6,6,,{1 / 3}",
        "7,7,'=1,0.5",
    ]
    assert done.stdout.splitlines()[:2] == ["Model: stopped at tick 7", "  size    7"]
    with Image.open("a.png") as plot:
        assert len(plot.getcolors(1 << 24)) > 10


def test_the_rows_so_far_are_kept_when_a_measure_raises(model):
    with pytest.raises(ZeroDivisionError):
        ecs_game("run", *model, "--series=a.csv")
    assert pd.read_csv("a.csv")["size"].tolist() == list(range(9))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--every=2"], "--every is for --series"),
        (["--series=model.py"], "given for both an input and --series"),
        (["--series=a.csv", "--plot=a.jpg"], "a plot is .png"),
        (["--series=no/a.csv"], "there is no folder"),
        (["--series=a.csv", "--set=size=1"], "no such parameter"),
        (["--watch"], "--watch needs a window"),
    ],
)
def test_bad_options_are_refused_before_any_file_is_touched(model, tmp_path, options, message):
    (tmp_path / "a.csv").write_text("mine")
    done = ecs_game("run", *model, *options)
    assert (done.exit_code, (tmp_path / "a.csv").read_text()) == (2, "mine")
    assert message in done.stderr


def test_a_replay_gives_the_series_of_the_run(model, tmp_path):
    ecs_game("run", "skirmish", "--headless", "--ticks=3", "--series=a.csv", "--save=a.save")
    ecs_game("replay", "a.save", "--headless", "--series=b.csv")
    expected = "tick,blue,red\n" + "".join(f"{tick},20,20\n" for tick in range(4))
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text() == expected


def test_a_late_faction_gets_a_column(tmp_path):
    world, series = World(), Series(tmp_path / "a.csv")
    for name in "red", "red", "blue":
        world.spawn(FactionMember(name))
        series.note(world)
        world.tick()
    series.close()
    assert (tmp_path / "a.csv").read_text() == "tick,red,blue\n0,1,0\n1,2,0\n2,2,1\n"


def counting():
    world = World()
    world.add_system(lambda world: world.spawn_many(len(world.plugins) + 1))
    world.declare(Measure("size", len))
    world.declare(Measure("final", lambda world: world[Image.Image]))
    return world


def test_the_chart_follows_a_rewind_and_forgives_a_measure_that_raises():
    viewer = viewing(counting())
    play(viewer, 5)
    assert "size 5" in words(viewer)
    tap(viewer, "comma", "comma", "comma")
    assert "size 2" in words(viewer)
    viewer.world.use(lambda world: None)
    tap(viewer, "space")
    play(viewer)
    assert viewer.chart.traces.points["size"][-1] == (3, 4)
    tap(viewer, "c")
    assert "size" not in words(viewer)


def test_a_paused_chart_is_exact_even_for_a_tick_that_it_skipped(monkeypatch):
    monkeypatch.setattr("ecs_game.view.debugger.chart._SHARE_OF_TIME", 1e-12)
    viewer = viewing(counting())
    play(viewer, 5)
    viewer.playback.seek(3)
    assert "size 3" in words(viewer)


def test_the_file_follows_a_rewind(tmp_path):
    world, series = World(), Series(tmp_path / "a.csv", every=2)
    viewer = viewing(world)
    series.note(world)
    viewer.playback.listeners.append(series.note)
    play(viewer, 9)
    viewer.playback.seek(2)
    world.spawn()
    tap(viewer, "space")
    play(viewer, 4)
    viewer.playback.seek(5)
    series.finish()
    series.close()
    assert (tmp_path / "a.csv").read_text() == "tick,entities\n0,0\n2,0\n4,1\n5,0\n"


def test_a_long_trace_keeps_few_points_and_its_spike_and_ends():
    traces = Traces()
    for tick in range(30_000):
        traces.add(tick, {"x": 99 if tick == 12_345 else math.sin(tick), "word": "a"})
    (points,) = traces.points.values()
    assert len(points) <= 4000
    assert {(0, 0), (12_345, 99), (29_999, math.sin(29_999))} <= set(points)


def test_a_plot_has_the_survivors_together_and_a_panel_for_each_measure():
    traces = Traces()
    for tick in range(2):
        traces.add(tick, {"red": 5 - tick, "blue": 4, "luck": tick / 2})
    alive, luck = figure_of_traces("", traces, {"red": "red", "blue": "blue"}).axes
    assert [list(line.get_ydata()) for line in alive.lines] == [[5, 4], [4, 4]]
    assert luck.lines[0].get_xydata().tolist() == [[0, 0], [1, 0.5]]
