"""The `[map]` section of a scene: rows of text with a legend, or a file from the Tiled editor."""

from pathlib import Path
from typing import Any

from ecs_game.core.schema.fields import Positive
from ecs_game.scenes.maps.map_data import Map
from ecs_game.scenes.maps.rows import read_rows
from ecs_game.scenes.names import Names
from ecs_game.scenes.places import Place
from ecs_game.scenes.values import convert

_KEYS = Names("key", ["cell", "rows", "legend", "file", "ignore"])
_ONLY_WITH = {"legend": "rows", "ignore": "file"}


def read_map(section: object, place: Place, folder: Path) -> Map:
    given = {key: (value, at) for key, value, at in _KEYS.entries(section, place)}
    if ("rows" in given) == ("file" in given):
        raise place.error('needs either rows = """...""" or file = "NAME.tmx"')
    for key, other in _ONLY_WITH.items():
        if key in given and other not in given:
            raise given[key][1].error(f"would change nothing, since it goes with {other}")

    def option(key: str, hint: Any, default: object) -> Any:
        return convert(given[key][0], hint, given[key][1]) if key in given else default

    cell = option("cell", Positive, 1.0)
    if not 1e-6 <= cell <= 1e6:
        raise given["cell"][1].error(f"must be from 0.000001 to 1,000,000 metres, not {cell:g}")
    if "rows" in given:
        return read_rows(given["rows"], given.get("legend", ({}, place / "legend")), cell)

    from ecs_game.scenes.maps.tiled import read_tiled  # Most scenes need neither it nor Pillow.

    name = option("file", str, "").replace("\\", "/")
    return read_tiled(folder, name, given["file"][1], cell, option("ignore", list[str], []))
