"""Square cells: layers of values, neighbourhoods, and who stands where."""

from ecs_game.grids.grid import Grid

__all__ = ["Grid"]
