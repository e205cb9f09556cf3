"""Ctrl-C as a terminal sends it: to the command, and to every process that shares the terminal."""

import subprocess
import sys
from pathlib import Path

import pytest

from ecs_game import InputError, World
from ecs_game.view.rendering.display import prepare_pyglet
from tests.programs import lacking
from tests.saves.files import plugin_file

# As `make.py` runs a command. Ctrl-C is pressed once the file "ready" is there.
TERMINAL = f"""
import ctypes, os, signal, sys, threading, time
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
import make

def press():
    while not os.path.exists("ready"):
        time.sleep(0.02)
    os.kill(0, signal.CTRL_C_EVENT if os.name == "nt" else signal.SIGINT)

# A background job inherits an ignored Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
if os.name == "nt":
    ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
threading.Thread(target=press, daemon=True).start()
make.run(sys.executable, *sys.argv[1:], cwd=os.getcwd())
print("went on")
"""


def interrupted(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-c", TERMINAL, *map(str, arguments)],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        # A terminal of its own, or the tests would be interrupted too.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def slow_plugin(folder, seconds):
    source = f"""
        import time
        def plugin(world):
            def dawdle(world):
                if world.ticks >= 5:
                    open("ready", "w").close()
                    time.sleep({seconds})
            world.add_system(dawdle)
    """
    return plugin_file(folder, "slow", source)


def test_make_waits_for_the_command_and_goes_no_further(tmp_path):
    code = """if True:
        import time
        try:
            open("ready", "w").close()
            time.sleep(60)
        except KeyboardInterrupt:
            time.sleep(0.6)
            print("saved")
    """
    done = interrupted(tmp_path, "-c", code)
    assert (done.stdout, done.returncode) == ("saved\n", 130)


def test_a_run_keeps_its_save_and_its_film(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    try:
        prepare_pyglet(window=False)
    except InputError as error:
        lacking(f"OpenGL ({error})")
    plugin = slow_plugin(tmp_path, 0.5)
    options = "--headless", "--plugin", plugin, "--save", "a.save", "--record", "a.mp4"
    done = interrupted(tmp_path, "-m", "ecs_game", "run", "switches", *options)
    assert done.returncode == 130, done.stderr
    assert World.load(tmp_path / "a.save", plugin).ticks > 5
    assert ffmpeg.count_frames_and_secs(tmp_path / "a.mp4")[0] >= 2


def test_a_sweep_stops_in_the_middle_of_a_long_run(tmp_path):
    options = "--plugin", slow_plugin(tmp_path, 600), "--seeds", 2, "--processes", 1
    done = interrupted(tmp_path, "-m", "ecs_game", "sweep", "switches", "--ticks", 9, *options)
    assert done.returncode == 130, done.stderr
    assert "Traceback" not in done.stderr
