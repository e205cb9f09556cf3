"""A Tiled map's tiles, by their global ids: what each says of itself, and where its picture is."""

import base64
import binascii
import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ecs_game import InputError
from ecs_game.drawing.colours import Rgba
from ecs_game.drawing.pictures import decode
from ecs_game.scenes.maps.tiled import schema
from ecs_game.scenes.maps.tiled.documents import Source, inside
from ecs_game.scenes.maps.tiled.properties import Values, values_of
from ecs_game.scenes.places import Place

ACROSS, UPSIDE_DOWN, DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_ID_BITS = (1 << 28) - 1


@dataclass(frozen=True, eq=False)
class Bitmap:
    """An image's file and its pixels."""

    data: bytes
    pixels: Rgba
    clear: int
    """The colour that stands for transparency, as 0xRRGGBB, or -1."""

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]


class Cutting(NamedTuple):
    bitmap: Bitmap
    left: int
    top: int
    width: int
    height: int


def bitmap_of(owner: schema.Pictured, source: Source, place: Place) -> Bitmap | None:
    if owner.image:
        if not os.path.isfile(path := source.path(owner.image)):
            raise place.error(f"its image is missing: {path}, named in {source.file.name}")
        name, data = path.name, source.files.content(path, inside(place, f"image {path.name}"))
    elif owner.imagedata:
        try:
            name, data = "in the file", base64.b64decode(owner.imagedata)
        except (binascii.Error, ValueError) as error:
            raise place.error(f"its image is not Base64: {error}") from None
    else:
        return None
    try:
        pixels = decode(data, Path(name), longest_side=None)
    except InputError as error:
        cause = str(error).removeprefix(f"{name}: ")
        raise place.error(f"its image {name} cannot be read: {cause}") from None
    return Bitmap(data, pixels, int(owner.transparentcolor[-6:] or "-1", 16))


class Tileset:
    """Its images are read only for the tiles that are shown."""

    def __init__(self, document: schema.Tileset, source: Source, place: Place) -> None:
        self.document, self.source, self.place = document, source, place
        listed = document.tiles
        self.entries = listed if isinstance(listed, dict) else {each.id: each for each in listed}
        self._bitmaps: dict[tuple[str, str], Bitmap | None] = {}

    def has(self, number: int) -> bool:
        if number in self.entries:
            return True
        if not self._is_one_image:
            return False
        # The image decides, as in Tiled: older files have no count, and the image may have grown.
        return number < self.document.tilecount or self.cutting(number) is not None

    def cutting(self, number: int) -> Cutting | None:
        document = self.document
        if not self._is_one_image:
            tile = self.entries.get(number)
            if not (tile and (bitmap := self._bitmap(tile))):
                return None
            width = min(tile.width or bitmap.size[0], bitmap.size[0] - tile.x)
            height = min(tile.height or bitmap.size[1], bitmap.size[1] - tile.y)
            return (
                Cutting(bitmap, tile.x, tile.y, width, height) if min(width, height) > 0 else None
            )
        width, height = document.tilewidth, document.tileheight
        if not (width and height and (bitmap := self._bitmap(document))):
            raise self.place.error("its tiles have no size")
        lefts = range(document.margin, bitmap.size[0] - width + 1, width + document.spacing)
        tops = range(document.margin, bitmap.size[1] - height + 1, height + document.spacing)
        if number >= len(lefts) * len(tops):
            return None
        row, column = divmod(number, len(lefts))
        return Cutting(bitmap, lefts[column], tops[row], width, height)

    @property
    def _is_one_image(self) -> bool:
        return bool(self.document.image or self.document.imagedata)

    def _bitmap(self, owner: schema.Pictured) -> Bitmap | None:
        if (key := (owner.image or owner.imagedata, owner.transparentcolor)) not in self._bitmaps:
            self._bitmaps[key] = bitmap_of(owner, self.source, self.place)
        return self._bitmaps[key]


@dataclass(frozen=True)
class Tile:
    tileset: Tileset
    number: int
    flips: int = 0

    @functools.cached_property
    def entry(self) -> schema.Tile:
        return self.tileset.entries.get(self.number) or schema.Tile()

    @property
    def properties(self) -> Values:
        older = self.tileset.document.tileproperties.get(self.number)
        return values_of(self.entry.properties or older, self.tileset.source)

    @property
    def cutting(self) -> Cutting | None:
        return self.tileset.cutting(self.number)

    @property
    def frames(self) -> list[tuple["Tile", int]]:
        """Its animation: each frame's tile and milliseconds."""
        frames = self.entry.animation
        return [(Tile(self.tileset, each.tileid, self.flips), each.duration) for each in frames]


class Tilesets:
    """Those of a map or a template. As in Tiled, one that no tile comes from may be missing."""

    def __init__(
        self, listed: list[schema.Tileset], source: Source, shared: "Tilesets | None" = None
    ) -> None:
        self._listed = sorted(listed, key=lambda each: each.firstgid)[::-1]
        self._source = source
        self._opened: dict[int, Tileset] = shared._opened if shared else {}  # noqa: SLF001

    def find(self, gid: int, place: Place) -> Tile:
        for listed in self._listed:
            if (number := (gid & _ID_BITS) - listed.firstgid) >= 0:
                if (tileset := self._open(listed)).has(number):
                    return Tile(tileset, number, gid & (ACROSS | UPSIDE_DOWN | DIAGONAL))
                break
        raise place.error(f"the tile {gid & _ID_BITS} is in none of the map's tilesets")

    def _open(self, document: schema.Tileset) -> Tileset:
        source = self._source
        if name := document.source:
            document, source = source.open(name, schema.Tileset)
        place = inside(self._source.place, f"tileset {document.name or name}")
        if id(document) not in self._opened:
            self._opened[id(document)] = Tileset(document, source, place)
        return self._opened[id(document)]
