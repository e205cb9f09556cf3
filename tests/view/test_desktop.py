"""What differs between systems, under Xvfb or against stand-ins."""

import ast
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from ecs_game import World
from ecs_game.view.rendering import desktop
from tests.view import toy
from tests.xvfb import until, virtual_screen

MACOS = Path(__file__).with_name("macos.py")
SPY = """
from ecs_game.components import KeyPressed
def tell(world):
    for event in world.read(KeyPressed):
        open("keys", "a").write(event.key)
        assert event.key != "b", "the system broke"
def plugin(world):
    world.add_system(tell)
"""
DENSE = """
import ctypes
from pyglet.libs.x11 import xlib
display, text = xlib.XOpenDisplay(None), b"Xft.dpi: 144\\n"
RESOURCE_MANAGER, STRING = 23, 31
data = (ctypes.c_ubyte * len(text))(*text)
root = xlib.XDefaultRootWindow(display)
xlib.XChangeProperty(display, root, RESOURCE_MANAGER, STRING, 8, 0, data, len(text))
xlib.XCloseDisplay(display)
"""


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as screen:
        yield screen


@pytest.fixture
def spied(tmp_path):
    """The arguments that run the toy, which writes the keys that it gets to a file."""
    (tmp_path / "spy.py").write_text(SPY)
    (tmp_path / "keys").touch()
    return ["run", toy.__file__, "--plugin", tmp_path / "spy.py"]


def keys_arrive(tmp_path, keys):
    until(lambda: (tmp_path / "keys").read_text() == keys, f"the keys {keys}")


@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGUSR1", 0)])
def test_on_macos_keys_arrive_and_no_way_out_loses_a_file(screen, spied, tmp_path, name, status):
    outputs = ["--save", "run.save", "--record", "run.gif"]
    with screen.open(MACOS, *spied, *outputs, cwd=tmp_path) as window:
        window.key("e", "x")
        keys_arrive(tmp_path, "x")
        window.process.send_signal(getattr(signal, name))
        done = window.wait()
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)
    assert World.load(tmp_path / "run.save", toy, tmp_path / "spy.py").ticks > 0
    with Image.open(tmp_path / "run.gif") as film:
        assert film.size == (800, 500)


def test_on_macos_an_exception_in_a_tick_that_a_key_ran_is_not_swallowed(screen, spied, tmp_path):
    with screen.open(MACOS, *spied, cwd=tmp_path) as window:
        window.key("space", "b", "period")
        done = window.wait()
    assert (done.returncode, "the system broke" in done.stderr) == (1, True)


def test_pyglets_source_for_macos_still_has_the_delegate_that_we_extend():
    source = Path(find_spec("pyglet").origin).with_name("app") / "cocoa.py"
    classes = {n.name: n for n in ast.parse(source.read_text("utf-8")).body if hasattr(n, "name")}
    delegate = ast.unparse(classes["_AppDelegate_Implementation"])
    assert "_AppDelegate = ObjCSubclass(" in delegate
    assert "applicationShouldTerminate_" not in delegate
    assert "self.NSApp = " in ast.unparse(classes["CocoaPlatformEventLoop"])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_keeps_the_save_of_a_headless_run(tmp_path):
    (tmp_path / "ending.py").write_text(
        "import os, signal\n"
        "def end(world): world.ticks == 4 and os.kill(os.getpid(), signal.SIGTERM)\n"
        "def plugin(world): world.add_system(end)\n"
        "def scene(world): pass\n"
    )
    command = [
        sys.executable,
        "-m",
        "ecs_game",
        "run",
        "ending.py",
        "--headless",
        "--save",
        "a.save",
    ]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 130
    assert World.load(tmp_path / "a.save", tmp_path / "ending.py").ticks == 5


def test_a_key_released_while_another_window_has_the_focus_works_again(screen, spied, tmp_path):
    with screen.open("-m", "ecs_game", *spied, cwd=tmp_path) as window:
        root = screen.xdotool("search", "--maxdepth", 0, "--name", "").split()[0]
        window.move(1500, 900)
        with window.holding("x"):
            keys_arrive(tmp_path, "x")
            screen.xdotool("windowfocus", root)
        screen.xdotool("windowfocus", "--sync", window.id)
        window.key("x", "y")
        until(lambda: "y" in (tmp_path / "keys").read_text(), "the last key")
    assert (tmp_path / "keys").read_text() == "xxy"


def test_the_window_fits_a_1080p_screen_at_150_percent():
    with virtual_screen((1920, 1080)) as screen:
        assert screen.run("-c", DENSE).stderr == ""
        with screen.open("-m", "ecs_game", "run", toy.__file__) as window:
            height, width, _ = window.picture().shape
    assert 900 < height < 1000
    assert width / height == pytest.approx(1.6, abs=0.01)


@pytest.mark.parametrize(
    ("system", "screen_size", "scale", "size"),
    [
        ("win32", (1920, 1080), 1.5, (998, 624)),
        ("win32", (1920, 1080), 1, (1280, 800)),
        ("darwin", (1512, 982), 2, (1280, 800)),
        ("darwin", (1280, 800), 2, (1126, 704)),
    ],
)
def test_the_window_is_shrunk_only_where_it_would_not_fit(
    monkeypatch, system, screen_size, scale, size
):
    monkeypatch.setattr(desktop, "_system", lambda: system)
    screen = SimpleNamespace(width=screen_size[0], height=screen_size[1], get_scale=lambda: scale)
    assert desktop.size_that_fits((1280, 800), screen) == size


@pytest.mark.parametrize(("system", "given"), [("win32", (450, 300)), ("linux", (300, 200))])
def test_the_wheel_zooms_about_the_pointer_on_a_dense_screen(opengl, monkeypatch, system, given):
    from ecs_game.view.window.handlers import Handlers
    from tests.view.users import viewing

    monkeypatch.setattr(desktop, "_system", lambda: system)
    viewer, handlers = viewing(toy.toy()), Handlers(SimpleNamespace(scale=1.5))
    before = viewer.camera
    handlers.on_mouse_scroll(*given, 0, 2)
    handlers.deliver(viewer)
    assert viewer.camera.scale > before.scale
    assert viewer.camera.to_world(300, 200) == pytest.approx(before.to_world(300, 200))
