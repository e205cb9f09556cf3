"""Functions that give the same bits on every CPU and system, which `math`'s and NumPy's do not.

Each takes numbers or arrays, and works in a compiled system. They are made of `+ - * /`, square
roots and exact operations alone. As in NumPy, a result that does not exist is nan, and one that
is too large is infinite.
"""

from ecs_game.maths.angles import atan2, cos, hypot, sin
from ecs_game.maths.draws import normal
from ecs_game.maths.powers import exp, log, power

__all__ = ["atan2", "cos", "exp", "hypot", "log", "normal", "power", "sin"]
