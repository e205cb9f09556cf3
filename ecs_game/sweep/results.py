"""What a sweep found."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ecs_game.sweep.output import written_rows
from ecs_game.sweep.plot import save_plot
from ecs_game.sweep.rows import Layout, Row
from ecs_game.sweep.table import table_of
from ecs_game.sweep.tallies import Tally

_FACTIONS_SHOWN = 6


class Results:
    """A `Tally` for each setting, in the grid's order. The rows themselves stay in the file."""

    def __init__(
        self, title: str, layout: Layout, factions: set[str], total: int, path: Path
    ) -> None:
        self.tallies = [Tally(layout.grid.settings(n)) for n in range(len(layout.grid))]
        self.path = path
        self.total = total
        """The runs of the whole sweep."""
        self.done = self.resumed = self.errors = 0
        """`resumed` of those `done` were in the file already."""
        self.first_error: Row | None = None
        self.traceback = ""
        """That of `first_error`, if it was raised in this call."""
        self._title, self._layout, self._factions = title, layout, factions

    def __repr__(self) -> str:
        return f"<Results: {self.done} of {self.total} runs, {self.errors} errors>"

    def rows(self) -> Iterator[Row]:
        """Every run, read from the file in the order in which they finished."""
        yield from written_rows(self.path, self._layout)

    def table(self) -> str:
        """The table that the command prints."""
        return table_of(self._layout, self.tallies, *self._leaders())

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the win rates as a PNG, SVG or PDF. Needs the `plot` extra."""
        save_plot(Path(path), self._title, self._layout.grid, self.tallies, self._leaders()[0])

    def _leaders(self) -> tuple[list[str], bool]:
        """The factions that win most, by name, and whether there are more."""
        wins = Counter(dict.fromkeys(self._factions, 0))
        for tally in self.tallies:
            wins.update(tally.wins)
        ranked = sorted(wins, key=lambda name: (-wins[name], name))
        return sorted(ranked[:_FACTIONS_SHOWN]), len(ranked) > _FACTIONS_SHOWN

    def _add(self, setting: int, row: Row, traceback: str = "") -> None:
        self.tallies[setting]._add(row)
        self.done += 1
        if row.error:
            self.errors += 1
            if self.first_error is None:
                self.first_error, self.traceback = row, traceback
