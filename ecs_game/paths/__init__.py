"""Ways across an array of costs, indexed `[y, x]`, in which `inf` is a wall.

A step goes in one of eight directions, never cuts a wall's corner, and costs its length times the
mean of its two cells.
"""

from ecs_game.paths.fields import FlowField, distances, shortest_path
from ecs_game.paths.router import Router
from ecs_game.paths.sight import field_of_view, line_of_sight
from ecs_game.paths.terrain import LEAST_COST

__all__ = [
    "LEAST_COST",
    "FlowField",
    "Router",
    "distances",
    "field_of_view",
    "line_of_sight",
    "shortest_path",
]
