"""A map looks as it does in Tiled, whose own tmxrasterizer draws the picture to compare with."""

import os
import random
import subprocess

import numpy as np
import pytest
from PIL import Image

from ecs_game import World, load_scene
from ecs_game.components import Camera, Terrain
from ecs_game.drawing import Backdrop, GameWindow
from ecs_game.view import picture
from tests.programs import require

pytestmark = pytest.mark.usefixtures("opengl")

SIDE, CELLS, RIM = 8, 12, 4
"""Nothing is put within RIM cells of the edge, past which tmxrasterizer would cut it off."""
TILESETS = """
<tileset firstgid="1" name="plain" tilewidth="8" tileheight="8" margin="1" spacing="2">
<image source="plain.png" trans="ff00ff"/></tileset>
<tileset firstgid="11" name="tall" tilewidth="12" tileheight="20" objectalignment="{alignment}">
<tileoffset x="-3" y="2"/><image source="tall.png"/></tileset>
<tileset firstgid="21" name="loose" tilewidth="14" tileheight="10">
<tile id="0"><image source="small.png"/></tile><tile id="3"><image source="wide.png"/></tile>
</tileset>"""
PLAIN, OTHERS = [1, 2, 3, 4], [11, 12, 21, 24]
SIZES = {"plain": (20, 20), "tall": (24, 20), "small": (4, 6), "wide": (14, 10)}


def paint_art(folder):
    rng = np.random.default_rng(0)
    for name, (width, height) in SIZES.items():
        pixels = rng.integers(0, 256, (height, width, 4), np.uint8)
        pixels[..., 3] = np.where(pixels[..., 3] < 40, 0, 255)
        pixels[::5, ::3] = 255, 0, 255, 255
        Image.fromarray(pixels).save(folder / f"{name}.png")


def random_layer(rng, depth=0):
    style = rng.choice(["", 'opacity="0.6"', 'tintcolor="#ff8040"', 'visible="0"', "", ""])
    style += rng.choice(["", f' offsetx="{rng.randint(0, 5)}" offsety="{rng.randint(0, 5)}"'])
    kind = rng.choice(["plain", "mixed", "objects", "image", *["group"] * (depth < 2)])
    if kind == "group":
        return (
            f"<group {style}>{random_layer(rng, depth + 1)}{random_layer(rng, depth + 1)}</group>"
        )
    if kind == "image":
        repeats = f'repeatx="{rng.randint(0, 1)}" repeaty="{rng.randint(0, 1)}"'
        return (
            f'<imagelayer {style} {repeats}><image source="wide.png" trans="ff00ff"/></imagelayer>'
        )
    if kind == "objects":
        things = "".join(
            f'<object id="{rng.randrange(1, 9999)}" x="{rng.randint(32, 64)}" '
            f'gid="{rng.choice(PLAIN + OTHERS) | rng.randrange(4) << 30}" '
            f'y="{rng.randint(32, 64)}" rotation="{rng.choice([0, 0, 90, 180, -90])}"/>'
            for _ in range(6)
        )
        order = rng.choice(["topdown", "index"])
        return f'<objectgroup {style} draworder="{order}">{things}</objectgroup>'
    gids = np.zeros((CELLS, CELLS), np.int64)
    for cell in np.ndindex(CELLS - 2 * RIM, CELLS - 2 * RIM):
        gid = rng.choice(PLAIN if kind == "plain" else PLAIN + OTHERS)
        gids[RIM + cell[0], RIM + cell[1]] = rng.choice([0, gid, gid | rng.randrange(8) << 29])
    data = f'<data encoding="csv">{",".join(map(str, gids.flat))}</data>'
    return f'<layer width="{CELLS}" height="{CELLS}" {style}>{data}</layer>'


def write_map(folder, layers, tilesets=None, more=""):
    tilesets = tilesets or TILESETS.format(alignment="bottom")
    paint_art(folder)
    (folder / "m.tmx").write_text(
        f'<map orientation="orthogonal" width="{CELLS}" height="{CELLS}" tilewidth="{SIDE}" '
        f'tileheight="{SIDE}" {more}>{tilesets}{layers}</map>'
    )


def run(folder, program, *arguments):
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "HOME": str(folder)}
    command = [require(program), *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)


def as_in_tiled(folder, *options):
    run(folder, "tmxrasterizer", "--no-smoothing", *options, "m.tmx", "tiled.png")
    whole = Image.new("RGBA", (CELLS * SIDE,) * 2, "black")
    whole.alpha_composite(Image.open(folder / "tiled.png").convert("RGBA"))
    return np.asarray(whole.convert("RGB"), int)


def loaded(folder, name="m.tmx"):
    (folder / "s.toml").write_text(f'hz = 100\n[map]\nfile = "{name}"\ncell = 2')
    return load_scene(folder / "s.toml")


