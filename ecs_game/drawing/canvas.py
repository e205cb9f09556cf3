"""The canvas that looks draw on. It only collects arrays; the view turns them into pixels."""

import dataclasses
import functools
import typing
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Floats, SymbolColumn
from ecs_game.components import Shape
from ecs_game.drawing.animating import Coded, coded, frames_shown
from ecs_game.drawing.assets import File
from ecs_game.drawing.buttons import Button, MenuButton, face_of
from ecs_game.drawing.colours import Colour, Colours, as_rgba
from ecs_game.drawing.fonts import Font
from ecs_game.drawing.grid_images import coloured, made_once, tiled
from ecs_game.drawing.library import Library
from ecs_game.drawing.marks import (
    SHAPES,
    Align,
    Grids,
    Images,
    Lines,
    Marks,
    Rectangles,
    Shapes,
    Texts,
)
from ecs_game.drawing.sheets import Sheet
from ecs_game.drawing.sounds import Cue, Sound

Numbers: TypeAlias = float | Sequence[float] | NDArray[Any]
Flags: TypeAlias = bool | Sequence[bool] | NDArray[Any]
Names: TypeAlias = Sequence[Any] | NDArray[Any]
Area: TypeAlias = tuple[float, float, float, float]
"""Left, bottom, right and top."""
M = TypeVar("M", bound=Marks)

_COLOUR_FIELDS = ("colour", "second_colour")
_UNFLIPPED = np.broadcast_to(0, ())


