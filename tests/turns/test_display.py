import pytest

from ecs_game.turns import Display, Piece
from ecs_game.turns.display import arrange


def test_a_display_as_text_has_row_0_at_the_bottom():
    pieces = [Piece((0, 0), "K", "red", caption="Knight", lit=True), Piece((1, 1), "o")]
    assert str(Display(2, 2, pieces, ["Round 1"])).splitlines() == [
        "+---+---+",
        "|   | o |",
        "+---+---+",
        "|[K]|   |",
        "+---+---+",
        "red: K Knight",
        "Round 1",
    ]


def test_wide_characters_keep_the_columns_in_line():
    assert str(Display(2, 1, [Piece((0, 0), "王")])).splitlines()[1] == "|王 |   |"


def test_displays_are_equal_whatever_order_their_pieces_came_in():
    pieces = [Piece((0, 0), "X"), Piece((1, 0), "O")]
    assert len({Display(2, 1, pieces), Display(2, 1, pieces[::-1])}) == 1


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(ValueError, match="is off the 2 by 1 board"):
        Display(2, 1, [Piece((0, 1), "X")])
    with pytest.raises(ValueError, match="from 0 to 1"):
        Piece((0, 0), "X", bar=float("nan"))


def test_every_move_can_be_clicked_somewhere():
    display = Display(3, 1, [Piece((2, 0), "X")])
    free, shared, occupied, outside = (0, 0), (1, 0), (2, 0), (9, 9)
    on_board, buttons = arrange(display, [free, shared, shared, occupied, outside, None])
    assert on_board == {free: 0, occupied: 3}
    assert buttons == [1, 2, 3, 4, 5]
