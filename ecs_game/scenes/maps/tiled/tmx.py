"""Tiled's XML, put into the shape of its JSON. Numbers are left as text."""

from typing import Any
from xml.etree.ElementTree import Element

_LAYERS = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}


def as_json(element: Element) -> dict[str, Any]:
    table: dict[str, Any] = dict(element.attrib)
    for child in element:
        match child.tag:
            case tag if element.tag == "template":
                table[tag] = as_json(child)
            case tag if tag in _LAYERS:
                table.setdefault("layers", []).append(as_json(child) | {"type": _LAYERS[tag]})
            case "object" | "tile" | "tileset":
                table.setdefault(f"{child.tag}s", []).append(as_json(child))
            case "properties":
                table.setdefault("properties", []).extend(map(_property, child))
            case "image":
                table["image"] = child.get("source", "")
                table["imagedata"] = child.findtext("data", "")
                table["transparentcolor"] = child.get("trans", "")
            case "data":
                table |= {key: child.get(key, "") for key in ("encoding", "compression")}
                table["data"] = _tiles(child)
                table["chunks"] = [c.attrib | {"data": _tiles(c)} for c in child.iter("chunk")]
            case "polygon" | "polyline":
                pairs = (point.partition(",") for point in child.get("points", "").split())
                table[child.tag] = [{"x": x, "y": y} for x, _, y in pairs]
            case "animation":
                table["animation"] = [frame.attrib for frame in child]
            case "tileoffset":
                table["tileoffset"] = child.attrib
    return table


def _tiles(element: Element) -> list[str] | str:
    return [tile.get("gid", "0") for tile in element.iterfind("tile")] or element.text or ""


def _property(element: Element) -> dict[str, Any]:
    value: object = element.get("value", element.text or "")
    if element.get("type") == "class":
        value = [_property(member) for member in element.iterfind("properties/property")]
    elif element.get("type") == "list":
        value = [_property(item) for item in element.iterfind("item")]
    return element.attrib | {"value": value}
