"""The worker processes of one sweep on one machine.

Not multiprocessing's: its workers import the caller's script and can outlive a killed parent,
and when one dies, its pool cannot say which run was to blame.
"""

import contextlib
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from typing import Any

from ecs_game import InputError
from ecs_game.sweep.results.rows import Report
from ecs_game.sweep.workers.job import Job
from ecs_game.sweep.workers.playing import Task

ATTEMPTS = 3
"""A run that has been through this many workers is taken to be what kills them."""

_START = (
    "import sys; _, scratch, *sys.path = sys.argv; del sys.argv[1:]; "
    "from ecs_game.sweep.workers.worker import serve; serve(scratch)"
)
_SECONDS_TO_EXIT = 2


class Crew:
    """Each thread that calls `play` gets a worker to itself, started when first needed."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lock = threading.Lock()
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._closed = False

    def play(self, task: Task) -> Report:
        for attempt in range(ATTEMPTS):
            # Whatever killed one worker may have killed the idle ones too.
            worker = self._take(new=attempt > 0)
            try:
                if not worker.ready and (refusal := worker.ask(self._job)):
                    raise InputError(f"a worker cannot start: {refusal}")
                worker.ready = True
                report: Report = worker.ask(task)
            except (EOFError, OSError, pickle.UnpicklingError):
                with self._lock:
                    self._all.discard(worker)
                cause = worker.stop()
            else:
                self._idle.append(worker)
                return report
        if not worker.ready:
            raise InputError(f"a worker cannot start: it died {ATTEMPTS} times ({cause})")
        return Report(error=f"the run killed its worker {ATTEMPTS} times ({cause})")

    def close(self) -> None:
        """End every worker, even in the middle of a run."""
        with self._lock:
            self._closed = True
            workers, self._all = self._all, set()
        for worker in workers:
            worker.hang_up()
        for worker in workers:
            worker.stop()

    def _take(self, new: bool) -> "_Worker":
        with self._lock:
            if self._closed:
                raise InputError("the sweep has been stopped")
            if self._idle and not new:
                return self._idle.pop()
            self._all.add(worker := _Worker())
            return worker


class _Worker:
    def __init__(self) -> None:
        self.ready = False
        self._scratch = tempfile.mkdtemp(prefix="ecs-game-sweep-")
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _START, self._scratch, *map(str, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # There is already a worker for each core.
                env=os.environ | {"ECS_GAME_THREADS": "1"},
                # Out of reach of the terminal's Ctrl-C, even while Python is starting.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            shutil.rmtree(self._scratch, ignore_errors=True)
            raise InputError(f"a worker cannot start: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def ask(self, request: object) -> Any:
        data = pickle.dumps(request)
        try:
            self._requests.write(data)
            self._requests.flush()
            return pickle.load(self._answers)
        except ValueError:
            raise EOFError("another thread has closed the pipes") from None

    def hang_up(self) -> None:
        with contextlib.suppress(OSError):
            self._requests.close()

    def stop(self) -> str:
        """End the process if it still runs, and say how it ended."""
        self.hang_up()
        try:
            status = self._process.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            status = self._process.wait()
        self._answers.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
        names = {-each.value: each.name for each in signal.Signals}
        return names.get(status, f"exit status {status}")
