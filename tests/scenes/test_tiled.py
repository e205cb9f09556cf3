import json
import math
import shutil

import numpy as np
import pytest
from PIL import Image

from ecs_game import World, load_scene
from ecs_game.components import Health, Position, Terrain
from ecs_game.drawing import Grids, paint
from ecs_game.sweep import Sweep
from tests.scenes.files import refusal, written

FLIPPED = 1 << 31
GROUND, BRIDGE = [2, 1 | FLIPPED, 3, 4, 4, 1], [0, 0, 0, 0, 5, 0]
TILES = {
    1: {"solid": True},
    2: {"Cost": "2.5"},
    3: {"solid": True, "blocks_shots": False},
    4: {"solid": False},
}
SCENE = (
    '[map]\nfile = "../maps/keep.{}"\ncell = 2\nignore = "trigger"\n[prefabs.knight]\nHealth = {{}}'
)


def xml_properties(values):
    kinds = {bool: "bool", str: "string", int: "int"}
    each = (
        f'<property name="{k}" type="{kinds[type(v)]}" value="{str(v).lower()}"/>'
        for k, v in values.items()
    )
    return f"<properties>{''.join(each)}</properties>"


TSX = f"""<tileset name="land" tilewidth="2" tileheight="2" tilecount="5" columns="5" spacing="1">
<image source="land.png" width="14" height="2"/>
{"".join(f'<tile id="{id}">{xml_properties(values)}</tile>' for id, values in TILES.items())}
</tileset>"""
TMX = f"""<map version="1.10" tiledversion="1.10" orientation="orthogonal" renderorder="right-down"
width="3" height="2" tilewidth="2" tileheight="2" infinite="0" nextlayerid="9" nextobjectid="9">
<tileset firstgid="1" source="../art/land.tsx"/>
<layer name="ground" width="3" height="2"><data encoding="csv">{str(GROUND)[1:-1]}</data></layer>
<layer name="bridge" width="3" height="2"><data encoding="csv">{str(BRIDGE)[1:-1]}</data></layer>
<objectgroup name="units" offsetx="1" offsety="0">
<object id="1" type="Knight" x="1" y="0" width="2" height="2">
{xml_properties({"Health.maximum": 7})}</object>
<object id="2" type="knight" gid="1" x="3" y="4" width="2" height="2"/>
<object id="3" type="trigger" x="0" y="0"/><object id="4" x="0" y="0"/>
</objectgroup></map>"""


def as_json():
    common = {"opacity": 1, "visible": True}
    tiles = common | {"type": "tilelayer", "width": 3, "height": 2}
    box = {"name": "", "visible": True, "rotation": 0, "width": 2, "height": 2, "x": 1, "y": 0}
    maximum = {"name": "Health.maximum", "type": "int", "value": 7}
    objects = [
        box | {"id": 1, "type": "Knight", "properties": [maximum]},
        box | {"id": 2, "type": "knight", "gid": 1, "x": 3, "y": 4},
    ]
    units = {"type": "objectgroup", "name": "units", "draworder": "topdown", "objects": objects}
    layers = [
        tiles | {"name": "ground", "data": GROUND},
        tiles | {"name": "bridge", "data": BRIDGE},
        common | units | {"offsetx": 1, "offsety": 0},
    ]
    sizes = {"width": 3, "height": 2, "tilewidth": 2, "tileheight": 2, "nextobjectid": 9}
    kind = {"version": "1.10", "orientation": "orthogonal", "renderorder": "right-down"}
    return (
        sizes
        | kind
        | {"tilesets": [{"firstgid": 1, "source": "../art/land.tsx"}], "layers": layers}
    )


@pytest.fixture
def scene(tmp_path):
    """A scene, its map and the map's tileset, each in a folder of its own."""
    written(tmp_path, TSX, "art/land.tsx")
    written(tmp_path, TMX, "maps/keep.tmx")
    pixels = np.zeros((2, 14, 3), np.uint8)
    pixels[..., 0] = np.arange(14)
    Image.fromarray(pixels).save(tmp_path / "art/land.png")
    return written(tmp_path, SCENE.format("tmx"), "scenes/keep.toml")


def test_tiles_give_the_ground_and_its_picture_and_objects_spawn_prefabs(scene):
    world = load_scene(scene)
    terrain = world[Terrain]
    assert terrain.cost.tolist() == [[math.inf, 1, 1], [math.inf, 1, 2.5]]
    assert terrain.blocks_shots.tolist() == [[False] * 3, [True, False, False]]
    assert [(p.x, p.y) for _, p in world.query(Position)] == [(3, 3), (5, 1)]
    assert world.get(1, Health).maximum == 7
    top_row = terrain.tiles.images[terrain.tiles.layers[0, 1]]
    assert top_row[:, 0, :, 0].tolist() == [[3, 4], [1, 0], [6, 7]]
    assert len(paint(world).drawn(Grids)) == 3


