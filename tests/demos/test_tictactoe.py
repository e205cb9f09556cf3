import functools
from collections import Counter
from typing import NamedTuple

import pytest

from ecs_game import load_scene
from ecs_game.demos.tictactoe import Place, board_of, new_game
from ecs_game.turns import start
from tests.turns.games import after


class Position(NamedTuple):
    player: str | None
    winner: str | None
    suggested: int | None
    following: list
    """The display that each move leads to."""


@pytest.fixture(scope="module")
def positions():
    """Every position by its display, found with nothing but new_game() and the moves."""
    found, untried = {}, [()]
    while untried:
        path = untried.pop()
        turn = before = new_game()
        for index in path:
            before, turn = turn, turn.moves[index]()
        if path:
            found[before.display].following[path[-1]] = turn.display
        # A move works once, so go on from here while that finds something new.
        while turn.display not in found:
            suggested = turn.moves.index(turn.suggest()) if turn.moves else None
            here = Position(turn.player, turn.winner, suggested, [None] * len(turn.moves))
            found[turn.display] = here
            if turn.moves:
                untried += [(*path, index) for index in range(1, len(turn.moves))]
                path, turn = (*path, 0), turn.moves[0]()
                here.following[0] = turn.display
    return found


def endings(positions, computer=None):
    """How many games each seat wins, if a computer keeps to its suggestions."""

    @functools.cache
    def games_from(display):
        here = positions[display]
        if not here.following:
            return Counter([here.winner])
        chosen = [here.following[here.suggested]] if here.player == computer else here.following
        return sum(map(games_from, chosen), Counter())

    return games_from(new_game().display)


def test_there_are_5478_positions_and_958_are_final(positions):
    assert len(positions) == 5478
    final = Counter(each.winner for each in positions.values() if not each.following)
    assert final == {"X": 626, "O": 316, None: 16} and final.total() == 958


def test_there_are_255168_games(positions):
    games = endings(positions)
    assert games == {"X": 131_184, "O": 77_904, None: 46_080} and games.total() == 255_168


@pytest.mark.parametrize("seat", ["X", "O"])
def test_the_computer_never_loses(positions, seat):
    assert set(endings(positions, seat)) == {seat, None}


def test_the_computer_wins_at_once_when_it_can():
    turn = after(new_game(), "centre", "top", "top left", "left")
    assert turn.suggest().label == "bottom right"


def test_the_seed_varies_the_computers_opening():
    openings = {start(load_scene("tictactoe", seed=seed)).suggest().label for seed in range(10)}
    assert len(openings) > 3


def test_the_winning_line_is_lit():
    last = after(new_game(), "top left", "top", "centre", "left", "bottom right")
    assert last.status == "X wins"
    assert {piece.cell for piece in last.display.pieces if piece.lit} == {(0, 2), (1, 1), (2, 0)}


def test_the_system_itself_refuses_a_square_that_is_taken_or_missing():
    world = load_scene("tictactoe")
    for square in (4, 4, 9, -1):
        world.send(Place(square))
        world.tick()
    assert board_of(world) == "....X...."
