"""The grid. Its methods for one agent are written in the language of compiled systems."""

import operator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ecs_game.core.arrays import Array, Ints, is_whole
from ecs_game.core.compiler.marks import in_python, rehearsal_of
from ecs_game.core.errors import MissingError, warn
from ecs_game.core.layers import as_layer, first_loss
from ecs_game.core.running.holders import HoldsEntities
from ecs_game.core.storage.table import as_ids
from ecs_game.grids.occupants import CELL, NEXT, Occupants

MAX_CELLS = 100_000_000


@dataclass(eq=False)
class Grid(HoldsEntities):
    """A resource, or part of one: `width` by `height` cells. With `single`, one entity a cell.

    Every change is seen at once. A despawned entity leaves the grid when it leaves the world.
    """

    width: int
    height: int
    wrap: bool = False
    single: bool = False
    layers: dict[str, Array] = field(init=False, repr=False)
    _occupants: Occupants = field(init=False, repr=False)

    def __post_init__(self) -> None:
        for name in "width", "height":
            size = getattr(self, name)
            if not is_whole(size, 1):
                raise ValueError(f"Grid.{name} must be a whole number, 1 or more, not {size!r}")
            setattr(self, name, operator.index(size))
        if (cells := self.width * self.height) > MAX_CELLS:
            raise ValueError(f"a grid has at most {MAX_CELLS:,} cells, not {cells:,}")
        self.wrap, self.single = bool(self.wrap), bool(self.single)
        self.layers, self._occupants = {}, Occupants(cells)
        self._seek_world()

    # Layers

    def add_layer(
        self, name: str, values: ArrayLike = 0.0, dtype: DTypeLike | None = None
    ) -> Array:
        """Make a layer from one value for all cells, or a copy of an array indexed `[y, x]`."""
        given, shape = np.asarray(values, dtype), (self.height, self.width)
        if given.ndim and given.shape != shape:
            raise ValueError(
                f"the layer {name} must have shape (height, width), {shape}, not {given.shape}"
            )
        if given.dtype.kind not in "biuf":
            raise TypeError(f"the layer {name} must hold numbers or bools, not {given.dtype}")
        self.layers[name] = as_layer(np.full(shape, given))
        _warn_of_loss(name, given, values)
        return self.layers[name]

    def __getitem__(self, name: str) -> Array:
        """The live array of a layer, indexed `[y, x]`."""
        if name not in self.layers:
            raise MissingError(f"the grid has no layer {name}; make it with grid.add_layer")
        return self.layers[name]

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        """Write over a layer's values, so that `grid["grass"] -= 1` works."""
        layer = self[name]
        _warn_of_loss(name, layer, values)
        np.asarray(layer)[...] = values

    # One entity

    def __contains__(self, entity: int) -> bool:
        """Whether an entity stands on the grid."""
        return self._occupants.find(entity) != 0

    def move(self, entity: int, x: int, y: int) -> None:
        """Put an entity in a cell, whether or not it was on the grid. If it is gone, do nothing."""
        occupants = self._occupants
        cell, record = self._cell(x, y), occupants.find(entity)
        if not record and entity <= self._world_roster.newest_gone and self._is_gone(entity):
            return
        if self.single and int(occupants.first[cell]) not in (0, record):
            raise ValueError(f"the cell ({x}, {y}) is taken, and this grid holds one entity a cell")
        if record:
            occupants.unlink(record)
            occupants.link(record, cell)
        elif entity > 0:
            occupants.enter(entity, cell)
        else:
            raise ValueError(f"{entity} is not an entity's id")

    def remove(self, entity: int) -> None:
        """Take an entity off the grid. Doing it again does nothing."""
        record = self._occupants.find(entity)
        if record:
            self._occupants.leave(record)

    def cell_of(self, entity: int) -> tuple[int, int]:
        """The `(x, y)` at which an entity stands."""
        record = self._occupants.find(entity)
        if not record:
            raise MissingError(f"entity {entity} is not on the grid; put it there with grid.move")
        cell = int(self._occupants.records[record, CELL])
        y = cell // self.width
        return cell - y * self.width, y

    # One cell

    def inside(self, x: int, y: int) -> bool:
        """Whether there is such a cell. On a grid that wraps, there always is."""
        return self.wrap or (0 <= x < self.width and 0 <= y < self.height)

    def is_empty(self, x: int, y: int) -> bool:
        """Whether nobody stands in a cell."""
        return int(self._occupants.first[self._cell(x, y)]) == 0

    def at(self, x: int, y: int) -> list[int]:
        """The entities in a cell, the latest arrival first."""
        found: list[int] = []
        self._gather(self._cell(x, y), found)
        return found

    def neighbourhood(
        self, x: int, y: int, radius: int = 1, diamond: bool = False, centre: bool = False
    ) -> list[tuple[int, int]]:
        """The `(x, y)` of each cell in the square or diamond around a cell, once, row by row."""
        x, y = self._wrapped(x, y)
        left, right = self._span(x, radius, self.width)
        low, high = self._span(y, radius, self.height)
        cells: list[tuple[int, int]] = []
        for dy in range(low, high + 1):
            for dx in range(left, right + 1):
                if _belongs(dx, dy, radius, diamond, centre):
                    cells.append((_folded(x + dx, self.width), _folded(y + dy, self.height)))
        return cells

    def neighbours(
        self, x: int, y: int, radius: int = 1, diamond: bool = False, centre: bool = False
    ) -> list[int]:
        """The entities in the cells of `neighbourhood`."""
        x, y = self._wrapped(x, y)
        left, right = self._span(x, radius, self.width)
        low, high = self._span(y, radius, self.height)
        if self.single and not diamond and x + left >= 0 and x + right < self.width:
            return self._in_box(x, y, left, right, low, high, centre)
        found: list[int] = []
        for dy in range(low, high + 1):
            row = _folded(y + dy, self.height) * self.width
            for dx in range(left, right + 1):
                if _belongs(dx, dy, radius, diamond, centre):
                    self._gather(row + _folded(x + dx, self.width), found)
        return found

    def random_neighbour(
        self, rng: np.random.Generator, x: int, y: int, radius: int = 1, diamond: bool = False
    ) -> tuple[int, int]:
        """One cell of `neighbourhood`, empty or not, or the cell itself if there is no other."""
        x, y = self._wrapped(x, y)
        left, right = self._span(x, radius, self.width)
        low, high = self._span(y, radius, self.height)
        across = right - left + 1
        others, own = across * (high - low + 1) - 1, -low * across - left
        while others:
            drawn = int(rng.integers(0, others))
            if drawn >= own:
                drawn += 1
            row = drawn // across
            dx, dy = left + drawn - row * across, low + row
            if _belongs(dx, dy, radius, diamond, False):
                return _folded(x + dx, self.width), _folded(y + dy, self.height)
        return x, y

    def random_empty(self, rng: np.random.Generator) -> tuple[int, int]:
        """The `(x, y)` of an empty cell, at the same cost however few there are."""
        occupants = self._occupants
        if occupants.empty_count < 0:
            occupants.list_empties()
        if not occupants.empty_count:
            raise ValueError("the grid has no empty cell")
        cell = int(occupants.empties[int(rng.integers(0, occupants.empty_count))])
        y = cell // self.width
        return cell - y * self.width, y

    # Many at once

    def move_many(self, entities: ArrayLike, x: ArrayLike, y: ArrayLike) -> None:
        """As `move` for an array of entities, all together, so that two may swap cells."""
        ids = _ids(entities)
        columns, rows = np.broadcast_to(x, ids.shape), np.broadcast_to(y, ids.shape)
        if len(ids) and not (columns.dtype.kind in "iu" and rows.dtype.kind in "iu"):
            raise TypeError("a cell's x and y are whole numbers; round them with .astype(int)")
        columns, rows = columns.astype(np.int64), rows.astype(np.int64)
        outside = (columns < 0) | (columns >= self.width) | (rows < 0) | (rows >= self.height)
        if outside.any():
            self._wrapped(int(columns[outside][0]), int(rows[outside][0]))
        ids, cells = self._present(ids, rows % self.height * self.width + columns % self.width)
        if self.single:
            holders = self._occupants.entities[self._occupants.first[cells]]
            taken = np.append(cells[(holders != 0) & ~np.isin(holders, ids)], _repeats(cells))
            if len(taken):
                place = int(taken[0] % self.width), int(taken[0] // self.width)
                raise ValueError(
                    f"the cell {place} is taken, and this grid holds one entity a cell"
                )
        self._place(ids, cells)

    def scatter(self, rng: np.random.Generator, entities: ArrayLike) -> None:
        """Put entities in random cells: with `single`, in empty ones, or if need be their own."""
        ids = _ids(entities)
        if self.single:
            holders = self._occupants.entities[self._occupants.first]
            if len(ids) > len(empty := np.flatnonzero(holders == 0)):
                empty = np.flatnonzero((holders == 0) | np.isin(holders, ids))
            if len(ids) > len(empty):
                raise ValueError(f"{len(ids):,} entities do not fit in {len(empty):,} empty cells")
            cells = rng.permutation(empty)[: len(ids)]
        else:
            cells = rng.integers(0, self.width * self.height, len(ids))
        self._place(*self._present(ids, cells))

    def cells_of(self, entities: ArrayLike) -> tuple[Ints, Ints]:
        """The arrays `x` and `y` for an array of entities."""
        ids = np.atleast_1d(as_ids(entities))
        records = self._occupants.find_many(ids)
        if not records.all():
            self.cell_of(int(ids[records.argmin()]))
        y, x = np.divmod(self._occupants.records[records, CELL].astype(np.int64), self.width)
        return x, y

    def entities(self) -> Ints:
        """Everyone on the grid, oldest first."""
        ids = self._occupants.entities
        return np.sort(ids[ids != 0])

    def counts(self) -> Array:
        """A new array, indexed `[y, x]`, of how many entities stand in each cell."""
        cells = self._occupants.records[self._occupants.entities != 0, CELL]
        return np.bincount(cells, minlength=self.width * self.height).reshape(self.height, -1)

    def forget(self, entities: Ints) -> None:
        """As `remove`, for an array of entities."""
        self._occupants.leave_many(entities)

    def _forget(self, entity: int) -> None:
        if record := self._occupants.find(entity):
            self._occupants.leave(record)

    @in_python
    def _is_gone(self, entity: int) -> bool:
        return self._seek_world().is_gone(int(entity))

    def _present(self, ids: Ints, cells: Ints) -> tuple[Ints, Ints]:
        gone = self._seek_world().are_gone(ids)
        return ids[~gone], cells[~gone]

    def _place(self, ids: Ints, cells: Ints) -> None:
        if len(here := ids[self._occupants.find_many(ids) != 0]):
            self.forget(here)
        self._occupants.enter_many(ids, cells)

    def _wrapped(self, x: int, y: int) -> tuple[int, int]:
        if isinstance(x, float) or isinstance(y, float):
            raise TypeError(f"a cell's x and y are whole numbers, not ({x}, {y}); use int()")
        if 0 <= x < self.width and 0 <= y < self.height:
            return x, y
        if not self.wrap:
            raise IndexError(
                f"({x}, {y}) is outside the grid of {self.width} by {self.height} cells"
            )
        return x % self.width, y % self.height

    def _cell(self, x: int, y: int) -> int:
        x, y = self._wrapped(x, y)
        return y * self.width + x

    def _span(self, centre: int, radius: int, size: int) -> tuple[int, int]:
        """The least and the greatest offset along one axis, so that no cell comes twice."""
        if radius < 0:
            raise ValueError(f"radius must be 0 or more, not {radius}")
        if self.wrap:
            return -min(radius, (size - 1) // 2), min(radius, size // 2)
        return -min(radius, centre), min(radius, size - 1 - centre)

    def _in_box(
        self, x: int, y: int, left: int, right: int, low: int, high: int, centre: bool
    ) -> list[int]:
        """The usual case of `neighbours`, written so that the CPU has no choice to guess."""
        first, entities = self._occupants.first, self._occupants.entities
        found, count = [0] * ((right - left + 1) * (high - low + 1)), 0
        own = -1 if centre else y * self.width + x
        for dy in range(low, high + 1):
            middle = _folded(y + dy, self.height) * self.width + x
            for cell in range(middle + left, middle + right + 1):
                found[count] = entity = int(entities[int(first[cell])])
                count += (entity != 0) & (cell != own)
        del found[count:]
        return found

    def _gather(self, cell: int, found: list[int]) -> None:
        record = int(self._occupants.first[cell])
        while record:
            found.append(int(self._occupants.entities[record]))
            record = int(self._occupants.records[record, NEXT])


@rehearsal_of(Grid)
def _rehearse(_: object) -> None:
    occupants, one = Occupants(1), np.ones(1, np.int64)
    occupants.enter_many(one, one - 1)
    occupants.enter_many(np.arange(2, 258), np.zeros(256, np.int64))  # It has to grow.
    occupants.leave_many(one)


def _belongs(dx: int, dy: int, radius: int, diamond: bool, centre: bool) -> bool:
    return (centre or dx != 0 or dy != 0) and not (diamond and abs(dx) + abs(dy) > radius)


def _folded(place: int, size: int) -> int:
    """As `place % size`, for a place less than one size outside, without a division."""
    return place + size if place < 0 else place - size if place >= size else place


def _warn_of_loss(name: str, layer: Array, values: ArrayLike) -> None:
    if values is not layer and (loss := first_loss(layer.dtype, values)):
        warn(
            f"the layer {name} holds {layer.dtype}, so {loss[0]} becomes {loss[1]}; "
            f'round the values first, or make it with add_layer("{name}", 0.0)'
        )


def _ids(entities: ArrayLike) -> Ints:
    ids = np.atleast_1d(as_ids(entities))
    if len(ids) and ids.min() < 1:
        raise ValueError(f"{ids.min()} is not an entity's id")
    if len(twice := _repeats(ids)):
        raise ValueError(f"entity {twice[0]} is given twice")
    return ids


def _repeats(values: Ints) -> Ints:
    ordered = np.sort(values)
    return np.compress(ordered[1:] == ordered[:-1], ordered[1:])
