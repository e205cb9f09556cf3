"""What is kept on the GPU from frame to frame. Import it only after `display.prepare_pyglet`."""

import ctypes
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyglet import gl

from ecs_game.drawing.pictures import Picture
from ecs_game.view.rendering import atlas, lettering

_MOST_TEXTURES, _TEXT_BYTES, _IMAGE_BYTES = 4096, 32 << 20, 512 << 20
_FORMATS = {
    ("uint8", 2): (gl.GL_R8, gl.GL_RED, gl.GL_UNSIGNED_BYTE),
    ("uint8", 3): (gl.GL_RGBA8, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE),
    ("int32", 2): (gl.GL_R32I, gl.GL_RED_INTEGER, gl.GL_INT),
    ("float32", 3): (gl.GL_RGBA32F, gl.GL_RGBA, gl.GL_FLOAT),
}
PIXELS, TABLE, TILES = range(3)
"""The texture units."""


class _Kept(NamedTuple):
    textures: list[int]
    nbytes: int
    sources: list[weakref.ref[Any]]


class _Shelf:
    """Textures by key. They go when their sources do, or the least used when there are too many."""

    def __init__(self, budget: int) -> None:
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._budget, self._nbytes = budget, 0

    def get(
        self, key: Hashable, make: Callable[[], list[NDArray[Any]]], sources: Sequence[Any] = ()
    ) -> list[int]:
        if key in self._kept:
            self._kept.move_to_end(key)
            return self._kept[key].textures
        while self._nbytes > self._budget or len(self._kept) > _MOST_TEXTURES:
            self._drop(next(iter(self._kept)))
        arrays = make()
        nbytes = sum(array.nbytes for array in arrays)
        self._kept[key] = _Kept(list(map(_upload, arrays)), nbytes, list(map(weakref.ref, sources)))
        self._nbytes += nbytes
        return self._kept[key].textures

    def drop_orphans(self) -> None:
        for key, kept in list(self._kept.items()):
            if any(source() is None for source in kept.sources):
                self._drop(key)

    def clear(self) -> None:
        for key in list(self._kept):
            self._drop(key)

    def _drop(self, key: Hashable) -> None:
        kept = self._kept.pop(key)
        self._nbytes -= kept.nbytes
        for texture in kept.textures:
            gl.glDeleteTextures(1, gl.GLuint(texture))


class Textures:
    def __init__(self) -> None:
        self._texts, self._images = _Shelf(_TEXT_BYTES), _Shelf(_IMAGE_BYTES)

    def begin_frame(self) -> None:
        """Images are known by their ids, which a new one may have taken from one that is gone."""
        self._images.drop_orphans()

    def clear(self) -> None:
        self._texts.clear()
        self._images.clear()

    def bind_text(self, text: lettering.Inscription) -> None:
        _bind(PIXELS, *self._texts.get(text, lambda: [np.asarray(lettering.lettered(text))]))

    def bind_pictures(self, pictures: Sequence[Picture]) -> None:
        def make() -> list[NDArray[Any]]:
            pixels, corners = atlas.packed(pictures)
            return [atlas.premultiplied(pixels), atlas.frame_table(pictures, corners)]

        pixels, table = self._images.get(tuple(map(id, pictures)), make, pictures)
        _bind(TABLE, table)
        _bind(PIXELS, pixels)

    def bind_cells(self, cells: NDArray[Any]) -> None:
        def make() -> list[NDArray[Any]]:
            return [atlas.premultiplied(cells) if cells.ndim == 3 else cells]

        _bind(PIXELS if cells.ndim == 3 else TILES, *self._images.get(id(cells), make, [cells]))


def new_name(generate: Callable[..., None]) -> int:
    name = gl.GLuint()
    generate(1, ctypes.byref(name))
    return name.value


def _bind(unit: int, texture: int) -> None:
    gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
    gl.glBindTexture(gl.GL_TEXTURE_2D, texture)


def _upload(array: NDArray[Any]) -> int:
    # On a unit that no shader reads, so that what is bound for this draw stays bound.
    _bind(TILES + 1, texture := new_name(gl.glGenTextures))
    stored, layout, kind = _FORMATS[array.dtype.name, array.ndim]
    array, (height, width) = np.ascontiguousarray(array), array.shape[:2]
    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
    gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, stored, width, height, 0, layout, kind, array.ctypes.data)
    larger = smaller = gl.GL_LINEAR if array.dtype == np.uint8 else gl.GL_NEAREST
    if stored == gl.GL_RGBA8:
        gl.glGenerateMipmap(gl.GL_TEXTURE_2D)
        smaller = gl.GL_LINEAR_MIPMAP_LINEAR
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, larger)
    gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, smaller)
    return texture
