"""A save says where it was played, and a replay that differs points to that."""

import json
import platform
import zipfile

import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Position
from ecs_game.runs import Replay, Run
from ecs_game.saves.platforms import this_platform

STEP = {"size": 1.0}


def drift(world):
    def move(world):
        world.get(1, Position).x += STEP["size"]

    world.add_system(move)


def played(run, ticks=2):
    for _ in range(ticks):
        run.step()
    return run


@pytest.fixture
def save(tmp_path):
    def save(**elsewhere):
        world = World(drift)
        world.spawn(Position(0, 0))
        with pytest.MonkeyPatch.context() as patch:
            for name, value in elsewhere.items():
                patch.setitem(this_platform(), name, value)
            played(Run(world, logged=True)).save(tmp_path / "a.save")
        return tmp_path / "a.save"

    return save


def mismatch_of(path, monkeypatch):
    monkeypatch.setitem(STEP, "size", 1.5)
    replay = Replay(path, drift)
    while not replay.over:
        replay.step()
    return replay.mismatch


def test_a_save_records_the_platform_and_its_libraries(save):
    with zipfile.ZipFile(save()) as archive:
        (recorded,) = json.loads(archive.read("save.json"))["platforms"]
    assert (recorded["system"], recorded["NumPy"]) == (platform.system(), np.__version__)


def test_a_mismatch_names_only_what_differs_and_as_plain_text(save, monkeypatch):
    mismatch = mismatch_of(save(system="Plan 9\x1b[2J", NumPy="1.0"), monkeypatch)
    assert (
        f"platform: system Plan 9\\x1b[2J, here {platform.system()}; "
        f"NumPy 1.0, here {np.__version__}.\n"
    ) in mismatch


def test_the_same_platform_is_not_blamed(save, monkeypatch):
    assert "platform" not in mismatch_of(save(), monkeypatch)


def test_a_run_that_matches_says_nothing_of_platforms(save):
    assert played(Replay(save(system="Plan 9"), drift)).finished


def test_a_resumed_run_remembers_where_it_began(save, monkeypatch):
    path = save(system="Plan 9")
    played(Run.resume(path, drift)).save(path)
    assert "system Plan 9, here" in mismatch_of(path, monkeypatch)
