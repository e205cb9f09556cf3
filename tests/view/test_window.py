"""A real window under Xvfb."""

import contextlib
import json
import runpy
import signal

import numpy as np
import pytest
from PIL import Image

from ecs_game import load_scene
from ecs_game.components import Clicked, MousePressed
from ecs_game.runs import Replay
from ecs_game.view.rendering.camera import Camera
from tests.docs.pages import ROOT, blocks_of
from tests.view import toy
from tests.xvfb import until, virtual_screen

RUN = ("-m", "ecs_game", "run")
ACCENT = (255, 209, 102)


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as screen:
        yield screen


def square(picture):
    """Where the toy's square is, in metres if the camera has not been moved."""
    rows, columns = (picture == toy.SQUARE).all(axis=2).nonzero()
    if not len(rows):
        return None
    height, width, _ = picture.shape
    camera = Camera.framing(toy.toy(), width, height)
    return tuple(map(round, camera.to_world(columns.mean() + 0.5, height - rows.mean() - 0.5)))


def square_reaches(window, place):
    return window.wait_for(lambda picture: square(picture) == place, f"the square at {place}")


def has_timeline(picture):
    return (picture[-47, 90] > 200).any()


def test_a_window_is_paused_stepped_rewound_and_inspected(screen, tmp_path):
    options = ["--json", "--screenshot", tmp_path / "last.png"]
    with screen.open(*RUN, toy.__file__, *options) as window:
        window.wait_for(lambda picture: (square(picture) or (0,))[0] > 20, "the square to move")
        window.key("space")
        window.wait_for(has_timeline, "the pause")
        window.key("Home")
        square_reaches(window, (10, 50))
        window.key("period", "period", "period", "comma")
        before = square_reaches(window, (12, 50))

        x, y = Camera.framing(toy.toy(), 1280, 800).to_screen(12, 50)
        assert not (before[:100, 1000:] == ACCENT).all(axis=2).any()
        window.click(x, 800 - y)
        window.wait_for(lambda p: (p[:100, 1000:] == ACCENT).all(axis=2).any(), "the inspector")
        window.click(600, 100)
        window.wait_for(lambda picture: (picture == before).all(), "the inspector to go")

        screen.xdotool("windowsize", window.id, 900, 700)
        window.wait_for(lambda p: p.shape == (700, 900, 3) and square(p) == (12, 50), "a resize")
        window.drag((300, 300), (355, 245))
        square_reaches(window, (22, 60))
        result = json.loads(window.close().stdout)

    expected = load_scene(toy.__file__)
    expected.tick(2)
    assert (result["ticks"], result["digest"]) == (2, expected.digest())
    with Image.open(tmp_path / "last.png") as last:
        assert square(np.asarray(last)) == (22, 60)


def test_claimed_keys_and_clicks_reach_the_world(screen, tmp_path):
    spy = tmp_path / "spy.py"
    spy.write_text(
        "from ecs_game.components import KeyPressed, KeyReleased, MousePressed\n"
        "from ecs_game.drawing import Controls\n"
        "def tell(world):\n"
        "    for event in world.read(KeyPressed) + world.read(KeyReleased):\n"
        "        print(type(event).__name__, event.key)\n"
        "    for event in world.read(MousePressed):\n"
        "        print(round(event.x), round(event.y))\n"
        "def plugin(world):\n"
        "    world.add_system(tell)\n"
        "    world.declare(Controls({'plus': 'more'}))\n"
    )
    with screen.open(*RUN, toy.__file__, "--set", "claims=true", "--plugin", spy) as window:
        x, y = Camera.framing(toy.toy(), 1280, 800).to_screen(100, 20)
        window.click(x, 800 - y)
        # Shift comes up first, so X reports the release of another key: the equals sign.
        window.key("plus", "plus", "space")
        with window.holding("Up"):
            window.wait_for(lambda picture: (square(picture) or (0, 0))[1] > 55, "a climb")
        window.key("ctrl+space")
        window.wait_for(has_timeline, "the pause")
        told = window.close().stdout.splitlines()
    counts = [told.count(line) for line in ("KeyPressed plus", "KeyReleased plus")]
    assert (counts, told.count("KeyPressed space"), told.count("100 20")) == ([2, 2], 1, 1)


def test_a_window_and_a_recording_leave_the_digest_alone(screen, tmp_path):
    options = ["--ticks", 40, "--json", "--record", tmp_path / "film.gif"]
    done = screen.run(*RUN, "siege", *options)
    expected = load_scene("siege")
    expected.tick(40)
    assert "headless" not in done.stderr
    assert json.loads(done.stdout)["digest"] == expected.digest()
    with Image.open(tmp_path / "film.gif") as film:
        assert film.n_frames == 15


def test_the_window_stays_open_on_a_banner_until_ctrl_c(screen):
    with screen.open(*RUN, toy.__file__, "--set", "tick_limit=5") as window:
        window.wait_for(lambda picture: (picture[40:70, 500:780] > 220).any(), "the banner")
        window.key("Home")
        square_reaches(window, (10, 50))
        window.process.send_signal(signal.SIGINT)
        assert "Traceback" not in window.wait().stderr


