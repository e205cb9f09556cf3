"""A world being played from its start to its end, by any front end."""

from ecs_game.runs.replay import Replay
from ecs_game.runs.run import Run
from ecs_game.runs.summary import outcome_of, summary, survivors

__all__ = ["Replay", "Run", "outcome_of", "summary", "survivors"]
