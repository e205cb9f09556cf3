"""The win rates as a picture: one key along the x axis, and panels for the others."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ecs_game import InputError, extras
from ecs_game.core.errors import plain
from ecs_game.files import replacing, require_writable
from ecs_game.sweep.grid import Axis, Grid
from ecs_game.sweep.tallies import Rate, Tally
from ecs_game.sweep.values import spelt

_SUFFIXES = (".png", ".svg", ".pdf")
_MAX_PANELS = 36
# Dollar signs in a name are not mathematics.
_STYLE = {"text.parse_math": False, "text.usetex": False, "axes.formatter.use_mathtext": False}
_MARKERS = "osD^vP"

Series = tuple[str, str, list[Rate]]
"""A label, a colour, and a rate for each tally."""


def check_plot(path: Path, grid: Grid) -> None:
    """Refuse now a plot that could not be made after the runs."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write {path}: a plot is .png, .svg or .pdf")
    require_writable(path)
    across = _across(grid)
    if across and (panels := len(grid) // len(across.values)) > _MAX_PANELS:
        raise InputError(
            f"the plot would have {panels:,} panels, and takes at most {_MAX_PANELS}; "
            "vary fewer keys, or plot the CSV yourself"
        )
    extras.require("matplotlib", "plot")


def save_plot(
    path: Path, title: str, grid: Grid, tallies: Sequence[Tally], factions: list[str]
) -> None:
    check_plot(path, grid)
    with extras.require("matplotlib", "plot").rc_context(_STYLE), replacing(path) as temporary:
        figure_of(title, grid, tallies, factions).savefig(temporary, dpi=120)


def figure_of(title: str, grid: Grid, tallies: Sequence[Tally], factions: list[str]) -> Any:
    across = _across(grid)
    others = [axis.key for axis in grid.axes if axis is not across]
    panels: dict[tuple[str, ...], list[int]] = {}
    for number, tally in enumerate(tallies):
        panels.setdefault(tuple(spelt(tally.settings[key]) for key in others), []).append(number)
    columns = len(panels) if len(panels) <= 3 else math.ceil(math.sqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    # A Figure and not pyplot, which would pick a window system and keep the figure alive.
    figure = extras.require("matplotlib.figure", "plot").Figure(
        figsize=(max(8, 4 * columns), 1.6 + 3 * rows), layout="constrained"
    )
    series = _series(tallies, factions)
    for place, (values, numbers) in enumerate(panels.items()):
        axes = figure.add_subplot(rows, columns, place + 1)
        shown = [(label, colour, [rates[n] for n in numbers]) for label, colour, rates in series]
        _draw(axes, across, shown)
        heading = (_label(f"{key} = {value}") for key, value in zip(others, values, strict=True))
        axes.set_title("\n".join(heading), fontsize="medium")
        axes.set_ylabel("" if place % columns else "share of runs")
    counts = sorted({tally.runs - tally.errors for tally in tallies})
    runs = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    figure.suptitle(f"{_label(title)}: {runs} runs a setting, with 95% intervals")
    # Named here, since Matplotlib would leave out a label that begins with an underscore.
    labels = [_label(label) for label, _, _ in series]
    handles = axes.containers or axes.lines
    figure.legend(handles, labels, loc="outside lower center", ncols=4, frameon=False)
    return figure


def _across(grid: Grid) -> Axis | None:
    """The key with the most values, and numbers before names."""
    return max(
        grid.axes,
        key=lambda axis: (axis.is_numeric and len(axis.values) > 1, len(axis.values)),
        default=None,
    )


def _series(tallies: Sequence[Tally], factions: list[str]) -> list[Series]:
    from ecs_game.drawing.colours import palette_for, rgba

    palette = palette_for(frozenset(factions))
    series = []
    for name in factions:
        # The view's colours, darkened for white paper.
        colour = "#" + bytes(round(0.82 * channel) for channel in rgba(palette[name])[:3]).hex()
        series.append((f"{name} wins", colour, [tally.win_rate(name) for tally in tallies]))
    draws = [Rate(tally.draws, tally.runs - tally.errors) for tally in tallies]
    limits = [Rate(tally.tick_limits, tally.runs - tally.errors) for tally in tallies]
    for label, colour, rates in (("draw", "#909090", draws), ("tick limit", "#202020", limits)):
        if not factions or any(rate.count for rate in rates):
            series.append((label, colour, rates))
    return series


def _draw(axes: Any, across: Axis | None, series: list[Series]) -> None:
    is_curve = bool(across and across.is_numeric and len(across.values) > 1)
    names = across.texts if across else [""]
    x = np.array(across.values, float) if across and is_curve else np.arange(len(names))
    order = np.argsort(x)
    for number, (_, colour, rates) in enumerate(series):
        value, low, high = np.array([(r.value, r.low, r.high) for r in rates])[order].T
        marker = _MARKERS[number % len(_MARKERS)]
        if is_curve:
            axes.fill_between(x[order], low, high, color=colour, alpha=0.2, linewidth=0)
            dots = {"marker": marker, "markersize": 4} if len(x) <= 60 else {}
            # The factions come first, and lie on top.
            axes.plot(x[order], value, color=colour, zorder=3 - number / 100, **dots)
        else:
            beside = x + (number - (len(series) - 1) / 2) * min(0.15, 0.7 / len(series))
            spread = np.maximum([value - low, high - value], 0)
            axes.errorbar(beside, value, spread, fmt=marker, color=colour, capsize=4)
    if not is_curve:
        slant = {"rotation": 30, "ha": "right"} if sum(map(len, names)) > 36 else {}
        axes.set_xticks(x, [_label(name) for name in names], **slant)
        axes.set_xlim(-0.5, len(x) - 0.5)
    elif across and all(isinstance(value, int) for value in across.values):
        axes.locator_params("x", integer=True)
    axes.set_xlabel(_label(across.key) if across else "")
    axes.set_ylim(-0.03, 1.03)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
    axes.grid(color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def _label(text: str) -> str:
    return plain(text if len(text) <= 48 else f"{text[:22]}...{text[-23:]}")
