"""Checking that a world is deterministic, and naming the place where it is not."""

from ecs_game.verify.trials import assert_deterministic

__all__ = ["assert_deterministic"]