def drawn(world, backdrop=True):
    if backdrop:
        world.declare(Backdrop("black", grid=False))
    world.declare(GameWindow())
    camera = world.spawn(Camera(CELLS, CELLS, height=2 * CELLS, confined=False))
    pixels = np.asarray(picture(world, size=(CELLS * SIDE,) * 2), int)
    world.despawn(camera)
    return pixels


@pytest.mark.parametrize("seed", range(16))
def test_a_random_map_is_drawn_as_tiled_draws_it(tmp_path, seed):
    rng = random.Random(seed)
    order = rng.choice(["right-down", "right-up", "left-down", "left-up"])
    alignment = rng.choice(["unspecified", "topleft", "center", "bottom", "right"])
    layers = "".join(random_layer(rng) for _ in range(4))
    write_map(tmp_path, layers, TILESETS.format(alignment=alignment), f'renderorder="{order}"')
    theirs = as_in_tiled(tmp_path)
    assert theirs.any()
    assert abs(drawn(loaded(tmp_path)) - theirs).max() <= 6


def test_the_json_that_tiled_makes_of_a_map_and_a_save_of_it_look_the_same(tmp_path):
    rng = random.Random(1)
    # Tiled 1.8 leaves repeats out of its JSON.
    write_map(tmp_path, "".join(random_layer(rng) for _ in range(12)).replace("repeat", "not"))
    run(tmp_path, "tiled", "--export-map", "json", "m.tmx", "m.tmj")
    loaded(tmp_path, "m.tmj").save(tmp_path / "m.save")
    expected = drawn(loaded(tmp_path))
    for name in SIZES:
        (tmp_path / f"{name}.png").unlink()
    assert (drawn(World.load(tmp_path / "m.save")) == expected).all()


@pytest.mark.parametrize("gid", [1, 11])
def test_an_animated_tile_plays_by_the_worlds_clock(tmp_path, gid):
    frames = '<frame tileid="1" duration="100"/><frame tileid="0" duration="250"/>'
    animated = f'<tile id="0"><animation>{frames}</animation></tile></tileset>'
    gids = ",".join(str(gid | 1 << 31) if cell == 77 else "0" for cell in range(CELLS * CELLS))
    write_map(
        tmp_path,
        f'<layer width="{CELLS}" height="{CELLS}"><data encoding="csv">{gids}</data></layer>'
        f'<objectgroup><object id="1" gid="{gid}" x="20" y="30"/></objectgroup>',
        TILESETS.format(alignment="bottom").replace("</tileset>", animated, 2),
    )
    world, pictures = loaded(tmp_path), []
    for ticks in 5, 10, 25:
        world.tick(ticks)
        pictures.append(drawn(world))
        theirs = as_in_tiled(tmp_path, "--advance-animations", str(10 * world.ticks))
        assert abs(pictures[-1] - theirs).max() <= 1
    assert (pictures[0] != pictures[1]).any()


def test_the_maps_background_gives_way_to_a_backdrop(tmp_path):
    layer = '<imagelayer><image source="small.png"/></imagelayer>'
    write_map(tmp_path, layer, more='backgroundcolor="#2040c0"')
    assert drawn(loaded(tmp_path), backdrop=False)[50, 50].tolist() == [0x20, 0x40, 0xC0]
    assert drawn(loaded(tmp_path))[50, 50].tolist() == [0, 0, 0]


@pytest.mark.parametrize(("mode", "lit"), [("stretch", 8), ("preserve-aspect-fit", 4)])
def test_a_tileset_can_ask_to_be_fitted_to_the_grid(tmp_path, mode, lit):
    Image.new("RGB", (32, 16), "white").save(tmp_path / "big.png")
    write_map(
        tmp_path,
        '<layer width="1" height="1"><data encoding="csv">1</data></layer>',
        f'<tileset firstgid="1" tilewidth="32" tileheight="16" tilerendersize="grid" '
        f'fillmode="{mode}"><image source="big.png"/></tileset>',
    )
    rows, columns = drawn(loaded(tmp_path))[..., 0].nonzero()
    assert (set(rows), set(columns)) == (set(range(4 - lit // 2, 4 + lit // 2)), set(range(8)))


def test_an_image_wider_than_any_texture_is_drawn(tmp_path):
    Image.new("RGB", (9000, 16), "red").save(tmp_path / "sky.png")
    write_map(tmp_path, '<imagelayer><image source="sky.png"/></imagelayer>')
    world = loaded(tmp_path)
    assert drawn(world)[[8, 20], 50].tolist() == [[255, 0, 0], [0, 0, 0]]
    assert world[Terrain].cost.shape == (CELLS, CELLS)
