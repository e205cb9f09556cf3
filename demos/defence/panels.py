"""Drawing on the screen in the units of a window of 1280 x 800, whatever its real size."""

from typing import Literal

from ecs_game.demos.defence.effects import BITS
from ecs_game.demos.defence.looks import INK
from ecs_game.drawing import Canvas

SIZE = (1280, 800)
PAPER, FAINT, GOLD, RED = "#fdf6e3", "#b3aac4", "#ffd84d", "#ff8a7a"
SLATE, GREEN, AMBER = "#453d5c", "#377a43", "#96651c"


class Pen:
    """Points count from the middle of the window's width, and from a share of its height."""

    def __init__(self, canvas: Canvas, up: float) -> None:
        self.screen = canvas.screen
        self._unit = min(canvas.width / SIZE[0], canvas.height / SIZE[1])
        self._origin = canvas.width / 2, canvas.height * up

    def panel(self, x: float, y: float, width: float, height: float) -> None:
        """It stops clicks from reaching the field."""
        self.screen.button("", *self._box(x, y, width, height), colour="#00000000")
        for rim, colour in ((2, "#6b5f8a"), (0, "#2d263d")):
            box = self._box(x - rim, y - rim, width + 2 * rim, height + 2 * rim)
            self.screen.rectangles(*box, colour, rounding=(9 + rim) * self._unit)

    def button(
        self,
        name: str,
        box: tuple[float, float, float, float],
        label: str = "",
        colour: str = SLATE,
        enabled: bool = True,
        menu: bool = False,
    ) -> bool:
        """Gives whether the pointer is over it."""
        self.screen.button(name, *self._box(*box), label, colour, enabled=enabled, menu=menu)
        return bool(self.screen.pointer and self.screen.buttons[-1].covers(*self.screen.pointer))

    def text(
        self,
        text: str,
        x: float,
        y: float,
        size: float = 15,
        colour: str = PAPER,
        align: Literal["left", "centre"] = "centre",
        opacity: float = 1.0,
    ) -> None:
        x, y, drop, size = self._box(x, y, max(size / 14, 1), size)
        across, up, bold = [x + drop, x], [y - drop, y], colour != FAINT
        self.screen.text(
            text, across, up, size, [INK, colour], align=align, bold=bold, opacity=opacity
        )

    def image(
        self, animation: str, x: float, y: float, width: float, sheet: str = BITS, lit: bool = True
    ) -> None:
        x, y, width, _ = self._box(x, y, width, 0)
        self.screen.images(sheet, x, y, width, "white" if lit else "#8a8496", animation=animation)

    def _box(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float]:
        unit, (across, up) = self._unit, self._origin
        return across + x * unit, up + y * unit, width * unit, height * unit
