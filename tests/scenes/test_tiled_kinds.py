"""All that Tiled saves, and has saved over the years, is read for what it means."""

import base64
import gzip
import json
import sys
import zlib

import numpy as np
import pytest
import zstandard
from PIL import Image

from ecs_game import InputError, load_scene
from ecs_game.components import Flying, Health, Position, Sprite, Terrain
from ecs_game.scenes import SceneInfo
from tests.scenes.files import written

FLIPPED = 1 << 31
TILESETS = {
    "land": '<tile id="1"><properties><property name="solid" value="true"/></properties></tile>',
    "knights": '<tile id="0" type="knight"/>',
    "archers": '<tile id="0" class="archer"/>',
    "shifted": '<tileoffset x="8" y="-8"/><tile id="0" type="knight"/>',
}
GIDS = np.array([1] * 15 + [2], "<u4")
CSV = f'<data encoding="csv">{",".join(map(str, GIDS))}</data>'
SCENE = """[map]\nfile = "maps/{}"
[prefabs.knight]\nHealth = {{ maximum = 100 }}\n[prefabs.archer]\nHealth = {{ maximum = 50 }}"""


@pytest.fixture
def load(tmp_path):
    """A map of 4 x 4 tiles of 16 pixels, with nothing optional, and a wall at the lower right."""
    for name, inner in TILESETS.items():
        size, image = 'tilewidth="16" tileheight="16"', '<image source="a.png"/>'
        written(tmp_path, f"<tileset {size}>{image}{inner}</tileset>", f"maps/{name}.tsx")
    Image.new("RGB", (64, 16), (200, 200, 200)).save(tmp_path / "maps/a.png")

    def load(more="", objects="", data=CSV, layer="", head="", document=None):
        sets = (
            f'<tileset firstgid="{1 + 4 * n}" source="{s}.tsx"/>' for n, s in enumerate(TILESETS)
        )
        text = (
            f'<map orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16" '
            f'{head}>{"".join(sets)}<layer name="g" width="4" height="4" {layer}>{data}</layer>'
            f'<objectgroup name="o">{objects}</objectgroup>{more}</map>'
        )
        name = "m.json" if document else "m.tmx"
        written(tmp_path, json.dumps(document) if document else text, f"maps/{name}")
        return load_scene(written(tmp_path, SCENE.format(name), "s.toml"))

    return load


def units(world):
    return [(round(p.x, 9), round(p.y, 9), h.maximum) for _, p, h in world.query(Position, Health)]


def walls(world):
    return np.argwhere(np.isinf(world[Terrain].cost.T)).tolist()


def knight(properties):
    return f'<object type="knight" x="8" y="8"><properties>{properties}</properties></object>'


def packed(compression, data):
    text = base64.b64encode(data).decode()
    return f'<data encoding="base64" compression="{compression}">\n  {text}\n</data>'


def as_json(*layers, tilesets=()):
    sizes = {"width": 4, "height": 4, "tilewidth": 16, "tileheight": 16}
    return sizes | {"orientation": "orthogonal", "layers": layers, "tilesets": tilesets}


@pytest.mark.parametrize(
    "data",
    [
        "<data>" + "".join(f'<tile gid="{gid}"/>' for gid in GIDS) + "</data>",
        packed("", GIDS.tobytes()),
        packed("zlib", zlib.compress(GIDS)),
        packed("gzip", gzip.compress(GIDS.tobytes(), mtime=0)),
        packed("zstd", zstandard.compress(GIDS.tobytes())),
    ],
    ids=["XML", "Base64", "zlib", "gzip", "zstd"],
)
def test_every_format_of_a_layer_gives_the_same_world(load, data):
    assert walls(world := load(data=data)) == [[3, 0]]
    assert world.digest() == load().digest()


def test_only_zstd_needs_the_extra(load, monkeypatch):
    data = packed("zstd", zstandard.compress(GIDS.tobytes()))
    monkeypatch.setitem(sys.modules, "zstandard", None)
    assert walls(load()) == [[3, 0]]
    with pytest.raises(InputError, match=r"needs the tiled extra.*pip install"):
        load(data=data)


