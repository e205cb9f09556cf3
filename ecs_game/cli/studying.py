"""--series, --every and --plot, for one run."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecs_game.cli import terminal
from ecs_game.core.errors import InputError

if TYPE_CHECKING:
    from ecs_game import World

Plot = Annotated[
    Path | None, typer.Option(metavar="PNG|SVG|PDF", help="Draw the measures against the tick.")
]


@contextlib.contextmanager
def measuring(
    path: Path | None, every: int | None, plot: Path | None
) -> "Iterator[Callable[[World], object] | None]":
    """Give what to call at the start and after each tick, if anything is to be measured."""
    if not (path or plot):
        if every:
            raise InputError("--every is for --series or --plot; give one of them too")
        yield None
        return

    from ecs_game.runs.summary import scene_of
    from ecs_game.series.plotting import check_plot_path, figure_of_traces, save_figure
    from ecs_game.series.recorder import Series

    if plot:
        check_plot_path(plot)
    with contextlib.closing(Series(path, every or 1)) as series:
        yield series
        series.finish()
    assert series.world
    if series.gauge.counts_entities:
        terminal.note(
            "The series counts the entities. For more, declare a measure: "
            'world.declare(Measure("name", function)).'
        )
    if plot:
        title = f"{scene_of(series.world).title}, seed {series.world.seed}"
        save_figure(lambda: figure_of_traces(title, series.traces, series.gauge.factions), plot)
