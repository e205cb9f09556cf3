import math

import pytest

from ecs_game.sweep import Rate, Sweep


# Newcombe, "Two-sided confidence intervals for the single proportion" (1998), the score method.
@pytest.mark.parametrize(
    ("count", "total", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611)],
)
def test_intervals_are_wilsons(count, total, low, high):
    rate, rest = Rate(count, total), Rate(total - count, total)
    assert (rate.low, rate.high) == pytest.approx((low, high), abs=5e-5)
    assert (rest.low, rest.high) == pytest.approx((1 - high, 1 - low), abs=5e-5)


def test_no_runs_say_nothing():
    assert math.isnan(Rate(0, 0).value)
    assert (Rate(0, 0).low, Rate(0, 0).high) == (0, 1)


def test_draws_tick_limits_and_errors_are_counted_as_such(dice):
    vary = {"fault": ["", "draw", "stall", "raise"]}
    results = Sweep(dice, seeds=6, vary=vary, set={"odds": 1}).run(processes=0)
    counts = [(t.runs, t.wins["red"], t.draws, t.tick_limits, t.errors) for t in results.tallies]
    assert counts == [(6, 6, 0, 0, 0), (6, 0, 6, 0, 0), (6, 0, 0, 6, 0), (6, 5, 0, 0, 1)]
    _, drawn, stalled, failing = results.tallies
    assert (drawn.win_rate("red"), drawn.share("red")) == (Rate(0, 6), Rate(0, 0))
    assert failing.win_rate("red") == Rate(5, 5)
    assert stalled.mean("ticks") == 5


def test_the_table_shows_a_side_that_never_wins(dice):
    table = Sweep(dice, seeds=20, vary={"fault": ["", "draw"]}, set={"odds": 1}).run(processes=0)
    assert [" ".join(line.split()) for line in table.table().splitlines()] == [
        "fault runs blue wins (95%) red wins (95%) draws tick limit mean ticks",
        '"" 20 0.0% (0.0-16.1) 100.0% (83.9-100.0) 0 0 3.00',
        "draw 20 0.0% (0.0-16.1) 0.0% (0.0-16.1) 20 0 1.00",
    ]


def test_the_wins_of_factions_beyond_the_sixth_are_still_counted(dice):
    results = Sweep(dice, seeds=2, vary={"red": list("abcdefgh")}, set={"odds": 1}).run(processes=0)
    header, *lines = results.table().splitlines()
    assert "other wins" in header and "g wins" not in header
    assert [line.split()[-4] for line in lines] == list("00000022")
