import gc
import itertools
import json
import os
import re
import sys
import weakref

import pytest
from PIL import Image

from ecs_game import load_scene
from ecs_game.components import Bounds, Position
from ecs_game.drawing import Images, Texts
from ecs_game.reloading.watching import Watch
from ecs_game.runs import Replay, Run
from ecs_game.scenes import find_scene
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.live_editing import Editor
from ecs_game.view.window.viewer import Viewer
from tests.commands import ecs_game
from tests.view.users import tap
from tests.xvfb import until, virtual_screen

pytestmark = pytest.mark.usefixtures("own_imports")

PLUGIN = """
from ecs_game import component
from ecs_game.components import Position
from ecs_game.drawing import Look

@component
class Boat:
    trips: int = 0

def sail(world):
    for _, boat, at in world.query(Boat, Position):
        boat.trips += 1
        at.x += 1

def draw(world, canvas):
    canvas.screen.rectangles(0, 300, 50, 50, "magenta")

def plugin(world):
    world.add_system(sail)
    world.declare(Look(draw))
"""
SCENE = 'tick_limit = "none"\nsize = [99, 99]\n[spawn.boats]\ncount = 2\nBoat = {}\nPosition = {}\n'
MAP = {"type": "map", "version": "1.10", "orientation": "orthogonal", "infinite": False}
MAP |= {"tilewidth": 8, "tileheight": 8, "tilesets": [], "nextobjectid": 1, "nextlayerid": 2}
MAP |= {"renderorder": "right-down", "tiledversion": "1.10"}
_TIMES = itertools.count(1_000_000_000)


def save(path, text):
    path.write_text(text)
    os.utime(path, (moment := next(_TIMES), moment))


class Desk:
    """A watched run in a window that draws nowhere, and the editor beside it."""

    def __init__(self, folder, scene="sea.toml", plugin=PLUGIN):
        self.plugin, self.scene, self.said = folder / "boats.py", folder / scene, []
        save(self.scene, SCENE)
        save(self.plugin, plugin)
        self.watch = Watch(self._run, find_scene(self.scene), self.said.append)
        self.start(self.watch.run)
        self.editor = Editor(self.watch, self)

    def _run(self):
        return Run(load_scene(self.scene, self.plugin), logged=True)

    def start(self, run):
        self.viewer, self.world = Viewer(Playback(run), 800, 600), run.world

    def turn(self):
        self.viewer.update(self.world.dt * 1.000001)
        self.draw()
        return True

    def draw(self, frame=None):
        self.frame = frame or self.viewer.frame()

    def play(self, turns):
        for _ in range(turns):
            self.editor.turn()
        return self.world.ticks, next(self.world.query(Position))[1].x

    def edit(self, old, new, path=None):
        path = path or self.plugin
        assert old in path.read_text()
        save(path, path.read_text().replace(old, new))
        self.notice()

    def notice(self):
        self.editor.look()
        self.editor.look()

    @property
    def words(self):
        return " ".join(" ".join(self.frame.canvas.screen.drawn(Texts).text).split())


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A snapshot every 15 ticks, however busy the machine is.
    monkeypatch.setattr("ecs_game.view.playback.history._SHARE_OF_TIME", 1e9)
    return Desk(tmp_path)


def test_an_edit_goes_in_and_the_state_stays(desk):
    desk.play(3)
    desk.edit("x += 1", "x += boat.trips")
    assert desk.play(2) == (5, 3 + 4 + 5)
    assert desk.said == ["Reloaded boats.py at tick 3."]


def test_a_syntax_error_leaves_the_old_code_running_and_says_so(desk):
    desk.edit("x += 1", "x += (")
    assert desk.play(2) == (2, 2)
    assert re.search(r'old code stays.*boats\.py", line 13.*SyntaxError', desk.words)
    desk.edit("x += (", "x += 1")
    desk.play(1)
    assert "SyntaxError" not in desk.words


def test_an_exception_pauses_on_the_last_good_tick_and_mending_goes_on(desk):
    desk.play(2)
    desk.edit("x += 1", "x += 1 + 0 / (20 - world.ticks)")
    assert desk.play(30) == (20, 20)
    assert re.search(r'Paused at tick 20.*"boats.py", line 13, in sail.*ZeroDivision', desk.words)
    tap(desk.viewer, "space")
    assert (desk.play(2), len(desk.said)) == ((20, 20), 2)
    desk.edit("1 + 0 / (20 - world.ticks)", "5")
    assert desk.play(2) == (22, 30)


