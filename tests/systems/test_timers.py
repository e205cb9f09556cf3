import math
from fractions import Fraction

import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Easing, Timer, TimerFired, Tween


def firing_ticks(world, ticks):
    fired, when = world.record(TimerFired), []
    for tick in range(1, ticks + 1):
        world.tick()
        when += [tick] * (len(fired) - len(when))
    return when


@pytest.mark.parametrize(
    ("hz", "seconds", "tick"),
    [(60, 2, 120), (60, 0.5, 30), (50, 1.1, 55), (30, 0.1, 3), (144, 2, 288), (60, 0.001, 1)],
)
def test_a_timer_fires_once_on_its_exact_tick(hz, seconds, tick):
    world = World("timers", hz=hz)
    timer = world.spawn(Timer(seconds))
    assert firing_ticks(world, 2 * tick + 1) == [tick]
    assert world.get(timer, Timer).progress == 1


@pytest.mark.parametrize(("hz", "seconds"), [(60, "0.025"), (50, "1.1"), (30, "0.01"), (60, "0.7")])
def test_a_repeating_timer_fires_once_a_period_without_drift(hz, seconds):
    world = World("timers", hz=hz)
    world.spawn(Timer(float(seconds), repeat=True))
    period = Fraction(seconds) * hz
    expected = [math.ceil(count * period) for count in range(1, int(3000 / period) + 1)]
    assert firing_ticks(world, 3000) == expected


def test_a_new_period_counts_from_the_last_firing():
    world = World("timers")
    timer = world.get(world.spawn(Timer(1, repeat=True)), Timer)
    assert firing_ticks(world, 180) == [60, 120, 180]
    timer.seconds = 1.1
    assert firing_ticks(world, 140) == [66, 132]


@pytest.mark.parametrize(
    ("seconds", "ticks"), [(0.2, [1, 3, 5]), (0.05, sorted([*range(1, 6)] * 2))]
)
def test_a_timer_that_is_shortened_fires_no_burst_for_the_time_gone_by(seconds, ticks):
    world = World("timers", hz=10)
    timer = world.get(world.spawn(Timer(10, repeat=True)), Timer)
    world.tick(90)
    timer.seconds = seconds
    assert firing_ticks(world, 5) == ticks


def test_a_timer_can_be_paused_and_reset():
    world = World("timers", hz=10)
    timer = world.get(world.spawn(Timer(1)), Timer)
    world.tick(5)
    timer.pause()
    assert firing_ticks(world, 20) == []
    assert timer.progress == 0.5
    timer.resume()
    assert firing_ticks(world, 20) == [5]
    timer.reset()
    assert firing_ticks(world, 20) == [10]


@pytest.mark.parametrize("seconds", [0, -1, math.nan, math.inf])
def test_a_period_must_be_a_positive_number(seconds):
    with pytest.raises(ValueError, match=r"Timer\.seconds"):
        Timer(seconds)


def test_timers_name_their_target_and_go_when_it_does():
    world = World("timers", hz=1)
    owner = world.spawn()
    reload = world.spawn(Timer(1, repeat=True, target=owner, name="reload"))
    world.spawn(Timer(2, target=reload))
    fired = world.record(TimerFired)
    world.tick()
    world.despawn(owner)
    world.tick()
    assert fired == [TimerFired(reload, owner, "reload")]
    assert len(world) == 0


@pytest.mark.parametrize(
    ("easing", "quarter"), [("linear", 12.5), ("in", 10.625), ("out", 14.375), ("in_out", 11.5625)]
)
def test_a_tween_maps_progress_onto_its_range(easing, quarter):
    tween = Tween(10, 20, Easing(easing))
    assert tween(0.25) == quarter
    assert tween(np.array([-1, 0, 1, 2])).tolist() == [10, 10, 20, 20]


def test_a_timer_that_asks_for_it_is_despawned_on_the_tick_after_it_fires():
    world = World("timers", hz=1)
    fuse, kept = world.spawn(Timer(2, despawn=True)), world.spawn(Timer(2))
    pulse = world.spawn(Timer(2, repeat=True, despawn=True))
    assert (firing_ticks(world, 2), fuse in world) == ([2, 2, 2], True)
    world.tick()
    assert list(world) == [kept, pulse]


def test_timers_that_own_each_other_go_on_counting():
    world = World("timers", hz=1)
    world.spawn(Timer(1, target=2)), world.spawn(Timer(1, target=1))
    assert firing_ticks(world, 2) == [1, 1]


def test_a_timer_cannot_fire_a_million_times_a_tick():
    world = World("timers")
    world.spawn(Timer(1e-9, repeat=True))
    with pytest.raises(ValueError, match="entity 1 would fire a million times"):
        world.tick()
