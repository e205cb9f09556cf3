"""The stopwatch that the benchmarks share."""

import sys
import time
from collections.abc import Callable

# Processor time leaves out other programs' turns, but on Windows it is too coarse.
clock = time.perf_counter if sys.platform == "win32" else time.process_time


def milliseconds(work: Callable[[], object], timer: Callable[[], float] = clock) -> float:
    start = timer()
    work()
    return (timer() - start) * 1000
