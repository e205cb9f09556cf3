"""Checking that a world is deterministic, and naming the place where it is not."""

from ecs_game.verify.trials import assert_deterministic as assert_deterministic

# For the engine's own use: none of this is public.
__all__: list[str] = []
