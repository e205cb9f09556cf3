"""The `ecs-game` command."""

from ecs_game.cli.app import main as main

# For the engine's own use: none of this is public.
__all__: list[str] = []
