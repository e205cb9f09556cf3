"""The totals of one setting, kept as its rows arrive."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from ecs_game.runs.summary import TICK_LIMIT
from ecs_game.sweep.results.rows import Row
from ecs_game.sweep.results.student_t import Z, t_95


@dataclass(frozen=True)
class Rate:
    """`count` out of `total`, with its 95% Wilson score interval from `low` to `high`."""

    count: int
    total: int

    @property
    def value(self) -> float:
        """NaN if the total is 0."""
        return self.count / self.total if self.total else math.nan

    @property
    def low(self) -> float:
        return self._bound(-1) if self.count else 0.0

    @property
    def high(self) -> float:
        return self._bound(1) if self.count < self.total else 1.0

    def _bound(self, side: int) -> float:
        spread = Z * math.sqrt(self.count * (1 - self.value) + Z**2 / 4)
        return (self.count + Z**2 / 2 + side * spread) / (self.total + Z**2)


class Tally:
    """How one setting did. Each run is a win, a draw, a tick limit or an error."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self.settings = settings
        self.runs = self.draws = self.tick_limits = self.errors = 0
        self.wins: Counter[str] = Counter()
        self.endings: Counter[str] = Counter()
        """How many runs ended for each reason."""
        # Exact, so that a mean does not depend on the order in which the rows arrived.
        self._sums: dict[str, tuple[Fraction, Fraction, int]] = {}
        self._left_out: dict[str, Counter[str]] = defaultdict(Counter)

    def __repr__(self) -> str:
        return f"<Tally of {self.settings}: {self.runs} runs, wins {dict(self.wins)}>"

    def win_rate(self, faction: str) -> Rate:
        """Its wins out of the runs that did not raise."""
        return Rate(self.wins[faction], self.runs - self.errors)

    def share(self, faction: str) -> Rate:
        """Its wins out of the runs that somebody won."""
        return Rate(self.wins[faction], self.wins.total())

    def mean(self, measure: str) -> float | None:
        """Of "ticks", or of a measure's finite numbers. None if there were none."""
        total, _, count = self._sums.get(measure, (0, 0, 0))
        return float(total / count) if count else None

    def left_out(self, measure: str) -> dict[str, int]:
        """How many values that mean leaves out: "infinite", "missing" (None or nan), or "text"."""
        return dict(sorted(self._left_out.get(measure, {}).items()))

    def interval(self, measure: str) -> tuple[float, float] | None:
        """The 95% interval of that mean, by Student's t. None with fewer than two numbers."""
        total, squares, count = self._sums.get(measure, (Fraction(), Fraction(), 0))
        if count < 2:
            return None
        variance = (squares - total**2 / count) / (count - 1) / count
        margin = t_95(count - 1) * math.sqrt(variance) if variance < 1e308 else math.inf
        return float(total / count) - margin, float(total / count) + margin

    def _add(self, row: Row) -> None:
        self.runs += 1
        self.endings[row.ended] += 1
        if row.error:
            self.errors += 1
        elif row.winner is not None:
            self.wins[row.winner] += 1
        elif row.ended == TICK_LIMIT:
            self.tick_limits += 1
        else:
            self.draws += 1
        for name, value in {"ticks": row.ticks, **row.measures}.items():
            if isinstance(value, int | float) and abs(value) < 1e308:
                total, squares, count = self._sums.get(name, (Fraction(), Fraction(), 0))
                exact = Fraction(value)
                self._sums[name] = total + exact, squares + exact**2, count + 1
            elif isinstance(value, str):
                self._left_out[name]["text"] += 1
            elif not row.error:
                is_missing = value is None or value != value
                self._left_out[name]["missing" if is_missing else "infinite"] += 1
