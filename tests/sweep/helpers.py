"""A scene that takes no time, and ways to watch the processes that play it."""

import contextlib
import csv
import itertools
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

DICE = """
import os, time
from pathlib import Path
from typing import Any

from ecs_game.components import FactionMember, Outcome, TickLimit

def scene(
    world, *, odds: float = 0.5, red: str = "red", note: Any = 0, fault: str = "", gate: str = ""
):
    world.spawn(FactionMember(red))
    world.spawn(FactionMember("blue"))
    world[TickLimit] = TickLimit(None if fault == "endless" else 5)

    def roll(world):
        if world.seed == 3:
            misbehave(fault)
        if world.seed == 10 and gate:
            wait_at(Path(gate))
        if fault == "draw":
            world[Outcome] = Outcome(None, "draw")
        elif fault not in ("stall", "endless") and world.ticks == 2:
            world[Outcome] = Outcome(red if world.rng.random() < odds else "blue", "victory")

    world.add_system(roll)

def misbehave(fault):
    if fault == "raise":
        raise ValueError("bad\\nroll \\x1b[2J")
    if fault == "exit":
        raise SystemExit(0)
    if fault == "crash":
        os._exit(7)

def wait_at(gate):
    if not (gate / "open").exists():
        (gate / "pid").write_text(str(os.getpid()))
        (gate / "pid").rename(gate / "waiting")
    deadline = time.monotonic() + 120
    while not (gate / "open").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
"""

_numbers = itertools.count()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), "utf-8")
    return path


def unused_module_name():
    """This process imports a sibling module once, so each test's needs a name of its own."""
    return f"sweep_sibling_{next(_numbers)}"


def plugin_with_sibling(folder, sibling, bonus):
    """A plugin whose state, and so whose digest, depends on a file beside it."""
    write(folder / f"{sibling}.py", f"BONUS = {bonus}\n")
    return write(
        folder / "luck.py",
        f"""
        from dataclasses import dataclass
        from ecs_game.sweep import Measure
        from {sibling} import BONUS

        @dataclass
        class Luck:
            total: float = 0.0

        def gather(world):
            world[Luck].total += BONUS + world.rng.random()

        def plugin(world):
            world[Luck] = Luck()
            world.add_system(gather)
            world.declare(Measure("luck", lambda world: world[Luck].total))
            world.declare(Measure("bonus", lambda world: BONUS))
        """,
    )


def lines_of(path):
    """The header, then the rows in an order that does not depend on which finished first."""
    header, *rows = path.read_text("utf-8").splitlines()
    return [header, *sorted(rows)]


def records_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return value


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Gate:
    """Holds the dice scene in the middle of its run with seed 10."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()

    def waiting_process(self):
        wait_until((self.folder / "waiting").exists)
        return psutil.Process(int((self.folder / "waiting").read_text()))

    def open(self):
        (self.folder / "open").touch()

    @contextlib.contextmanager
    def when_reached(self, act):
        """During the block, give `act` the process that is held, and then open."""

        def watch():
            try:
                act(self.waiting_process())
            finally:
                self.open()

        with ThreadPoolExecutor(1) as thread:
            watcher = thread.submit(watch)
            yield
            watcher.result()


@contextlib.contextmanager
def started(*arguments, **options):
    """`python -m ARGUMENTS`, ended with the block."""
    process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **options)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()
