"""A map of costs, with its walls and its picture. `ecs_game.components` exports it."""

import hashlib
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecs_game import Floats, Ints, in_python
from ecs_game.core.compiler.marks import rehearsal_of
from ecs_game.paths.fields import distances, rehearse_search
from ecs_game.paths.scenery import Tiles as Tiles
from ecs_game.paths.sight import line_of_sight

if TYPE_CHECKING:
    from ecs_game.components import Bounds

Cell: TypeAlias = tuple[int, int]

MAX_MAP_CELLS = 2048 * 2048
LEAST_COST = 0.01
_WIDEST = 0.45
"""In cells, the largest radius that walls respect, so that any body fits a gate one cell wide."""
_NARROWEST = 1e-6


@dataclass(eq=False, init=False, repr=False)
class Terrain:
    """A resource: square cells of side `cell` metres, from (0, 0). `cost` is indexed `[y, x]`.

    A cost of 1 is open ground, 3 is crossed at a third of the speed, and `inf` is a wall.
    """

    cell: float
    width: int
    height: int
    """In cells."""
    stamp: int
    """Differs after every change, so whatever is worked out from the map can be kept by it."""
    tiles: Tiles | None
    palette: list[str]
    """The colours in use. The first two are "": as the map came, and according to the cost."""
    _cost: Floats
    _cover: NDArray[np.float32]
    """`inf` where a wall stops shots."""
    _paint: NDArray[np.uint16]
    _barred: dict[Cell, tuple[bool, float, bool]]
    """For each barrier's cell: whether it blocks shots, and the cost and cover beneath it."""

    def __init__(self, cost: ArrayLike, cell: float = 1.0, tiles: Tiles | None = None) -> None:
        if len(shape := np.shape(cost)) != 2 or not 0 < math.prod(shape) <= MAX_MAP_CELLS:
            raise ValueError(
                f"a Terrain takes costs indexed [y, x], of 1 to {MAX_MAP_CELLS:,} cells, "
                f"not an array of shape {shape}"
            )
        if not 0 < cell < math.inf:
            raise ValueError(f"Terrain.cell must be a finite number above 0, not {cell!r}")
        self.cell, self.height, self.width, self.tiles = float(cell), shape[0], shape[1], tiles
        self._cost = _checked(cost)
        self._cover = np.where(self._cost == math.inf, math.inf, 0).astype(np.float32)
        self._paint, self.palette, self._barred = np.zeros(shape, np.uint16), ["", ""], {}
        self.stamp = 0
        self._restamp(shape, self._cost, *(tiles._parts() if tiles else []))

    def __repr__(self) -> str:
        return f"<Terrain of {self.width} by {self.height} cells of {self.cell:g} m>"

    @property
    def cost(self) -> Floats:
        """Each cell's cost, to read or to pass to `ecs_game.paths`. Change it with `set_cell`."""
        return _read_only(self._cost)

    @property
    def paint(self) -> NDArray[np.uint16]:
        """Each cell's place in `palette`."""
        return _read_only(self._paint)

    @property
    def blocks_shots(self) -> NDArray[np.bool_]:
        """A new array of the cells that stop shots."""
        return np.isinf(self._cover)

    @property
    def barriers(self) -> list[Cell]:
        """The cells that are walls because a `Barrier` stands in them."""
        return list(self._barred)

    @property
    def bounds(self) -> "Bounds":
        """The `Bounds` that fit it."""
        from ecs_game.components import Bounds  # That package imports this module.

        return Bounds(self.width * self.cell, self.height * self.cell)

    def cell_at(self, x: float, y: float) -> Cell:
        """The cell of a point in metres, or the nearest cell if it is off the map."""
        return (
            int(min(max(x / self.cell, 0.0), self.width - 1.0)),
            int(min(max(y / self.cell, 0.0), self.height - 1.0)),
        )

    def centre(self, x: int, y: int) -> tuple[float, float]:
        """The middle of a cell, in metres."""
        return (x + 0.5) * self.cell, (y + 0.5) * self.cell

    def cost_of(self, x: int, y: int) -> float:
        """A cell's cost. All round the map is wall."""
        if 0 <= x < self.width and 0 <= y < self.height:
            return float(self._cost[y, x])
        return math.inf

    def cost_at(self, x: float, y: float) -> float:
        """As `cost_of`, for a point in metres."""
        across, up = x / self.cell, y / self.cell
        if 0 <= across < self.width and 0 <= up < self.height:
            return float(self._cost[int(up), int(across)])
        return math.inf

    def clear_shot(self, x: float, y: float, to_x: float, to_y: float) -> bool:
        """Whether no wall that blocks shots lies between the cells of two points."""
        return line_of_sight(self._cover, self.cell_at(x, y), self.cell_at(to_x, to_y))

    def standing_place(self, x: float, y: float, radius: float) -> tuple[float, float]:
        """The nearest point at which a body stands clear of the walls."""
        margin = min(max(radius, _NARROWEST * self.cell), _WIDEST * self.cell)
        column, row = self.cell_at(x, y)
        buried = self.cost_at(x, y) == math.inf
        if buried:
            column, row = self._nearest_open(x, y)
        left, low = column * self.cell + margin, row * self.cell + margin
        right, high = (column + 1) * self.cell - margin, (row + 1) * self.cell - margin
        safe_x, safe_y = min(max(x, left), right), min(max(y, low), high)
        if buried:
            return safe_x, safe_y
        dx, dy = 1 if x > right else -1, 1 if y > high else -1
        if self.cost_of(column + dx, row) == math.inf:
            x = safe_x
        if self.cost_of(column, row + dy) == math.inf:
            y = safe_y
        if self.cost_of(column + dx, row + dy) == math.inf and x != safe_x and y != safe_y:
            corner_x, corner_y = safe_x + dx * margin, safe_y + dy * margin
            # Never quite 0, which would leave it on the line between two cells.
            gap_x = max(abs(x - corner_x), _NARROWEST * margin)
            gap_y = max(abs(y - corner_y), _NARROWEST * margin)
            stretch = margin / math.sqrt(gap_x * gap_x + gap_y * gap_y)
            if stretch > 1:
                x, y = corner_x - dx * gap_x * stretch, corner_y - dy * gap_y * stretch
        return x, y

    def set_cell(
        self,
        x: ArrayLike,
        y: ArrayLike,
        cost: float,
        blocks_shots: bool = True,
        colour: str | None = "",
    ) -> None:
        """Change a cell, or arrays of them. Only a wall can block shots.

        With no `colour` it is drawn according to its cost, and with None it looks as it did.
        """
        columns, rows = self._indices(np.stack(np.broadcast_arrays(x, y), -1).reshape(-1, 2))
        self._cost[rows, columns] = _checked(cost)
        self._cover[rows, columns] = math.inf if blocks_shots and cost == math.inf else 0
        if colour is not None:
            if colour not in self.palette:
                self.palette.append(colour)
            self._paint[rows, columns] = self.palette.index(colour, 1)
        self._restamp(columns, rows, float(cost), bool(blocks_shots), str(colour))

    def set_barriers(self, cells: dict[Cell, bool]) -> None:
        """Wall these cells, blocking shots if True, and put back those walled before and not now.

        `terrain` does this every tick, for the entities with a `Barrier`.
        """
        if not self._is_barred_as(cells):
            self._move_barriers(cells)

    def _is_barred_as(self, cells: dict[Cell, bool]) -> bool:
        for (x, y), (blocks, _, _) in self._barred.items():
            if cells.get((x, y)) != blocks or self.cost_of(x, y) < math.inf:
                return False
        return len(cells) == len(self._barred)

    @in_python
    def _move_barriers(self, cells: dict[Cell, bool]) -> None:
        for (x, y), (blocks, cost, covered) in list(self._barred.items()):
            # `set_cell` may have changed the ground beneath it since.
            intact = self._cost[y, x] == math.inf
            if cells.get((x, y)) != blocks or not intact:
                del self._barred[x, y]
                if intact:
                    self.set_cell(x, y, cost, covered, None)
        for (x, y), blocks in cells.items():
            if (x, y) not in self._barred:
                self._barred[x, y] = blocks, self.cost_of(x, y), bool(self._cover[y, x])
                self.set_cell(x, y, math.inf, blocks, None)

    def would_seal(
        self, walls: Iterable[Cell], starts: Iterable[Cell], goals: Iterable[Cell]
    ) -> bool:
        """Whether new walls would leave any of `starts`, which has a way to a goal, without one."""
        trial, goals = self._cost.copy(), list(goals)
        x, y = self._indices(starts)
        trial[self._indices(walls)[::-1]] = math.inf
        cut_off = (distances(trial, goals)[y, x] == math.inf) | (trial[y, x] == math.inf)
        return bool(
            cut_off.any() and (distances(self._cost, goals)[y, x][cut_off] < math.inf).any()
        )

    def _indices(self, cells: Iterable[Cell] | NDArray[Any]) -> tuple[Ints, Ints]:
        given = cells if isinstance(cells, np.ndarray) else np.array(list(cells))
        if given.size and (given.shape[1:] != (2,) or given.dtype.kind not in "iu"):
            raise TypeError(
                "each cell is an (x, y) of whole numbers; cell_at gives that of a point"
            )
        pairs = given.reshape(-1, 2).astype(np.int64)
        if len(outside := pairs[((pairs < 0) | (pairs >= (self.width, self.height))).any(axis=1)]):
            cell = tuple(outside[0].tolist())
            raise IndexError(f"{cell} is outside the map of {self.width} by {self.height} cells")
        return pairs[:, 0], pairs[:, 1]

    def _nearest_open(self, x: float, y: float) -> Cell:
        """Searched ring by ring. On a map of nothing but wall, it is the point's own cell."""
        column, row = self.cell_at(x, y)
        across = min(max(x / self.cell, 0.0), float(self.width))
        up = min(max(y / self.cell, 0.0), float(self.height))
        best, best_x, best_y = math.inf, column, row
        for ring in range(max(self.width, self.height)):
            if ring and best <= (ring - 1) * (ring - 1):
                break
            for dy in range(max(-ring, -row), min(ring + 1, self.height - row)):
                for dx in range(-ring, ring + 1, 1 if abs(dy) == ring else 2 * ring):
                    gap_x = max(abs(column + dx + 0.5 - across) - 0.5, 0.0)
                    gap_y = max(abs(row + dy + 0.5 - up) - 0.5, 0.0)
                    gap = gap_x * gap_x + gap_y * gap_y
                    if gap < best and self.cost_of(column + dx, row + dy) < math.inf:
                        best, best_x, best_y = gap, column + dx, row + dy
        return best_x, best_y

    def _restamp(self, *parts: Any) -> None:
        state = hashlib.blake2b(self.stamp.to_bytes(8), digest_size=7)
        for part in parts:
            state.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
        self.stamp = int.from_bytes(state.digest())


rehearsal_of(Terrain)(rehearse_search)  # For `would_seal`.


def _checked(cost: ArrayLike) -> Floats:
    if np.asarray(cost).dtype == bool:
        raise TypeError("costs are numbers; from an array of walls: np.where(walls, np.inf, 1)")
    values: Floats = np.array(cost, np.float64, order="C")
    if not values.min() >= LEAST_COST:
        raise ValueError(f"a cost is {LEAST_COST} or more, or inf for a wall, not {values.min()}")
    return values


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
