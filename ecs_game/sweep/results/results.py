"""What a sweep found."""

import io
import os
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecs_game import InputError
from ecs_game.core.atomic import require_writable
from ecs_game.runs.summary import TICK_LIMIT
from ecs_game.series.plotting import save_figure
from ecs_game.sweep.planning.survey import Survey
from ecs_game.sweep.planning.values import spelt
from ecs_game.sweep.results.output import written_rows
from ecs_game.sweep.results.plot import check_plot, figure_of
from ecs_game.sweep.results.rows import Layout, Row
from ecs_game.sweep.results.series import SeriesFile
from ecs_game.sweep.results.table import table_of
from ecs_game.sweep.results.tallies import Tally

if TYPE_CHECKING:
    from PIL.Image import Image

PathLike = str | os.PathLike[str]

_FACTIONS_SHOWN = 6


class Results:
    """A `Tally` for each setting, in the grid's order. The rows themselves stay in the file."""

    def __init__(
        self,
        survey: Survey,
        layout: Layout,
        total: int,
        out: PathLike | None,
        ticks: int | None = None,
    ) -> None:
        self.tallies = [Tally(layout.grid.settings(n)) for n in range(len(layout.grid))]
        self.path = self._temporary("rows.csv") if out is None else Path(out).absolute()
        self.total = total
        """The runs of the whole sweep."""
        self.done = self.resumed = self.errors = 0
        """`resumed` of those `done` were in the file already."""
        self.first_error: Row | None = None
        self.traceback = ""
        """That of `first_error`, if it was raised in this call."""
        self._survey, self._layout = survey, layout
        self._series: SeriesFile | None = None
        self._ticks, self._cut_short = ticks, 0
        """Those asked for, and how many runs the scene's own limit stopped before them."""

    def __repr__(self) -> str:
        return f"<Results: {self.done} of {self.total} runs, {self.errors} errors>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self.table())

    def rows(self) -> Iterator[Row]:
        """Every run, read from the file in the order in which they finished."""
        yield from written_rows(self.path, self._layout)

    def records(self) -> list[dict[str, Any]]:
        """A flat dict for each run, by setting and then seed: `pandas.DataFrame(records)`."""
        grid, records = self._layout.grid, []
        is_battle = self._leaders()[0] is not None
        for row in self.rows():
            values = row.settings.values()
            record = {"seed": row.seed, **dict(zip(self._layout.keys, values, strict=True))}
            record |= {"winner": row.winner} if is_battle else {}
            record |= {"ended": row.ended, "ticks": row.ticks, "digest": row.digest}
            place = grid.number_of([spelt(value) for value in values]), row.seed
            records.append((place, record | row.measures | {"error": row.error}))
        return [record for _, record in sorted(records, key=lambda each: each[0])]

    def series(self) -> list[dict[str, Any]]:
        """A flat dict for each run and tick, if the sweep was run with `series` or `every`."""
        if not self._series:
            raise InputError("this sweep kept no series; ask for them: sweep.run(every=1)")
        return list(self._series.records())

    def table(self) -> str:
        """The table that the command prints."""
        table = table_of(self._layout, self.tallies, *self._leaders())
        if not self._cut_short:
            return table
        return (
            f"{table}\n{self._cut_short:,} of {self.done:,} runs stopped at the scene's tick "
            f"limit, short of the {self._ticks:,} ticks asked for; tick_limit=none lifts it."
        )

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Image | None":
        """Draw the win rates and the measures as a PNG, SVG or PDF. Needs the `plot` extra.

        Without a path it returns the picture, which a notebook shows.
        """
        from PIL.Image import open as open_image

        layout, file = self._layout, None if path is None else Path(path)
        check_plot(file, layout.grid)
        shown = self._survey.title, layout.grid, self.tallies, self._leaders()[0], layout.measures
        save_figure(lambda: figure_of(*shown), file or (picture := io.BytesIO()))
        return None if file else open_image(picture)

    def _temporary(self, name: str) -> Path:
        folder = tempfile.mkdtemp(prefix="ecs-game-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder, name)

    def _keep_series(self, path: PathLike | None, every: int) -> None:
        file = self._temporary("series.csv") if path is None else Path(path).absolute()
        if os.path.realpath(file) == os.path.realpath(self.path):
            raise InputError(f"the rows and the series cannot both go to {path}")
        require_writable(path or file)
        self._series = SeriesFile(file, self._layout, self._survey.series_columns(), every)

    def _leaders(self) -> tuple[list[str] | None, bool]:
        """The factions that win most, or None for a model; and whether there are more."""
        contested = (tally.wins or tally.endings["draw"] for tally in self.tallies)
        if not (self._survey.is_battle or any(contested)):
            return None, False
        wins = Counter(dict.fromkeys(self._survey.factions, 0))
        for tally in self.tallies:
            wins.update(tally.wins)
        ranked = sorted(wins, key=lambda name: (-wins[name], name))
        return sorted(ranked[:_FACTIONS_SHOWN]), len(ranked) > _FACTIONS_SHOWN

    def _add(self, setting: int, row: Row, traceback: str = "") -> None:
        self.tallies[setting]._add(row)
        self.done += 1
        self._cut_short += row.ended == TICK_LIMIT and (row.ticks or 0) < (self._ticks or 0)
        if row.error:
            self.errors += 1
            if self.first_error is None:
                self.first_error, self.traceback = row, traceback
