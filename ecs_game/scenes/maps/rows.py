"""A map as rows of text."""

import math
import statistics
from typing import Any

import numpy as np

from ecs_game.components import Terrain
from ecs_game.core.errors import suggestion
from ecs_game.drawing.colours import rgba
from ecs_game.scenes.maps.map_data import GROUND_KEYS, Map, Placement, ground, require_size
from ecs_game.scenes.names import as_table, folded
from ecs_game.scenes.places import Place, shown
from ecs_game.scenes.values import convert

Given = tuple[Any, Place]

_AS_EMOJI = "\ufe0f"
"""Keyboards put this unseen mark after some symbols."""


def read_rows(rows: Given, legend: Given, cell: float) -> Map:
    characters, entries = _characters(*rows), _entries(*legend)
    unknown = ~np.isin(characters, [ord(each) for each in entries])
    if unknown.any():
        row, column = np.argwhere(unknown)[0]
        character = shown(chr(characters[row, column]))
        advice = 'write "." for open ground' if character == '" "' else f"add it to [{legend[1]}]"
        raise rows[1].error(
            f"row {row + 1}, column {column + 1}: {character} is not in the legend; {advice}"
        )
    terrain, placements = Terrain(np.ones(characters.shape), cell), []
    for character, (table, place) in entries.items():
        row, x = np.nonzero(characters == ord(character))
        y, (keys, group) = terrain.height - 1 - row, _split(table, place)
        colour = _colour(*keys.pop("colour")) if "colour" in keys else ""
        terrain.set_cell(x, y, *ground(keys, solid=character == "#"), colour)
        if group:
            placements.append(Placement(group, place, (x + 0.5) * cell, (y + 0.5) * cell))
    return Map(terrain, placements)


def _characters(value: object, place: Place) -> np.ndarray[Any, np.dtype[np.uint32]]:
    """Code points, indexed `[row from the top, column]`."""
    text = value if isinstance(value, str) else "\n".join(convert(value, list[str], place))
    rows = [row.strip() for row in text.replace(_AS_EMOJI, "").strip().splitlines()]
    width = statistics.mode(map(len, rows or [""]))
    require_size(width, len(rows), place)
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise place.error(
                f"row {number} has {len(row)} cells, and most have {width}: {shown(row)}"
            )
    data = "".join(rows).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(data, "<u4").reshape(-1, width)


def _entries(legend: object, place: Place) -> dict[str, Given]:
    entries: dict[str, Given] = {".": ({}, place), "#": ({}, place)}
    for typed, table in as_table(legend, place).items():
        if len(character := typed.replace(_AS_EMOJI, "")) != 1:
            raise (place / typed).error("a key of the legend is one character")
        if character.isspace():
            raise (place / typed).error('a space cannot be a cell, as rows are trimmed; use "."')
        if not isinstance(table, dict):
            example = '{ cost = 3 } or { prefab = "knight" }'
            raise (place / typed).error(f"must be a table, such as {example}, not {shown(table)}")
        entries[character] = table, place / typed
    return entries


def _split(table: dict[str, Any], place: Place) -> tuple[dict[str, Given], dict[str, Any]]:
    """The keys about the cell itself, and those about what stands in it."""
    keys: dict[str, Given] = {}
    group, own = {}, [*GROUND_KEYS, "colour"]
    for typed, value in table.items():
        if (key := folded(typed)) in keys:
            raise (place / typed).error("given twice; keep one")
        if key in own:
            keys[key] = value, place / typed
        elif key == "prefab" or isinstance(value, dict):
            group[typed] = value
        else:
            raise (place / typed).error(f"no such key{suggestion(typed, [*own, 'prefab'])}")
    if "cost" in keys and keys["cost"][0] != math.inf and keys.get("solid", [False])[0] is True:
        raise keys["cost"][1].error("would change nothing, since the cell is solid")
    return keys, group


def _colour(value: object, place: Place) -> str:
    colour: str = convert(value, str, place)
    try:
        rgba(colour)
    except ValueError as error:
        raise place.error(str(error)) from None
    return colour
