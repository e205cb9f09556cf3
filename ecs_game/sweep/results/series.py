"""The series of all a sweep's runs in one CSV file, kept in step with the file of its rows."""

import contextlib
import csv
import itertools
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from ecs_game import InputError
from ecs_game.core.atomic import naming_failures, replacing
from ecs_game.series.csv_cells import as_line, cell_of, reading_in
from ecs_game.series.measuring import TICK, Reading
from ecs_game.series.recorder import series_line
from ecs_game.sweep.results.rows import Layout

Run = tuple[int, int]
"""A seed, and the number of a setting."""


class SeriesFile:
    """A run's series is written before its row, so a run that has a row has a whole series."""

    def __init__(self, path: Path, layout: Layout, columns: Sequence[str], every: int) -> None:
        self.path, self._layout, self._columns = path, layout, columns
        self._keys = [f"set.{key}" if key in (TICK, *columns) else key for key in layout.keys]
        self._header = list(map(cell_of, ["seed", *self._keys, TICK, *columns, "sweep"]))
        self._id = f"{layout.sweep_id}/{every}"

    def keep_only(self, last_ticks: Mapping[Run, int]) -> list[Run]:
        """Drop what a stopped sweep left of other runs than these. Return those that it lacks."""
        lacking = dict(last_ticks)
        with (
            naming_failures(self.path),
            replacing(self.path) as temporary,
            temporary.open("w", encoding="utf-8", newline="") as file,
        ):
            file.write(as_line(self._header))
            for run, group in itertools.groupby(self._lines(), lambda line: line[0]):
                lines = [cells for _, cells in group]
                if str(lacking.get(run)) == lines[-1][1 + len(self._keys)]:
                    del lacking[run]
                    file.writelines(map(as_line, lines))
        return list(lacking)

    def add(self, run: Run, series: Sequence[Mapping[str, Reading]]) -> None:
        start = [str(run[0]), *self._layout.grid.texts(run[1])]
        with naming_failures(self.path), self.path.open("a", encoding="utf-8", newline="") as file:
            file.writelines(series_line(row, self._columns, start, [self._id]) for row in series)

    def records(self) -> Iterator[dict[str, Any]]:
        for (seed, setting), cells in self._lines():
            settings = self._layout.grid.settings(setting).values()
            readings = (reading_in(cell, ".") for cell in cells[1 + len(self._keys) : -1])
            names = "seed", *self._keys, TICK, *self._columns
            yield dict(zip(names, (seed, *settings, *readings), strict=True))

    def _lines(self) -> Iterator[tuple[Run, list[str]]]:
        if not self.path.exists():
            return
        with self.path.open(encoding="utf-8-sig", newline="") as file, self._refusing():
            lines = csv.reader(_whole_lines(file))
            if next(lines, None) != self._header and self.path.stat().st_size:
                raise ValueError("other columns")
            for cells in filter(None, lines):
                if len(cells) != len(self._header) or cells[-1] != self._id:
                    raise ValueError("another sweep's line")
                setting = self._layout.grid.number_of(cells[1 : 1 + len(self._keys)])
                yield (int(cells[0]), setting), cells

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, csv.Error):
            raise InputError(
                f"{self.path} does not hold this sweep's series, with this interval, as it was "
                "written; choose another file, or delete this one and the series are made again"
            ) from None


def _whole_lines(file: TextIO) -> Iterator[str]:
    return (line for line in file if line.endswith("\n"))
