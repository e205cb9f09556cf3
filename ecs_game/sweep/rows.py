"""One run as a line of CSV, and back."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ecs_game.core.errors import plain
from ecs_game.sweep.grid import Grid
from ecs_game.sweep.measures import Reading

OWN_COLUMNS = ("seed", "winner", "ended", "ticks", "digest", "error", "sweep")
ERROR = "error"

_LONGEST_TEXT = 2000
# Where a spreadsheet would see a formula. Some start a new cell at a semicolon, and some read
# the full-width signs as the plain ones. An apostrophe is guarded too, so that this can be undone.
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[=+\-@'\uff1d\uff0b\uff0d\uff20])""")
_GUARD = re.compile(r"(^|;)'")


@dataclass(frozen=True)
class Row:
    """One run. If it raised, `ended` is "error", and it has no winner, ticks or digest."""

    seed: int
    settings: dict[str, Any]
    """The varied keys and their values."""
    winner: str | None
    ended: str
    """The reason of the scene's Outcome, such as "victory" or "draw", or else "tick_limit"."""
    ticks: int | None
    digest: str | None
    measures: dict[str, Reading]
    error: str | None


@dataclass(frozen=True)
class Report:
    """What a worker says of a run."""

    winner: str | None = None
    ended: str = ERROR
    ticks: int | None = None
    digest: str | None = None
    measures: dict[str, Reading] = field(default_factory=dict)
    error: str | None = None
    traceback: str = ""


class Layout:
    """The columns of one sweep. A row is always one line, so a torn one is easy to find."""

    def __init__(self, grid: Grid, measures: Sequence[str], sweep_id: str) -> None:
        self.grid, self.measures, self.sweep_id = grid, measures, sweep_id
        keys = [f"set.{axis.key}" if axis.key in OWN_COLUMNS else axis.key for axis in grid.axes]
        names = ["seed", *keys, "winner", "ended", "ticks", "digest", *measures, "error", "sweep"]
        self.header = [_cell(name) for name in names]

    def cells(self, seed: int, setting: int, report: Report) -> list[str]:
        outcome = report.winner, report.ended, report.ticks, report.digest
        rest = *outcome, *map(report.measures.get, self.measures), report.error, self.sweep_id
        return [str(seed), *self.grid.texts(setting), *map(_cell, rest)]

    def row(self, cells: Sequence[str]) -> tuple[int, Row]:
        """The number of the setting, and the row; or a ValueError or KeyError."""
        if len(cells) != len(self.header):
            raise ValueError("the wrong number of cells")
        after_keys = 1 + len(self.grid.axes)
        setting = self.grid.number_of(cells[1:after_keys])
        winner, ended, ticks, digest, *measures, error, _ = cells[after_keys:]
        if not error and not re.fullmatch(r"\d+ [0-9a-f]+", f"{ticks} {digest}"):
            raise ValueError("neither a result nor an error")
        return setting, Row(
            seed=int(cells[0]),
            settings=self.grid.settings(setting),
            winner=_text(winner) or None,
            ended=_text(ended),
            ticks=int(ticks) if ticks else None,
            digest=digest or None,
            measures=dict(zip(self.measures, map(_reading, measures), strict=True)),
            error=_text(error) or None,
        )


def as_line(cells: Sequence[str]) -> bytes:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(cells)
    return line.getvalue().encode()


def cells_in(line: bytes) -> list[str]:
    try:
        return next(csv.reader([line.decode("utf-8-sig")]), [])
    except csv.Error as error:
        raise ValueError(str(error)) from None


def one_line(text: str) -> str:
    """Text as a row holds it."""
    return plain(text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}...")


def _cell(value: Reading) -> str:
    if isinstance(value, str):
        return _FORMULA.sub(r"\1'", one_line(value))
    return "" if value is None else repr(value)


def _text(cell: str) -> str:
    return _GUARD.sub(r"\1", cell)


def _reading(cell: str) -> Reading:
    for kind in (int, float):
        try:
            if repr(number := kind(cell)) == cell:
                return number
        except ValueError:
            pass
    return _text(cell) or None