@pytest.mark.parametrize(
    "given",
    [
        {"more": '<imagelayer name="sky"/>'},
        {"more": '<imagelayer name="sky"><image source=""/></imagelayer><group/>'},
        {"more": '<tileset firstgid="99" source=":/automap-tiles.tsx"/>'},
        {"more": '<layer width="4" height="4"><data encoding="csv"/></layer>'},
        {"objects": '<object id="1" x="0" y="16" width="32"/><object><text>Hi</text></object>'},
        {"data": '<properties><property name="glow" type="color" value=""/></properties>' + CSV},
        {
            "head": 'infinite="1"',
            "data": CSV.replace(
                'csv">', 'csv"><chunk x="-16" y="32" width="4" height="4">'
            ).replace("</data>", "</chunk></data>"),
            "more": '<layer width="4" height="4"><data encoding="csv"/></layer>',
        },
    ],
)
def test_what_shows_nothing_and_spawns_nothing_changes_nothing(load, given):
    assert load(**given).digest() == load().digest()


def test_json_from_before_tiled_1_2_keeps_its_properties(load):
    tileset = {"firstgid": 1, "image": "a.png", "tilewidth": 16, "tileheight": 16}
    tileset |= {"tileproperties": {"1": {"solid": "true"}}, "tiles": {"2": {"type": "archer"}}}
    thing = {
        "gid": 3,
        "x": 0,
        "y": 16,
        "width": 0,
        "height": 0,
        "properties": {"Health.maximum": "7"},
    }
    layers = (
        {"type": "tilelayer", "data": GIDS.tolist()},
        {"type": "objectgroup", "objects": [thing]},
    )
    world = load(document=as_json(*layers, tilesets=[tileset]))
    assert (walls(world), units(world)) == ([[3, 0]], [(0.5, 3.5, 7)])


@pytest.mark.parametrize("name", ["k.tx", "k.tj"])
@pytest.mark.parametrize(
    ("own", "unit"),
    [
        ("", (0.5, 3.5, 100)),
        (f'gid="{5 + FLIPPED}"', (0.5, 3.5, 100)),
        ('gid="9"', (0.5, 3.5, 50)),
        ('type="archer" width="32"', (1, 3.5, 50)),
    ],
)
def test_an_object_has_from_its_template_what_it_does_not_say(load, tmp_path, name, own, unit):
    tileset, thing = {"firstgid": 1, "source": "../knights.tsx"}, {"gid": 1, "width": 16}
    written(tmp_path, json.dumps({"tileset": tileset, "object": thing}), "maps/kit/k.tj")
    xml = '<template><tileset firstgid="1" source="../knights.tsx"/><object gid="1"/></template>'
    written(tmp_path, xml, "maps/kit/k.tx")
    objects = f'<objectgroup><object template="kit/{name}" {own} x="0" y="16"/></objectgroup>'
    assert units(load(f"<group>{objects}</group>")) == [unit]


@pytest.mark.parametrize(
    ("thing", "centre"),
    [
        ('x="0" y="0"><polygon points="0,0 32,0 32,16 0,16"/>', (1, 3.5)),
        ('x="32" y="16" rotation="90"><polyline points="0,0 32,0"/>', (2, 2)),
        ('x="16" y="16" width="32" height="16"><ellipse/>', (2, 2.5)),
        ('x="16" y="16"><point/>', (1, 3)),
        ('x="0" y="64" gid="13" width="32" height="32">', (2, 2)),
        ('x="48" y="0"><polygon points="0,0 64,0 64,16"/>', (4, 3.5)),
    ],
    ids=["polygon", "turned line", "ellipse", "point", "tile with an offset", "over the rim"],
)
def test_an_object_spawns_in_the_middle_of_what_is_seen(load, thing, centre):
    assert units(load(objects=f'<object type="knight" {thing}</object>')) == [(*centre, 100)]


def test_an_infinite_map_reaches_to_what_it_spawns(load):
    world = load(objects='<object type="knight" x="-24" y="8"/>', head='infinite="1"')
    assert (world[Terrain].width, units(world), walls(world)) == (6, [(0.5, 3.5, 100)], [[5, 0]])


@pytest.mark.parametrize(
    ("offset", "found"), [((-3, -8), [[3, 0]]), ((-16, -30), [[2, 2]]), ((16, 0), [])]
)
def test_a_wall_on_a_moved_layer_is_in_the_cell_where_it_is_seen(load, offset, found):
    assert walls(load(layer='offsetx="{}" offsety="{}"'.format(*offset))) == found


def test_a_layers_tint_colours_its_tiles(load):
    assert load(layer='tintcolor="#ff0000"')[Terrain].tiles.images[0, 0, 0].tolist() == [
        200,
        0,
        0,
        255,
    ]


