"""The objects of a layer, with what they have from their templates and their tiles."""

import math
from dataclasses import dataclass
from typing import Any

from ecs_game.maths import cos, sin
from ecs_game.scenes.maps.tiled import schema
from ecs_game.scenes.maps.tiled.documents import inside
from ecs_game.scenes.maps.tiled.layers import Layer, Pair
from ecs_game.scenes.maps.tiled.properties import Values, overlaid, values_of
from ecs_game.scenes.maps.tiled.tilesets import Tile, Tilesets
from ecs_game.scenes.places import Place


@dataclass(frozen=True, eq=False)
class Thing:
    """Lengths are in the map's pixels, with y down."""

    place: Place
    prefab: str
    properties: Values
    tile: Tile | None
    anchor: Pair
    """The point that Tiled gives as its position, and turns it about."""
    offset: Pair
    """Its layer's."""
    middle: Pair
    """From the anchor, before it is turned."""
    size: Pair
    turn: float
    """Radians, clockwise."""
    opacity: float

    def at(self, dx: float, dy: float) -> Pair:
        x, y, turn = *self.anchor, self.turn
        return (
            x + dx * cos(turn) - dy * sin(turn) + self.offset[0],
            y + dx * sin(turn) + dy * cos(turn) + self.offset[1],
        )

    @property
    def centre(self) -> Pair:
        if not (self.tile and (self.tile.tileset.document.tileoffset != schema.Point())):
            return self.at(*self.middle)
        dx, dy, _, _ = fitted(self.tile, self.size)
        return self.at(self.middle[0] + dx, self.middle[1] + dy)

    @property
    def corners(self) -> list[Pair]:
        """Of its box, and its anchor too."""
        (x, y), (width, height) = self.middle, self.size
        box = [(x + a * width, y + b * height) for a in (-0.5, 0.5) for b in (-0.5, 0.5)]
        return [self.at(*point) for point in [(0, 0), *box]]


def fitted(tile: Tile, size: Pair) -> tuple[float, float, float, float]:
    """A tile drawn in a box of this size: how far its middle is from the box's, and its size."""
    document, cutting = tile.tileset.document, tile.cutting
    width, height = (cutting.width, cutting.height) if cutting else (1, 1)
    across, down = size[0] / width, size[1] / height
    if document.fillmode == "preserve-aspect-fit":
        across = down = min(across, down)
    offset = document.tileoffset
    return offset.x * across, offset.y * down, width * across, height * down


def things_in(layer: Layer, tilesets: Tilesets) -> list[Thing]:
    return [_thing(each, layer, tilesets) for each in layer.document.objects]


def _thing(own: schema.Object, layer: Layer, tilesets: Tilesets) -> Thing:
    where = own.id or f"at {own.x:g}, {own.y:g}"
    place, base, properties = inside(layer.place, f"object {where}"), schema.Object(), {}
    # Its own tile is numbered as the map's are, and its template's as the template's.
    tile = tilesets.find(own.gid, place) if own.gid else None
    if own.template:
        template, source = layer.source.open(own.template, schema.Template)
        base = template.object
        properties = values_of(base.properties, source)
        if base.gid and template.tileset and not tile:
            tile = Tilesets([template.tileset], source, tilesets).find(base.gid, source.place)
    properties = overlaid(properties, values_of(own.properties, layer.source))

    def given(name: str, default: Any) -> Any:
        return next(x for x in (getattr(own, name), getattr(base, name), default) if x is not None)

    kind = own.type or own.class_ or base.type or base.class_
    width, height, alignment = given("width", 0), given("height", 0), "topleft"
    if tile:
        kind = kind or tile.entry.type or tile.entry.class_
        properties = overlaid(tile.properties, properties)
        alignment = tile.tileset.document.objectalignment.replace("unspecified", "bottomleft")
        if not (width and height) and (cutting := tile.cutting):
            width, height = width or cutting.width, height or cutting.height
    middle = (
        width * (("left" in alignment) - ("right" in alignment)) / 2,
        height * (("top" in alignment) - ("bottom" in alignment)) / 2,
    )
    if points := own.polygon or own.polyline or base.polygon or base.polyline:
        xs, ys = [point.x for point in points], [point.y for point in points]
        middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
        width, height = max(xs) - min(xs), max(ys) - min(ys)
    return Thing(
        place,
        str(properties.get("prefab") or kind),
        properties,
        tile,
        (own.x, own.y),
        layer.offset,
        middle,
        (width, height),
        given("rotation", 0) * math.pi / 180,
        min(max(given("opacity", 1), 0), 1) * given("visible", True),
    )
