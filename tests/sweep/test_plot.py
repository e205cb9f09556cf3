import pytest
from PIL import Image

from ecs_game import InputError
from ecs_game.sweep import Sweep
from ecs_game.sweep.planning.grid import Grid
from ecs_game.sweep.results.plot import check_plot, figure_of

pytest.importorskip("matplotlib")


def figure(dice, vary):
    results = Sweep(dice, seeds=10, vary=vary).run(processes=0)
    return results, figure_of("Dice", Grid(vary), results.tallies, ["blue", "red"])


def test_each_panel_draws_its_own_rates_and_intervals_in_order(dice):
    results, drawn = figure(dice, {"fault": ["", "draw"], "odds": [1, 0, 0.5]})
    played, all_draws = drawn.axes
    assert (all_draws.get_title(), played.get_xlabel()) == ("fault = draw", "odds")
    assert [text.get_text() for text in drawn.legends[0].texts] == ["blue wins", "red wins", "draw"]
    even = results.tallies[2].win_rate("red")
    assert played.lines[1].get_xydata().tolist() == [[0, 0], [0.5, even.value], [1, 1]]
    band = played.collections[1].get_paths()[0].vertices
    assert {y for x, y in band if x == 0.5} == {even.low, even.high}
    assert [set(line.get_ydata()) for line in all_draws.lines] == [{0}, {0}, {1}]


def test_a_sweep_that_varies_nothing_draws_points_with_error_bars(dice):
    results, drawn = figure(dice, {})
    rate = results.tallies[0].win_rate("red")
    (bar,) = drawn.axes[0].containers[1].lines[2][0].get_segments()
    assert bar[:, 1] == pytest.approx([rate.low, rate.high])


def test_names_are_drawn_as_plain_text(dice, tmp_path):
    results = Sweep(dice, seeds=2, vary={"red": [r"$\nosuch{$", "_\x1b"]}).run(processes=0)
    results.plot(tmp_path / "rates.png")
    with Image.open(tmp_path / "rates.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 10


def test_too_many_panels_are_refused(tmp_path):
    with pytest.raises(InputError, match="100 panels"):
        check_plot(tmp_path / "rates.png", Grid(dict.fromkeys("abc", range(10))))
