import base64
import io

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image

from ecs_game import InputError, World, view
from ecs_game.components import Outcome
from ecs_game.drawing import Look
from tests.study.test_notebook_cells import COMPILED, START, WEALTH
from tests.view.toy import SQUARE, toy

pytestmark = pytest.mark.usefixtures("opengl")


def test_a_picture_is_the_screenshot_as_an_array(tmp_path):
    view.screenshot(toy(), tmp_path / "a.png", size=(200, 120))
    picture = view.picture(toy(), size=(200, 120))
    assert (picture.shape, picture.dtype) == ((120, 200, 3), np.uint8)
    assert (picture == np.asarray(Image.open(tmp_path / "a.png").convert("RGB"))).all()


@pytest.mark.parametrize(
    "draw",
    [
        lambda canvas: canvas.rectangles(500, -900, 300, 300, "magenta"),
        lambda canvas: canvas.shapes(0.5, 0.5, 0.01, "magenta"),
        lambda canvas: canvas.grid(np.full((60, 60, 3), SQUARE, np.uint8)),
    ],
)
def test_a_picture_frames_whatever_was_drawn(draw):
    world = World()
    world.declare(Look(lambda world, canvas: draw(canvas)))
    rows, columns = (view.picture(world, size=(400, 256)) == SQUARE).all(axis=2).nonzero()
    assert 180 < np.ptp(rows) < 200
    assert np.ptp(columns) == pytest.approx(np.ptp(rows), abs=2)


def test_an_animation_runs_the_world_and_has_a_frame_for_each_stretch(tmp_path):
    world = toy()
    animation = view.animate(world, 25, every=10, size=(320, 240))
    animation.save(tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as film:
        places = []
        for frame in range(film.n_frames):
            film.seek(frame)
            places.append(
                (np.asarray(film.convert("RGB")) == SQUARE).all(axis=2).nonzero()[1].mean()
            )
    assert np.diff(places) / np.diff(places)[0] == pytest.approx([1, 1, 0.5], abs=0.1)
    assert (world.ticks, animation.frames) == (25, 4)


def test_an_animation_ends_with_the_scene_and_a_huge_one_is_refused_at_once():
    world = toy()
    with pytest.raises(InputError, match="at most 2,000 frames"):
        view.animate(world, 10**6, every=1)
    world.add_system(lambda w: w.ticks == 2 and w.__setitem__(Outcome, Outcome(None, "done")))
    assert (view.animate(world, 10**6, size=(64, 64)).frames, world.ticks) == (2, 3)


def test_in_a_real_kernel_a_world_shows_itself_and_follows_its_cells(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    cells = [
        COMPILED,
        f"{START}; forks = [world.fork()]",
        "world",
        "from ecs_game.view import animate; animate(world.fork(), 2)",
        COMPILED.replace("+= 1", "+= 10"),
        f"world.use(plugin); world.tick(); len(forks[0].rows(Agent)), {WEALTH}",
        COMPILED.replace("wealth", "money"),
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=300).execute()
    _, _, [world], [film], again, [wealth], [refusal] = (cell.outputs for cell in notebook.cells)
    assert Image.open(io.BytesIO(base64.b64decode(world.data["image/png"]))).size == (640, 480)
    assert "data:image/gif" in film.data["text/html"]
    assert (again, wealth.data["text/plain"]) == ([], "(3, [12, 12, 12])")
    assert "world keeps its old classes" in refusal.text
    assert "Agent.wealth" in refusal.text
