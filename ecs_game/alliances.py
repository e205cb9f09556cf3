"""Who is allied with whom, for whole arrays of rows. Allies share at least one faction."""

from ecs_game.battle.alliances import allied

__all__ = ["allied"]
