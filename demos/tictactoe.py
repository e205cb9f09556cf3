"""Tic-tac-toe, against a computer that never loses.

After Scott Wlaschin's capability-centric version. Squares count from 0 in reading order.
"""

import functools
from dataclasses import dataclass

from ecs_game import InputError, Phase, World
from ecs_game.components import Outcome
from ecs_game.turns import Display, Game, Offer, Piece, Turn, add_game, start

__all__ = ["new_game", "plugin", "scene"]

EMPTY = "."
NAMES = (
    *("top left", "top", "top right"),
    *("left", "centre", "right"),
    *("bottom left", "bottom", "bottom right"),
)
CELLS = [(square % 3, 2 - square // 3) for square in range(9)]
LINES = ((0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6))


@dataclass
class Board:
    """A character for each square."""

    marks: str = EMPTY * 9


@dataclass(frozen=True)
class Place:
    """An event: whoever is to move marks this square."""

    square: int


OFFERS = [
    Offer(NAMES[square], Place(square), cell=CELLS[square], key=str(square + 1))
    for square in range(9)
]


def new_game() -> Turn:
    """The first turn of a game. X moves first."""
    world = World(plugin)
    scene(world)
    return start(world)


def scene(world: World) -> None:
    """Tic-tac-toe, against a computer that never loses."""
    world.spawn(Board())


def plugin(world: World) -> None:
    add_game(world, GAME)
    world.add_system(place)
    world.add_system(judge, Phase.RESOLVE)


def place(world: World) -> None:
    """Mark the first square asked for, if it is free."""
    for asked in world.read(Place)[:1]:
        for _, board in world.query(Board):
            if asked.square in free_squares(board.marks) and Outcome not in world:
                board.marks = marked(board.marks, asked.square)


def judge(world: World) -> None:
    """End the game at three in a row, or when the board is full."""
    board = board_of(world)
    if won := winning_squares(board):
        world[Outcome] = Outcome(board[won[0]], "victory")
    elif EMPTY not in board:
        world[Outcome] = Outcome(None, "tie")


def board_of(world: World) -> str:
    for _, board in world.query(Board):
        return board.marks
    raise InputError("tictactoe has no board here: run it as a scene, not as another's plugin")


def marked(board: str, square: int) -> str:
    return board[:square] + next_player(board) + board[square + 1 :]


def next_player(board: str) -> str:
    return "X" if board.count("X") == board.count("O") else "O"


# There are only 5,478 boards, so each question about one is worked out once.
@functools.cache
def free_squares(board: str) -> tuple[int, ...]:
    return tuple(square for square, mark in enumerate(board) if mark == EMPTY)


@functools.cache
def winning_squares(board: str) -> tuple[int, ...]:
    lines = [(a, b, c) for a, b, c in LINES if board[a] == board[b] == board[c] != EMPTY]
    return tuple(square for line in lines for square in line)


@functools.cache
def worth(board: str, square: int) -> int:
    """Above 0 if marking this square wins with best play, below if it loses; sooner counts more."""
    after = marked(board, square)
    if winning_squares(after):
        return 1 + after.count(EMPTY)
    return -max((worth(after, reply) for reply in free_squares(after)), default=0)


@functools.cache
def picture(board: str) -> Display:
    won = winning_squares(board)
    marks = [(square, mark) for square, mark in enumerate(board) if mark != EMPTY]
    pieces = [Piece(CELLS[at], mark, mark, lit=at in won) for at, mark in marks]
    tied = not won and EMPTY not in board
    return Display(3, 3, pieces, ["The board is full, with no three in a row."] if tied else [])


def score(world: World, offer: Offer) -> int:
    return worth(board_of(world), OFFERS.index(offer))


GAME = Game(
    ["X", "O"],
    to_move=lambda world: next_player(board_of(world)),
    offers=lambda world: [OFFERS[square] for square in free_squares(board_of(world))],
    display=lambda world: picture(board_of(world)),
    score=score,
    help="Take turns to mark a square. Three in a row wins.",
    title="Tic-tac-toe",
)
