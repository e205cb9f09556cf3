"""Turn-based games, played through capabilities: a client holds only the moves it may make."""

from ecs_game.turns.capabilities import Move, StaleMove, Turn
from ecs_game.turns.display import Display, Piece
from ecs_game.turns.game import Game, Offer
from ecs_game.turns.log import logged
from ecs_game.turns.referee import start
from ecs_game.turns.window import add_game
from ecs_game.turns.window.seating import Seating

__all__ = [
    "Display",
    "Game",
    "Move",
    "Offer",
    "Piece",
    "Seating",
    "StaleMove",
    "Turn",
    "add_game",
    "logged",
    "start",
]
