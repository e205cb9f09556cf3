"""Playing the runs on this machine."""

import itertools
import os
import queue
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from ecs_game.sweep.results.rows import Report
from ecs_game.sweep.workers.job import Job
from ecs_game.sweep.workers.playing import Task
from ecs_game.sweep.workers.processes import Crew

Finished = Generator[tuple[Task, Report], None, None]

IN_FLIGHT_A_WORKER = 2
"""One being played and one waiting, so that no worker stands idle."""
_SECONDS_DEAF = 0.1
"""On Windows, Ctrl-C does not end a wait, and is noticed only after it."""


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_in_pool(job: Job, tasks: Iterator[Task], processes: int) -> Finished:
    """Each task with its report, as they finish. Closing this ends the workers."""
    crew, threads = Crew(job), ThreadPoolExecutor(processes, "ecs-game-sweep")
    in_flight: dict[Future[Report], Task] = {}
    # Not a SimpleQueue, whose timed wait can go on for ever on a busy machine.
    finished: queue.Queue[Future[Report]] = queue.Queue()
    try:
        while True:
            for task in itertools.islice(tasks, IN_FLIGHT_A_WORKER * processes - len(in_flight)):
                in_flight[future := threads.submit(crew.play, task)] = task
                future.add_done_callback(finished.put)
            if not in_flight:
                return
            try:
                future = finished.get(timeout=_SECONDS_DEAF)
            except queue.Empty:
                continue
            yield in_flight.pop(future), future.result()
    finally:
        crew.close()
        threads.shutdown(cancel_futures=True)
