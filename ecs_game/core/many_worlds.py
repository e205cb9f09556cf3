"""Ticking many worlds, on threads where all that they run is machine code that keeps to itself.

A thread takes a few worlds at a time. It readies them in Python, runs them all in one call without
the GIL, and brings Python up to date. So one thread's Python goes on beside the others' ticks.
"""

import functools
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from ecs_game.core import interrupts
from ecs_game.core.threads import thread_count
from ecs_game.core.world import World

_MOST_AT_A_TIME = 32


def tick_all(
    worlds: Sequence[World], n: int, then: Callable[[World], object] | None = None
) -> list[tuple[int, Exception]]:
    """Tick each world `n` times, which may be 0, and then call `then(world)`.

    Return the index and exception of each world that failed, in order. The others all finish.
    """
    job = _Job(worlds, n, then)
    if (threads := min(thread_count(), len(worlds))) > 1:
        job.share(threads)
    for index, ticks in sorted(job.left.items()):
        try:
            worlds[index].tick(ticks)
            if then:
                then(worlds[index])
        except Exception as error:
            job.failures[index] = error
    return sorted(job.failures.items())


@functools.cache
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads."""
    return ThreadPoolExecutor(count, "ecs-game")


class _Job:
    def __init__(
        self, worlds: Sequence[World], n: int, then: Callable[[World], object] | None
    ) -> None:
        self._worlds, self._then = worlds, then
        self.left = dict.fromkeys(range(len(worlds)), n)
        """The ticks still to run, for each world that has neither finished nor failed."""
        self.failures: dict[int, Exception] = {}
        self._stop: list[BaseException] = []

    def share(self, threads: int) -> None:
        count = len(self._worlds)
        size = min(_MOST_AT_A_TIME, -(-count // (4 * threads)))
        groups = iter([range(at, min(at + size, count)) for at in range(0, count, size)])
        pool = _helpers(thread_count() - 1, os.getpid())
        helping = [pool.submit(self._work, groups) for _ in range(threads - 1)]
        self._work(groups)
        helping = [each for each in helping if not each.cancel()]
        while not all(each.done() for each in helping):
            try:
                wait(helping, 0.1)  # With no limit, Windows would not let Ctrl-C in.
            except BaseException as error:
                if self._stop:
                    raise  # A second Ctrl-C is not made to wait.
                self._stop.append(error)
        if self._stop:
            raise self._stop[0]

    def _work(self, groups: Iterator[range]) -> None:
        try:
            with interrupts.stopped_by(self._stop):
                while not self._stop and (group := next(groups, None)):
                    self._tick(group)
                    self._finish([index for index in group if self.left.get(index) == 0])
        except BaseException as error:
            self._stop.append(error)

    def _tick(self, indexes: Sequence[int]) -> None:
        worlds, left = self._worlds, self.left
        while not self._stop:
            tasks = {
                index: task
                for index in indexes
                if left.get(index) and (task := _launch(worlds[index], left[index]))
            }
            if not (indexes := list(tasks)):
                return
            for index, outcome in zip(tasks, _run([*tasks.values()]), strict=True):
                try:
                    world = worlds[index]
                    left[index] -= world._ticker.advance(world, 0, world._compiled, outcome)
                except BaseException as error:
                    self._fail(index, error)

    def _finish(self, indexes: list[int]) -> None:
        worlds, bindings = self._worlds, {}
        for index in indexes:
            if self._then is None:
                del self.left[index]
            elif binding := worlds[index]._compiled.ready(self._then, worlds[index]):
                bindings[index] = binding
        outcomes = _run([each.as_a_task for each in bindings.values()]) if bindings else []
        for (index, binding), outcome in zip(bindings.items(), outcomes, strict=True):
            if isinstance(outcome, BaseException):
                binding.drop_pending()
                self._fail(index, outcome)
            elif not outcome:  # Otherwise it was made for other inputs, and has not run.
                del self.left[index]

    def _fail(self, index: int, error: BaseException) -> None:
        del self.left[index]
        if isinstance(error, Exception):
            self.failures[index] = error
        else:
            self._stop.append(error)


def _launch(world: World, most: int) -> tuple[int, ...] | None:
    return world._ticker.launch(world, most, world._compiled)


def _run(tasks: list[tuple[int, ...]]) -> list[int | BaseException]:
    from ecs_game.core.compiler.calling.together import run_together

    return run_together(tasks)
