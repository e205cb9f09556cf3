"""The release's systems run in the same order, and its battles and saves go the same way."""

import os

import pytest

from ecs_game import World, load_scene
from ecs_game.runs import Replay, Run
from tests.released.files import RECORDED, entries_of_both, read
from tests.released.plays import SCENES, course_of, state_of

SCHEDULES = entries_of_both("schedules")


@pytest.mark.parametrize("setup", SCHEDULES)
def test_built_in_systems_keep_their_names_phases_and_order(setup):
    _, kind, *names = setup.split()
    world = load_scene(*names) if kind == "scene" else World(*names)
    systems = [f"{each.phase.name} {each.name}" for each in world.systems]
    assert [each for each in systems if each in SCHEDULES[setup]] == SCHEDULES[setup]


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_plays_out_as_it_did(name):
    moments = list(read(name).values())
    if name != "skirmish" and not os.environ.get("WHOLE_BATTLES"):
        moments = moments[:3]
    course = course_of(Run(load_scene(name)), every=300)
    for recorded in moments:
        assert next(course) == recorded


@pytest.mark.parametrize("name", SCENES)
def test_a_save_opens_and_goes_on_alike_to_the_same_winner(name):
    recorded = read(f"{name}-save")
    course = course_of(Run(World.load(RECORDED / f"{name}.save")), every=300)
    assert list(course) == [moment for key, moment in recorded.items() if key != "start"]


@pytest.mark.parametrize("name", SCENES)
def test_a_save_replays_from_its_start(name):
    recorded, replay = read(f"{name}-save"), Replay(RECORDED / f"{name}.save")
    assert state_of(replay.world) == recorded["start"]
    play(replay)
    assert (replay.mismatch, replay.finished) == (None, True)
    assert state_of(replay.world).items() <= recorded["saved"].items()


def test_a_resumed_save_can_be_saved_again_and_replayed(tmp_path):
    run = Run.resume(RECORDED / "skirmish.save", ticks=300)
    play(run)
    run.save(tmp_path / "again.save")
    replay = Replay(tmp_path / "again.save")
    play(replay)
    assert (replay.mismatch, replay.finished) == (None, True)
    assert state_of(replay.world).items() <= read("skirmish-save")["600"].items()


def play(run):
    while not run.over:
        run.step()