@pytest.mark.parametrize(("name", "kind"), [("Health", "Stats"), ("life", "Health")])
def test_a_class_property_that_names_a_component_is_laid_over_the_prefab(load, name, kind):
    member = '<properties><property name="maximum" type="int" value="77"/></properties>'
    world = load(
        objects=knight(
            f'<property name="{name}" type="class" propertytype="{kind}">{member}</property>'
            f'<property name="loot" type="class" propertytype="Loot">{member}</property>'
            '<property name="Flying" type="class" propertytype="Flying"/>'
        )
    )
    assert (units(world), world.has(1, Flying)) == ([(0.5, 3.5, 77)], True)


def test_an_object_changes_some_members_of_its_templates_class(load, tmp_path):
    def health(**value):
        return [{"name": "Health", "type": "class", "propertytype": "Health", "value": value}]

    template = {"object": {"type": "knight", "properties": health(maximum=77, current=70)}}
    written(tmp_path, json.dumps(template), "maps/k.tj")
    thing = {"template": "k.tj", "x": 8, "y": 8, "properties": health(current=5)}
    world = load(document=as_json({"type": "objectgroup", "objects": [thing]}))
    assert (world.get(1, Health).current, world.get(1, Health).maximum) == (5, 77)


def test_a_file_is_named_from_the_scenes_folder_and_a_colour_as_in_css(load):
    world = load(
        objects=knight(
            '<property name="Sprite.image" type="file" value="a.png"/>'
            '<property name="Sprite.tint" type="color" value="#80ff0000"/>'
            '<property name="Sprite.cell" type="list"><item type="int" value="16"/>'
            '<item type="int" value="8"/></property>'
        )
    )
    sprite = world.get(1, Sprite)
    assert (sprite.image, sprite.tint, sprite.cell) == ("maps/a.png", "#ff000080", (16, 8))


def test_a_tileset_may_hold_its_image_and_that_may_be_16_bit_grey(load, tmp_path):
    Image.new("I;16", (32, 16), 128 * 257).save(tmp_path / "grey.png")
    data = base64.b64encode((tmp_path / "grey.png").read_bytes()).decode()
    image = f'<image format="png"><data encoding="base64">{data}</data></image>'
    written(tmp_path, f'<tileset tilewidth="16" tileheight="16">{image}</tileset>', "maps/land.tsx")
    assert load()[Terrain].tiles.images[0, 0, 0].tolist() == [128, 128, 128, 255]


def test_a_map_knows_the_images_of_its_image_layers_and_warns_of_a_lost_one(load, tmp_path):
    layer = '<imagelayer name="sky"><image source="sky.png"/></imagelayer>'
    with pytest.warns(UserWarning, match=r"layer sky: its image is missing: .*sky\.png"):
        assert walls(load(layer)) == [[3, 0]]
    Image.new("RGB", (2, 2)).save(tmp_path / "maps/sky.png")
    assert tmp_path / "maps/sky.png" in load(layer).declared(SceneInfo)[0].files


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "knights.tsx",
            '<tileset tilewidth="wide"/>',
            "knights.tsx: its tilewidth must be a whole",
        ),
        ("knights.tsx", "<tileset>", "tileset knights.tsx: is neither Tiled's XML nor its JSON"),
        ("k.tx", "<template/>", "template k.tx: lacks 'object'"),
        ("k.tx", '<template><object id="3" x="left"/></template>', "k.tx: its x must be a number"),
    ],
)
def test_a_refusal_names_the_file_that_is_at_fault(load, tmp_path, name, text, message):
    template = '<template><tileset source="knights.tsx"/><object gid="1"/></template>'
    written(tmp_path, template, "maps/k.tx")
    written(tmp_path, text, f"maps/{name}")
    with pytest.raises(InputError, match=message):
        load(objects='<object template="k.tx" x="0" y="16"/>')


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"data": packed("zlib", b"garbage")}, "layer g: its tiles cannot be read"),
        ({"data": packed("zstd", b"garbage")}, "layer g: its tiles cannot be read"),
        ({"data": packed("zlib", zlib.compress(bytes(9999)))}, "layer g: its tiles do not fill"),
        ({"data": CSV.replace("2", "two")}, "layer g: its tiles cannot be read"),
        ({"layer": 'tintcolor="red"'}, "layer g: its tintcolor must be a colour"),
        ({"objects": '<object id="7" x="1,5"/>'}, "layer o: object 7: its x must be a number"),
    ],
)
def test_a_damaged_part_of_a_map_is_named(load, given, message):
    with pytest.raises(InputError, match=message):
        load(**given)
