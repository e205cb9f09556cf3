"""The quickest way to choose how an entity is drawn."""

from enum import StrEnum
from typing import Annotated, TypeAlias

from ecs_game import Convert, Positive, component


class Shape(StrEnum):
    """The outlines that the view can fill."""

    CIRCLE = "circle"
    SQUARE = "square"
    TRIANGLE = "triangle"
    DIAMOND = "diamond"
    CROSS = "cross"
    RING = "ring"


def parse_colour(name: str) -> tuple[int, ...]:
    """Red, green, blue and perhaps alpha, from 0 to 255."""
    from PIL import ImageColor  # Slow to import, and most worlds name no colour.

    try:
        return ImageColor.getrgb(name)
    except ValueError:
        raise ValueError(f'{name!r} is not a colour; use a CSS name or "#rrggbb"') from None


def _colour(name: str) -> str:
    if isinstance(name, str) and name:
        parse_colour(name)
    return name


ColourName: TypeAlias = Annotated[str, Convert(_colour)]


@component
class Appearance:
    """Replaces the shape of an entity's role. With no colour it has its faction's."""

    shape: Shape = Shape.CIRCLE
    colour: ColourName = ""
    radius: Positive = 0.5
