import json
import math

import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Bounds, Edge, Shape
from ecs_game.drawing import Backdrop, Look, Sheet
from ecs_game.view.rendering.camera import Camera
from ecs_game.view.rendering.frame import compose
from ecs_game.view.rendering.surface import Surface
from tests.drawing.art import BLUE, CORNERS, GREEN, RED, WHITE, aseprite, strip

CAMERA = Camera(50, 50, 1, 100, 100)


@pytest.fixture(scope="module")
def surface(opengl):
    with Surface() as surface:
        yield surface


@pytest.fixture
def drawn(surface):
    """What a function draws on black, as [x, y, channel] with y up."""

    def pixels(draw, camera=CAMERA, bounds=None):
        world = World()
        if bounds:
            world[Bounds] = bounds
        world.declare(Backdrop("black", grid=False, clip=bool(bounds)))
        world.declare(Look(lambda world, canvas: draw(canvas)))
        return np.asarray(surface.picture(compose(world, camera)))[::-1].swapaxes(0, 1)

    return pixels


def extent(pixels):
    x, y = (pixels.max(axis=2) > 127).nonzero()
    return x.min(), y.min(), x.max() + 1, y.max() + 1


def test_a_rectangle_fills_its_pixels_in_its_exact_colour(drawn):
    # EGL's own framebuffer, of 16 bits, could not hold this colour.
    pixels = drawn(lambda canvas: canvas.rectangles(10, 20, 30, 5, (201, 3, 77)))
    assert extent(pixels) == (10, 20, 40, 25)
    assert (pixels[10:40, 20:25] == (201, 3, 77)).all()


def test_later_marks_are_blended_over_earlier_ones(drawn):
    def draw(canvas):
        canvas.screen.rectangles(0, 0, 10, 10, "lime")
        canvas.shapes(50, 50, 80, "red")
        canvas.rectangles(0, 0, 100, 100, "blue", opacity=0.5)

    pixels = drawn(draw)
    assert pixels[50, 50].tolist() == pytest.approx([127, 0, 128], abs=1)
    assert pixels[5, 5].tolist() == [0, 255, 0]


def test_every_shape_has_an_outline_of_its_own(drawn):
    pictures = {s: drawn(lambda canvas, s=s: canvas.shapes(50, 50, 30, shape=s)) for s in Shape}
    assert len({picture.tobytes() for picture in pictures.values()}) == len(Shape)
    assert pictures[Shape.CIRCLE][..., 0].sum() / 255 == pytest.approx(math.pi * 900, rel=0.01)
    assert not pictures[Shape.RING][50, 50].any()


def test_a_triangle_points_along_its_angle(drawn):
    up = drawn(lambda canvas: canvas.shapes(50, 50, 30, shape=Shape.TRIANGLE, angle=math.pi / 2))
    assert (up[50, 85, 0], up[50, 15, 0]) == (255, 0)


def test_a_second_colour_fills_half_a_shape(drawn):
    pixels = drawn(lambda canvas: canvas.shapes(50, 50, 30, "red", second_colour="blue"))
    assert (pixels[50, 60].tolist(), pixels[50, 40].tolist()) == ([255, 0, 0], [0, 0, 255])


def test_a_line_has_its_width_and_never_less_than_a_pixel(drawn):
    assert extent(drawn(lambda canvas: canvas.lines(20, 50, 80, 50, width=10))) == (15, 45, 85, 55)
    assert drawn(lambda canvas: canvas.lines(20, 50.5, 80, 50.5))[50, :, 0].sum() == 255


def test_text_is_placed_by_its_alignment(drawn):
    def box(align):
        return extent(drawn(lambda canvas: canvas.text("HH", 50, 30, 20, align=align)))

    assert box("left")[0] == pytest.approx(50, abs=3)
    assert box("right")[2] == pytest.approx(50, abs=3)
    left, bottom, right, top = box("centre")
    assert (left + right, bottom + top) == pytest.approx((100, 60), abs=3)


def test_a_shape_shows_although_its_centre_is_off_the_screen(drawn):
    assert drawn(lambda canvas: canvas.shapes(-20, 50, 30))[5, 50, 0] == 255


def test_each_frame_uploads_its_own_arrays(drawn):
    for count in (3, 3, 5000, 2):
        x = np.full(count, 10.0 + count % 70)
        for _ in range(2):
            x += 5
            assert extent(drawn(lambda canvas, x=x: canvas.rectangles(x, 0, 4, 4)))[0] == x[0]


def test_things_are_placed_exactly_however_far_out_the_camera_is(drawn):
    camera = Camera(1e9, -1e9, 10, 100, 100)
    pixels = drawn(lambda canvas: canvas.rectangles(1e9 + 1, -1e9 - 2, 2, 1), camera)
    assert extent(pixels) == (60, 30, 80, 40)


def test_a_clipped_field_hides_what_overhangs_or_shows_it_across_a_wrap(drawn):
    def lit(edge):
        pixels = drawn(lambda canvas: canvas.shapes(58, 30, 10), bounds=Bounds(60, 60, edge))
        return [bool(pixels[x, 30, 0] == 255) for x in (3, 55, 64)]

    assert lit(Edge.STOP) == [False, True, False]
    assert lit(Edge.WRAP) == [True, True, False]


def test_numbers_that_are_not_finite_draw_nothing(drawn):
    def draw(canvas):
        bad = [np.nan, np.inf, -1e300]
        canvas.shapes(bad, 50, 5)
        canvas.text("a", bad, 50, 20)
        canvas.text("a", 50, 50, bad)

    assert not drawn(draw).any()


