"""The window's chart of the measures. It shows the way to the present tick, so a rewind too."""

import bisect
import math
import time
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ecs_game import Measure, World
from ecs_game.drawing import Canvas, faction_colour
from ecs_game.drawing.colours import rgba
from ecs_game.series.measuring import Gauge, Reading, spelt_briefly
from ecs_game.series.traces import Traces
from ecs_game.view.debugger.panels import BRIGHT, DIM, PANEL, TEXT_SIZE, TIMELINE_HEIGHT
from ecs_game.view.rendering.camera import STATUS_HEIGHT
from ecs_game.view.rendering.lettering import shortened, width_of

COLOURS = ("#4a9eff", "#ff9f43", "#5fd68b", "#e879f9", "#2dd4d4", "#f87171")
_WIDTH, _PADDING, _MARGIN = 260, 12, 14
_LABEL, _PLOT, _GAP = 20, 48, 8
_TALLEST = 200
FAINT = 0.38
_MOST_FACTIONS = 6
_SHARE_OF_TIME = 0.05
"""Measures that are slow to read are read less often, to stay within this."""
_LEEWAY, _LONGEST_GAP = 1.0, 5.0
"""Seconds: the stretch over which that share is reckoned, and the most between two readings."""


class _Area(NamedTuple):
    """A plot's. Its label is at the top, and adds to its height."""

    left: float
    top: float
    width: float
    height: float