@pytest.fixture
def meadow(tmp_path):
    """The manual's game, with its images and its sound, and the folder that it is in."""
    for block in blocks_of(ROOT / "docs/game-window.md"):
        if block.file:
            (tmp_path / block.file).write_text(block.code)
    with contextlib.chdir(tmp_path):
        runpy.run_path("make_art.py")
    return tmp_path


def lit_green(picture):
    return (picture == (50, 205, 50)).all(axis=2).sum()


def test_a_game_with_images_and_sound_has_one_digest_with_and_without_its_window(screen, meadow):
    options = ["--json", "--save", "run.save", "--set", "hz=20"]
    with screen.open(*RUN, "meadow.py", *options, cwd=meadow, title="^Meadow$") as window:
        assert window.wait_for(lit_green, "the king").shape == (600, 960, 3)
        window.key("F11")
        window.find_anew()
        window.wait_for(lambda picture: picture.shape == (1000, 1600, 3) and lit_green(picture))
        window.click(60, 1000 - 40)
        window.drag((300, 100), (1500, 900))
        window.wait_for(lambda picture: (picture == (50, 173, 0)).all(axis=2).any(), "gilding")
        window.key("F11")
        window.find_anew()
        assert window.picture().shape == (600, 960, 3)
        played = json.loads(window.close("Escape").stdout)
    replay = Replay(meadow / "run.save", meadow / "meadow.py")
    clicks, presses = replay.world.record(Clicked), replay.world.record(MousePressed)
    while not replay.over:
        replay.step()
    assert (replay.finished, replay.world.digest()) == (True, played["digest"])
    assert (clicks, presses, len(replay.world)) == ([Clicked("hatch")], [], 2)


def test_the_manuals_own_pyglet_window_shows_the_world(screen, meadow):
    with screen.open("my_window.py", cwd=meadow, title="my_window") as window:
        picture = window.wait_for(lit_green, "the king")
        assert (picture[:60, :200].any(), picture[60:, :200].any()) == (True, False)
        assert window.close().stderr == ""


WAITS_TO_COMPILE = """
import time
from pathlib import Path
from ecs_game.core.compiler.waiting import announce_compiling

def wait():
    Path(__file__).with_name("waiting").touch()
    while not Path(__file__).with_name("compiled").exists():
        time.sleep(0.05)

def compile_late(world):
    if world.ticks == 0:
        announce_compiling()
        wait()

def scene(world, *, late: bool):
    if late:
        world.add_system(compile_late)
    else:
        world.warm_up = lambda: world.ticks or wait()
"""


@pytest.mark.parametrize("late", [False, True], ids=["before the first tick", "in a tick"])
def test_the_window_says_that_it_is_compiling_before_the_wait(screen, tmp_path, late):
    def has_notice(picture):
        return (picture[385:415, 480:800] > 200).any()

    (tmp_path / "slow.py").write_text(WAITS_TO_COMPILE)
    with screen.open(*RUN, tmp_path / "slow.py", "--set", f"late={late}") as window:
        until((tmp_path / "waiting").exists, "the wait")
        window.wait_for(has_notice, "the notice")
        (tmp_path / "compiled").touch()
        window.wait_for(lambda picture: not has_notice(picture), "the notice to go")


TYPIST = """
from ecs_game.components import KeyPressed, KeyReleased, Quit, SaveSlot, TextTyped
from ecs_game.drawing import GameWindow

def tell(world):
    for kind in KeyPressed, KeyReleased, TextTyped:
        for event in world.read(kind):
            print(kind.__name__, event.text if kind is TextTyped else event.key)
            if event == KeyPressed("escape"):
                world.send(SaveSlot())
                world.send(Quit())

def scene(world):
    world.add_system(tell)
    world.declare(GameWindow("Typist", (200, 200)))
"""


def test_keys_arrive_with_shift_held_and_a_slot_goes_to_the_players_folder(
    screen, tmp_path, players_folder, monkeypatch
):
    (tmp_path / "typist.py").write_text(TYPIST)
    monkeypatch.setitem(screen.environment, "ECS_GAME_DATA", str(players_folder))
    with screen.open(*RUN, tmp_path / "typist.py", title="Typist") as window:
        # By their codes: Shift, and with it period, comma, Tab, W and 1, which outlasts it.
        screen.xdotool("keydown", 50, "key", 60, 59, 23, 25, "keydown", 10, "keyup", 50, 10)
        told = [line.split() for line in window.close().stdout.splitlines()]
    pressed, released, typed = (
        [line[1] for line in told if line[0] == kind]
        for kind in ("KeyPressed", "KeyReleased", "TextTyped")
    )
    assert pressed == ["shift", "period", "comma", "tab", "w", "1", "escape"]
    assert released[:6] == ["period", "comma", "tab", "w", "shift", "1"]
    assert typed == [">", "<", "W", "!"]
    assert (players_folder / "Typist" / "slot-game.save").is_file()
