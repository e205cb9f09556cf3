"""Saving and loading from inside a game."""

import errno
import os
from dataclasses import dataclass

import pytest

from ecs_game import World
from ecs_game.components import (
    DeleteSlot,
    KeyPressed,
    Keys,
    LoadSlot,
    Position,
    Quit,
    SaveSlot,
    SlotFailed,
    SlotLoaded,
    SlotSaved,
)
from ecs_game.drawing import GameWindow
from ecs_game.runs import Replay, Run
from ecs_game.slots import saved_slots
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.viewer import Viewer
from tests.view.users import play, tap

ASKS = {"s": [SaveSlot()], "l": [LoadSlot()], "d": [DeleteSlot()], "q": [SaveSlot(), Quit()]}


@dataclass
class Seen:
    slots: int = 0


def wander(world):
    for _, at in world.query(Position):
        at.x += world.rng.random()
    world[Seen].slots += len(saved_slots(world))
    for press in world.read(KeyPressed):
        for request in ASKS.get(press.key, ()):
            world.send(request)


def plugin(world):
    world.use("keyboard")
    world[Seen] = Seen()
    world.spawn(Position())
    world.add_system(wander)
    world.declare(GameWindow("Wander"))


def started(folder, ticks=None):
    return Run(World(plugin), ticks, logged=True, slots=folder)


def act(run, *events):
    """Gives the answers."""
    heard = [run.world.record(kind) for kind in (SlotSaved, SlotLoaded, SlotFailed)]
    for event in events:
        run.send(KeyPressed(event) if isinstance(event, str) else event)
    run.step()
    run.step()
    return [answer for each in heard for answer in each]


def x_in(run):
    return next(at.x for _, at in run.world.query(Position))


def replays(run, path):
    run.save(path)
    replay = Replay(path, plugin)
    while not replay.over:
        replay.step()
    assert replay.mismatch is None
    return replay.finished and replay.world.digest() == run.world.digest()


def test_another_run_finds_a_slot_and_goes_on_from_it(tmp_path):
    first = started(tmp_path / "new" / "folder")
    act(first)
    assert act(first, "s") == [SlotSaved("game")]
    second = started(tmp_path / "new" / "folder")
    second.step()
    assert saved_slots(second.world) == ("game",)
    assert act(second, "l") == [SlotLoaded("game")]
    assert (second.world.ticks, x_in(second)) == (4, x_in(first))


def test_slots_are_listed_with_the_last_saved_first_until_they_are_deleted(tmp_path):
    run = started(tmp_path)
    for age, name in enumerate(["One", "two", "one"]):
        act(run, SaveSlot(name))
        os.utime(tmp_path / f"slot-{name.lower()}.save", (age, age))
    act(later := started(tmp_path))
    assert saved_slots(run.world) == saved_slots(later.world) == ("one", "two")
    assert act(run, DeleteSlot("one"), DeleteSlot("never")) == []
    assert (saved_slots(run.world), os.listdir(tmp_path)) == (("two",), ["slot-two.save"])


@pytest.mark.parametrize("name", ["../up", "a/b\\c", "con", "50%25", "", "世界 2", "a.b", "x:*?"])
def test_any_name_that_a_player_types_stays_in_the_folder_and_comes_back(tmp_path, name):
    assert act(started(tmp_path / "slots"), SaveSlot(name)) == [SlotSaved(name)]
    act(later := started(tmp_path / "slots"))
    assert saved_slots(later.world) == (name,)
    assert len([each for each in tmp_path.rglob("*") if each.is_file()]) == 1


def test_a_run_replays_without_its_slots_and_writes_none(tmp_path):
    act(started(tmp_path / "slots"), SaveSlot("old"))
    run = started(tmp_path / "slots")
    act(run, "s", LoadSlot("absent"))
    for file in (tmp_path / "slots").iterdir():
        file.unlink()
    assert run.world[Seen].slots == 3
    assert replays(run, tmp_path / "run.save") and run.logged_from == 0
    assert os.listdir(tmp_path / "slots") == []


def test_a_replay_starts_from_the_last_load(tmp_path):
    run = started(tmp_path)
    for key in "xsxxld":
        act(run, key)
    assert replays(run, tmp_path / "run.save") and run.logged_from == 3


def test_a_load_does_not_change_how_many_ticks_are_left(tmp_path):
    run = started(tmp_path, ticks=10)
    for key in "sxxlx":
        assert not run.over
        act(run, key)
    assert run.over


def test_a_missing_or_damaged_slot_is_an_event_and_changes_nothing(tmp_path):
    run, undisturbed = started(tmp_path), started(None)
    act(run, "s")
    file = tmp_path / "slot-game.save"
    file.write_bytes(file.read_bytes()[:-40])
    assert [each.reason for each in act(run, "l")] == ["damaged"]
    file.unlink()
    assert [each.reason for each in act(run, "l")] == ["missing"]
    for _ in range(3):
        act(undisturbed)
    assert (x_in(run), saved_slots(run.world)) == (x_in(undisturbed), ())


def test_a_full_disk_is_an_event_and_the_earlier_save_is_kept(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    act(run := started(tmp_path), "s")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    monkeypatch.setattr(os, "fsync", full)
    assert [(each.name, each.reason) for each in act(run, "s")] == [("game", "disk full")]
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_folder_that_cannot_be_made_and_a_world_that_cannot_be_saved_say_why(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert [each.reason for each in act(started(tmp_path / "file"), "s")] == ["not written"]
    run = started(tmp_path)
    run.world.spawn(dataclass(type("Stranger", (), {}))())
    [failure] = act(run, "s")
    assert failure.reason == "not written" and "world.register(Stranger)" in failure.message
    assert "world.register(Stranger)" in caplog.text


def test_without_a_window_or_a_folder_the_players_slots_are_left_alone(players_folder):
    run = started(None)
    assert act(run, "s") + act(run, "l") == [SlotSaved(), SlotLoaded()]
    act(other := started(None))
    assert saved_slots(other.world) == () and not players_folder.exists()


def window(folder):
    return Viewer(Playback(started(folder)), 640, 400)


def test_a_game_that_saved_and_quit_stays_open_when_loaded_with_no_key_down(tmp_path):
    viewer = window(tmp_path)
    play(viewer, 20)
    viewer.press_key("q")
    play(viewer)
    assert viewer.finished
    tap(viewer := window(tmp_path), "l")
    play(viewer, 3)
    assert (viewer.finished, viewer.world.ticks, viewer.world[Keys].held) == (False, 23, set())
    viewer.playback.seek(0)
    assert viewer.world.ticks == 21


def test_scrubbing_gives_the_same_answers_and_touches_no_slot(tmp_path):
    viewer = window(tmp_path / "slots")
    tap(viewer, "s")
    play(viewer, 5)
    digest = viewer.world.digest()
    (tmp_path / "slots" / "slot-game.save").unlink()
    for tick in 0, 5:
        viewer.playback.seek(tick)
    assert (viewer.world.digest(), os.listdir(tmp_path / "slots")) == (digest, [])
    assert replays(viewer.playback.run, tmp_path / "run.save")
