"""Logging, wrapped round a game from outside."""

import dataclasses
import logging
from typing import Any

from ecs_game.turns.capabilities import Move, StaleMove, Turn


def logged(turn: Turn, logger: "logging.Logger | logging.LoggerAdapter[Any] | None" = None) -> Turn:
    """The same turn, with its moves and all later ones logged, by default to `ecs_game.turns`."""
    log = logger or logging.getLogger("ecs_game.turns")
    player = turn.player

    def wrap(move: Move) -> Move:
        label = move.label

        def play() -> Turn:
            try:
                following = move()
            except StaleMove:
                log.warning("%s cannot play %r: its turn has passed", player, label)
                raise
            log.info("%s plays %r: %s", player, label, following.status)
            # The game's own turn is wrapped afresh, so the wrappers never pile up.
            return logged(following, log)

        return Move(label, play, move.cell, move.key, move.effect, move.change)

    return dataclasses.replace(turn, moves=tuple(map(wrap, turn.moves)))
