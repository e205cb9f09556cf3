"""What a plugin or scene passes to `world.declare` to choose how it is shown."""

import math
from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass
from enum import IntEnum

from ecs_game import World
from ecs_game.drawing.canvas import Area, Canvas
from ecs_game.drawing.colours import Colour, rgba
from ecs_game.drawing.controls import Controls


class Layer(IntEnum):
    """Higher layers cover lower ones. Any whole number will do; these are the standard look's."""

    GROUND = 0
    UNITS = 10
    EFFECTS = 20
    LABELS = 30


@dataclass(frozen=True)
class Look:
    """Has `draw(world, canvas)` called for every frame. It must not change the world.

    The standard look leaves out each entity that has any of the components in `replaces`.
    """

    draw: Callable[[World, Canvas], object]
    _: KW_ONLY
    layer: int = Layer.EFFECTS
    replaces: Iterable[type] = ()
    keep_sprites: bool = False
    """Whether those entities' Sprites are still drawn, so that it replaces only bars and shots."""
    when: Callable[[World], object] | None = None
    """It is drawn only while this holds, such as `on_screen("title")`."""

    def __post_init__(self) -> None:
        if not callable(self.draw):
            raise TypeError(f"a Look takes a function draw(world, canvas), not {self.draw!r}")
        if not (self.when is None or callable(self.when)):
            raise TypeError(f"Look.when is a function of the world, not {self.when!r}")
        if not isinstance(self.layer, int):
            raise TypeError(f"Look.layer must be a whole number or a Layer, not {self.layer!r}")
        kinds = (self.replaces,) if isinstance(self.replaces, type) else tuple(self.replaces)
        for kind in kinds:
            if not isinstance(kind, type):
                raise TypeError(f"Look.replaces lists component classes, not {kind!r}")
        object.__setattr__(self, "replaces", kinds)


def replaced_in(world: World, *, sprites: bool = False) -> list[type]:
    """The components that take an entity out of the standard look, or out of that of sprites."""
    looks = [look for look in world.declared(Look) if not (sprites and look.keep_sprites)]
    return [kind for look in looks for kind in look.replaces]


@dataclass(frozen=True)
class Backdrop:
    """The field behind everything. Of several, the last in `world.declared` counts."""

    colour: Colour = "#161c26"
    _: KW_ONLY
    grid: bool = True
    clip: bool = False
    """Draw nothing outside `Bounds`. Where they wrap, what overhangs shows at the other side."""
    area: Area | None = None
    """The left, bottom, right and top of what is shown at first, if that is not `Bounds`."""
    smooth: bool = True
    """Where ticks are slower than frames, show things on their way from one to the next."""
    margins: Area = (0, 0, 0, 0)
    """Room to show beyond the field's left, bottom, right and top, such as for a game's panels."""
    outline: bool = True
    """Whether `Bounds` is marked, by a line round it and a darker ground beyond."""

    def __post_init__(self) -> None:
        if not isinstance(self.colour, str):
            object.__setattr__(self, "colour", tuple(self.colour))
        rgba(self.colour)
        margins = tuple(self.margins) if isinstance(self.margins, Iterable) else ()
        if len(margins) != 4 or not all(0 <= side < math.inf for side in margins):
            raise ValueError(
                f"Backdrop.margins is (left, bottom, right, top), from 0 up, not {self.margins}"
            )
        object.__setattr__(self, "margins", margins)
        if self.area is not None:
            left, bottom, right, top = self.area
            if not (0 < right - left < math.inf and 0 < top - bottom < math.inf):
                raise ValueError(f"Backdrop.area is (left, bottom, right, top), not {self.area}")
            object.__setattr__(self, "area", (left, bottom, right, top))


@dataclass(frozen=True)
class Status:
    """`text(world)` takes the place of the survivors in the status line."""

    text: Callable[[World], str]

    def __post_init__(self) -> None:
        if not callable(self.text):
            raise TypeError(f"a Status takes a function text(world), not {self.text!r}")


@dataclass(frozen=True)
class GameWindow:
    """Makes the window the game's own: no status line, and the view's keys behind `debugger`."""

    title: str = ""
    """By default the scene's."""
    size: tuple[int, int] = (1280, 800)
    _: KW_ONLY
    full_screen: bool = False
    debugger: str | None = "f12"
    """The key that opens and shuts it. With None it cannot be opened."""
    pan: bool = True
    """Whether the player can pan and zoom."""
    banner: bool = True
    """Whether the view announces the `Outcome`."""

    def __post_init__(self) -> None:
        if not isinstance(self.title, str):
            raise TypeError(f"GameWindow.title is text, not {self.title!r}")
        size = tuple(self.size) if isinstance(self.size, Iterable) else ()
        if len(size) != 2 or not all(isinstance(side, int) and 64 <= side <= 8192 for side in size):
            raise ValueError(
                f"GameWindow.size is (width, height), each 64 to 8192, not {self.size}"
            )
        object.__setattr__(self, "size", size)
        if self.debugger is not None:
            object.__setattr__(self, "debugger", next(iter(Controls({self.debugger: ""}).keys)))
