"""Playing the runs on a Dask cluster."""

import contextlib
import itertools
import logging
import pickle
import queue
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any

import ecs_game
from ecs_game import InputError, extras
from ecs_game.sweep.job import Job
from ecs_game.sweep.playing import Task
from ecs_game.sweep.pool import IN_FLIGHT_A_WORKER, Finished
from ecs_game.sweep.rows import Report

_SECONDS_TO_CONNECT = 10.0
_SECONDS_WITHOUT_WORKERS = 60.0
_SECONDS_BETWEEN_COUNTS = 1.0


def play_on_cluster(job: Job, tasks: Iterator[Task], address: str) -> Finished:
    """Each task with its report, as they finish."""
    distributed = extras.require("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        cluster = _Cluster(client, address, distributed.KilledWorker)
        try:
            yield from cluster.play(job, tasks)
        except (OSError, CancelledError):
            raise cluster.lost() from None
        except Exception:
            # Dask reports a client that has just closed in several ways.
            if client.status != "running":
                raise cluster.lost() from None
            raise
        finally:
            cluster.release()


class _Cluster:
    def __init__(self, client: Any, address: str, killed_worker: type[Exception]) -> None:
        self._client, self._address, self._killed_worker = client, address, killed_worker
        self._token = uuid.uuid4().hex
        self._call = _remote_call()
        self._in_flight: dict[Any, Task] = {}
        self._threads, self._counted_at = 0, -_SECONDS_BETWEEN_COUNTS
        self._empty_since: float | None = None

    def play(self, job: Job, tasks: Iterator[Task]) -> Finished:
        # A worker that dies as it is asked is no reason to stop.
        answers = self._client.run(self._call, ecs_game.__version__, on_error="return")
        for worker, refusal in answers.items():
            if isinstance(refusal, str):
                raise InputError(f"the Dask worker {worker} {refusal}")
        # A task and not scattered data, so that Dask can make it again if its holder dies.
        shipped = self._client.submit(bytes, pickle.dumps(job), key=f"sweep-job-{self._token}")
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        # Dask blames a worker's death on all the tasks it held, so these get a turn alone.
        suspects: deque[Task] = deque()
        on_trial, numbers = None, itertools.count()
        while True:
            room = IN_FLIGHT_A_WORKER * self._count_threads() + 1 - len(self._in_flight)
            if suspects and not self._in_flight:
                batch = [on_trial := suspects.popleft()]
            else:
                batch = [] if suspects or on_trial else list(itertools.islice(tasks, max(room, 0)))
            for task in batch:
                arguments = "play", self._token, shipped, pickle.dumps(task)
                key = f"sweep-{self._token}-{next(numbers)}"
                future = self._client.submit(self._call, ecs_game.__version__, *arguments, key=key)
                self._in_flight[future] = task
                future.add_done_callback(finished.put)
            if not self._in_flight:
                return
            try:
                future = finished.get(timeout=_SECONDS_BETWEEN_COUNTS)
            except queue.Empty:
                continue
            if not future.done():
                # Its result was lost with a worker, and Dask is playing it again.
                future.add_done_callback(finished.put)
                continue
            task, report = self._in_flight.pop(future), self._report(future)
            if report or task is on_trial:
                yield task, report or Report(error="the run killed every Dask worker that tried it")
            else:
                suspects.append(task)
            on_trial = None

    def release(self) -> None:
        """End our processes on the workers now. If this fails, they end when they have idled."""
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.cancel(list(self._in_flight))
                arguments = ecs_game.__version__, "release", self._token
                self._client.run(self._call, *arguments, on_error="ignore")

    def lost(self) -> InputError:
        return InputError(f"lost the Dask scheduler at {self._address}; the rows so far are kept")

    def _report(self, future: Any) -> Report | None:
        """None if Dask gave up because workers died."""
        try:
            answer = future.result()
        except self._killed_worker:
            return None
        if isinstance(answer, str):
            raise InputError(f"a Dask worker cannot play this sweep: {answer}")
        report: Report = pickle.loads(answer)
        return report

    def _count_threads(self) -> int:
        """Workers come and go, so this is asked again now and then."""
        if (now := time.monotonic()) - self._counted_at < _SECONDS_BETWEEN_COUNTS:
            return self._threads
        if self._client.status != "running":
            raise self.lost()
        self._threads, self._counted_at = sum(self._client.nthreads().values()), now
        if self._threads:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
            logging.getLogger("ecs_game").warning("Waiting for a Dask worker to join.")
        elif now - self._empty_since > _SECONDS_WITHOUT_WORKERS:
            raise InputError(
                f"the Dask scheduler has no workers; start one: dask worker {self._address}"
            )
        return self._threads


def _remote_call() -> Callable[..., Any]:
    """A nested function is pickled whole, so it runs whichever engine a worker has, or none."""

    def call(version: str, name: str = "", *arguments: object) -> object:
        import importlib

        try:
            found = importlib.import_module("ecs_game").__version__
        except (ImportError, AttributeError):
            return f"has no ecs-game; install version {version} there"
        if found != version:
            return f"has ecs-game {found}, and this is {version}; install the same version on both"
        if name:
            return getattr(importlib.import_module("ecs_game.sweep.remote"), name)(*arguments)
        return None

    return call
