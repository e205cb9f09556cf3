"""The look of the Sprite component."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import Ints, World
from ecs_game.components import Position, Sprite
from ecs_game.core.tooling import any_has
from ecs_game.drawing.animating import Coded, coded, step_at
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.colours import pick
from ecs_game.drawing.declarations import Layer, Look, replaced_in
from ecs_game.drawing.sheets import Sheet


def draw_sprites(world: World, canvas: Canvas) -> None:
    if not any_has(world, Sprite):
        return
    rows = world.rows(Sprite, Position, without=replaced_in(world, sprites=True))
    for layer, of_layer in _Rows(world, rows).split(Sprite.layer):
        canvas.layer = layer
        for by_y, alike in of_layer.split(Sprite.by_y):
            # Sheets are mixed in one draw only where the order calls for it.
            for group in [alike] if by_y else [each for _, each in alike.split(Sprite.image)]:
                _draw(group.with_images(), canvas, by_y)


SPRITE_LOOK = Look(draw_sprites, layer=Layer.UNITS)


class _Rows:
    """Some rows of a world. Most fields are the same in them all, and are then worked on once."""

    def __init__(self, world: World, rows: Ints, among: "_Rows | None" = None) -> None:
        self.world, self.rows, self._among = world, rows, among
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        self._span = slice(rows[0], rows[-1] + 1) if unbroken else None
        self._shared: dict[object, NDArray[Any] | None] = {}

    def each(self, field: Any) -> NDArray[Any]:
        column: NDArray[Any] = self.world.column(field).view(np.ndarray)
        if self._span:
            return column[self._span]
        taken = column.take(self.rows, mode="clip")
        taken.flags.writeable = False  # Which spares the canvas from copying it.
        return taken

    def shared(self, field: Any) -> NDArray[Any] | None:
        """The value that they all have, if they do. A name is given by its code."""
        if field not in self._shared:
            value = self._among.shared(field) if self._among else None
            if value is None:
                column = self.world.column(field).view(np.ndarray)
                first = column[self.rows[0]]
                # A few are enough to show that most fields which vary do.
                sample = column.take(self.rows[:: len(self.rows) // 16 + 1])
                if (sample == first).all() and (self.each(field) == first).all():
                    value = np.array(first)
            self._shared[field] = value
        return self._shared[field]

    def __getitem__(self, field: Any) -> NDArray[Any]:
        """One value if they all have it, or else one for each."""
        return self.each(field) if (value := self.shared(field)) is None else value

    def names(self, field: Any) -> Coded:
        return Coded(self.world.column(field).values, self[field])

    def split(self, field: Any) -> Iterator[tuple[Any, "_Rows"]]:
        """By the field's value, from the lowest. Names go by the alphabet."""
        if not len(self.rows):
            return
        if not (values := self[field]).ndim:
            yield values.item(), self
            return
        column = self.world.column(field)
        parts = [self.rows.take(places) for places in _places_of_each(values)]
        for rows in sorted(parts, key=lambda rows: column[rows[0]]):
            part, value = _Rows(self.world, rows, self), column.view(np.ndarray)[rows[0]]
            part._shared[field] = np.array(value)
            yield value.item(), part

    def with_images(self) -> "_Rows":
        named = np.array([bool(name) for name in self.world.column(Sprite.image).values])
        if named[1:].all():
            return self
        shown = named.take(self[Sprite.image])
        return self if shown.all() else _Rows(self.world, self.rows[shown & (self.rows >= 0)], self)


def _places_of_each(values: NDArray[Any]) -> list[NDArray[Any]]:
    low, high = int(values.min()), int(values.max())
    # NumPy sorts numbers of 16 bits or fewer by radix, ten times faster.
    narrow = high - low < 1 << 16
    keys = (values - low).astype(np.min_scalar_type(high - low)) if narrow else values
    order = keys.argsort(kind="stable")
    in_order = keys.take(order)
    return np.split(order, np.flatnonzero(in_order[1:] != in_order[:-1]) + 1)


def _draw(rows: _Rows, canvas: Canvas, by_y: bool) -> None:
    if not len(rows.rows):
        return
    frame, frames = rows[Sprite.frame], rows[Sprite.frames]
    started, loop = rows[Sprite.started], rows[Sprite.loop]
    if frames.max() > 1:
        frame = frame + step_at(canvas.tick - started, rows[Sprite.fps] / canvas.hz, frames, loop)
    tints, tint = rows.names(Sprite.tint)
    colour = pick([name or "white" for name in tints], np.atleast_1d(tint))
    canvas.images(
        _sheets(rows, canvas),
        rows.each(Position.x),
        rows.each(Position.y),
        rows[Sprite.width],
        colour if tint.ndim else colour[0],
        frame=frame,
        animation=rows.names(Sprite.animation),
        started=started,
        loop=loop,
        angle=rows[Sprite.angle],
        flip_x=rows[Sprite.flip_x],
        flip_y=rows[Sprite.flip_y],
        opacity=rows[Sprite.opacity],
        by_y=by_y,
    )


def _sheets(rows: _Rows, canvas: Canvas) -> Coded:
    """Each one's sheet: its image's, with its own `cell` and `crisp`."""
    images, cells = rows.names(Sprite.image), rows.names(Sprite.cell)
    crisp = rows[Sprite.crisp]
    if not (cells.codes.ndim or crisp.ndim):
        images, cell = coded(images), cells.values[int(cells.codes)]
        return Coded(
            [_sheet_for(canvas, name, cell, bool(crisp)) for name in images.values], images.codes
        )
    styles = list(itertools.product(images.values, cells.values, (False, True)))
    used = coded(Coded(styles, (images.codes * len(cells.values) + cells.codes) * 2 + crisp))
    return Coded([_sheet_for(canvas, *style) for style in used.values], used.codes)


def _sheet_for(canvas: Canvas, image: str, cell: tuple[int, int], crisp: bool) -> Sheet:
    sheet = canvas.library.sheet(image)
    if any(cell) or crisp:
        return replace(sheet, cell=cell if any(cell) else sheet.cell, crisp=crisp or sheet.crisp)
    return sheet
