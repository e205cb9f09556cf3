import json
import shutil

import numpy as np
import pytest
from PIL import Image

from ecs_game import InputError, World, load_scene
from ecs_game.components import Health, Position, Sprite
from ecs_game.drawing import Assets, Canvas, Images, Look, Rectangles, Shapes, Sheet, paint
from ecs_game.drawing.assets import reload_changed
from tests.drawing.art import BLUE, GREEN, RED, aseprite, strip


@pytest.fixture
def world(tmp_path):
    world = World(hz=10)
    world.declare(Assets(tmp_path))
    strip(tmp_path / "a.png")
    strip(tmp_path / "b.png")
    return world


def frames_over(world, ticks):
    frames = []
    for _ in range(ticks):
        frames.append(paint(world).drawn(Images).frame.astype(int).tolist())
        world.tick()
    return [list(each) for each in zip(*frames, strict=True)]


def first_pixel(world):
    return tuple(paint(world).drawn(Images).pictures[0][0].pixels[0, 0, :3])


def test_a_sprite_takes_the_place_of_the_shape_and_keeps_the_health_bar(world):
    sprite = Sprite("a.png", width=2, angle=1, flip_x=True, tint="red", opacity=0.5)
    world.spawn(Position(3, 4), sprite, Health(5, maximum=10))
    world.spawn(Position(7, 0))
    world.spawn(Position(8, 0), Sprite(""))
    canvas = paint(world)
    images = canvas.drawn(Images)
    assert (images.image, images.x.tolist(), images.width.tolist()) == (["a.png"], [3], [2])
    assert (images.angle[0], images.flip_x[0], images.flip_y[0]) == (1, True, False)
    assert images.colour.tolist() == [[255, 0, 0, 128]]
    assert canvas.drawn(Shapes).x.tolist() == [7]
    assert len(canvas.drawn(Rectangles)) == 2


def test_a_look_can_replace_sprites(world):
    world.spawn(Position(), Sprite("a.png"), Health())
    world.declare(Look(lambda world, canvas: None, replaces=[Health]))
    assert paint(world).marks == []


def test_a_look_that_keeps_sprites_replaces_only_the_health_bar(world):
    world.spawn(Position(), Sprite("a.png"), Health(5))
    world.declare(Look(lambda world, canvas: None, replaces=[Health], keep_sprites=True))
    assert [type(marks) for marks in paint(world).marks] == [Images]


def test_animations_of_one_length_can_share_one_start(world):
    sheet = Sheet("a.png", cell=(4, 4), animations={"first": [0, 1], "second": [2, 3]})
    world.declare(
        Look(lambda _, canvas: canvas.images(sheet, 0, 0, 1, animation=["second", "first"]))
    )
    assert frames_over(world, 3) == [[2, 3, 2], [0, 1, 0]]


def test_animations_go_by_the_tick_and_each_from_its_own_start(world):
    world.declare(Sheet("a.png", cell=(4, 4), animations={"walk": [1, 2], "die": [3, 2, 0]}))
    world.declare(Sheet("b.png", cell=(4, 4), animations={"walk": [0, 3]}, fps=5))
    for sprite in [
        Sprite("a.png", "walk", by_y=True),
        Sprite("b.png", "walk", by_y=True),
        Sprite("a.png", "walk", by_y=True, started=-1),
        Sprite("a.png", "die", by_y=True, loop=False),
        Sprite("a.png", frame=3, by_y=True),
        Sprite("b.png", frame=1, frames=3, by_y=True),
    ]:
        world.spawn(Position(), sprite)
    assert frames_over(world, 5) == [
        [1, 2, 1, 2, 1],
        [0, 0, 3, 3, 0],
        [2, 1, 2, 1, 2],
        [3, 2, 0, 0, 0],
        [3, 3, 3, 3, 3],
        [1, 2, 3, 1, 2],
    ]


def test_playing_the_same_animation_again_does_not_restart_it(world):
    sprite = world.get(world.spawn(Sprite("a.png")), Sprite)
    sprite.play("walk", 5)
    sprite.play("walk", 9)
    assert (sprite.animation, sprite.started, sprite.loop) == ("walk", 5, True)
    sprite.play("die", 12, loop=False)
    assert (sprite.animation, sprite.started, sprite.loop) == ("die", 12, False)


def test_there_is_one_draw_for_each_sheet_of_a_layer_and_layers_mix_with_looks(world):
    for x, (image, layer) in enumerate([("b.png", 10), ("a.png", 10)] * 2 + [("b.png", -5)]):
        world.spawn(Position(x, 0), Sprite(image, layer=layer))
    world.declare(Look(lambda world, canvas: canvas.shapes(9, 0, 1), layer=0))
    assert [marks.x.tolist() for marks in paint(world).marks] == [[4], [9], [1, 3], [0, 2]]


