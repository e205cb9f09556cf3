"""Games to test the front ends with, and ways to play them."""

import re
from dataclasses import dataclass
from pathlib import Path

from ecs_game import World
from ecs_game.components import Outcome
from ecs_game.turns import Display, Game, Offer, add_game

MANUAL = Path(__file__).parents[2] / "docs" / "turns.md"


def nim_source():
    """The manual's game, which stands for a third party's."""
    return re.search(r"```python\n(# nim\.py\n.*?)```", MANUAL.read_text(), re.DOTALL)[1]


@dataclass
class Total:
    value: int = 0
    moves: int = 0


@dataclass
class Add:
    amount: int


def counting(goal=5, seats=("a", "b"), system=None, **changes):
    """A world in which the seats add 1 or 2 in turn, and whoever reaches the goal wins."""

    def to_move(world):
        return seats[world[Total].moves % len(seats)]

    def add(world):
        total = world[Total]
        for asked in world.read(Add):
            total.value += asked.amount
            if total.value >= goal:
                world[Outcome] = Outcome(to_move(world))
            total.moves += 1

    parts = {
        "to_move": to_move,
        "offers": lambda world: [Offer(f"add {n}", Add(n)) for n in (1, 2)],
        "display": lambda world: Display(notes=[f"total {world[Total].value}"]),
    }
    world = World()
    world[Total] = Total()
    add_game(world, Game(seats, **parts | changes))
    world.add_system(add)
    if system:
        world.add_system(system)
    return world


def after(turn, *labels):
    """The turn that these moves lead to."""
    for label in labels:
        (move,) = [move for move in turn.moves if move.label == label]
        turn = move()
    return turn
