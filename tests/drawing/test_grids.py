import numpy as np
import pytest

from ecs_game import InputError
from ecs_game.drawing import Canvas, Grids, Sheet
from tests.drawing.art import CORNERS


def cells_of(values, **options):
    canvas = Canvas()
    canvas.grid(values, **options)
    return canvas.drawn(Grids).cells[0]


def test_whole_numbers_and_flags_pick_from_the_palette():
    for values in (np.array([[1, 0]]), np.array([[True, False]])):
        cells = cells_of(values, palette=["#00000000", (9, 8, 7)])
        assert cells.tolist() == [[[9, 8, 7, 255], [0, 0, 0, 0]]]


def test_floats_run_along_a_gradient_and_what_is_not_finite_is_clear():
    values, palette = np.array([[2, 3, 4, np.inf, np.nan]]), ["black", "red"]
    assert cells_of(values, palette=palette)[0, :, 0].tolist() == [0, 128, 255, 0, 0]
    assert cells_of(values, palette=palette)[0, :, 3].tolist() == [255, 255, 255, 0, 0]
    assert cells_of(values, palette=palette, between=(3, 8))[0, :3, 0].tolist() == [0, 0, 51]


def test_a_grid_is_coloured_again_only_when_it_changes():
    values, palette = np.array([[0.0, np.nan, 1.0]]), ["black", "red"]
    first = cells_of(values, palette=palette)
    assert cells_of(values.copy(), palette=palette) is first
    values[0, 0] = 2
    assert cells_of(values, palette=palette)[0, 0, 0] == 255
    assert first[0, 0, 0] == 0


def test_two_like_grids_of_one_frame_are_each_kept():
    def frame():
        canvas = Canvas()
        canvas.grid(CORNERS)
        canvas.grid(CORNERS[::-1])
        return [id(cells) for cells in canvas.drawn(Grids).cells]

    assert frame() == frame()


def test_a_read_only_array_is_not_looked_at_again_but_a_new_view_of_it_is():
    def read_only():
        return np.broadcast_to(values, values.shape)

    values, palette = np.zeros((3, 3), int), ["black", "red"]
    first = cells_of(view := read_only(), palette=palette)
    values[:] = 1
    assert cells_of(view, palette=palette) is first
    assert cells_of(read_only(), palette=palette)[0, 0, 0] == 255


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda c: c.grid(np.zeros(4)), r"indexed \[y, x\]"),
        (lambda c: c.grid(np.zeros((4, 4))), "needs a palette"),
        (lambda c: c.grid(np.array([[2]]), palette=["red"]), "colours for 0 to 0"),
        (lambda c: c.grid(np.array([[0]]), palette="viridis"), "lists colours"),
        (lambda c: c.grid(np.zeros((1, 8193, 3))), "1 to 8192 cells"),
        (lambda c: c.tiles(np.array([[4]]), Sheet(CORNERS, cell=(1, 1))), "no frame 4"),
        (lambda c: c.tiles(np.array([[0.5]]), Sheet(CORNERS)), "whole numbers"),
    ],
)
def test_a_bad_grid_is_refused(draw, message):
    with pytest.raises((ValueError, TypeError, InputError), match=message):
        draw(Canvas())
