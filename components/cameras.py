"""Choosing what the window shows, and how fast."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Pace:
    """A resource: the window plays this many times as fast. The ticks themselves do not change."""

    speed: float = 1.0

    def __post_init__(self) -> None:
        if not 1 / 64 <= self.speed <= 64:
            raise ValueError(
                f"Pace.speed is from 1/64 to 64, not {self.speed!r}; pause with run_when"
            )
