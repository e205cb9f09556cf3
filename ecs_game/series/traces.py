"""The course of a run's measures, for drawing. However long the run, it keeps few points."""

import bisect
import itertools
import math
from collections.abc import Mapping
from operator import itemgetter

from ecs_game.series.measuring import Reading

Point = tuple[int, float]
"""A tick and a value, which is NaN where there was no number."""

_MOST_POINTS = 4000
_SPANS = 800


class Traces:
    def __init__(self) -> None:
        self.points: dict[str, list[Point]] = {}
        """By measure, in the order of the ticks. One that has given no number has none."""

    def add(self, tick: int, readings: Mapping[str, Reading]) -> None:
        for name, value in readings.items():
            if isinstance(value, int | float) and abs(value) < 1e300:
                points = self.points.get(name) or self.points.setdefault(name, [])
            elif name in self.points:
                points, value = self.points[name], math.nan
            else:
                continue
            points.append((tick, value))
            if len(points) > _MOST_POINTS:
                points[:] = _thinned(points)

    def forget_after(self, tick: int) -> None:
        for points in self.points.values():
            del points[bisect.bisect_right(points, tick, key=itemgetter(0)) :]


def _thinned(points: list[Point]) -> list[Point]:
    """The lowest and highest of each span, so that a spike or a fast cycle still shows."""
    width = (points[-1][0] - points[0][0]) // _SPANS + 1
    kept = {points[0], points[-1]}
    for _, span in itertools.groupby(points, lambda point: point[0] // width):
        inside = list(span)
        numbers = [point for point in inside if not math.isnan(point[1])] or inside[:1]
        kept |= {min(numbers, key=itemgetter(1)), max(numbers, key=itemgetter(1))}
    return sorted(kept)