class Canvas:
    """Each argument of a drawing call is one value for all, or an array with one for each.

    Lengths are in the world's units and y points up. Later calls cover earlier ones.
    """

    def __init__(
        self, width: int = 1280, height: int = 800, scale: float = 20.0, area: Area | None = None
    ) -> None:
        self.width, self.height = width, height
        """The size of the picture, in pixels."""
        self.scale = scale
        """Pixels to a unit of length. A look can leave out what would be too small to see."""
        self.area = area
        """The part of the world in the picture. With None, all of it counts as visible."""
        self.marks: list[Marks] = []
        """What has been drawn, in order."""
        self.layer = 0
        """The layer of the next calls. It starts as the look's own, and a look may change it."""
        self.layers: dict[Marks, int] = {}
        self.tick: float = 0
        """The tick that is shown. It has a fraction where frames fall between ticks."""
        self.hz: float = 60
        self.pointer: tuple[float, float] | None = None
        """Where the mouse is on this canvas, or None if it is not over a window."""
        self.buttons: list[Button] = []
        self.sounds: list[Cue] = []
        """The buttons and sounds so far. The screen has the same lists."""
        self.library = Library()
        self.font: Font | None = None
        """That of text which names none. While a look draws, it is the last one declared."""
        self._grids: Counter[Hashable] = Counter()

    @functools.cached_property
    def screen(self) -> "Canvas":
        """A canvas in front of this one, in pixels from the picture's lower left corner."""
        screen = Canvas(self.width, self.height, 1.0, (0, 0, self.width, self.height))
        screen.screen, screen.buttons, screen.sounds = screen, self.buttons, self.sounds
        screen.tick, screen.hz, screen.library = self.tick, self.hz, self.library
        return screen

    def visible(self, x: Floats, y: Floats, margin: float = 0.0) -> Bools:
        """Which of these points are in the picture, or within `margin` of it."""
        if self.area is None:
            return np.ones(np.shape(x), bool)
        left, bottom, right, top = self.area
        inside = x >= left - margin
        inside &= x <= right + margin
        inside &= y >= bottom - margin
        inside &= y <= top + margin
        return inside

    def shapes(
        self,
        x: Numbers,
        y: Numbers,
        radius: Numbers,
        colour: Colours = "white",
        *,
        shape: Shape | Sequence[Shape] | NDArray[Any] = Shape.CIRCLE,
        angle: Numbers = 0.0,
        opacity: Numbers = 1.0,
        second_colour: Colours | None = None,
        rim: Numbers = 0.0,
    ) -> None:
        """Fill shapes, turned anticlockwise by `angle` radians. At 0 a triangle points along +x.

        `second_colour` fills one half of each. `rim`, from 0 to 1, darkens the edge, which keeps
        the members of a crowd apart.
        """
        first = as_rgba(colour, opacity)
        second = first if second_colour is None else as_rgba(second_colour, opacity)
        numbers = _numbers(x=x, y=y, radius=radius, angle=angle, rim=rim)
        self._add(Shapes, numbers, colour=first, second_colour=second, shape_index=_indices(shape))

    def rectangles(
        self,
        x: Numbers,
        y: Numbers,
        width: Numbers,
        height: Numbers,
        colour: Colours = "white",
        *,
        rounding: Numbers = 0.0,
        opacity: Numbers = 1.0,
    ) -> None:
        """Fill rectangles from their lower left corners. `rounding` is the corners' radius."""
        numbers = _numbers(x=x, y=y, width=width, height=height, rounding=rounding)
        self._add(Rectangles, numbers, colour=as_rgba(colour, opacity))

    def lines(
        self,
        x: Numbers,
        y: Numbers,
        to_x: Numbers,
        to_y: Numbers,
        colour: Colours = "white",
        *,
        width: Numbers = 0.0,
        opacity: Numbers = 1.0,
    ) -> None:
        """Draw lines. However small `width` is, a line is at least a pixel wide."""
        numbers = _numbers(x=x, y=y, to_x=to_x, to_y=to_y, width=width)
        self._add(Lines, numbers, colour=as_rgba(colour, opacity))

    def text(
        self,
        text: str | Sequence[str] | NDArray[Any],
        x: Numbers,
        y: Numbers,
        size: Numbers,
        colour: Colours = "white",
        *,
        align: Align = "centre",
        bold: bool = False,
        opacity: Numbers = 1.0,
        font: File | Font | None = None,
    ) -> None:
        """Write single lines of plain text, `size` high, with the middle of their height at `y`."""
        if align not in typing.get_args(Align):
            raise ValueError(f'align is "left", "centre" or "right", not {align!r}')
        given = np.asarray(text.decode() if isinstance(text, SymbolColumn) else text, object)
        self._add(
            Texts,
            _numbers(x=x, y=y, size=size),
            text=np.array([_plain(each) for each in given.flat], object).reshape(given.shape),
            colour=as_rgba(colour, opacity),
            align=np.array(align, object),
            bold=np.array(bold),
            typeface=self._typefaces(font or self.font, np.array(bold, bool)),
        )

    def images(
        self,
        image: File | Sheet | Names,
        x: Numbers,
        y: Numbers,
        width: Numbers,
        colour: Colours = "white",
        *,
        height: Numbers = 0.0,
        frame: Numbers = 0,
        animation: str | Names = "",
        started: Numbers = 0,
        loop: Flags = True,
        angle: Numbers = 0.0,
        flip_x: Flags = False,
        flip_y: Flags = False,
        opacity: Numbers = 1.0,
        by_y: bool = False,
    ) -> None:
        """Draw images, centred unless their Sheet has another pivot, and tinted by `colour`.

        Each shows its `frame`, or its `animation` as it stands since the tick `started`. A `height`
        of 0 keeps the proportions. With `by_y`, a lower one covers a higher.
        """
        sheets, animations = coded(image), coded(animation)
        arrays = _numbers(x=x, y=y, width=width, height=height, angle=angle, frame=frame)
        arrays |= {"flip_x": np.array(flip_x, bool), "flip_y": np.array(flip_y, bool)}
        arrays |= {"colour": as_rgba(colour, opacity)}
        ticks, looping = np.asarray(self.tick - np.asarray(started)), np.asarray(loop, bool)
        timing = {"animation": animations.codes, "started": ticks, "loop": looping}
        if not (count := _count(arrays | timing | {"image": sheets.codes})):
            return
        pictures = tuple(map(self.library.picture, sheets.values))
        each = Coded(pictures, sheets.codes)
        arrays["frame"] = frames_shown(each, arrays["frame"], animations, ticks, self.hz, looping)
        arrays["picture_index"] = sheets.codes
        if by_y and arrays["y"].ndim:
            order = _from_the_top(arrays["y"])
            for name, array in arrays.items():
                if array.ndim > (name in _COLOUR_FIELDS):
                    arrays[name] = array.take(order, axis=0)
        self._add(Images, arrays, pictures=np.broadcast_to(_boxed(pictures), count))

    def grid(
        self,
        cells: NDArray[Any],
        x: float = 0.0,
        y: float = 0.0,
        cell: float = 1.0,
        *,
        palette: Sequence[Colour] | None = None,
        between: tuple[float, float] | None = None,
        opacity: float = 1.0,
    ) -> None:
        """Draw an array of colours, or of values with a palette, as one image.

        `cells[0, 0]` is a square of side `cell`, with its lower left corner at `x` and `y`. Whole
        numbers pick from the palette. For floats, or with `between=(low, high)`, it is a gradient.
        """
        if isinstance(palette, str):
            raise TypeError(f'a palette lists colours, such as ["black", "gold"], not {palette!r}')
        colours = None if palette is None else tuple(map(_hashable, palette))
        limits = None if between is None else (between[0], between[1])
        make = functools.partial(coloured, colours, limits)
        self._add_grid((colours, limits), make, [np.asarray(cells)], None, x, y, cell, opacity)

    def tiles(
        self,
        frames: NDArray[Any],
        sheet: File | Sheet,
        x: float = 0.0,
        y: float = 0.0,
        cell: float = 1.0,
        *,
        flips: NDArray[Any] | None = None,
        opacity: float = 1.0,
    ) -> None:
        """As `grid`, but each cell shows a frame of a sheet, or nothing if it is negative.

        `flips` has Tiled's three bits for each: 4 across, 2 upside down and 1 along the diagonal.
        """
        picture = self.library.picture(sheet)
        sources = [np.asarray(frames), _UNFLIPPED if flips is None else np.asarray(flips)]
        make = functools.partial(tiled, picture)
        self._add_grid(len(picture.boxes), make, sources, picture, x, y, cell, opacity)

    def button(
        self,
        name: str,
        x: float,
        y: float,
        width: float,
        height: float,
        label: str | None = None,
        colour: Colour = "#2f3b4e",
        *,
        enabled: bool = True,
        menu: bool = False,
    ) -> None:
        """Draw a button on the screen, in pixels. A click sends `Clicked(name)`, and nothing else.

        The label is the name unless one is given. With no name, it is a panel that stops clicks.
        Those of a `menu` can be worked with the arrows and Enter, or with a gamepad.
        """
        if not isinstance(name, str):
            raise TypeError(f"a button's name is text, not {name!r}")
        kind = MenuButton if menu else Button
        self.buttons.append(button := kind(name, x, y, width, height, bool(enabled)))
        screen, label = self.screen, name if label is None else str(label)
        hovered = bool(screen.pointer and button.covers(*screen.pointer))
        fill, ink, opacity, size = face_of(button, label, colour, hovered)
        if fill[3]:
            screen.rectangles(x, y, width, height, fill, rounding=6, opacity=opacity)
        if label:
            screen.text(label, x + width / 2, y + height / 2, size, ink, opacity=opacity)

    def button_at(self, x: float, y: float) -> Button | None:
        """The topmost button at this pixel, with its `name` and `enabled`, or None."""
        return next((button for button in reversed(self.buttons) if button.covers(x, y)), None)

    def sound(
        self, file: File | Sound, volume: float = 1.0, *, key: Hashable = None, loop: bool = False
    ) -> None:
        """Play a sound once, when a frame asks for it with a `key` that the frame before did not.

        With `loop`, it plays for as long as every frame asks for it.
        """
        self.sounds.append(self.library.cue(file, volume, loop, key))

    def drawn(self, kind: type[M]) -> M:
        """For tests: all the marks of a class so far, such as `Shapes`, joined in order."""
        found = [marks for marks in self.marks if isinstance(marks, kind)]
        joined: dict[str, Any] = {}
        for field in dataclasses.fields(kind):
            nothing = np.empty((0, 4) if field.name in _COLOUR_FIELDS else 0, np.uint8)
            joined[field.name] = np.concatenate(
                [getattr(marks, field.name) for marks in found] or [nothing]
            )
        return kind(**joined)

    def _typefaces(self, font: File | Font | None, bold: Bools) -> NDArray[Any]:
        faces = [font and self.library.typeface(font, each) for each in bold.ravel().tolist()]
        return np.array(faces, object).reshape(bold.shape)

    def _add(self, kind: type[Marks], numbers: dict[str, Any], **others: Any) -> None:
        arrays = numbers | others
        if count := _count(arrays):
            for name, array in arrays.items():
                if array.ndim == (name in _COLOUR_FIELDS):
                    # No copies are made, and the view sends such a value to the GPU once.
                    arrays[name] = _repeated(array, count)
            self.marks.append(marks := kind(**arrays))
            self.layers[marks] = self.layer

    def _add_grid(
        self,
        style: Hashable,
        make: Callable[..., NDArray[Any]],
        sources: list[NDArray[Any]],
        picture: object,
        x: float,
        y: float,
        cell: float,
        opacity: float,
    ) -> None:
        if len(shape := sources[0].shape) < 2:
            raise ValueError(f"a grid is an array indexed [y, x], not one of shape {shape}")
        # A grid is known from frame to frame by what it is like and its turn among those.
        key = (style, shape, self.screen is self)
        self._grids[key] += 1
        cells = made_once((key, self._grids[key]), make, *sources)
        self._add(
            Grids,
            _numbers(x=x, y=y, width=shape[1] * cell, height=shape[0] * cell),
            colour=as_rgba("white", opacity),
            cells=_boxed(cells),
            picture=_boxed(picture),
        )


