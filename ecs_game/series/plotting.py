"""What every plot shares, and the plot of one run's measures. All need the `plot` extra."""

import math
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from ecs_game import InputError, extras
from ecs_game.core.atomic import naming_failures, replacing, require_writable
from ecs_game.core.errors import plain
from ecs_game.drawing.colours import palette_for, rgba
from ecs_game.series.traces import Traces

MOST_MEASURES = 12
"""More panels than this could not be read."""

_SUFFIXES = (".png", ".svg", ".pdf")
_FACTIONS_SHOWN = 8
# Dollar signs in a name are not mathematics.
_STYLE = {"text.parse_math": False, "text.usetex": False, "axes.formatter.use_mathtext": False}


def check_plot_path(path: Path) -> None:
    """Refuse now a plot that could not be made later."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write {path}: a plot is .png, .svg or .pdf")
    require_writable(path)
    extras.require("matplotlib", "plot")


def save_figure(draw: Callable[[], Any], target: Path | BinaryIO) -> None:
    with extras.require("matplotlib", "plot").rc_context(_STYLE):
        if isinstance(target, Path):
            with naming_failures(target), replacing(target) as temporary:
                draw().savefig(temporary, dpi=120)
        else:
            draw().savefig(target, dpi=100, format="png")


def new_figure(width: float, height: float) -> Any:
    # A Figure and not pyplot, which would pick a window system and keep the figure alive.
    figure = extras.require("matplotlib.figure", "plot").Figure
    return figure(figsize=(width, height), layout="constrained")


def tidy(axes: Any) -> None:
    axes.grid(color="#e4e4e4")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)


def label(text: str) -> str:
    return plain(text if len(text) <= 48 else f"{text[:22]}...{text[-23:]}")


def faction_colours(factions: Collection[str]) -> dict[str, str]:
    """The view's colours, darkened for white paper."""
    return {
        name: "#" + bytes(round(0.82 * channel) for channel in rgba(colour)[:3]).hex()
        for name, colour in palette_for(frozenset(factions)).items()
    }


def figure_of_traces(title: str, traces: Traces, factions: Mapping[str, str]) -> Any:
    """The survivors share a panel, and each measure has its own. `factions` are by column."""
    sides = [name for name in traces.points if name in factions][:_FACTIONS_SHOWN]
    measures = [name for name in traces.points if name not in factions][:MOST_MEASURES]
    panels = ([sides] if sides else []) + [[name] for name in measures]
    if not panels:
        raise InputError("there is nothing to plot, since no measure gave a number")
    columns = 1 if len(panels) <= 4 else 2
    rows = math.ceil(len(panels) / columns)
    figure, colours = new_figure(4 + 4 * columns, 2 + 2 * rows), faction_colours(factions.values())
    for place, names in enumerate(panels):
        axes = figure.add_subplot(rows, columns, place + 1)
        for name in names:
            ticks, values = zip(*traces.points[name] or [(0, math.nan)], strict=True)
            colour = colours[factions[name]] if name in factions else f"C{place % 10}"
            axes.plot(ticks, values, color=colour, marker="o" if len(ticks) == 1 else "")
        axes.set_title(
            "alive" if names is sides else label(names[0]), loc="left", fontsize="medium"
        )
        axes.set_xlabel("tick" if place >= len(panels) - columns else "")
        axes.locator_params("x", integer=True)
        axes.ticklabel_format(axis="x", style="plain")
        if names is sides:
            axes.legend(axes.lines, map(label, names), frameon=False)
            axes.set_ylim(bottom=0)
        tidy(axes)
    figure.suptitle(label(title))
    return figure
