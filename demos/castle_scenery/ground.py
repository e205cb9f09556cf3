"""One picture of all that lies flat: grass, roads, crops, water, and the shadows on them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from ecs_game.demos.castle_scenery.plan import Kind, Plan

Field: TypeAlias = NDArray[Any]

_PIXELS = 12
"""To a cell."""
_SHADOW = (0.8, -0.6)
"""Where the shadow of a point a metre up falls."""


def paint_ground(plan: Plan) -> NDArray[np.uint8]:
    """As `[row from the top, column, RGB]`."""
    brush = _Brush(plan)
    patches, tufts, grain = brush.noise(130) + brush.noise(40) / 2, brush.noise(9), brush.noise(2)
    ragged = tufts * 0.06 + brush.noise(30) * 0.07
    brush.lay("#4d6b3c", 1)
    brush.lay("#6c8144", _step(patches, -0.3, 1.2))
    brush.lay("#3b5a39", _step(-patches, 0.1, 1.3))

    wheat = _step(brush.blurred(0.2, Kind.WHEAT) + ragged / 2, 0.4, 0.6)
    brush.lay("#b39b4c", wheat)
    furrows = np.arange(brush.size[0]) % (_PIXELS * 2 // 3) < 3
    brush.lay("#806d36", wheat * furrows * (0.55 + 0.3 * tufts))

    road = brush.blurred(0.7, Kind.ROAD, Kind.BRIDGE, Kind.GATEWAY) + ragged
    brush.lay("#7b7650", _step(road, 0.15, 0.5) * 0.7)
    brush.lay("#a08d68", _step(road + grain * 0.05, 0.42, 0.7))
    paved = _step(brush.blurred(0.35, Kind.PAVING, Kind.GATEWAY) + ragged, 0.42, 0.56)
    brush.lay("#8b8577", paved)
    brush.shade(1 + paved * brush.flagstones())
    brush.shade(1 + 0.045 * tufts + 0.05 * grain)

    water = brush.water() + ragged * 0.6
    brush.lay("#38502f", _step(water, 0.08, 0.3) * 0.6)
    brush.lay("#94885f", _step(water + grain * 0.03, 0.3, 0.4))
    brush.lay("#5b9097", _step(water, 0.44, 0.5))
    brush.lay("#2a5873", _step(water, 0.48, 0.95))
    brush.lay("#8fbcc4", _step(water, 0.55, 0.7) * _step(brush.noise(14, 3), 0.65, 1.0) * 0.3)
    brush.lay("#101c26", brush.shadows() * 0.5)
    return brush.pixels.clip(0, 255).astype(np.uint8).transpose(1, 2, 0)[::-1].copy()


class _Brush:
    """Its arrays are indexed `[y, x]`, in pixels."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._rng = plan, np.random.default_rng(1)
        self.size = plan.shape[1] * _PIXELS, plan.shape[0] * _PIXELS
        self.pixels = np.zeros((3, *self.size[::-1]), np.float32)

    def lay(self, colour: str, share: Field | float) -> None:
        for channel, value in zip(self.pixels, ImageColor.getrgb(colour), strict=True):
            channel += (value - channel) * share

    def shade(self, factor: Field) -> None:
        self.pixels *= factor

    def noise(self, across: int, up: int = 0) -> Field:
        """From about -1 to 1, in blobs of this many pixels."""
        shape = self.size[1] // (up or across) + 2, self.size[0] // across + 2
        coarse = Image.fromarray(self._rng.uniform(-1, 1, shape).astype(np.float32))
        return np.asarray(coarse.resize(self.size, Image.Resampling.BICUBIC))

    def blurred(self, cells: float, *kinds: Kind) -> Field:
        return self._soft(self._enlarged(self._plan.cells(*kinds)), cells)

    def water(self) -> Field:
        """It runs on under each bridge."""
        wet, bridge = self._plan.cells(Kind.WATER), self._plan.cells(Kind.BRIDGE)
        sides = [(step, axis) for step in (1, -1) for axis in (0, 1)]
        ends = np.any([np.roll(self._plan.cells(Kind.ROAD), *side) for side in sides], axis=0)
        return self._soft(self._enlarged(wet | (bridge & ~ends)), 0.75)

    def flagstones(self) -> Field:
        y, x = np.ogrid[: self.size[1], : self.size[0]]
        x = x + y // 6 % 2 * 4
        tones = self._rng.uniform(-0.07, 0.07, (self.size[1] // 6 + 1, self.size[0] // 8 + 2))
        return np.where((y % 6 == 0) | (x % 8 == 0), -0.13, tones[y // 6, x // 8])

    def shadows(self) -> Field:
        plan, image = self._plan, Image.new("L", self.size)
        pen, scale = ImageDraw.Draw(image), _PIXELS / plan.cell

        def cast(draw: Any, x: float, y: float, width: float, height: float, tall: float) -> None:
            for level in np.arange(-0.3, tall, 0.5):
                left, low = x + _SHADOW[0] * level, y + _SHADOW[1] * level
                draw([each * scale for each in (left, low, left + width, low + height)], 255)

        for y, x in np.argwhere(plan.cells(Kind.WALL)) * plan.cell:
            cast(pen.rectangle, x, y, plan.cell, plan.cell, 3)
        for y, x in np.argwhere(plan.cells(Kind.TREE)) * plan.cell:
            cast(pen.ellipse, x - 0.6, y - 1.2, plan.cell + 2, plan.cell + 2, 2)
        for x, y, width, height in plan.blocks(Kind.TOWER):
            cast(pen.ellipse, x - 0.5, y - 0.5, width + 1, height + 1, 5.5)
        for kind, tall in (Kind.KEEP, 8), (Kind.HOUSE, 2.5), (Kind.BRIDGE, 1.5):
            for block in plan.blocks(kind):
                cast(pen.rectangle, *block, tall)
        return self._soft(image, 0.17)

    def _enlarged(self, cells: Field) -> Image.Image:
        return Image.fromarray(cells * np.uint8(255)).resize(self.size, Image.Resampling.NEAREST)

    def _soft(self, image: Image.Image, cells: float) -> Field:
        return np.asarray(image.filter(ImageFilter.GaussianBlur(cells * _PIXELS)), np.float32) / 255


def _step(values: Field, low: float, high: float) -> Field:
    share: Field = ((values - low) / (high - low)).clip(0, 1)
    return share
