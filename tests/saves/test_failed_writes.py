"""A save that fails leaves the earlier one whole."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from ecs_game import InputError, World
from ecs_game.components import Position

# The system stops a file from growing past a limit: by a signal that kills, or else by an error.
SAVE_LARGE_WORLD = """
import resource, signal, sys
from ecs_game import World, batch
from ecs_game.components import Position
import ecs_game.saves

world = World()
world.spawn_many(10_000, batch(Position, x=world.rng.random(10_000), y=0))
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try:
    world.save(sys.argv[1])
except OSError as error:
    sys.exit(str(error))
"""


@pytest.fixture
def earlier(path):
    world = World()
    world.spawn(Position(1, 2))
    world.save(path)
    return path.read_bytes()


def save_large_world(path, on_signal):
    pytest.importorskip("resource")
    command = [sys.executable, "-B", "-c", SAVE_LARGE_WORLD, path, on_signal]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_a_process_killed_while_saving_leaves_the_earlier_file_whole(path, earlier):
    assert save_large_world(path, "SIG_DFL").returncode == -signal.SIGXFSZ
    assert [each.stat().st_size for each in path.parent.glob(".partial-*")] == [20_000]
    assert path.read_bytes() == earlier


def test_a_disk_that_takes_no_more_leaves_the_earlier_file_whole(path, earlier):
    assert save_large_world(path, "SIG_IGN").stderr.startswith(f"cannot write {path}: ")
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == earlier


def test_so_does_a_disk_that_turns_out_to_be_full_only_on_flushing(path, earlier, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        World().save(path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == earlier
