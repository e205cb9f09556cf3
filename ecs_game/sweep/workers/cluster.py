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
from ecs_game.sweep.results.rows import Report
from ecs_game.sweep.workers.connection import connected
from ecs_game.sweep.workers.job import Job
from ecs_game.sweep.workers.playing import Task
from ecs_game.sweep.workers.pool import IN_FLIGHT_A_WORKER, Finished

_SECONDS_WITHOUT_WORKERS = 60.0
_SECONDS_BETWEEN_COUNTS = 1.0
_KILLED_ALL = "the run killed every Dask worker that tried it"


def play_on_cluster(job: Job, tasks: Iterator[Task], address: str) -> Finished:
    """Each task with its report, as they finish."""
    distributed = extras.require("distributed", "cluster")
    with connected(distributed.Client, address) as client:
        cluster = _Cluster(client, address, distributed.KilledWorker)
        try:
            cluster.check_versions()
            yield from cluster.play(job, tasks)
        except Exception as error:
            # Dask reports a broken connection in several ways.
            if isinstance(error, OSError | CancelledError) or client.status != "running":
                raise cluster.lost() from None
            raise
        finally:
            cluster.release()


class _Cluster:
    def __init__(self, client: Any, address: str, killed_worker: type[Exception]) -> None:
        self._client, self._address, self._killed_worker = client, address, killed_worker
        self._token, self._numbers = uuid.uuid4().hex, itertools.count()
        self._call = _remote_call()
        self._in_flight: dict[Any, Task] = {}
        self._finished: queue.Queue[Any] = queue.Queue()
        self._threads, self._counted_at = 0, -_SECONDS_BETWEEN_COUNTS
        self._empty_since: float | None = None

    def check_versions(self) -> None:
        # A worker that dies as it is asked is no reason to stop.
        answers = self._client.run(self._call, ecs_game.__version__, on_error="return")
        for worker, refusal in answers.items():
            if isinstance(refusal, str):
                raise InputError(f"the Dask worker {worker} {refusal}")

    def play(self, job: Job, tasks: Iterator[Task]) -> Finished:
        # A task and not scattered data, so that Dask can make it again if its holder dies.
        shipped = self._client.submit(bytes, pickle.dumps(job), key=f"sweep-job-{self._token}")
        # Dask blames a worker's death on all the tasks it held, so these get a turn alone.
        suspects: deque[Task] = deque()
        on_trial = None
        while True:
            room = IN_FLIGHT_A_WORKER * self._count_threads() + 1 - len(self._in_flight)
            if suspects and not self._in_flight:
                self._submit(shipped, [on_trial := suspects.popleft()])
            elif not suspects and not on_trial and room > 0:
                self._submit(shipped, list(itertools.islice(tasks, room)))
            if not self._in_flight:
                return
            for task, report in self._collect():
                if report or on_trial:
                    yield task, report or Report(error=_KILLED_ALL)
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

    def _submit(self, shipped: Any, tasks: list[Task]) -> None:
        if not tasks:
            return
        calls = [
            (ecs_game.__version__, "play", self._token, shipped, pickle.dumps(t)) for t in tasks
        ]
        keys = [f"sweep-{self._token}-{next(self._numbers)}" for _ in tasks]
        futures = self._client.map(self._call, *zip(*calls, strict=True), key=keys)
        for future, task in zip(futures, tasks, strict=True):
            self._in_flight[future] = task
            future.add_done_callback(self._finished.put)

    def _collect(self) -> Iterator[tuple[Task, Report | None]]:
        """All that has finished, in one round trip. None where Dask gave up as workers died."""
        futures = []
        with contextlib.suppress(queue.Empty):
            futures.append(self._finished.get(timeout=_SECONDS_BETWEEN_COUNTS))
            while True:
                futures.append(self._finished.get_nowait())
        answers = self._client.gather({f.key: f for f in futures if f.status == "finished"}, "skip")
        for future in futures:
            if isinstance(answer := answers.get(future.key), str):
                raise InputError(f"a Dask worker cannot play this sweep: {answer}")
            if answer:
                yield self._in_flight.pop(future), pickle.loads(answer)
            elif future.status not in ("error", "cancelled"):
                # Its result was lost with a worker, and Dask is playing it again.
                future.add_done_callback(self._finished.put)
            else:
                with contextlib.suppress(self._killed_worker):
                    future.result()
                yield self._in_flight.pop(future), None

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
            return getattr(importlib.import_module("ecs_game.sweep.workers.remote"), name)(
                *arguments
            )
        return None

    return call
