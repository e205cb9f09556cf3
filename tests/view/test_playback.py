import random
import threading
import time
from dataclasses import dataclass

import pytest

from ecs_game.components import KeyPressed, KeyReleased, Keys, MouseMoved, Outcome
from ecs_game.runs import Run
from ecs_game.runs.replay import Replay
from ecs_game.view.playback import history, playback
from ecs_game.view.playback.history import History
from ecs_game.view.playback.playback import Playback
from tests.view.toy import plugin, toy


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """These two limits go by the clock, and so by how busy the machine is."""
    monkeypatch.setattr(playback, "_TICKING_TIME", 1e9)
    monkeypatch.setattr(history, "_SHARE_OF_TIME", 1e9)


def play(player, ticks):
    for _ in range(ticks):
        player.step()


@pytest.mark.parametrize("fps", [7, 30, 60, 144])
@pytest.mark.parametrize(("faster", "ticks"), [(0, 120), (2, 480), (-1, 60)])
def test_the_rate_of_ticks_does_not_depend_on_the_rate_of_frames(fps, faster, ticks):
    player = Playback(Run(toy()))
    player.change_speed(faster)
    for _ in range(2 * fps):
        player.advance(1 / fps)
    assert ticks - 1 <= player.world.ticks <= ticks
    assert player.rate == pytest.approx(ticks / 2, rel=0.2)


def test_a_stall_is_not_made_up_for():
    player = Playback(Run(toy()))
    player.advance(3600)
    assert player.world.ticks == 15


def test_a_slow_world_still_lets_frames_through(monkeypatch):
    monkeypatch.setattr(playback, "_TICKING_TIME", 0.001)
    world = toy(hz=1000)
    world.add_system(lambda world: time.sleep(0.01), name="dawdle")
    player = Playback(Run(world))
    player.advance(0.01)
    player.advance(0.001)
    assert world.ticks == 2


def test_a_run_stops_at_its_last_tick_and_at_its_outcome():
    player = Playback(Run(toy(), ticks=5))
    player.advance(0.2)
    player.step()
    assert player.world.ticks == 5
    player = Playback(Run(toy()))
    player.world[Outcome] = Outcome()
    player.advance(0.2)
    assert player.world.ticks == 0


def test_input_waits_for_the_next_tick_with_only_the_last_move():
    player = Playback(Run(toy()))
    before, moves = player.world.digest(), player.world.record(MouseMoved)
    for event in [MouseMoved(1, 1), KeyPressed("up"), MouseMoved(2, 2)]:
        player.send(event)
    assert player.world.digest() == before
    player.step()
    assert (moves, player.world[Keys].held) == ([MouseMoved(2, 2)], {"up"})


def test_seeking_gives_exactly_the_state_that_each_tick_had():
    chance, player = random.Random(1), Playback(Run(toy()))
    digests = [player.world.digest()]
    for _ in range(100):
        player.send(chance.choice([KeyPressed, KeyReleased])(chance.choice(["up", "a"])))
        player.step()
        digests.append(player.world.digest())
    for tick in [0, 100, 15, 14, 16, *chance.sample(range(101), 30)]:
        player.seek(tick)
        assert player.world.digest() == digests[tick]
    player.seek(40)
    player.step()
    assert (player.world.digest(), player.history.last) == (digests[41], 100)


def test_going_on_from_the_past_replaces_the_future_and_lets_go_of_its_keys():
    player = Playback(Run(toy()))
    player.send(KeyPressed("up"))
    play(player, 30)
    player.send(KeyPressed("a"))
    play(player, 30)
    player.seek(20)
    player.paused = False
    player.advance(0.25)

    expected = toy()
    expected.send(KeyPressed("up"))
    expected.tick(20)
    expected.send(KeyReleased("up"))
    expected.tick(15)
    assert (player.world.digest(), player.history.last) == (expected.digest(), 35)
    player.seek(0)
    player.seek(999)
    assert player.world.digest() == expected.digest()


def test_history_stays_within_its_budget_by_forgetting_the_oldest():
    world = toy()
    world.tick()
    budget = 4 * world.snapshot().nbytes
    player = Playback(Run(world), history=History(budget))
    for _ in range(300):
        player.send(MouseMoved(0, 0))
        player.step()
        assert player.history.nbytes <= budget
    player.seek(0)
    assert 200 < world.ticks < 290
    assert not player.history.inputs_at(world.ticks - 1)


@dataclass
class Guarded:
    lock: object


def test_a_world_that_is_too_large_or_cannot_be_copied_runs_without_history():
    locked = toy()
    locked.spawn(Guarded(threading.Lock()))
    for player, problem in [
        (Playback(Run(locked)), "cannot be copied"),
        (Playback(Run(toy()), history=History(budget=10)), "one snapshot takes more"),
    ]:
        play(player, 20)
        player.seek(0)
        assert player.world.ticks == 20
        assert problem in player.history.problem


def test_only_new_ticks_are_recorded():
    recorded = []
    player = Playback(Run(toy()), lambda world: recorded.append(world.ticks))
    play(player, 3)
    player.seek(1)
    play(player, 3)
    assert recorded == [1, 2, 3, 4]


def test_a_key_that_was_down_when_the_world_was_saved_is_let_go():
    world = toy()
    world.send(KeyPressed("up"))
    world.tick()
    Playback(Run(world)).step()
    assert not world[Keys].held


def test_each_system_is_timed_in_running_order():
    world = toy()
    world.add_system(lambda world: time.sleep(0.005), name="dawdle")
    player = Playback(Run(world))
    play(player, 3)
    seconds = player.timings.seconds()
    assert list(seconds) == [system.name for system in world.systems]
    assert seconds["dawdle"] >= 0.005
    assert world._ticker.after_system == []


def test_a_run_that_was_scrubbed_and_went_on_otherwise_replays_to_the_same_end(tmp_path):
    chance, player = random.Random(2), Playback(Run(toy(), logged=True))
    for _ in range(12):
        player.seek(chance.randrange(player.history.last + 1))
        player.seek(player.history.last - chance.randrange(25))
        player.paused = False
        for _ in range(10):
            player.send(chance.choice([KeyPressed, KeyReleased])("up"))
            player.advance(0.05)
    player.seek(player.world.ticks - 7)
    player.run.save(tmp_path / "run.save")

    replay = Replay(tmp_path / "run.save", plugin)
    watcher = Playback(replay)
    play(watcher, 70)
    watcher.seek(20)
    play(watcher, player.world.ticks)
    assert (replay.finished, replay.world.digest()) == (True, player.world.digest())
