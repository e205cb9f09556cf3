"""A sweep as a picture: one key along the x axis, with the win rates and then each measure."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ecs_game import InputError
from ecs_game.series.plotting import (
    MOST_MEASURES,
    check_plot_path,
    faction_colours,
    label,
    new_figure,
    tidy,
)
from ecs_game.sweep.planning.grid import Axis, Grid
from ecs_game.sweep.planning.values import spelt
from ecs_game.sweep.results.table import endings_of
from ecs_game.sweep.results.tallies import Rate, Tally

_MAX_PANELS = 36
_MARKERS = "osD^vP"


class Line(NamedTuple):
    label: str
    colour: str
    points: list[tuple[float, float, float]]
    """Each is a value, and the ends of its interval."""


def check_plot(path: Path | None, grid: Grid) -> None:
    """Refuse now a plot that could not be made after the runs."""
    if path:
        check_plot_path(path)
    across = _across(grid)
    if across and (panels := len(grid) // len(across.values)) > _MAX_PANELS:
        raise InputError(
            f"the plot would have {panels:,} panels or lines, and takes at most {_MAX_PANELS}; "
            "vary fewer keys, or plot the CSV yourself"
        )


def figure_of(
    title: str,
    grid: Grid,
    tallies: Sequence[Tally],
    factions: list[str] | None,
    measures: Sequence[str] = (),
) -> Any:
    """`factions` is None for a model, which nobody wins."""
    across = _across(grid)
    others = [axis.key for axis in grid.axes if axis is not across]
    groups: dict[tuple[str, ...], list[Tally]] = {}
    for tally in tallies:
        heading = tuple(label(f"{key} = {spelt(tally.settings[key])}") for key in others)
        groups.setdefault(heading, []).append(tally)
    names = [name for name in measures if any(t.mean(name) is not None for t in tallies)]
    if factions is None and (endings_of(tallies) or not names):
        names.append("ticks")
    names = names[:MOST_MEASURES]
    shapes = [_shape(0 if factions is None else len(groups)), _shape(len(names))]
    heights = [3 * rows + 0.8 for rows, _ in shapes if rows]
    figure = new_figure(max(8, *(4 * columns for _, columns in shapes)), 0.8 + sum(heights))
    parts = figure.subfigures(2, height_ratios=heights) if len(heights) == 2 else [figure]
    if factions is not None:
        _draw_rates(parts[0], across, groups, tallies, factions)
    if names:
        _draw_measures(parts[-1], across, groups, names)
    counts = sorted({tally.runs - tally.errors for tally in tallies})
    runs = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    figure.suptitle(f"{label(title)}: {runs} runs a setting, with 95% intervals")
    return figure


def _shape(panels: int) -> tuple[int, int]:
    columns = panels if panels <= 3 else math.ceil(math.sqrt(panels))
    return math.ceil(panels / (columns or 1)), columns


def _across(grid: Grid) -> Axis | None:
    """The key with the most values, and numbers before names."""
    return max(
        grid.axes,
        key=lambda axis: (axis.is_numeric and len(axis.values) > 1, len(axis.values)),
        default=None,
    )


def _draw_rates(
    figure: Any,
    across: Axis | None,
    groups: dict[tuple[str, ...], list[Tally]],
    tallies: Sequence[Tally],
    factions: list[str],
) -> None:
    """A panel for each setting of the other keys."""
    rows, columns = _shape(len(groups))
    colours = faction_colours(factions)
    for place, (heading, group) in enumerate(groups.items()):
        rates = [(f"{n} wins", colours[n], [t.win_rate(n) for t in group]) for n in factions]
        for text, colour, count in (
            ("draw", "#909090", "draws"),
            ("tick limit", "#202020", "tick_limits"),
        ):
            if not factions or any(getattr(tally, count) for tally in tallies):
                shares = [Rate(getattr(t, count), t.runs - t.errors) for t in group]
                rates.append((text, colour, shares))
        lines = [Line(n, c, [(r.value, r.low, r.high) for r in each]) for n, c, each in rates]
        _draw(axes := figure.add_subplot(rows, columns, place + 1), across, lines)
        axes.set_title("\n".join(heading), fontsize="medium")
        axes.set_ylabel("" if place % columns else "share of runs")
        axes.set_ylim(-0.03, 1.03)
        axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
    _add_legend(figure, axes, lines)


def _draw_measures(
    figure: Any, across: Axis | None, groups: dict[tuple[str, ...], list[Tally]], names: list[str]
) -> None:
    """A panel for each measure, with a line for each setting of the other keys."""
    for place, name in enumerate(names):
        lines = [
            Line(", ".join(heading), f"C{number % 10}", [_mean(tally, name) for tally in group])
            for number, (heading, group) in enumerate(groups.items())
        ]
        _draw(axes := figure.add_subplot(*_shape(len(names)), place + 1), across, lines)
        left_out = sum(sum(t.left_out(name).values()) for group in groups.values() for t in group)
        note = f"\n{left_out:,} left out: infinite or missing" if left_out else ""
        axes.set_title(label(f"mean {name}") + note, fontsize="medium")
    if len(lines) > 1:
        _add_legend(figure, axes, lines)


def _mean(tally: Tally, name: str) -> tuple[float, float, float]:
    mean = math.nan if (known := tally.mean(name)) is None else known
    return mean, *(tally.interval(name) or (mean, mean))


def _add_legend(figure: Any, axes: Any, lines: list[Line]) -> None:
    # Named here, since Matplotlib would leave out a label that begins with an underscore.
    labels = [label(line.label) for line in lines]
    columns = 4 if max(map(len, labels)) <= 20 else 2
    handles = axes.containers or axes.lines
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, frameon=False)


def _draw(axes: Any, across: Axis | None, lines: list[Line]) -> None:
    is_curve = bool(across and across.is_numeric and len(across.values) > 1)
    names = across.texts if across else [""]
    x = np.array(across.values, float) if across and is_curve else np.arange(len(names))
    order = np.argsort(x)
    for number, (_, colour, points) in enumerate(lines):
        value, low, high = np.array(points)[order].T
        marker = _MARKERS[number % len(_MARKERS)]
        if is_curve:
            axes.fill_between(x[order], low, high, color=colour, alpha=0.2, linewidth=0)
            dots = {"marker": marker, "markersize": 4} if len(x) <= 60 else {}
            # The factions come first, and lie on top.
            axes.plot(x[order], value, color=colour, zorder=3 - number / 100, **dots)
        else:
            beside = x + (number - (len(lines) - 1) / 2) * min(0.15, 0.7 / len(lines))
            spread = np.maximum([value - low, high - value], 0)
            axes.errorbar(beside, value, spread, fmt=marker, color=colour, capsize=4)
    if not is_curve:
        slant = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 36 else {}
        axes.set_xticks(x, [label(name) for name in names], **slant)
        axes.set_xlim(-0.5, len(x) - 0.5)
    elif across and all(isinstance(value, int) for value in across.values):
        axes.locator_params("x", integer=True)
    axes.set_xlabel(label(across.key) if across else "")
    tidy(axes)