def test_a_compiled_system_is_replaced_and_one_that_cannot_be_is_refused(desk, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    desk.edit("def sail", "from ecs_game import compiled\n@compiled\ndef sail")
    desk.play(2)
    desk.edit("x += 1", "z = at.x")
    assert desk.play(1) == (3, 3)
    assert desk.said[-1].startswith("boats.py, line 15: cannot compile sail")
    desk.edit("z = at.x", "x += 10 // (4 - world.ticks)")
    assert desk.play(3) == (4, 13)
    assert re.search(r"Paused at tick 4.*line 15, in sail.*ZeroDivisionError", desk.words)


def test_the_history_lets_go_of_code_that_is_many_edits_old(desk, monkeypatch):
    monkeypatch.setattr("ecs_game.view.playback.history._MOST_RELOADS", 1)
    old = weakref.ref(sys.modules["boats"].Boat)
    for speed in 1, 2:
        desk.play(2)
        desk.edit(f"x += {speed}", f"x += {speed + 1}")
    gc.collect()
    assert (old(), desk.viewer.playback.history.first) == (None, 2)


COMPILED_PLUGIN = """
import enum
import numpy as np
from ecs_game import compiled, component

class Wind(enum.Enum):
    FAIR, FOUL = 1, 2
    def speed(self): return self.value

@component
class Boat:
    trips: int = 0

@compiled
def tow(ropes):
    for index in range(len(ropes)):
        ropes[index] += Boat().trips

@compiled
def sail(world):
    for entity, boat in world.query(Boat):
        boat.trips += (Wind.FAIR if entity == 1 else Wind.FOUL).speed()

def plugin(world):
    world.add_system(sail)
    world.add_system(lambda world: tow(np.zeros(2)), name="tow")
"""


def test_machine_code_keeps_no_module_from_before_an_edit(tmp_path, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    monkeypatch.setattr("ecs_game.view.playback.history._MOST_RELOADS", 1)
    desk = Desk(tmp_path, plugin=COMPILED_PLUGIN)
    old = weakref.ref(sys.modules["boats"].Boat)
    for speed in 2, 3:
        desk.world.tick()
        desk.edit(f"= 1, {speed}", f"= 1, {speed + 1}")
    gc.collect()
    assert old() is None


def test_a_look_that_raises_is_shown_too(desk):
    desk.edit('"magenta"', "no_colour")
    assert desk.play(5) == (1, 1)
    assert "NameError" in desk.words
    desk.edit("no_colour", '"red"')
    assert desk.play(2) == (3, 3)


def test_a_rewind_and_an_edit_give_the_other_future_and_the_past_stays_in_reach(desk):
    desk.play(40)
    desk.viewer.playback.seek(20)
    desk.edit("x += 1", "x += 10")
    assert desk.play(1) == (20, 20)
    tap(desk.viewer, "space")
    assert desk.play(2) == (22, 40)
    tap(desk.viewer, "home", "space")
    assert desk.play(2) == (2, 20)


def test_a_replay_says_where_the_code_changed(desk, tmp_path):
    desk.play(5)
    desk.edit("x += 1", "x += 2")
    desk.play(5)
    desk.watch.run.save(tmp_path / "a.save")
    done = ecs_game("replay", tmp_path / "a.save", "--headless", "--plugin", desk.plugin)
    assert "The code changed at tick 5: boats.py." in done.stderr
    assert "matches the save to its end" in done.stdout


@pytest.mark.parametrize(
    ("steps", "edited_at"),
    [([0, 29, 20], 15), ([0, 44, 50], 30), ([40], 30), ([10], 0), ([20, "on", 0, 50], 15)],
)
def test_the_save_replays_after_any_scrub_across_an_edit(desk, tmp_path, steps, edited_at):
    desk.play(30)
    desk.edit("x += 1", "x += 2")
    desk.play(20)
    for step in steps:
        if step == "on":
            tap(desk.viewer, "space")
            desk.play(35)
        else:
            desk.viewer.playback.seek(step)
    desk.watch.run.save(tmp_path / "a.save")
    replay = Replay(tmp_path / "a.save", desk.plugin)
    assert (replay.world.ticks, replay.reloads) == (edited_at, [(edited_at, ["boats.py"])])
    while not replay.over:
        replay.step()
    assert replay.finished


def test_a_changed_scene_starts_again_and_a_bad_one_does_not(desk):
    desk.play(3)
    desk.edit("count = 2", "cuont = 5", desk.scene)
    assert (desk.play(1), len(desk.world)) == ((4, 4), 2)
    assert "did you mean count?" in desk.words
    desk.edit("cuont", "count", desk.scene)
    assert (desk.play(1), len(desk.world)) == ((1, 1), 5)


def test_a_changed_map_starts_again(desk, tmp_path):
    def tiled(width):
        layer = {"type": "tilelayer", "name": "a", "data": [0] * width, "opacity": 1, "id": 1}
        size = {"width": width, "height": 1, "x": 0, "y": 0, "visible": True}
        return json.dumps(MAP | size | {"layers": [layer | size]})

    save(tmp_path / "sea.tmj", tiled(3))
    desk.edit("size = [99, 99]", 'map = { file = "sea.tmj", cell = 1 }', desk.scene)
    desk.play(2)
    save(tmp_path / "sea.tmj", tiled(5))
    desk.notice()
    assert (desk.world.ticks, desk.world[Bounds].width) == (0, 5)
    desk.play(2)
    desk.edit("x += 1", "x += 2")
    assert desk.world.ticks == 2


def test_in_a_file_with_both_only_an_edit_of_the_scene_function_starts_again(tmp_path):
    both = PLUGIN + "def scene(world):\n    world.spawn(Boat(), Position(0))\n"
    desk = Desk(tmp_path, "boats.py", both)
    desk.play(3)
    desk.edit("x += 1", "x += 2\n")
    assert desk.play(1) == (4, 5)
    desk.edit("Position(0)", "Position(50)")
    assert desk.play(1) == (1, 52)


def test_state_that_would_be_lost_is_refused_until_the_file_is_saved_again(desk):
    desk.play(3)
    desk.edit("trips", "voyages")
    assert desk.play(1) == (4, 4)
    assert "Boat.trips" in desk.words
    desk.edit("voyages", "voyages")
    assert desk.play(1) == (1, 1)


def test_a_file_that_an_edit_begins_to_import_is_watched_even_while_broken(desk, tmp_path):
    desk.edit("x += 1", "x += __import__('tides').SPEED\nimport tides")
    for text, reached in ("SPEED = (", 1), ("SPEED = 10", 11), ("SPEED = 20", 31):
        save(tmp_path / "tides.py", text)
        desk.notice()
        assert desk.play(1)[1] == reached


def test_an_edited_image_is_read_again(tmp_path):
    Image.new("RGB", (4, 4)).save(tmp_path / "boat.png")
    look = PLUGIN.replace("def plugin", '    canvas.images("boat.png", 1, 1, 2)\ndef plugin')
    desk = Desk(tmp_path, plugin=look)
    desk.play(1)
    Image.new("RGB", (8, 2), "red").save(tmp_path / "boat.png")
    desk.notice()
    desk.play(1)
    assert desk.said == ["Reloaded boat.png."]
    assert desk.frame.canvas.drawn(Images).pictures[0][0].pixels.shape[:2] == (2, 8)


def test_in_a_real_window_a_plugin_is_edited_broken_and_mended(tmp_path):
    def has(colour):
        return lambda picture: (picture == colour).all(axis=2).any()

    plugin, scene, fault = tmp_path / "boats.py", tmp_path / "sea.toml", (255, 107, 107)
    save(plugin, PLUGIN)
    save(scene, SCENE)
    options = "--watch", "--json", "--plugin", plugin, "--series", tmp_path / "a.csv"
    with (
        virtual_screen() as screen,
        screen.open("-m", "ecs_game", "run", scene, *options) as window,
    ):
        window.wait_for(has((255, 0, 255)), "the look")
        until(lambda: len((tmp_path / "a.csv").read_text().split()) > 5, "some ticks")
        save(plugin, PLUGIN.replace("magenta", "lime"))
        window.wait_for(has((0, 255, 0)), "the edit")
        save(plugin, PLUGIN.replace("x += 1", "x += 1 / 0"))
        window.wait_for(has(fault), "the traceback")
        save(plugin, PLUGIN.replace("magenta", "yellow") + PROOF)
        window.wait_for(has((255, 255, 0)), "the mended plugin")
        until((tmp_path / "went on").exists, "the run to go on")
        done = window.close()
    result = json.loads(done.stdout)
    edited, broken, mended = map(int, re.findall(r"Reloaded boats.py at tick (\d+)", done.stderr))
    assert 0 < edited <= broken == mended < result["ticks"]
    assert "ZeroDivisionError" in done.stderr
    assert (result["entities"], (tmp_path / "went on").read_text()) == (2, f"{[mended] * 2}")


PROOF = """
from pathlib import Path

def tell(world):
    if not (path := Path(__file__).with_name("went on")).exists():
        path.write_text(str([boat.trips for _, boat in world.query(Boat)]))

def plugin(world, usual=plugin):
    world.add_system(tell)
    usual(world)
"""
