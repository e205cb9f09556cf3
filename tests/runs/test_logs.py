"""A logged run replays to where it stood when it was saved, whatever way it got there."""

import random
from dataclasses import dataclass, field

import pytest

from ecs_game import InputError, World, batch, load_scene
from ecs_game.components import KeyPressed, KeyReleased, MouseMoved
from ecs_game.demos.asteroids.things import Game
from ecs_game.runs import Replay, Run
from ecs_game.view.playback.playback import Playback
from tests.saves.files import edit, plugin_from


@dataclass
class Order:
    items: list[str]


@dataclass
class Heard:
    things: list[object] = field(default_factory=list)


def listen(world):
    things = world[Heard].things
    things += [(world.ticks, event.key) for event in world.read(KeyPressed)]
    things += [event.x for event in world.read(MouseMoved)]
    things += [order.items.pop() for order in world.read(Order)]


def listener(world):
    world[Heard] = Heard()
    world.add_system(listen)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.save"


@pytest.fixture
def run():
    return Run(World(listener), logged=True)


def steps(run, count):
    for _ in range(count):
        run.step()


def replayed(path, *plugins):
    replay = Replay(path, *plugins)
    while not replay.over:
        replay.step()
    return replay


def replays(run, path):
    run.save(path)
    replay = replayed(path, listener)
    return replay.finished and replay.world.digest() == run.world.digest()


def test_a_game_of_asteroids_played_with_keys_replays_to_the_same_score(path):
    run, rng, held = Run(load_scene("asteroids"), logged=True), random.Random(1), set()
    for tick in range(600):
        if tick % 5 == 0:
            key = rng.choice(["space", "space", "left", "right", "up"])
            run.send(KeyReleased(key) if key in held else KeyPressed(key))
            held ^= {key}
        run.step()
    run.save(path)
    replay = replayed(path)
    (_, game), (_, again) = next(run.world.query(Game)), next(replay.world.query(Game))
    assert game.by_player
    assert again.score == game.score > 0
    assert replay.finished
    assert sorted(replay.matched) == list(range(0, 601, 60))


def test_inputs_of_every_kind_are_logged_as_they_were_when_sent(run, path):
    run.send(Order(["a", "b"]))
    run.send(batch(MouseMoved, x=[1, 2], y=0))
    run.send(batch(MouseMoved, x=[], y=0))
    steps(run, 2)
    run.send(KeyPressed("z"))  # Not yet read.
    assert run.world[Heard].things == [1, 2, "b"]
    assert replays(run, path)


def test_a_run_of_no_ticks_replays(run, path):
    run.send(KeyPressed("a"))
    assert replays(run, path)


@pytest.mark.parametrize("seed", range(12))
def test_the_log_stays_true_through_rewinds_and_resumes(run, path, seed):
    rng, snapshots = random.Random(seed), []
    for _ in range(150):
        action = rng.choices(["send", "step", "snapshot", "rewind", "resume"], [8, 8, 4, 2, 0.3])[0]
        if action == "send":
            run.send(KeyPressed(rng.choice("ab")))
        elif action == "step":
            steps(run, rng.choice([1, 1, 25]))
        elif action == "snapshot":
            snapshots.append(run.world.snapshot())
        elif action == "rewind" and snapshots:
            del snapshots[rng.randrange(len(snapshots)) + 1 :]
            run.rewind(snapshots[-1])
        elif action == "resume":
            run.save(path)
            run, snapshots = Run.resume(path, listener), []
    assert run.logged_from == 0
    assert replays(run, path)


@pytest.mark.parametrize("seed", range(6))
def test_the_log_stays_true_while_the_view_scrubs_back_and_forth(run, path, seed):
    rng, playback = random.Random(seed), Playback(run)
    for _ in range(12):
        playback.history._not_before = 0  # A snapshot every 15 ticks, however busy the machine.
        for _ in range(20):
            if rng.random() < 0.3:
                playback.send(rng.choice([KeyPressed, KeyReleased])(rng.choice("ab")))
            playback._new_tick()
        for _ in range(3):
            playback.seek(playback.history.last - rng.randrange(30))
    assert run.logged_from == 0
    assert run.world[Heard].things
    assert replays(run, path)


