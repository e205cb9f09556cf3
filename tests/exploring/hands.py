"""Working the window's panel by what it shows."""

from pathlib import Path

from ecs_game import load_scene
from ecs_game.drawing import Texts
from ecs_game.runs import Run
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.viewer import Viewer
from tests.commands import ecs_game
from tests.exploring import pond
from tests.sweep.test_command import words_of
from tests.view import users

POND = Path(pond.__file__)
_TRACK_BELOW_NAME, _TRACK_LENGTH = 19, 224


def exploring(world=None, listener=None, **settings):
    world = load_scene(POND, set=settings) if world is None else world
    if listener:
        listener(world)
    return Viewer(Playback(Run(world, logged=True), listener), 1280, 800)


def place_of(viewer, start):
    texts = viewer.frame().canvas.screen.drawn(Texts)
    index = next(n for n, text in enumerate(texts.text) if text.startswith(start))
    return float(texts.x[index]), float(texts.y[index])


def on_track(viewer, key, share):
    x, y = place_of(viewer, key)
    return x + share * _TRACK_LENGTH, y - _TRACK_BELOW_NAME


def slide(viewer, key, share):
    users.drag(viewer, on_track(viewer, key, share), on_track(viewer, key, share))


def press(viewer, text):
    users.click(viewer, *place_of(viewer, text))


def rewrite(viewer):
    users.tap(viewer, "r")
    while viewer.exploration.rewriting:
        viewer.update(0)


def value(viewer, key):
    return next(dial.value for dial in viewer.exploration.dials if dial.key == key)


def fresh(ticks, /, seed=None, **settings):
    world = load_scene(POND, seed=seed, set=settings)
    world.tick(ticks)
    return world.digest()


def output_of(command, ticks):
    program, *arguments = words_of(command)
    assert program == "ecs-game"
    return ecs_game(*arguments, "--headless", "--ticks", ticks).stdout
