"""One run as a line of CSV, and back."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ecs_game.scenes.places import shown
from ecs_game.series.csv_cells import (
    CellError,
    cell_of,
    measure_cell,
    reading_in,
    text_in,
    whole_number_in,
)
from ecs_game.series.measuring import Reading
from ecs_game.sweep.planning.grid import Grid
from ecs_game.sweep.planning.survey import OWN_COLUMNS

T = TypeVar("T")

ERROR = "error"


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
    series: list[dict[str, Reading]] = field(default_factory=list)


class Layout:
    """The columns of one sweep. A row is always one line, so a torn one is easy to find."""

    def __init__(
        self, grid: Grid, measures: Sequence[str], sweep_id: str, factions: Collection[str] = ()
    ) -> None:
        self.grid, self.measures, self.sweep_id = grid, measures, sweep_id
        self.keys = [
            f"set.{axis.key}" if axis.key in OWN_COLUMNS else axis.key for axis in grid.axes
        ]
        names = [
            "seed",
            *self.keys,
            "winner",
            "ended",
            "ticks",
            "digest",
            *measures,
            "error",
            "sweep",
        ]
        self.header = [cell_of(name) for name in names]
        self.numeric = {place for place, name in enumerate(names) if name not in OWN_COLUMNS}
        """The places of the settings and the measures."""
        # Some programs take accents apart from their letters.
        self._winners = {unicodedata.normalize("NFD", name): name for name in sorted(factions)}
        self._winners |= {name: name for name in factions}
        # Saving in a legacy encoding puts ? for each letter that it lacks.
        self._garbled = {name.encode("cp1252", "replace").decode("cp1252") for name in factions}
        self._garbled.difference_update(factions)

    def cells(self, seed: int, setting: int, report: Report) -> list[str]:
        outcome = map(cell_of, (report.winner, report.ended, report.ticks, report.digest))
        measures = (measure_cell(report.measures.get(name)) for name in self.measures)
        rest = *outcome, *measures, cell_of(report.error), self.sweep_id
        return [str(seed), *self.grid.texts(setting), *rest]

    def row(self, cells: Sequence[str], decimal_mark: str = ".") -> tuple[int, Row]:
        """The number of the setting, and the row; or a CellError."""
        unread = zip(self.header, cells, strict=True)

        def take(read: Callable[..., T], *arguments: object) -> T:
            name, cell = next(unread)
            try:
                if re.search(r"[\udc80-\udcff]", cell):
                    raise CellError("is not UTF-8 text")
                return read(cell, *arguments)
            except CellError as error:
                raise CellError(f"its {name}, {shown(cell)}, {error}") from None

        seed = take(whole_number_in)
        setting = self.grid.number_of([take(a.spelling_of, decimal_mark) for a in self.grid.axes])
        winner, ended = take(self._winner_in), take(text_in)
        ticks = take(lambda cell: whole_number_in(cell) if cell else None)
        digest = take(_digest_in)
        measures = {name: take(reading_in, decimal_mark) for name in self.measures}
        error = take(text_in) or None
        if (ticks is None, digest is None) != (bool(error), bool(error)):
            raise CellError("it must have either ticks and a digest, or an error")
        return setting, Row(
            seed, self.grid.settings(setting), winner, ended, ticks, digest, measures, error
        )

    def _winner_in(self, cell: str) -> str | None:
        if cell in self._garbled:
            raise CellError("has lost letters, as the file was not saved as UTF-8")
        name = text_in(cell)
        return self._winners.get(name, name) or None


def _digest_in(cell: str) -> str | None:
    if not re.fullmatch("[0-9a-f]*", cell):
        raise CellError("is not a digest")
    return cell or None