def _count(arrays: dict[str, Any]) -> int:
    """How many things a call draws."""
    counts = {}
    for name, array in arrays.items():
        shape = array.shape[:-1] if name in _COLOUR_FIELDS else array.shape
        if len(shape) > 1:
            raise ValueError(f"{name} must be one value or a flat array, not of shape {shape}")
        if shape:
            counts[name] = shape[0]
    if len(set(counts.values())) > 1:
        lengths = ", ".join(f"{name} has {count}" for name, count in counts.items())
        raise ValueError(f"the arrays of one drawing call must be of one length: {lengths}")
    return int(max(counts.values(), default=1))


def _from_the_top(y: Floats) -> NDArray[Any]:
    """The order of falling y, and of equals as given. Sorting plain numbers is the quickest way."""
    with np.errstate(all="ignore"):
        bits = np.subtract(0, y, dtype=np.float32).view(np.int32)
    keys: NDArray[np.int64] = (bits ^ (bits >> 31 & 0x7FFFFFFF)).astype(np.int64)
    keys <<= 32
    keys |= np.arange(len(y), dtype=np.int32)
    keys.sort()
    keys &= 0xFFFFFFFF
    return keys


def _boxed(value: object) -> NDArray[Any]:
    """An array that holds it as its one item, even if it is a sequence."""
    box = np.empty((), object)
    box[()] = value
    return box


