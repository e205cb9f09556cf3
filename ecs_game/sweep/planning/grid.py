"""Every combination of the varied values, each worked out from its number when it is wanted."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ecs_game import InputError
from ecs_game.core.errors import plain
from ecs_game.scenes.places import shortened
from ecs_game.series.csv_cells import CellError, number_in
from ecs_game.sweep.planning.values import as_data, spelt, values_in

MAX_SETTINGS = 100_000
"""Each is checked before the first run, and has a line in the table."""
_LONGEST_VALUE = 10_000


class Axis:
    """A varied key and its values."""

    def __init__(self, key: str, given: str | Iterable[object]) -> None:
        self.key = key
        try:
            self.values = _listed(given)
            self.texts = [spelt(value) for value in self.values]
            _check(self.values, self.texts)
        except InputError as error:
            raise InputError(plain(f"cannot vary {shortened(str(key))}: {error}")) from None
        self.places = {text: place for place, text in enumerate(self.texts)}
        pairs = zip(self.values, self.texts, strict=True)
        self._numbers = {value: text for value, text in pairs if type(value) in (int, float)}

    @property
    def is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self.values)

    def spelling_of(self, cell: str, decimal_mark: str) -> str:
        """Our text for a cell, where a spreadsheet may have written 1 for 1.0 or TRUE for true."""
        if cell in self.places:
            return cell
        if cell.lower() in ("true", "false") and cell.lower() in self.places:
            return cell.lower()
        if (number := number_in(cell, decimal_mark)) is not None:
            if number in self._numbers:
                return self._numbers[number]
            # A spreadsheet shows, and saves, about nine digits.
            near = [t for v, t in self._numbers.items() if math.isclose(v, number, rel_tol=1e-8)]
            if len(near) == 1:
                return near[0]
        raise CellError("is not one of the values that are varied")


class Grid:
    """The settings, numbered with the last key changing fastest. With no keys there is one."""

    def __init__(self, vary: Mapping[str, str | Iterable[object]]) -> None:
        self.axes = [Axis(key, given) for key, given in vary.items()]
        self._size = math.prod(len(axis.values) for axis in self.axes)
        if self._size > MAX_SETTINGS:
            sizes = " x ".join(f"{len(axis.values):,}" for axis in self.axes)
            raise InputError(
                f"the grid has {sizes} = {self._size:,} settings, and a sweep takes at most "
                f"{MAX_SETTINGS:,}; vary fewer keys or use larger steps"
            )

    def __len__(self) -> int:
        return self._size

    def settings(self, number: int) -> dict[str, Any]:
        return {axis.key: axis.values[place] for axis, place in self._places(number)}

    def texts(self, number: int) -> list[str]:
        return [axis.texts[place] for axis, place in self._places(number)]

    def number_of(self, texts: Sequence[str]) -> int:
        """The setting that is spelt so, or a KeyError."""
        number = 0
        for axis, text in zip(self.axes, texts, strict=True):
            number = number * len(axis.values) + axis.places[text]
        return number

    def _places(self, number: int) -> list[tuple[Axis, int]]:
        places = []
        for axis in reversed(self.axes):
            number, place = divmod(number, len(axis.values))
            places.append((axis, place))
        return places[::-1]


def _listed(given: str | Iterable[object]) -> list[Any]:
    if isinstance(given, str):
        return values_in(given, MAX_SETTINGS)
    if not isinstance(given, Iterable) or isinstance(given, Mapping):
        raise InputError(f"give a list of values, not {shortened(repr(given))}")
    values = [as_data(value) for value in itertools.islice(given, MAX_SETTINGS + 1)]
    # A set's order changes from one process to the next, and would make this another sweep.
    return sorted(values, key=spelt) if isinstance(given, set | frozenset) else values


def _check(values: list[Any], texts: list[str]) -> None:
    if not values:
        raise InputError("it has no values")
    if len(values) > MAX_SETTINGS:
        raise InputError(f"it has more than {MAX_SETTINGS:,} values")
    seen = set()
    for value, text in zip(values, texts, strict=True):
        if len(text) > _LONGEST_VALUE:
            raise InputError(f"a value is longer than {_LONGEST_VALUE:,} characters")
        # By value, since 1 and 1.0 are the same setting.
        if (same := value if type(value) in (int, float) else text) in seen:
            raise InputError(f"{shortened(text)} is given twice")
        seen.add(same)
