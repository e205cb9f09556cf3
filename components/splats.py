"""Explosions."""

from ecs_game import Positive, component, event


@component
class Splat:
    """A burst of dots, turned by `angle` radians. Its `Timer` is its clock."""

    angle: float = 0.0
    scale: Positive = 1.0


@event
class Explode:
    """Ask for a splat where nothing died."""

    x: float
    y: float
    scale: Positive = 1.0
