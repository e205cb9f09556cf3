"""What a canvas collects. Every field is an array with an item for each thing drawn."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ecs_game import Floats
from ecs_game.components import Shape
from ecs_game.drawing.colours import Rgba

SHAPES = tuple(Shape)
Align: TypeAlias = Literal["left", "centre", "right"]


@dataclass(frozen=True, eq=False)
class Marks:
    x: Floats
    y: Floats
    colour: Rgba

    def __len__(self) -> int:
        return len(self.x)


@dataclass(frozen=True, eq=False)
class Shapes(Marks):
    """Filled shapes, centred on `x` and `y`."""

    radius: Floats
    angle: Floats
    second_colour: Rgba
    rim: Floats
    shape_index: NDArray[np.uint8]

    @property
    def shape(self) -> list[Shape]:
        """The shape of each."""
        return [SHAPES[index] for index in self.shape_index.tolist()]


@dataclass(frozen=True, eq=False)
class Rectangles(Marks):
    """Upright rectangles, with the lower left corner at `x` and `y`."""

    width: Floats
    height: Floats
    rounding: Floats


@dataclass(frozen=True, eq=False)
class Lines(Marks):
    """Lines with round ends, from `x` and `y`."""

    to_x: Floats
    to_y: Floats
    width: Floats


@dataclass(frozen=True, eq=False)
class Texts(Marks):
    """Single lines of plain text, with the middle of their height at `y`."""

    text: NDArray[Any]
    size: Floats
    align: NDArray[Any]
    bold: NDArray[np.bool_]
    typeface: NDArray[Any] = field(default_factory=lambda: np.array(None))

    @property
    def font(self) -> list[str | None]:
        """The name of each one's font file, or None for the engine's own."""
        return [face and face.name for face in np.broadcast_to(self.typeface, len(self))]


@dataclass(frozen=True, eq=False)
class Images(Marks):
    """Frames of images, with their pivots at `x` and `y`. `colour` multiplies their own."""

    width: Floats
    height: Floats
    """0 keeps the frame's proportions."""
    angle: Floats
    frame: Floats
    flip_x: NDArray[np.bool_]
    flip_y: NDArray[np.bool_]
    pictures: NDArray[Any]
    picture_index: NDArray[Any]

    @property
    def image(self) -> list[str]:
        """The name of each one's file."""
        pairs = zip(self.pictures, self.picture_index.tolist(), strict=True)
        return [pictures[index].name for pictures, index in pairs]


@dataclass(frozen=True, eq=False)
class Grids(Marks):
    """Whole arrays of colours or of tiles, with the lower left corner at `x` and `y`."""

    width: Floats
    height: Floats
    cells: NDArray[Any]
    """For each, its colours as [y, x, channel], or its tiles as frame * 8 + flips."""
    picture: NDArray[Any]
