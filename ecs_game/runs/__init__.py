"""A world being played from its start to its end, by any front end."""

from ecs_game.runs.replay import Replay
from ecs_game.runs.run import Run
from ecs_game.runs.summary import outcome_of as outcome_of, summary, survivors

# The other names here are for the engine's own use, and may change.
__all__ = ["Replay", "Run", "summary", "survivors"]
