"""The other process of `ecs-game verify`: a request on stdin, and the answer in a named file."""

import json
import marshal
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import time_machine

# 400 days and some hours: another year, month, day and weekday, and no round number of anything.
_SKEW_SECONDS = 34_587_437.37


def main() -> None:
    # Each process has a date of its own, so that a rule for Sundays is likely to show.
    _skew_clocks(_SKEW_SECONDS * int(os.environ["PYTHONHASHSEED"]))
    request = json.load(sys.stdin)
    Path(sys.argv[1]).write_bytes(marshal.dumps(_answer(request["recipe"], request["digests"])))


def _skew_clocks(seconds: float) -> None:
    """So that a plugin which reads only the hour, or the date, is caught as well."""

    def skewed(clock: Callable[[], float], skew: float) -> Callable[[], float]:
        return lambda: clock() + skew

    time_machine.travel(time.time() + seconds).start()
    for name in ("monotonic", "perf_counter"):
        for suffix, skew in ("", seconds), ("_ns", round(seconds * 1e9)):
            setattr(time, name + suffix, skewed(getattr(time, name + suffix), skew))


def _answer(recipe: dict[str, Any], digests: list[str]) -> Any:
    from ecs_game.verify.processes import Recipe, steps_of_tick

    make_world = Recipe(**recipe).make_world
    world = make_world()
    for index, expected in enumerate(digests):
        try:
            world.tick(min(index, 1))
            found = world.digest()
        except Exception as error:
            found = f"none: {type(error).__name__}: {error}"
        if found != expected:
            # Picturing every system is slow, so it is done only now, in a second run.
            return index, found, list(map(tuple, steps_of_tick(make_world(), index)))
    return None


if __name__ == "__main__":
    main()