def test_by_y_the_lower_covers_the_higher_across_sheets_in_one_draw(world):
    for x, (image, y) in enumerate([("a.png", -2), ("b.png", 0), ("a.png", 5), ("b.png", -3)]):
        world.spawn(Position(x, y), Sprite(image, by_y=True))
    world.spawn(Position(4, -0.0), Sprite("a.png", by_y=True))
    [images] = paint(world).marks
    assert images.x.tolist() == [2, 1, 4, 0, 3]
    assert images.image == ["a.png", "b.png", "a.png", "a.png", "b.png"]


@pytest.mark.parametrize(
    ("tag", "frames"),
    [
        ({}, [1, 2, 2, 3, 1, 2, 2, 3]),
        ({"direction": "reverse"}, [3, 2, 2, 1, 3, 2, 2, 1]),
        ({"direction": "pingpong"}, [1, 2, 2, 3, 2, 2, 1, 2]),
        ({"direction": "pingpong_reverse"}, [3, 2, 2, 1, 2, 2, 3, 2]),
        ({"repeat": "1"}, [1, 2, 2, 3, 3, 3, 3, 3]),
        ({"direction": "pingpong", "repeat": "2"}, [1, 2, 2, 3, 2, 2, 1, 1]),
    ],
)
def test_an_aseprite_tag_plays_with_its_durations_and_direction(world, tmp_path, tag, frames):
    aseprite(tmp_path / "hero.json", [{"name": "go", "from": 1, "to": 3} | tag], [1, 100, 200, 100])
    world.spawn(Position(), Sprite("hero.json", "go"))
    assert frames_over(world, 8) == [frames]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_aseprites_array_form_opens_with_the_artists_own_path_in_it(world, tmp_path, encoding):
    document = aseprite(tmp_path / "hero.json")
    document["frames"] = list(document["frames"].values())
    document["meta"]["image"] = "C:\\Users\\Zoë\\art\\hero.png"
    (tmp_path / "hero.json").write_text(json.dumps(document, ensure_ascii=False), encoding)
    world.spawn(Position(), Sprite("hero.json", frame=3))
    assert paint(world).drawn(Images).pictures[0][0].boxes[3].tolist() == [12, 0, 4, 4]


@pytest.mark.parametrize("mode", ["P", "L", "LA", "1", "I;16"])
def test_every_kind_of_png_keeps_its_shade(world, tmp_path, mode):
    shade = {"1": 255, "P": 51}.get(mode, 128)
    image = Image.new("RGB", (2, 2), (shade,) * 3)
    image = Image.new(mode, (2, 2), shade * 257) if mode == "I;16" else image.convert(mode)
    image.save(tmp_path / "a.png")
    world.spawn(Position(), Sprite("a.png"))
    assert first_pixel(world) == (shade,) * 3


def test_a_scenes_images_are_beside_it_and_its_save_finds_them_after_a_move(tmp_path):
    strip(tmp_path / "game/levels/art/hero.png")
    scene = tmp_path / "game/levels/one.toml"
    scene.write_text(
        "[spawn.hero]\nPosition = {}\n"
        "Sprite = { image = 'art\\hero.png', cell = [4, 4], frames = 4, fps = 60, crisp = true }"
    )
    world = load_scene(scene)
    assert frames_over(world, 2) == [[0, 1]]
    world.save(tmp_path / "game/one.save")
    shutil.move(tmp_path / "game", tmp_path / "moved")
    assert frames_over(World.load(tmp_path / "moved/one.save"), 3) == [[2, 3, 0]]


def test_a_plugins_images_are_in_its_package_and_a_scenes_own_come_first(tmp_path):
    strip(tmp_path / "painted/art/hero.png", [RED])
    (tmp_path / "painted/__init__.py").write_text("def plugin(world): pass")
    scene = tmp_path / "scene.toml"
    scene.write_text('[spawn.hero]\nPosition = {}\nSprite = { image = "art/hero.png" }')
    assert first_pixel(load_scene(scene, tmp_path / "painted")) == RED
    strip(tmp_path / "other/art/hero.png", [BLUE])
    assert (
        first_pixel(load_scene(shutil.copy(scene, tmp_path / "other"), tmp_path / "painted"))
        == BLUE
    )


def test_a_changed_image_is_read_again_and_a_broken_one_leaves_the_old(
    world, tmp_path, monkeypatch
):
    monkeypatch.setattr("ecs_game.drawing.assets._KEPT", {})
    world.spawn(Position(), Sprite("a.png"))
    assert (first_pixel(world), reload_changed()) == (RED, [])
    (tmp_path / "a.png").write_bytes(b"")
    with pytest.raises(InputError, match=r"a\.png: is not an image"):
        reload_changed()
    assert (first_pixel(world), reload_changed()) == (RED, [])
    strip(tmp_path / "a.png", [GREEN])
    assert (reload_changed(), first_pixel(world)) == ([tmp_path / "a.png"], GREEN)


