"""What a user does with a viewer."""

from ecs_game.drawing import Texts
from ecs_game.runs import Run
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.viewer import Viewer


def viewing(world, ticks=None, size=(1280, 800), mixer=None):
    return Viewer(Playback(Run(world, ticks)), *size, mixer)


def tap(viewer, *keys, ctrl=False):
    for key in keys:
        viewer.press_key(key, ctrl)
        viewer.release_key(key)


def click(viewer, x, y, ctrl=False):
    viewer.press_button(x, y, "left", ctrl)
    viewer.release_button(x, y, "left")


def drag(viewer, start, end, button="left"):
    viewer.press_button(*start, button)
    viewer.move_pointer(*end, end[0] - start[0], end[1] - start[1])
    viewer.release_button(*end, button)


def play(viewer, ticks=1):
    """Let that many ticks' time pass, with a frame after each, and return the last."""
    for _ in range(round(ticks)):
        viewer.update(viewer.world.dt * 1.000001)
        frame = viewer.frame()
    return frame


def words(viewer):
    return " ".join(" ".join(viewer.frame().canvas.screen.drawn(Texts).text).split())
