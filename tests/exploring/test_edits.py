import pytest

from ecs_game import load_scene
from ecs_game.reloading.watching import Change, Watch
from ecs_game.runs import Run
from ecs_game.scenes import find_scene
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.viewer import Viewer
from tests.exploring.hands import POND, press, rewrite, value
from tests.view.users import play, tap, words


@pytest.fixture
def watched(tmp_path):
    """A viewer under --watch, the model's file, and what edits that and takes the edit in."""
    (file := tmp_path / "lake.py").write_text(POND.read_text())
    watch = Watch(lambda: Run(load_scene(file)), find_scene(file), print)
    viewer = Viewer(Playback(watch.run), 1280, 800)

    def edit(old, new):
        file.write_text(file.read_text().replace(old, new))
        assert (watch.poll() or watch.poll()) is Change.RELOADED
        viewer.playback.note_reload()

    return viewer, file, edit


def test_a_rewrite_after_an_edit_plays_the_whole_past_under_the_new_code(watched):
    viewer, file, edit = watched
    for old, new in ("0.01 *", "0.025 *"), ("0.025 *", "0.5 *"):
        play(viewer, 10)
        press(viewer, ">")
        edit(old, new)
        rewrite(viewer)
        world = load_scene(file, set={"Rules.season": value(viewer, "Rules.season")})
        world.tick(viewer.world.ticks)
        assert viewer.world.digest() == world.digest() and not viewer.exploration.problem
    assert (viewer.world.ticks, value(viewer, "Rules.season")) == (20, "WINTER")


def test_an_edit_during_a_rewrite_stops_it(watched):
    viewer, _, edit = watched
    play(viewer, 10)
    world = viewer.world
    tap(viewer, "r")
    edit("0.01 *", "0.025 *")
    viewer.update(0)
    assert viewer.world is world and "the code was edited" in words(viewer)
