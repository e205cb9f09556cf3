"""Finding entities near each other. The results equal brute force exactly.

Memory depends on the number of entities, not on how far apart they are.
"""

from ecs_game.neighbours.closest import nearest_points
from ecs_game.neighbours.columns import Pairs, around, nearest, overlapping, within
from ecs_game.neighbours.nearby import Nearby
from ecs_game.neighbours.pairs import overlapping_discs
from ecs_game.neighbours.points import Point, point_of

__all__ = [
    "Nearby",
    "Pairs",
    "Point",
    "around",
    "nearest",
    "nearest_points",
    "overlapping",
    "overlapping_discs",
    "point_of",
    "within",
]