def test_a_dense_screen_gets_the_same_picture_in_more_pixels(surface):
    world = World()
    world.declare(Backdrop("black", grid=False))
    world.declare(Look(lambda world, canvas: canvas.screen.rectangles(10, 20, 30, 40)))
    surface.window.switch_to()
    surface._gpu.draw(compose(world, CAMERA), (200, 200))
    pixels = np.asarray(surface._gpu.picture())[::-1].swapaxes(0, 1)
    assert extent(pixels) == (20, 40, 80, 120)


@pytest.mark.parametrize(("outline", "colours"), [(True, 3), (False, 1)])
def test_the_outline_of_the_bounds_can_be_hidden(surface, outline, colours):
    world = World()
    world[Bounds] = Bounds(30, 30)
    world.declare(Backdrop("green", grid=False, outline=outline))
    assert len(surface.picture(compose(world, CAMERA)).getcolors()) == colours


def quarters(pixels):
    """The colours at the top left, top right, bottom left and bottom right."""
    return [tuple(pixels[x, y]) for y in (60, 40) for x in (40, 60)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [RED, GREEN, BLUE, WHITE]),
        ({"flip_x": True}, [GREEN, RED, WHITE, BLUE]),
        ({"flip_y": True}, [BLUE, WHITE, RED, GREEN]),
        ({"angle": math.pi / 2}, [GREEN, WHITE, RED, BLUE]),
        ({"colour": "yellow"}, [RED, GREEN, (0, 0, 0), (255, 255, 0)]),
    ],
)
def test_an_image_is_upright_until_it_is_flipped_turned_or_tinted(drawn, options, expected):
    sheet = Sheet(CORNERS, crisp=True)
    assert quarters(drawn(lambda canvas: canvas.images(sheet, 50, 50, 40, **options))) == expected


@pytest.mark.parametrize("crisp", [True, False])
def test_only_a_crisp_image_has_no_colours_but_its_own(drawn, crisp):
    pixels = drawn(lambda canvas: canvas.images(Sheet(CORNERS, crisp=crisp), 50.3, 50, 41.7))
    assert np.isin(pixels, (0, 255)).all() == crisp


@pytest.mark.parametrize("width", [60, 5, 2])
def test_a_frame_has_nothing_of_its_neighbours_at_any_size(drawn, tmp_path, width):
    sheet = Sheet(strip(tmp_path / "a.png", side=16), cell=(16, 16))
    pixels = drawn(lambda canvas: canvas.images(sheet, 50.2, 50.2, width, frame=1))
    assert pixels.max(axis=(0, 1)).tolist() == list(GREEN)


def test_the_colour_of_transparent_pixels_does_not_show_at_an_edge(drawn):
    sheet = Sheet(np.array([[(255, 0, 0, 255), (0, 255, 0, 0)]], np.uint8))
    pixels = drawn(lambda canvas: canvas.images(sheet, 50, 50, 80))
    assert pixels.max(axis=(0, 1)).tolist() == list(RED)


def test_a_trimmed_frame_keeps_its_place_in_its_cell_about_the_pivot(drawn, tmp_path):
    document = aseprite(path := tmp_path / "hero.json", durations=[100])
    [frame] = document["frames"].values()
    frame |= {"spriteSourceSize": {"x": 1, "y": 2, "w": 4, "h": 4}, "sourceSize": {"w": 8, "h": 16}}
    path.write_text(json.dumps(document))
    pixels = drawn(lambda canvas: canvas.images(Sheet(path, pivot=(0.5, 0)), 50, 10, 40))
    assert extent(pixels) == (35, 60, 55, 80)


def test_sheets_drawn_together_each_keep_their_own_pixels(drawn, tmp_path):
    sheets = [Sheet(strip(tmp_path / "a.png"), cell=(4, 4)), Sheet(CORNERS, cell=(1, 1))]
    pixels = drawn(lambda c: c.images(sheets, 50, [40, 55], 30, frame=[2, 1], by_y=True))
    assert [tuple(pixels[50, y]) for y in (45, 65)] == [BLUE, GREEN]


def test_a_grid_starts_at_the_bottom_and_is_sent_again_only_when_it_changes(drawn, monkeypatch):
    from ecs_game.view.rendering import textures

    cells, sent, upload = CORNERS.copy(), [], textures._upload
    monkeypatch.setattr(textures, "_upload", lambda array: sent.append(1) or upload(array))
    for _ in range(3):
        pixels = drawn(lambda canvas: canvas.grid(cells, 30, 30, 20))
    assert (quarters(pixels), extent(pixels)) == ([BLUE, WHITE, RED, GREEN], (30, 30, 70, 70))
    cells[0, 0] = GREEN
    assert quarters(drawn(lambda canvas: canvas.grid(cells, 30, 30, 20)))[2] == GREEN
    assert len(sent) == 2


def test_tiles_show_their_frames_and_a_negative_one_nothing(drawn):
    sheet, frames = Sheet(CORNERS, cell=(1, 1)), np.array([[1, -1], [3, 2]])
    pixels = drawn(lambda canvas: canvas.tiles(frames, sheet, 30, 30, 20))
    assert quarters(pixels) == [WHITE, BLUE, GREEN, (0, 0, 0)]


@pytest.mark.parametrize("flips", range(8))
def test_a_tile_is_flipped_as_tiled_does_it_with_the_diagonal_first(drawn, flips):
    expected = CORNERS.swapaxes(0, 1) if flips & 1 else CORNERS
    expected = expected[:: -1 if flips & 2 else 1, :: -1 if flips & 4 else 1]
    sheet, one = Sheet(CORNERS, crisp=True), np.zeros((1, 1), int)
    pixels = drawn(lambda canvas: canvas.tiles(one, sheet, 30, 30, 40, flips=one + flips))
    assert quarters(pixels) == list(map(tuple, expected.reshape(4, 3)))