def test_going_to_a_snapshot_beyond_the_log_starts_it_again(path):
    world = World(listener)
    before = world.snapshot()
    world.tick(5)
    run = Run(world, logged=True)
    run.rewind(before)
    run.send(KeyPressed("a"))
    steps(run, 2)
    assert replays(run, path)


def test_a_replay_can_be_rewound_and_takes_no_input(run, path):
    steps(run, 2)
    run.send(Order(["a"]))
    steps(run, 2)
    run.save(path)
    replay = Replay(path, listener)
    start = replay.world.snapshot()
    steps(replay, 4)
    replay.rewind(start)
    assert not replay.over
    steps(replay, 4)
    assert replay.finished
    with pytest.raises(RuntimeError, match="inputs from the save"):
        replay.send(KeyPressed("a"))


def test_a_world_alone_can_be_resumed_but_not_replayed(path):
    (world := World(listener)).tick(3)
    world.save(path)
    with pytest.raises(InputError, match="no run to replay"):
        Replay(path, listener)
    steps(run := Run.resume(path, listener), 2)
    assert run.logged_from == 3
    assert replays(run, path)


def test_inputs_out_of_order_are_refused(run, path):
    run.send(KeyPressed("a"))
    run.save(path)
    edit(path, "run.json", lambda log: log["inputs"][0].update(tick=7))
    with pytest.raises(InputError, match="damaged"):
        Replay(path, listener)


COUNTER = """
    @component
    class Count:
        value: int = 0
        {more}
    def count(world):
        for _, each in world.query(Count):
            each.value += {step}
            {also}
    def plugin(world):
        world.spawn(Count())
        world.add_system(count)
"""


def counter(step="1", more="", also=""):
    return plugin_from(COUNTER.format(step=step, more=more, also=also))


@pytest.fixture
def counted(path):
    run = Run(World(counter()), logged=True)
    steps(run, 130)
    run.save(path)
    return path


def test_a_replay_stops_at_the_first_digest_that_differs(counted):
    replay = replayed(counted, counter("1 + (world.ticks == 70)"))
    assert "at tick 120, having agreed at tick 60" in replay.mismatch
    assert (replay.world.ticks, replay.finished) == (120, False)


def test_a_difference_at_the_end_is_named(counted):
    mismatch = replayed(counted, counter("1 + (world.ticks == 125)")).mismatch
    assert "entity 1, Count.value\n    saved:     130\n    replayed:  131" in mismatch


def test_a_field_added_since_changes_every_digest_but_the_replay_is_still_checked(counted):
    newer = {"more": "age: float = 0", "also": "each.age += world.rng.random()"}
    replay = replayed(counted, counter(**newer))
    assert (replay.compares_digests, replay.finished) == (False, True)
    assert "Count.value" in replayed(counted, counter("2", **newer)).mismatch


def test_a_run_resumed_after_a_field_was_added_still_replays_from_its_start(counted):
    run = Run.resume(counted, newer := counter(more="age: float = 0"))
    steps(run, 60)
    run.save(counted)
    replay = replayed(counted, newer)
    assert (replay.finished, sorted(replay.matched)) == (True, [180, 190])
    assert run.logged_from == 0


def test_a_plugin_added_on_resuming_starts_the_log_again(counted):
    run = Run.resume(counted, mine := counter(), listener)
    steps(run, 2)
    run.save(counted)
    assert run.logged_from == 130
    assert replayed(counted, mine, listener).finished


def test_a_replay_has_a_system_that_later_removed_itself(path):
    mine = plugin_from("""
        def once(world):
            world.spawn()
            world.remove_system(once)
        def plugin(world): world.add_system(once)
    """)
    steps(run := Run(World(mine), logged=True), 3)
    run.save(path)
    assert replayed(path, mine).finished
