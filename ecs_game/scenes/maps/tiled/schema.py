"""What is read of Tiled's files, in the shape of its JSON. Tiled's defaults fill the gaps."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

_Count = Annotated[int, Meta(ge=0, le=1 << 30)]
_Index = Annotated[int, Meta(ge=-(1 << 30), le=1 << 30)]
_Pixels = Annotated[float, Meta(ge=-1e12, le=1e12)]
_Colour = Annotated[str, Meta(pattern=r"^(#?([0-9a-fA-F]{2}){3,4})?$")]


class Property(Struct):
    name: str = ""
    type: str = "string"
    propertytype: str = ""
    value: Any = ""


Properties = list[Property] | dict[str, Any] | None
"""Before Tiled 1.2, JSON had a table of values."""


class Pictured(Struct):
    image: str = ""
    imagedata: str = ""
    """In Base64, where the XML holds the image itself."""
    transparentcolor: _Colour = ""


class Point(Struct):
    x: _Pixels = 0
    y: _Pixels = 0


class Frame(Struct):
    tileid: _Count
    duration: _Count = 0


class Tile(Pictured):
    id: _Count = 0
    type: str = ""
    class_: str = field(default="", name="class")
    """Tiled 1.9's word for `type`."""
    x: _Count = 0
    y: _Count = 0
    width: _Count = 0
    height: _Count = 0
    animation: list[Frame] = []
    properties: Properties = None


class Tileset(Pictured):
    firstgid: _Count = 1
    source: str = ""
    name: str = ""
    tilewidth: _Count = 0
    tileheight: _Count = 0
    tilecount: _Count = 0
    margin: _Count = 0
    spacing: _Count = 0
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tileoffset: Point = field(default_factory=Point)
    tiles: list[Tile] | dict[int, Tile] = []
    tileproperties: dict[int, dict[str, Any]] = {}
    """These tables by id are from before Tiled 1.2."""


class Object(Struct):
    """None where it leaves the matter to its template."""

    id: int = 0
    template: str = ""
    type: str = ""
    class_: str = field(default="", name="class")
    x: _Pixels = 0
    y: _Pixels = 0
    width: _Pixels | None = None
    height: _Pixels | None = None
    rotation: _Pixels | None = None
    opacity: _Pixels | None = None
    visible: bool | None = None
    gid: int | None = None
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    properties: Properties = None


class Template(Struct):
    object: Object
    tileset: Tileset | None = None


class Chunk(Struct):
    x: _Index = 0
    y: _Index = 0
    width: _Count = 0
    height: _Count = 0
    data: list[int] | str | None = None


class Layer(Pictured):
    type: Literal["tilelayer", "objectgroup", "imagelayer", "group"] = "tilelayer"
    name: str = ""
    visible: bool = True
    opacity: _Pixels = 1
    tintcolor: _Colour = ""
    offsetx: _Pixels | None = None
    offsety: _Pixels | None = None
    x: _Pixels = 0
    y: _Pixels = 0
    width: _Count | None = None
    height: _Count | None = None
    encoding: Literal["", "csv", "base64"] = ""
    compression: Literal["", "zlib", "gzip", "zstd"] = ""
    data: list[int] | str | None = None
    chunks: list[Chunk] = []
    objects: list[Object] = []
    draworder: str = "topdown"
    repeatx: bool = False
    repeaty: bool = False
    layers: "list[Layer]" = []
    properties: Properties = None


class Map(Struct):
    width: _Count
    height: _Count
    tilewidth: _Count
    tileheight: _Count
    infinite: bool = False
    renderorder: str = "right-down"
    backgroundcolor: _Colour = ""
    tilesets: list[Tileset] = []
    layers: list[Layer] = []
