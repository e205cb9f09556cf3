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
from ecs_game.drawing.animating import Coded, step_at
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.colours import pick
from ecs_game.drawing.declarations import Layer, Look, replaced_in
from ecs_game.drawing.sheets import Sheet


def draw_sprites(world: World, canvas: Canvas) -> None:
    if not any_has(world, Sprite):
        return
    rows = world.rows(Sprite, Position, without=replaced_in(world))
    for layer, of_layer in _Rows(world, rows).split(Sprite.layer):
        canvas.layer = layer
        for by_y, alike in of_layer.split(Sprite.by_y):
            # Sheets are mixed in one draw only where the order calls for it.
            for group in [alike] if by_y else [each for _, each in alike.split(Sprite.image)]:
                _draw(group.with_images(), canvas, by_y)


SPRITE_LOOK = Look(draw_sprites, layer=Layer.UNITS)


class _Rows:
    """Some rows of a world. Most fields are the same in them all, and are then worked on once."""

    def __init__(self, world: World, rows: Ints) -> None:
        self.world, self.rows = world, rows
        unbroken = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        self._span = slice(rows[0], rows[-1] + 1) if unbroken else None

    def each(self, field: Any) -> NDArray[Any]:
        column = self.world.column(field).view(np.ndarray)
        return column[self._span] if self._span else column.take(self.rows)  # type: ignore[no-any-return]

    def __getitem__(self, field: Any) -> NDArray[Any]:
        """One value if they all have it, or else one for each. A name is given by its code."""
        values = self.each(field)
        same = values[0] == values[-1] and (values == values[0]).all()
        return np.array(values[0]) if same else values

    def names(self, field: Any) -> Coded:
        return Coded(self.world.column(field).values, self[field])

    def split(self, field: Any) -> Iterator[tuple[Any, "_Rows"]]:
        """By the field's value, from the lowest. Names go by the alphabet."""
        if not len(self.rows):
            return
        if not (values := self[field]).ndim:
            yield values.item(), self
            return
        low, high = int(values.min()), int(values.max())
        # NumPy sorts 16-bit numbers by radix, ten times faster.
        keys = (values.astype(int) - low).astype(np.uint16) if high - low < 1 << 16 else values
        order = keys.argsort(kind="stable")
        parts = np.split(order, np.flatnonzero(np.diff(keys.take(order))) + 1)
        column = self.world.column(field)
        for part in sorted(parts, key=lambda part: column[self.rows[part[0]]]):
            yield values[part[0]].item(), _Rows(self.world, self.rows.take(part))

    def with_images(self) -> "_Rows":
        named = np.array([bool(name) for name in self.world.column(Sprite.image).values])
        shown = named.take(self[Sprite.image])
        return self if shown.all() else _Rows(self.world, self.rows[shown & (self.rows >= 0)])


def _draw(rows: _Rows, canvas: Canvas, by_y: bool) -> None:
    if not len(rows.rows):
        return
    frame, frames = rows[Sprite.frame], rows[Sprite.frames]
    started, loop = rows[Sprite.started], rows[Sprite.loop]
    if frames.max() > 1:
        frame = frame + step_at(
            (canvas.tick - started) / canvas.hz * rows[Sprite.fps], frames, loop
        )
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
    styles = list(itertools.product(cells.values, (False, True)))
    codes = images.codes * len(styles) + cells.codes * 2 + rows[Sprite.crisp]
    sheets: dict[int, Sheet] = {}
    for code in np.flatnonzero(np.bincount(np.ravel(codes))).tolist():
        image, style = divmod(code, len(styles))
        sheets[code] = sheet_for(canvas, images.values[image], *styles[style])
    return Coded([sheets.get(code) for code in range(max(sheets) + 1)], np.asarray(codes))


def sheet_for(canvas: Canvas, image: str, cell: tuple[int, int], crisp: bool) -> Sheet:
    sheet = canvas.library.sheet(image)
    if any(cell) or crisp:
        return replace(sheet, cell=cell if any(cell) else sheet.cell, crisp=crisp or sheet.crisp)
    return sheet
