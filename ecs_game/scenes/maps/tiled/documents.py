"""Opening a map, a tileset or a template, in either of Tiled's formats."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

import msgspec

from ecs_game.scenes.maps.map_data import require_size
from ecs_game.scenes.maps.tiled import schema, tmx
from ecs_game.scenes.places import Place, shortened

T = TypeVar("T")

MAX_BYTES = 100_000_000
_XML = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*<")
_WANTED = {
    "Expected `int": "a whole number",
    "Expected `float": "a number",
    "Expected `bool": "true or false",
    "Expected `str` matching": 'a colour, such as "#ff8000"',
}


def inside(place: Place, part: str) -> Place:
    """A place in another file, or in a part of it, that `place` leads to."""
    return Place(": ".join(filter(None, [place.file, str(place), shortened(part)])))


@dataclass(frozen=True)
class Source:
    """The file that something is written in."""

    files: "Files"
    file: Path
    place: Place
    """Errors start with the scene's key, and then each file on the way to this one."""

    def path(self, name: str) -> Path:
        return Path(os.path.abspath(self.file.parent / name.replace("\\", "/")))

    def open(self, name: str, kind: type[T]) -> tuple[T, "Source"]:
        """A tileset or a template that this file names."""
        place = inside(self.place, f"{kind.__name__.lower()} {name}")
        return self.files.open(self.path(name), kind, place)


class Files:
    """All those of one map. Each is read once."""

    def __init__(self, scene_folder: Path) -> None:
        self.scene_folder = scene_folder
        self.read: dict[Path, bytes] = {}
        self._opened: dict[tuple[Path, type], Any] = {}

    def content(self, path: Path, place: Place) -> bytes:
        if path not in self.read:
            if not os.path.isfile(path):
                raise place.error("is a folder" if os.path.isdir(path) else "no such file")
            if path.stat().st_size > MAX_BYTES:
                raise place.error(f"a map's file can be at most {MAX_BYTES // 1_000_000} MB")
            try:
                self.read[path] = path.read_bytes()
            except OSError as error:
                raise place.error(f"cannot be read: {error.strerror}") from None
        return self.read[path]

    def open(self, path: Path, kind: type[T], place: Place) -> tuple[T, Source]:
        if (path, kind) not in self._opened:
            document = converted(self._table(path, place), kind, place)
            self._opened[path, kind] = document, Source(self, path, place)
        opened: tuple[T, Source] = self._opened[path, kind]
        return opened

    def open_map(self, path: Path, place: Place) -> tuple[schema.Map, Source]:
        table = self._table(path := Path(os.path.abspath(path)), place)
        if not isinstance(table, dict) or "orientation" not in table:
            raise place.error("is not a Tiled map; name its .tmx, .tmj or .json file")
        if (shape := table["orientation"]) != "orthogonal":
            raise place.error(f"is {shortened(str(shape))}, and only orthogonal maps can be used")
        document = converted(table, schema.Map, place)
        if not (document.tilewidth and document.tileheight):
            raise place.error("its tiles have no size")
        if not document.infinite:
            require_size(document.width, document.height, place)
        return document, Source(self, path, place)

    def _table(self, path: Path, place: Place) -> Any:
        data = self.content(path, place)
        try:
            return tmx.as_json(ElementTree.XML(data)) if _XML.match(data) else json.loads(data)
        except UnicodeDecodeError:
            raise place.error("is not UTF-8 text, as Tiled saves it") from None
        except (ElementTree.ParseError, ValueError, LookupError, RecursionError) as error:
            raise place.error(f"is neither Tiled's XML nor its JSON: {error}") from None


def converted(table: Any, kind: type[T], place: Place) -> T:
    try:
        return msgspec.convert(table, kind, strict=False)
    except RecursionError:
        raise place.error("is nested too deep") from None
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
    if missing := re.fullmatch(r"Object missing required field `(\w+)`", cause):
        raise place.error(f"lacks '{missing[1]}'; open it in Tiled and save it again")
    key = "content"
    for step in re.findall(r"\w+", path.partition("[...]")[0]):
        if not step.isdigit():
            key, table = step, table[step]
        elif isinstance(table := table[int(step)], dict):
            label = table.get("name") or table.get("id") or int(step) + 1
            place = inside(place, f"{key.removesuffix('s')} {label}")
    wanted = next((text for start, text in _WANTED.items() if cause.startswith(start)), None)
    if wanted and not isinstance(table, dict | list):
        wanted += " in range" if "=" in cause else ""
        raise place.error(f"its {key} must be {wanted}, not {shortened(str(table))}")
    raise place.error(f"its {key} cannot be read: {shortened(cause)}")