@pytest.mark.parametrize(
    ("sprite", "message"),
    [
        (Sprite("Hero.PNG"), r"'Hero.PNG': no such file in .*did you mean hero.png"),
        (Sprite("art"), "no such file"),
        (Sprite("cut.png"), r"cut.png: the image is damaged"),
        (Sprite("text.png"), r"text.png: is not an image"),
        (Sprite("wide.png"), r"wide.png: is more than 8192 pixels"),
        (Sprite("hero.aseprite"), "export it as a sprite sheet"),
        (Sprite("a.png", cell=(32, 32)), "16 x 4 pixels make 0 cells of 32 x 32"),
        (Sprite("a.png", frame=1), "no frame 1, only 0 to 0; give the size of its cells"),
        (Sprite("hero.json", frame=4), "no frame 4, only 0 to 3"),
        (Sprite("hero.json", "Walk"), "no animation is named 'Walk'; did you mean walk"),
        (Sprite("hero.json", cell=(4, 4)), "lists its own frames"),
        (Sprite("other.json"), "is not the JSON of an Aseprite sheet"),
        (Sprite("alone.json"), "alone.json: its image 'alone.png': no such file"),
        (Sprite("stale.json"), "has frames outside stale.png"),
        (Sprite("long.json"), "the tag 'walk' runs from 0 to 9"),
    ],
)
def test_a_bad_image_is_refused_by_its_name_and_cause(world, tmp_path, sprite, message):
    aseprite(tmp_path / "hero.json", [{"name": "walk", "from": 0, "to": 1}])
    aseprite(tmp_path / "long.json", [{"name": "walk", "from": 0, "to": 9}])
    aseprite(tmp_path / "stale.json", durations=[100] * 5)
    aseprite(tmp_path / "alone.json")
    (tmp_path / "alone.png").unlink()
    (tmp_path / "art").mkdir()
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:50])
    for name in ("text.png", "hero.aseprite", "other.json"):
        (tmp_path / name).write_text("{}")
    Image.new("1", (8193, 1)).save(tmp_path / "wide.png")
    if sprite.image == "Hero.PNG" and (tmp_path / "Hero.PNG").exists():
        pytest.skip("this file system ignores case")
    world.spawn(Position(), sprite)
    with pytest.raises(InputError, match=message):
        paint(world)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": 16}, r"\(width, height\)"),
        ({"cell": (0, 4)}, r"\(width, height\)"),
        ({"animations": {"walk": 3}}, "must list frames"),
        ({"fps": 0}, "above 0"),
        ({"pivot": "feet"}, "such as"),
    ],
)
def test_a_bad_sheet_is_refused_where_it_is_made(options, message):
    with pytest.raises(ValueError, match=message):
        Sheet("a.png", **options)


def test_a_look_draws_a_list_of_images_and_nothing_for_an_empty_one(tmp_path):
    a, b = strip(tmp_path / "a.png"), Sheet(np.zeros((2, 2, 4), np.uint8))
    canvas = Canvas()
    canvas.images([a, b, a], [1, 2, 3], 0, 1)
    canvas.images([], [], [], 1)
    assert canvas.drawn(Images).image == [str(a), "pixels", str(a)]
    with pytest.raises(ValueError, match="x has 3, image has 2"):
        canvas.images([a, b], [1, 2, 3], 0, 1)


def test_a_random_crowd_shows_the_frames_that_each_would_alone(world):
    for name in ("a.png", "b.png"):
        animations = {f"{number}": range(number % 3, 4) for number in range(12)}
        world.declare(Sheet(name, cell=(4, 4), animations=animations, fps=7))
    random, expected = np.random.default_rng(1), {}
    for x in range(300):
        image, number = random.choice(["a.png", "b.png", ""]), random.choice([0, 1, 5, 11])
        started, layer = random.integers(-30, 3), random.choice([-(2**40), 0, 3])
        loop, by_y, crisp, narrow = (random.random(4) < 0.5).tolist()
        cell = (2, 4) if narrow else (0, 0)
        options = {"loop": loop, "by_y": by_y, "crisp": crisp, "cell": cell, "layer": layer}
        world.spawn(Position(x, x % 7), Sprite(image, f"{number}", started=started, **options))
        step, first = -started * 7 // 10, number % 3
        frame = first + (step % (4 - first) if loop else np.clip(step, 0, 3 - first))
        expected |= {x: (image, frame, crisp, 8 if narrow else 4)} if image else {}
    drawn = paint(world).drawn(Images)
    pictures = [
        each[index] for each, index in zip(drawn.pictures, drawn.picture_index, strict=True)
    ]
    shown = zip(drawn.x, drawn.frame, pictures, strict=True)
    assert {x: (p.name, frame, p.crisp, len(p.boxes)) for x, frame, p in shown} == expected