class Chart:
    def __init__(self, world: World) -> None:
        self._world, self._gauge = world, Gauge(world, forgiving=True)
        self.traces, self.earlier = Traces(), Traces()
        self._not_before = -math.inf
        self._present: tuple[object, dict[str, Reading]] = None, {}
        """What it was read for, and the readings of a world that stands still."""
        self.note()

    def note(self) -> None:
        """Call after each new tick. What lay ahead of a rewind is forgotten."""
        self.traces.forget_after(self._world.ticks - 1)
        self._present = None, {}
        if (now := time.perf_counter()) >= self._not_before:
            start = time.thread_time()
            self.traces.add(self._world.ticks, readings := self._gauge.read())
            # A reload may have taken a measure away.
            for name in self.traces.points.keys() - readings.keys():
                del self.traces.points[name]
            gap = min((time.thread_time() - start) / _SHARE_OF_TIME, _LONGEST_GAP)
            self._not_before = max(self._not_before, now - _LEEWAY) + gap

    def read(self) -> None:
        """In place of `note`, where no tick is to be skipped."""
        self.traces.add(self._world.ticks, self._gauge.read())

    def follow(self, earlier: "Chart") -> None:
        """Draw the course of the run that this one replaces, if it got anywhere, faintly."""
        has_course = any(
            each and each[-1][0] > each[0][0] for each in earlier.traces.points.values()
        )
        self.earlier = earlier.traces if has_course else earlier.earlier

    def draw(self, screen: Canvas, still: bool) -> None:
        """In the window's lower left corner."""
        bottom = STATUS_HEIGHT + TIMELINE_HEIGHT + _MARGIN
        plots = self._plots(screen.height - bottom - _MARGIN, still)
        height = max(len(plots) * (_LABEL + _PLOT + _GAP), _LABEL) + _PADDING
        screen.rectangles(_MARGIN, bottom, _WIDTH + 2 * _PADDING, height, PANEL, rounding=8)
        self._draw_plots(screen, plots, _Area(_MARGIN + _PADDING, bottom + height, _WIDTH, _PLOT))

    def fill(self, screen: Canvas, still: bool) -> None:
        """As a picture of its own."""
        plots = self._plots(screen.height, still)
        tall = (screen.height - _PADDING) / max(len(plots), 1) - _LABEL - _GAP
        screen.rectangles(0, 0, screen.width, screen.height, PANEL[:7])
        area = _Area(_PADDING, screen.height, screen.width - 2 * _PADDING, min(tall, _TALLEST))
        self._draw_plots(screen, plots, area)

    def _plots(self, room: float, still: bool) -> list[list[str]]:
        """The survivors share a plot, and each measure has its own, as far as they fit."""
        # A paused tick may be one that was skipped or thinned out, and its figures must be exact.
        moment = (self._world.ticks, self._world.declared(Measure)) if still else None
        if moment != self._present[0]:
            self._present = moment, self._gauge.read() if still else {}
        names, factions = list(self.traces.points), self._gauge.factions
        sides = [name for name in names if name in factions][:_MOST_FACTIONS]
        fit = max(int(room - _PADDING) // (_LABEL + _PLOT + _GAP), 1)
        return [*filter(None, [sides]), *([name] for name in names if name not in factions)][:fit]

    def _draw_plots(self, screen: Canvas, plots: list[list[str]], first: _Area) -> None:
        factions, top = self._gauge.factions, first.top - _PADDING / 2
        if not plots:
            text = "No measure has given a number."
            screen.text(text, first.left, top - _LABEL / 2, TEXT_SIZE, DIM, align="left")
        for place, plot in enumerate(plots):
            colours = [
                faction_colour(self._world, factions[name])
                if name in factions
                else COLOURS[place % len(COLOURS)]
                for name in plot
            ]
            area = first._replace(top=top - place * (_LABEL + first.height + _GAP))
            self._draw_plot(screen, plot, colours, area)

    def _draw_plot(self, screen: Canvas, names: list[str], colours: list[str], area: _Area) -> None:
        left, top, width, height = area
        traces = [self.traces.points[name] for name in names]
        olds = [self.earlier.points.get(name, []) for name in names]
        tick, bottom, middle = self._world.ticks, top - _LABEL - height, top - _LABEL / 2
        pasts = [each[: bisect.bisect_right(each, tick, key=itemgetter(0))] for each in traces]
        room = width / len(names)
        for place, (name, past, colour) in enumerate(zip(names, pasts, colours, strict=True)):
            value = spelt_briefly(self._present[1].get(name, past[-1][1] if past else None))
            text = shortened(value if len(names) > 3 else f"{name}  {value}", TEXT_SIZE, room - 6)
            screen.text(text, left + place * room, middle, TEXT_SIZE, colour, align="left")
        if self._present[0] and len(names) == 1 and (was := dict(olds[0]).get(tick)) is not None:
            room -= width_of(text, TEXT_SIZE) + _GAP
            text = shortened(f"was {spelt_briefly(was)}", 11, room)
            screen.text(text, left + width, middle, 11, DIM, align="right")
        screen.rectangles(left, bottom, width, height, BRIGHT, opacity=0.05)
        # Scaled to what lies ahead as well, so that the picture holds still during a scrub.
        arrays = [np.array(each, float).reshape(-1, 2) for each in (*olds, *traces)]
        ticks, values = np.concatenate(arrays).T
        if np.isnan(values).all():
            return
        first, low, high = ticks.min(), np.nanmin(values), np.nanmax(values)
        low = 0 if low >= 0 and (low < high / 2 or len(names) > 1) else low
        lengths, strengths = map(len, (*olds, *pasts)), [FAINT] * len(names) + [1] * len(names)
        for array, length, colour, strength in zip(
            arrays, lengths, colours * 2, strengths, strict=True
        ):
            x = left + width * (array[:length, 0] - first) / max(ticks.max() - first, 1)
            share = (array[:length, 1] - low) / (high - low) if high > low else 0 * x + 0.5
            y = bottom + 2 + (height - 4) * share
            whole = ~np.isnan(y[1:] + y[:-1])
            ends = x[:-1][whole], y[:-1][whole], x[1:][whole], y[1:][whole]
            screen.lines(*ends, _faded(colour, strength), width=1.5)
            if length and strength == 1 and not math.isnan(y[-1]):
                screen.shapes(x[-1], y[-1], 2.5, colour)
        for end, y_of_text in (high, bottom + height - 7), (low, bottom + 7):
            screen.text(spelt_briefly(end), left + 3, y_of_text, 10, DIM, align="left")


def _faded(colour: str, share: float) -> tuple[int, ...]:
    """Mixed with the panel. A translucent line would be bright where its pieces overlap."""
    pairs = zip(rgba(colour)[:3], rgba(PANEL)[:3], strict=True)
    return tuple(round(share * own + (1 - share) * behind) for own, behind in pairs)
