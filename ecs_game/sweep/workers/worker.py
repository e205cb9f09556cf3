"""The life of a worker process: take a job, then play tasks until its input closes."""

import contextlib
import os
import pickle
import queue
import shutil
import signal
import sys
import threading
from pathlib import Path
from typing import Any, BinaryIO

from ecs_game import InputError
from ecs_game.core.running.plugins import resolve
from ecs_game.scenes import find_scene
from ecs_game.sweep.workers.job import Job
from ecs_game.sweep.workers.playing import Player

_setting_up = threading.Event()


def serve(scratch: str) -> None:
    """The first answer is why the job cannot be done, or None. Each later one is a Report."""
    # Ctrl-C is for the command, which then closes our input.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, answers = _private_streams()
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox, scratch), daemon=True).start()
    try:
        player = _set_up(inbox.get(), Path(scratch))
    except Exception as error:
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        _answer(answers, f"{kind}{error}")
        return
    _answer(answers, None)
    while True:
        _answer(answers, player.play(inbox.get()))


def refuse_sweep_on_import() -> None:
    """Otherwise a script that is its own plugin would start workers without end."""
    if _setting_up.is_set():
        raise InputError(
            'it starts a sweep when imported; put that under `if __name__ == "__main__":`'
        )


def _set_up(job: Job, scratch: Path) -> Player:
    _setting_up.set()
    player = job.set_up(scratch)
    # Imported now, so that a missing library is one clear error and not a row for every run.
    find_scene(player.scene)
    for plugin in player.plugins:
        resolve(plugin)
    _setting_up.clear()
    return player


def _private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the pipes out of the way of a plugin that prints or reads."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, answers


def _listen(requests: BinaryIO, inbox: "queue.SimpleQueue[Any]", scratch: str) -> None:
    """The pipe closes however the owner dies, so this ends us even in the middle of a run."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)


def _answer(answers: BinaryIO, message: object) -> None:
    # If the owner has gone, `_listen` is about to end the process.
    with contextlib.suppress(OSError):
        pickle.dump(message, answers)
        answers.flush()
