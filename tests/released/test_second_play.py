"""The second release's demos, maps and saves of format 2 go the same way, digest for digest."""

import json

import pytest

from ecs_game import World, load_scene
from ecs_game.runs import Replay, Run
from tests.platforms import golden
from tests.released.files import MAPS, RECORDED, SECOND, read
from tests.released.plays import course_of

SAVES = read(f"{SECOND}/saves")


def test_the_golden_digests_of_released_demos_have_not_been_recorded_anew():
    """tests/platforms plays the demos, and compares them with these."""
    assert json.loads(golden.RECORD.read_text()).items() >= read(f"{SECOND}/golden").items()


@pytest.mark.parametrize("name", SAVES)
def test_a_save_opens_and_goes_on_with_the_same_digests(name):
    world = World.load(RECORDED / SECOND / f"{name}.save")
    for tick, digest in SAVES[name].items():
        world.tick(int(tick) - world.ticks)
        assert world.digest() == digest


@pytest.mark.parametrize("name", SAVES)
def test_a_save_replays_without_a_mismatch(name):
    replay = Replay(RECORDED / SECOND / f"{name}.save")
    while not replay.over:
        replay.step()
    assert (replay.mismatch, replay.finished, replay.compares_digests) == (None, True, True)


@pytest.mark.parametrize("name", ["keep", "ford"])
def test_a_scene_with_a_map_plays_out_as_it_did(name):
    course = course_of(Run(load_scene(MAPS / f"{name}.toml")), every=200)
    for recorded in read(f"{SECOND}/{name}").values():
        assert next(course) == recorded
