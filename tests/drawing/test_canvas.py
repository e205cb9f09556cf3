import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Appearance, Shape
from ecs_game.drawing import Canvas, Lines, Rectangles, Shapes, Texts

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]


def test_one_value_serves_every_item_of_an_array():
    canvas = Canvas()
    canvas.shapes([1, 2, 3], 5, 0.5, "red", shape=Shape.RING)
    drawn = canvas.drawn(Shapes)
    assert drawn.x.tolist() == [1, 2, 3]
    assert drawn.y.tolist() == [5, 5, 5]
    assert drawn.colour.tolist() == [RED] * 3
    assert drawn.shape == [Shape.RING] * 3


def test_calls_are_kept_in_order_and_empty_ones_dropped():
    canvas = Canvas()
    canvas.lines(0, 0, 1, 1)
    canvas.shapes([], [], 1, [])
    canvas.rectangles(0, 0, 2, 3)
    canvas.lines(0, 0, [2, 3], 1)
    assert [type(marks) for marks in canvas.marks] == [Lines, Rectangles, Lines]
    assert canvas.drawn(Lines).to_x.tolist() == [1, 2, 3]
    assert len(canvas.drawn(Shapes)) == 0


def test_changing_an_array_afterwards_does_not_change_what_was_drawn():
    canvas, x = Canvas(), np.zeros(2)
    canvas.shapes(x, 0, 1)
    x += 1
    assert canvas.drawn(Shapes).x.tolist() == [0, 0]


@pytest.mark.parametrize(
    "colours",
    [
        ["red", "#00f"],
        ("red", "blue"),
        [(255, 0, 0), "blue"],
        ((255, 0, 0), (0, 0, 255)),
        np.where([True, False], "red", "blue"),
        np.array([RED, BLUE]),
        np.array([RED, BLUE], float)[:, :3],
    ],
)
def test_colours_are_names_or_numbers(colours):
    canvas = Canvas()
    canvas.shapes(0, 0, 1, colours)
    assert canvas.drawn(Shapes).colour.tolist() == [RED, BLUE]


def test_columns_of_names_and_shapes_are_drawn_as_they_are():
    world, canvas = World(), Canvas()
    world.spawn(Appearance(Shape.RING, "red"))
    world.spawn(Appearance(Shape.CROSS, "blue"))
    colours = world.column(Appearance.colour)
    canvas.shapes(0, 0, 1, colours, shape=world.column(Appearance.shape))
    canvas.text(colours, 0, 0, 1)
    assert canvas.drawn(Shapes).colour.tolist() == [RED, BLUE]
    assert canvas.drawn(Shapes).shape == [Shape.RING, Shape.CROSS]
    assert canvas.drawn(Texts).text.tolist() == ["red", "blue"]


def test_opacity_multiplies_alpha():
    canvas = Canvas()
    canvas.rectangles(0, 0, 1, 1, "#ff000080", opacity=[1, 0.5, -1, 7])
    assert canvas.drawn(Rectangles).colour[:, 3].tolist() == [128, 64, 0, 128]


def test_text_loses_its_control_codes_and_keeps_its_script():
    canvas = Canvas()
    canvas.text("\x1b[1mÖл<b>\n\ud800", 0, 0, 1)
    assert canvas.drawn(Texts).text.tolist() == [" [1mÖл<b>  "]


def test_the_screen_is_a_canvas_of_its_own():
    canvas = Canvas(640, 400)
    canvas.screen.text("score", canvas.width / 2, 20, 16)
    assert canvas.marks == []
    assert canvas.screen.drawn(Texts).x.tolist() == [320]


def test_visible_means_inside_the_area_or_its_margin():
    x, y = np.array([5, 11, 13, 5, np.nan]), np.array([5, 5, 5, -3, 5])
    seen = Canvas(area=(0, 0, 10, 10)).visible(x, y, margin=2)
    assert seen.tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda c: c.shapes([1, 2], [1, 2, 3], 1), "x has 2, y has 3"),
        (lambda c: c.shapes(np.zeros((2, 2)), 0, 1), "x must be one value or a flat array"),
        (lambda c: c.shapes(0, 0, "red"), "radius must be a number"),
        (lambda c: c.shapes(0, 0, 1, "rde"), "'rde' is not a colour"),
        (lambda c: c.shapes(0, 0, 1, (300, 0, 0)), "from 0 to 255"),
        (lambda c: c.shapes(0, 0, 1, (1, 2)), "3 or 4 numbers"),
        (lambda c: c.shapes(0, 0, 1, shape="star"), "'star' is not a valid Shape"),
        (lambda c: c.text("a", 0, 0, 1, align="middle"), "not 'middle'"),
    ],
)
def test_a_bad_argument_is_named_and_draws_nothing(draw, message):
    canvas = Canvas()
    with pytest.raises((TypeError, ValueError), match=message):
        draw(canvas)
    assert canvas.marks == []
