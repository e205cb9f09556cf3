"""What stands where, read from the colours of the map's legend."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ecs_game import Bools
from ecs_game.components import Terrain


class Kind(StrEnum):
    ROAD = "tan"
    PAVING = "dimgrey"
    GATEWAY = "grey"
    BRIDGE = "peru"
    WHEAT = "goldenrod"
    WATER = "steelblue"
    WALL = "darkgrey"
    TOWER = "lightgrey"
    KEEP = "slategrey"
    HOUSE = "sienna"
    TREE = "darkgreen"


@dataclass(frozen=True)
class Plan:
    """Equal for equal maps, so that what is painted from one can be kept."""

    cell: float
    shape: tuple[int, int]
    palette: tuple[str, ...]
    paint: bytes

    @classmethod
    def of(cls, terrain: Terrain) -> "Plan":
        shape = terrain.height, terrain.width
        return cls(terrain.cell, shape, tuple(terrain.palette), terrain.paint.tobytes())

    def cells(self, *kinds: Kind) -> Bools:
        wanted = np.array([colour in kinds for colour in self.palette])
        return wanted[np.frombuffer(self.paint, np.uint16).reshape(self.shape)]

    def blocks(self, kind: Kind) -> Iterator[tuple[float, float, float, float]]:
        """The left, bottom, width and height of each rectangle of a kind, in metres."""
        cells = np.pad(self.cells(kind), 1)
        corners = cells[1:, 1:] & ~cells[:-1, 1:] & ~cells[1:, :-1]
        for y, x in np.argwhere(corners).tolist():
            width, height = int(cells[y + 1, x + 1 :].argmin()), int(cells[y + 1 :, x + 1].argmin())
            yield x * self.cell, y * self.cell, width * self.cell, height * self.cell
