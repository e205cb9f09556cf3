"""Who is allied with whom. Allies share at least one faction."""

from ecs_game.battle.alliances import allied, allies

__all__ = ["allied", "allies"]
