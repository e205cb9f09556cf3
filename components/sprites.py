"""Drawing an entity as an image."""

from typing import Annotated

from ecs_game import Limits, NonNegative, Positive, component
from ecs_game.components.appearance import ColourName

_Pixels = Annotated[int, Limits(at_least=0)]


@component
class Sprite:
    """An image at the entity's Position, in place of its shape.

    `image` is a PNG or Aseprite's JSON, beside the scene or the plugin. With none, it is hidden.
    """

    image: str = ""
    animation: str = ""
    """An Aseprite tag, or one of a declared Sheet's animations."""
    width: NonNegative = 1.0
    """In the world's units. The height keeps the image's proportions."""
    angle: float = 0.0
    """Radians, anticlockwise."""
    flip_x: bool = False
    flip_y: bool = False
    tint: ColourName = ""
    opacity: Annotated[float, Limits(at_least=0, at_most=1)] = 1.0
    layer: int = 10
    by_y: bool = False
    """Among those of its layer that have this too, a lower one covers a higher."""
    started: int = 0
    """The tick at which its animation began."""
    loop: bool = True
    frame: Annotated[int, Limits(at_least=0)] = 0
    frames: Annotated[int, Limits(at_least=1)] = 1
    fps: Positive = 10.0
    """Without a named animation, it plays `frames` frames from `frame` on, at this rate."""
    cell: tuple[_Pixels, _Pixels] = (0, 0)
    crisp: bool = False
    """As in a Sheet, for scene files, which cannot declare one."""

    def play(self, animation: str, tick: int, loop: bool = True) -> None:
        """Start an animation at this tick, unless it is the one already playing."""
        if self.animation != animation:
            self.animation = animation
            self.started = tick
            self.loop = loop
