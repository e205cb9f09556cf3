"""Finding entities near each other: rows in, rows out. The results equal brute force exactly.

Memory depends on the number of entities, not on how far apart they are. Numba is imported by the
first search.
"""

from ecs_game.neighbours.nearby import Nearby
from ecs_game.neighbours.nearest_search import nearest
from ecs_game.neighbours.pair_search import Pairs, around, overlapping, within

__all__ = ["Nearby", "Pairs", "around", "nearest", "overlapping", "within"]