def test_json_and_a_file_from_windows_give_the_same_world(scene, tmp_path):
    first = load_scene(scene).digest()
    written(tmp_path, json.dumps(as_json()), "maps/keep.tmj")
    written(tmp_path, TMX.replace("\n", "\r\n").encode("utf-8-sig"), "maps/keep.tmx")
    assert load_scene(scene, set={"map.file": "..\\maps\\keep.tmj"}).digest() == first
    assert load_scene(scene).digest() == first


def test_whole_numbers_that_a_script_wrote_with_a_point_give_the_same_world(scene, tmp_path):
    written(tmp_path, json.dumps(json.loads(json.dumps(as_json()), parse_int=float)), "maps/a.tmj")
    world = load_scene(scene, set={"map.file": "../maps/a.tmj"})
    assert world.digest() == load_scene(scene).digest()


def test_an_object_overrules_its_template_in_json_too(scene, tmp_path):
    first, document = load_scene(scene).digest(), as_json()
    knight = document["layers"][2]["objects"][0]
    template = {"object": {"name": "", "type": "squire", "width": 50, "height": 50}}
    written(tmp_path, json.dumps(template), "maps/squire.tj")
    knight["template"] = "squire.tj"
    written(tmp_path, json.dumps(document), "maps/keep.tmj")
    assert load_scene(scene, set={"map.file": "../maps/keep.tmj"}).digest() == first


def test_a_save_opens_without_the_maps_files(scene, tmp_path):
    world = load_scene(scene)
    world.save(tmp_path / "keep.save")
    for folder in "maps", "art":
        shutil.rmtree(tmp_path / folder)
    loaded = World.load(tmp_path / "keep.save")
    assert loaded.digest() == world.digest()
    assert len(paint(loaded).drawn(Grids)) == 3


def test_a_sweep_carries_the_maps_files_and_knows_when_one_has_changed(scene, tmp_path):
    sweep, world = Sweep(scene, seeds=1, ticks=2), load_scene(scene)
    world.tick(2)
    assert Sweep(scene, seeds=1, ticks=2).id == sweep.id
    written(tmp_path, TSX.replace("2.5", "3.5"), "art/land.tsx")
    assert Sweep(scene, seeds=1, ticks=2).id != sweep.id
    for folder in "maps", "art":
        shutil.rmtree(tmp_path / folder)
    (row,) = sweep.run(processes=2).rows()
    assert row.digest == world.digest()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "tmx",
            '"orthogonal"',
            '"hexagonal"',
            "is hexagonal, and only orthogonal maps can be used",
        ),
        ("tmx", '"orthogonal"', '"isometric"', "is isometric"),
        (
            "tmx",
            '\nwidth="3" height="2"',
            '\nwidth="9000" height="9000"',
            "is 9,000 by 9,000 cells",
        ),
        ("tmx", '\nwidth="3"', '\nwidth="n/a"', "its width must be a whole number, not n/a"),
        ("tmx", "land.tsx", "lost.tsx", "tileset ../art/lost.tsx: no such file"),
        ("tmx", "</map>", "", "is neither Tiled's XML nor its JSON: no element found: line"),
        ("tmx", ' tilewidth="2"', "", "lacks 'tilewidth'; open it in Tiled and save it again"),
        ("tmx", "0, 5, 0", "0, 6, 0", "layer bridge: column 1, row 1: the tile 6 is in none of"),
        ("tmx", "0, 5, 0", "0, 5", "layer bridge: its tiles do not fill its rows"),
        ("tmx", '"Knight"', '"knave"', 'layer units: object 1: prefab: no prefab named "knave"'),
        ("tmx", 'x="3"', 'x="30"', "layer units: object 2: lies outside the map"),
        ("tsx", "2.5", "2,5", "layer ground: column 2, row 0: cost: must be a number"),
        ("tsx", "land.png", "lost.png", "tileset land: its image is missing"),
        ("tsx", "land.png", "land.tsx", "tileset land: its image land.tsx cannot be read"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(scene, tmp_path, file, old, new, message):
    text, name = (TMX, "maps/keep.tmx") if file == "tmx" else (TSX, "art/land.tsx")
    assert old in text
    written(tmp_path, text.replace(old, new, 1), name)
    assert refusal(scene).startswith(f"map.file: ../maps/keep.tmx: {message}")