def _hashable(colour: Any) -> Colour:
    return colour if isinstance(colour, str) else tuple(colour)


def _repeated(one: NDArray[Any], count: int) -> NDArray[Any]:
    if one.dtype.hasobject:
        return np.broadcast_to(one, count)
    # The same, in a tenth of the time.
    return np.ndarray((count, *one.shape), one.dtype, one, 0, (0, *one.strides))


def _numbers(**given: Numbers) -> dict[str, Any]:
    """Copies, since a look may go on to change its arrays, and a column changes by itself.

    A read-only array is trusted not to change.
    """
    copies = {}
    for name, values in given.items():
        array = np.asarray(values)
        array = array.copy() if array.flags.writeable else array
        if array.dtype.kind not in "fiub":
            raise TypeError(f"{name} must be a number or an array of numbers, not {values!r}")
        copies[name] = array if array.dtype.kind == "f" else array.astype(float)
    return copies


def _indices(shapes: Any) -> NDArray[np.uint8]:
    if isinstance(shapes, SymbolColumn):
        return _indices([value or Shape.CIRCLE for value in shapes.values])[shapes.codes]
    if isinstance(shapes, str):
        return np.array(SHAPES.index(Shape(shapes)), np.uint8)
    given = np.asarray(shapes)
    if given.dtype == np.uint8 and given.max(initial=0) < len(SHAPES):
        return given.copy()
    names, places = np.unique(given, return_inverse=True)
    indices = np.array([SHAPES.index(Shape(name)) for name in names.tolist()], np.uint8)
    return np.asarray(indices[places]).reshape(given.shape)


def _plain(value: object) -> str:
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
