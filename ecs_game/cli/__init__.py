"""The `ecs-game` command."""

from ecs_game.cli.app import main

__all__ = ["main"]
