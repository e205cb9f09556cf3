"""A real window on a virtual screen, driven by xdotool.

with virtual_screen() as screen, screen.open("-m", "ecs_game", "run", "battle") as window:
    window.key("space")
    window.wait_for(lambda picture: picture[400, 640, 0] > 200)
    stdout = window.close().stdout
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

import numpy as np
from PIL import ImageGrab

from tests.programs import require

PATIENCE = 90
"""Seconds. Generous, since a first run compiles and a busy machine draws slowly."""


@contextmanager
def virtual_screen(size=(1600, 1000)):
    """An Xvfb server of this test's own, on a display number that it picks."""
    program = require("Xvfb")
    require("xdotool")
    # Without -noreset the server restarts when its last client leaves, and refuses the next.
    options = ["-screen", "0", f"{size[0]}x{size[1]}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(
        [program, "-displayfd", "1", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            number = server.stdout.readline().decode().strip()
            assert number, "Xvfb did not start"
            yield Screen(f":{number}")
        finally:
            server.terminate()


def until(condition, what):
    """Poll until `condition()` gives something true, and return that."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return found


class Screen:
    def __init__(self, display):
        self.display = display
        self.environment = os.environ | {"DISPLAY": display}

    def xdotool(self, *arguments, check=True):
        command = ["xdotool", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not (check and done.returncode), f"{command}: {done.stderr}"
        return done.stdout

    def run(self, *python_arguments):
        """Run Python to its end, for a window that closes by itself."""
        command = [sys.executable, *map(str, python_arguments)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=PATIENCE
        )

    @contextmanager
    def open(self, *python_arguments, cwd=None, title="ecs-game"):
        """Run Python with these arguments, and give its window once that has the focus."""
        with (
            tempfile.TemporaryFile("w+") as stdout,
            tempfile.TemporaryFile("w+") as stderr,
            subprocess.Popen(
                [sys.executable, *map(str, python_arguments)],
                env=self.environment,
                cwd=cwd,
                stdout=stdout,
                stderr=stderr,
            ) as process,
        ):
            try:
                yield Window(self, process, stdout, stderr, title)
            finally:
                process.kill()


class Window:
    """Points are pixels from the window's top left corner, as in `picture()[y, x]`."""

    def __init__(self, screen, process, stdout, stderr, title):
        self.screen, self.process, self._output = screen, process, (stdout, stderr)
        self._title, self.id = title, None
        self.find_anew()

    def find_anew(self):
        """X11 gets another window for the full screen, and another on the way back."""

        def others():
            found = self.screen.xdotool(
                "search", "--onlyvisible", "--name", self._title, check=False
            )
            return [each for each in found.split() if each != self.id]

        self.id = self._until(others, "a window")[0]
        self.screen.xdotool("windowfocus", "--sync", self.id)
        self.wait_for(lambda picture: picture.any(), "the first frame")

    def key(self, *keys):
        """Press and release keys in turn, by xdotool's names: "space", "Left", "ctrl+p"."""
        self.screen.xdotool("key", *keys)

    @contextmanager
    def holding(self, key):
        self.screen.xdotool("keydown", key)
        try:
            yield
        finally:
            self.screen.xdotool("keyup", key)

    def move(self, x, y):
        self.screen.xdotool("mousemove", "--window", self.id, round(x), round(y))

    def click(self, x, y, button=1):
        """Buttons 4 and 5 are the wheel, up and down."""
        self.move(x, y)
        self.screen.xdotool("click", button)

    def drag(self, start, end, button=1):
        self.move(*start)
        self.screen.xdotool("mousedown", button)
        self.move(*end)
        self.screen.xdotool("mouseup", button)

    def picture(self):
        """What is on the screen, as an array of [row, column, red/green/blue]."""
        lines = self.screen.xdotool("getwindowgeometry", "--shell", self.id).split()
        box = {name: int(value) for name, value in (line.split("=") for line in lines)}
        x, y = box["X"], box["Y"]
        area = (x, y, x + box["WIDTH"], y + box["HEIGHT"])
        return np.asarray(ImageGrab.grab(area, xdisplay=self.screen.display).convert("RGB"))

    def wait_for(self, holds, what="the picture to change"):
        """The first picture of which `holds` is true."""

        def matching():
            picture = self.picture()
            return [picture] if holds(picture) else None

        return self._until(matching, what)[0]

    def close(self, key="Escape"):
        """Quit by key (xdotool's windowclose crashes pyglet) and return the finished process."""
        self.key(key)
        finished = self.wait()
        assert finished.returncode == 0, finished.stderr
        return finished

    def wait(self):
        """The finished process, with `.returncode`, `.stdout` and `.stderr`."""
        self.process.wait(PATIENCE)
        for file in self._output:
            file.seek(0)
        stdout, stderr = (file.read() for file in self._output)
        return subprocess.CompletedProcess(
            self.process.args, self.process.returncode, stdout, stderr
        )

    def _until(self, condition, what):
        def while_running():
            assert self.process.poll() is None, f"it ended before {what}: {self.wait().stderr}"
            return condition()

        return until(while_running, what)
