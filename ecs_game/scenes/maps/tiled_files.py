"""Opening a Tiled map. Its files are looked over first, since the parser names none at fault."""

import contextlib
import io
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ecs_game import InputError
from ecs_game.extras import require
from ecs_game.scenes.maps.map_data import require_size
from ecs_game.scenes.places import Place, shortened

MAX_BYTES = 100_000_000
_SIZES = "width", "height", "tilewidth", "tileheight"

Node = tuple[str, Mapping[str, Any]]
"""An element's tag and attributes. In JSON, the key that leads to a table, and the table."""


@dataclass
class Opened:
    place: Place
    """Errors start with the scene's key, and then the map's file."""
    parsed: Any = None
    size: tuple[int, int] = (0, 0)
    tile_size: tuple[int, int] = (0, 0)
    """In pixels."""
    files: dict[Path, None] = field(default_factory=dict)
    overrides: dict[int, Mapping[str, Any]] = field(default_factory=dict)
    """What each object with a template says itself. From JSON the parser prefers the template."""


def inside(place: Place, part: str) -> Place:
    """A place in another file, or in a part of it, that `place` leads to."""
    return Place(": ".join(filter(None, [place.file, str(place), shortened(part)])))


def open_map(folder: Path, name: str, place: Place) -> Opened:
    opened, path = Opened(inside(place, name)), folder / name
    nodes = _nodes(path, opened.place, opened)
    root = nodes[0][1]
    if "orientation" not in root:
        raise opened.place.error("is not a Tiled map; name its .tmx, .tmj or .json file")
    if (shape := root["orientation"]) != "orthogonal":
        raise opened.place.error(
            f"is {shortened(str(shape))}, and only orthogonal maps can be used"
        )
    with explained(opened.place):
        width, height, *tile = (_whole(root, key, opened.place) for key in _SIZES)
        opened.size, opened.tile_size = (width, height), (tile[0], tile[1])
        if not int(root.get("infinite", 0)):
            require_size(width, height, opened.place)
        _follow(nodes, path.parent, opened.place, opened)
    parser = require("pytiled_parser", "tiled")
    # It prints a stray word for some templates, which would spoil --json.
    with explained(opened.place), contextlib.redirect_stdout(io.StringIO()):
        opened.parsed = parser.parse_map(path, "utf-8-sig")
    return opened


def _whole(node: Mapping[str, Any], key: str, place: Place) -> int:
    with contextlib.suppress(TypeError, ValueError):
        if (number := float(node[key])).is_integer():
            return int(number)
    raise place.error(f"its {key} must be a whole number, not {shortened(str(node[key]))}")


def _follow(nodes: list[Node], folder: Path, place: Place, opened: Opened) -> None:
    """Note each file that these name, and look over the tilesets and templates among them."""
    in_image_layer = False
    for tag, node in nodes:
        if tag == "data" and "encoding" not in node:
            raise place.error("its tile layer format is the old XML; choose CSV in Map Properties")
        if tag == "chunk" or tag == "chunks":
            require_size(int(node["width"]), int(node["height"]), place)
        if tag == "objects" and "template" in node:
            opened.overrides[node["id"]] = node
        named = [("template", node.get("template"))] if tag in ("object", "objects") else []
        named += [("tileset", node.get("source"))] if tag in ("tileset", "tilesets") else []
        for noun, name in named:
            if name and _normal(folder / name) not in opened.files:
                at = inside(place, f"{noun} {name}")
                _follow(_nodes(folder / name, at, opened), (folder / name).parent, at, opened)
        image = node.get("source" if tag == "image" else "image")
        if image and tag != "layers" and not in_image_layer and os.path.isfile(folder / image):
            opened.files[_normal(folder / image)] = None
        in_image_layer = tag == "imagelayer"


def _nodes(path: Path, place: Place, opened: Opened) -> list[Node]:
    if not os.path.isfile(path):
        raise place.error("is a folder" if os.path.isdir(path) else "no such file")
    if path.stat().st_size > MAX_BYTES:
        raise place.error(f"a map's file can be at most {MAX_BYTES // 1_000_000} MB")
    try:
        text = path.read_text("utf-8-sig")
        opened.files[_normal(path)] = None
        if text.startswith("<"):
            return [(each.tag, each.attrib) for each in ElementTree.fromstring(text).iter()]
        return list(_tables("", json.loads(text))) or [("", {})]
    except OSError as error:
        raise place.error(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise place.error("is not UTF-8 text, as Tiled saves it") from None
    except (ElementTree.ParseError, ValueError, RecursionError) as error:
        raise place.error(f"is neither Tiled's XML nor its JSON: {error}") from None


def _tables(key: str, value: object) -> Iterator[Node]:
    if isinstance(value, dict):
        yield key, value
        for inner, each in value.items():
            yield from () if inner in ("data", "properties") else _tables(inner, each)
    elif isinstance(value, list):
        for each in value:
            yield from _tables(key, each)


def _normal(path: Path) -> Path:
    return Path(os.path.abspath(path))


@contextlib.contextmanager
def explained(place: Place) -> Iterator[None]:
    """The parser checks nothing, so a damaged file can raise anything, then or later."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise place.error(f"lacks {error}; open it in Tiled and save it again") from None
    except Exception as error:
        cause = error.__context__ if type(error).__name__ == "UnknownFormat" else error
        raise place.error(f"cannot be read: {shortened(str(cause or error))}") from None
