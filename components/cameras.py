"""Choosing what the window shows."""

from ecs_game import NonNegative, Positive, component


@component
class Camera:
    """The picture is centred on `x` and `y`, counted from the entity's Position if it has one.

    So it follows the entity that it is given to. Of several, the newest entity's counts.
    """

    x: float = 0.0
    y: float = 0.0
    height: Positive = 20.0
    """How much of the world fits from the bottom of the picture to its top."""
    lag: NonNegative = 0.0
    """The seconds that the window takes to make up two thirds of a move or a zoom."""
    confined: bool = True
    """Stop at the edges of `Bounds`."""
