"""Saves made by earlier releases still open whole. The rules' arithmetic is free to change."""

import json

import pytest

from ecs_game import World
from ecs_game.components import KeyPressed
from ecs_game.runs import Replay
from tests.saves import everything
from tests.saves.demos import DEMOS
from tests.saves.make_fixtures import add_fixture
from tests.saves.recorded import FIXTURES, values_of

SAVES = sorted(FIXTURES.glob("*.save"))


def test_every_demo_has_a_small_fixture():
    missing = {*DEMOS, "everything"} - {save.stem for save in SAVES}
    assert not missing, "run python -m tests.saves.make_fixtures"
    assert sum(file.stat().st_size for file in FIXTURES.iterdir()) < 1_000_000


@pytest.mark.parametrize("save", SAVES, ids=lambda save: save.stem)
def test_a_fixture_has_its_recorded_values_and_ticks_on(save):
    recorded = json.loads(save.with_suffix(".json").read_text())
    plugins = [everything] if save.stem == "everything" else []
    world, replay = World.load(save, *plugins), Replay(save, *plugins)
    for moment, values in ("end", values_of(world)), ("start", values_of(replay.world)):
        assert {name: values.get(name) for name in recorded[moment]} == recorded[moment]

    world.tick(10)
    assert world.ticks == replay.last_tick + 10
    presses = replay.world.record(KeyPressed)
    for _ in range(10):
        replay.step()
    assert presses == [KeyPressed("up"), KeyPressed("space")]


def test_the_script_never_overwrites_a_fixture(tmp_path):
    assert add_fixture("everything", tmp_path)
    (tmp_path / "everything.save").write_text("old")
    assert not add_fixture("everything", tmp_path)
    assert (tmp_path / "everything.save").read_text() == "old"
