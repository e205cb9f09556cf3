"""A Tiled map's tiles, by their global ids: what each says of itself, and its picture."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ecs_game.scenes.maps.tiled_files import Opened, inside
from ecs_game.scenes.places import Place

_ID_BITS = (1 << 28) - 1
_FLIPS = {
    1 << 29: Image.Transpose.TRANSPOSE,
    1 << 31: Image.Transpose.FLIP_LEFT_RIGHT,
    1 << 30: Image.Transpose.FLIP_TOP_BOTTOM,
}
"""In the order in which Tiled applies them."""
_MOST_PIXELS = 2048 * 2048
"""Of all the tiles in use together. Past it, they are scaled down."""


class Tilesets:
    def __init__(self, opened: Opened) -> None:
        sets = [(int(first), tileset) for first, tileset in opened.parsed.tilesets.items()]
        self._sets = sorted(sets, reverse=True, key=lambda item: item[0])
        self._folder = opened.parsed.map_file.parent
        self._size, self._place = opened.tile_size, opened.place
        self._images: dict[Path, Image.Image] = {}

    def first_of(self, name: str) -> int:
        return next((first for first, tileset in self._sets if tileset.name == name), 0)

    def find(self, gid: int, place: Place) -> tuple[Any, int, Any]:
        """A tile's tileset, its number in that, and its own entry, if it has one."""
        for first, tileset in self._sets:
            if (number := (gid & _ID_BITS) - first) >= 0:
                tile = (tileset.tiles or {}).get(number)
                if tile or (tileset.image and number < tileset.tile_count):
                    return tileset, number, tile
                break
        raise place.error(f"the tile {gid & _ID_BITS} is in none of the map's tilesets")

    def pictures(self, tiles: list[tuple[int, float]]) -> NDArray[np.uint8]:
        """One picture for each id and opacity, all of one size."""
        width, height = self._size
        scale = min(1.0, math.sqrt(_MOST_PIXELS / (len(tiles) * width * height)))
        size = max(int(width * scale), 1), max(int(height * scale), 1)
        pictures = np.array([np.asarray(self._picture(gid).resize(size)) for gid, _ in tiles])
        pictures[..., 3] = pictures[..., 3] * np.array([[[opacity]] for _, opacity in tiles])
        return pictures

    def _picture(self, gid: int) -> Image.Image:
        tileset, number, tile = self.find(gid, self._place)
        if tileset.image:
            row, column = divmod(number, max(tileset.columns, 1))
            width, height = tileset.tile_width, tileset.tile_height
            left = tileset.margin + column * (width + tileset.spacing)
            top = tileset.margin + row * (height + tileset.spacing)
            picture = self._image(tileset.image, tileset).crop(
                (left, top, left + width, top + height)
            )
        elif tile.image:
            picture = self._image(tile.image, tileset)
            width, height = tile.width or picture.width, tile.height or picture.height
            picture = picture.crop((tile.x, tile.y, tile.x + width, tile.y + height))
        else:
            picture = Image.new("RGBA", (1, 1))
        for bit, flip in _FLIPS.items():
            picture = picture.transpose(flip) if gid & bit else picture
        return picture

    def _image(self, name: Path, tileset: Any) -> Image.Image:
        if (path := self._folder / name) not in self._images:
            place = inside(self._place, f"tileset {tileset.name}")
            try:
                with Image.open(path) as image:
                    pixels = np.array(image.convert("RGBA"))
            except FileNotFoundError:
                raise place.error(f"its image is missing: {path}") from None
            except (OSError, ValueError, Image.DecompressionBombError) as error:
                raise place.error(f"its image {path.name} cannot be read: {error}") from None
            if tileset.transparent_color:
                pixels[(pixels[..., :3] == tileset.transparent_color[:3]).all(axis=2)] = 0
            self._images[path] = Image.fromarray(pixels)
        return self._images[path]
