"""Reading a world's measures: once, or again and again as it ticks."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ecs_game import InputError, Measure, World
from ecs_game.core import tooling
from ecs_game.core.arrays import is_whole
from ecs_game.core.values.copying import copied
from ecs_game.runs.summary import survivors

Reading: TypeAlias = int | float | str | None

TICK = "tick"
IN_A_MEASURE = "in the measure"
MOST_FACTIONS = 64
"""With a column for each, 100,000 factions of one would make a series useless."""


class Gauge:
    """Reads the survivors of each faction, and then the declared measures.

    A world that has neither gives its number of entities.
    """

    def __init__(self, world: World, forgiving: bool = False) -> None:
        """If `forgiving`, a measure that raises gives None: it may be meant for a run's end."""
        self._world, self._forgiving = world, forgiving
        self.factions: dict[str, str] = {}
        """Those met so far, by column. One that has left the world reads 0."""
        self.counts_entities: bool | None = None
        """Settled by the first reading."""

    def read(self) -> dict[str, Reading]:
        world = self._world
        measures = world.declared(Measure)
        names = [m.name for m in measures] if self._forgiving else measure_names(measures, [TICK])
        alive = survivors(world)
        if self.counts_entities is None:
            self.counts_entities = not (measures or alive)
        found: dict[str, Reading] = {"entities": len(world)} if self.counts_entities else {}
        if room := MOST_FACTIONS - len(self.factions):
            new = sorted(alive.keys() - self.factions.values(), key=lambda n: (-alive[n], n))
            for name in sorted(new[:room]):
                self.factions[f"{name} alive" if name in (TICK, *names, *found) else name] = name
        found.update((column, alive.get(name, 0)) for column, name in self.factions.items())
        return found | read(world, measures, as_reading, self._forgiving)


def measure_names(measures: Iterable[Measure], taken: Iterable[str]) -> list[str]:
    names = [measure.name for measure in measures]
    for name in names:
        if name in taken or names.count(name) > 1:
            raise InputError(f"a measure cannot be called {name!r}, since another column is")
    return names


def read(
    world: World,
    measures: Iterable[Measure],
    convert: Callable[[object], Any],
    forgiving: bool = False,
) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with tooling.spare_randomness(world):
        for measure in measures:
            try:
                found[measure.name] = convert(measure.read(world))
            except Exception as error:
                if not forgiving:
                    error.add_note(f"{IN_A_MEASURE} {measure.name}")
                    raise
                found[measure.name] = None
    return found


def as_reading(value: Any) -> Reading:
    if value is None or type(value) in (int, float):
        return value  # type: ignore[no-any-return]
    if isinstance(value, str):
        return str(value)
    # True and False become 1 and 0, so that their mean is a share.
    if isinstance(value, numbers.Integral | np.bool_):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    raise TypeError(f"a measure is a number, a bool, text or None, not {type(value).__name__}")


def spelt_briefly(value: Reading) -> str:
    if value is None or value != value:
        return "-"
    if isinstance(value, str):
        return value
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def collect(
    world: World, every: int, functions: Mapping[str, Callable[[World], object]]
) -> dict[str, list[Any]]:
    """What `World.collect` does."""
    require_interval(every)
    given = [Measure(name, function) for name, function in functions.items()]
    names = measure_names(given or world.declared(Measure), [TICK])
    series: dict[str, list[Any]] = {name: [] for name in (TICK, *names)}
    gauge, latest = Gauge(world), None

    def add_row() -> None:
        nonlocal latest
        if world.ticks == latest or world.ticks % every:
            return
        row = read(world, given, _kept) if given else gauge.read()
        for name in row:
            if name not in series:
                series[name] = [0 if name in gauge.factions else None] * len(series[TICK])
        row[TICK], length = world.ticks, len(series[TICK])
        try:
            for name, column in series.items():
                column.append(row.get(name))
            latest = row[TICK]
        except BaseException:
            # Ctrl-C must not leave columns of different lengths.
            for column in series.values():
                del column[length:]
            raise

    tooling.between_ticks(world).append(add_row)
    return series


def require_interval(every: object, name: str = "every") -> None:
    if not is_whole(every, 1):
        raise InputError(f"{name} is a whole number of ticks, 1 or more, not {every!r}")


def _kept(value: object) -> object:
    """A copy, since a column or a component would go on changing."""
    return value.item() if isinstance(value, np.generic) else copied(value)
