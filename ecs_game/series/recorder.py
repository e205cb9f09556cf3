"""A run's measures, tick by tick: written to a CSV file as they come, and kept for a plot."""

import mmap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from ecs_game import World
from ecs_game.core.atomic import naming_failures, replacing, require_writable
from ecs_game.series.csv_cells import as_line, cell_of, measure_cell
from ecs_game.series.measuring import TICK, Gauge, Reading, require_interval
from ecs_game.series.traces import Traces


class Series:
    """It has the first tick, the last, and each multiple of `every`. It follows a rewind."""

    def __init__(self, path: Path | None, every: int = 1) -> None:
        require_interval(every)
        if path:
            require_writable(path)
        self._file, self._every = path and _File(path), every
        self.world: World | None = None
        self._latest = -1
        self.traces = Traces()

    def note(self, world: World) -> None:
        """Call at the start and after each new tick. Another world starts the series again."""
        if world is not self.world:
            self.world, self.gauge = world, Gauge(world)
            self._add(world.ticks, since=0)
        elif world.ticks % self._every == 0:
            self._add(world.ticks, since=world.ticks)
        elif world.ticks <= self._latest:
            self._forget_from(world.ticks)

    __call__ = note

    def draft(self, world: World) -> "Draft":
        return Draft(world, self._every)

    def adopt(self, draft: "Draft") -> None:
        """Start again, with what the draft has gathered of its world."""
        self.world, self.gauge = draft.world, draft.gauge
        for number, (tick, readings) in enumerate(draft.rows):
            self._add(tick, tick if number else 0, readings)

    def finish(self) -> None:
        """End on the tick that the world is at."""
        if self.world:
            self._add(self.world.ticks, since=self.world.ticks)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _add(self, tick: int, since: int, readings: dict[str, Reading] | None = None) -> None:
        readings = self.gauge.read() if readings is None else readings
        if since <= self._latest:
            self._forget_from(since)
        self._latest = tick
        self.traces.add(tick, readings)
        if self._file:
            self._file.add(tick, readings, self.gauge)

    def _forget_from(self, tick: int) -> None:
        self.traces.forget_after(tick - 1)
        self._latest = self._file.forget_from(tick) if self._file else tick - 1


class Draft:
    """The rows of a run that may yet be given up, and so must not touch the file."""

    def __init__(self, world: World, every: int) -> None:
        self.world, self.gauge, self._every = world, Gauge(world), every
        self.rows = [(world.ticks, self.gauge.read())]

    def note(self) -> None:
        if self.world.ticks % self._every == 0:
            self.rows.append((self.world.ticks, self.gauge.read()))


class _File:
    """Nothing is written, or overwritten, until there is a first row."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._names: dict[str, None] = {}
        self._open: BinaryIO | None = None

    def add(self, tick: int, readings: dict[str, Reading], gauge: Gauge) -> None:
        try:
            if not (self._open and readings.keys() <= self._names.keys()):
                self._widen([name for name in readings if name not in self._names], gauge)
            assert self._open
            self._open.write(series_line({TICK: tick} | readings, self._names).encode())
            self._open.flush()
        except OSError:
            with naming_failures(self._path):
                raise

    def forget_from(self, tick: int) -> int:
        """Drop the rows of this tick and later ones. Return the tick of the last that is left."""
        assert self._open
        with mmap.mmap(self._open.fileno(), 0, access=mmap.ACCESS_READ) as text:
            end, last = len(text), -1
            while start := text.rfind(b"\n", 0, end - 1) + 1:
                if (last := int(text[start:end].partition(b",")[0])) < tick:
                    break
                end, last = start, -1
        self._open.truncate(end)
        return last

    def close(self) -> None:
        if self._open:
            with naming_failures(self._path):
                self._open.close()

    def _widen(self, names: list[str], gauge: Gauge) -> None:
        """Start the file, or give it the columns of a late faction or measure."""
        self._names |= dict.fromkeys(names)
        padding = b"".join(b",0" if name in gauge.factions else b"," for name in names) + b"\n"
        with replacing(self._path) as temporary, temporary.open("wb") as wider:
            wider.write(as_line([TICK, *map(cell_of, self._names)]).encode())
            if self._open:
                with self._open as narrow:
                    narrow.seek(0)
                    narrow.readline()
                    wider.writelines(line[:-1] + padding for line in narrow)
        self._open = self._path.open("a+b")


def series_line(
    row: Mapping[str, Reading],
    columns: Iterable[str],
    before: Iterable[str] = (),
    after: Iterable[str] = (),
) -> str:
    """A tick and its readings. A sweep's file has the cells that name the run around them."""
    return as_line([*before, *(measure_cell(row.get(name)) for name in (TICK, *columns)), *after])
