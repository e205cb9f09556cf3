"""Where things are in the window. The look draws these boxes, and clicks are tested on them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ecs_game.turns.display import Cell, Display, arrange
from ecs_game.turns.game import Offer

WIDTH, HEIGHT = 1256, 744
"""At the window's first size, a unit is a pixel."""


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def top(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.top

    def inset(self, by: float) -> "Box":
        return Box(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)


STAGE = Box(24, 24, 840, 596)
PANEL = Box(892, 24, 340, 696)
SEATS = Box(908, 574, 308, 100)
BUTTONS = Box(908, 216, 308, 276)
NOTES = Box(912, 36, 300, 168)
_LARGEST_CELL, _TALLEST_BUTTON = 190, 50


class Layout:
    """The boxes of one turn."""

    def __init__(self, display: Display, offers: Sequence[Offer], idle_cells: bool = False) -> None:
        """With `idle_cells`, a move that would do nothing has its cell as well as its button."""
        self._display = display
        self._side = min(
            STAGE.width / max(display.columns, 1),
            STAGE.height / max(display.rows, 1),
            _LARGEST_CELL,
        )
        changes = () if idle_cells else [offer.change for offer in offers]
        on_board, buttons = arrange(display, [offer.cell for offer in offers], changes)
        self.cells = {cell: offers[index] for cell, index in on_board.items()}
        boxes = stacked(BUTTONS, len(buttons))
        self.buttons = [(box, offers[index]) for box, index in zip(boxes, buttons, strict=True)]

    def box_of(self, cell: Cell) -> Box:
        x, y = STAGE.middle
        x += (cell[0] - self._display.columns / 2) * self._side
        y += (cell[1] - self._display.rows / 2) * self._side
        return Box(x, y, self._side, self._side)

    def offer_at(self, x: float, y: float) -> Offer | None:
        cells = [(self.box_of(cell), offer) for cell, offer in self.cells.items()]
        return next((offer for box, offer in cells + self.buttons if box.holds(x, y)), None)


def stacked(area: Box, count: int) -> list[Box]:
    """Boxes from the top down. They shrink and take more columns, so that any number fit."""
    if not count:
        return []
    columns = math.ceil(math.sqrt(count / 8))
    rows = math.ceil(count / columns)
    width, height = area.width / columns, min(area.height / rows, _TALLEST_BUTTON)
    places = (divmod(index, rows) for index in range(count))
    return [
        Box(area.x + column * width, area.top - (row + 1) * height, width, height)
        for column, row in places
    ]
