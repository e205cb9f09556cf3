"""Keys and the mouse, as events: the window sends them, and so can a test."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

from ecs_game import Convert, event
from ecs_game.components.input_names import KEY_NAMES, checked_key, warn_of_misspelling

Name: TypeAlias = Annotated[str, Convert(str.lower)]
KeyName: TypeAlias = Annotated[str, Convert(checked_key)]


@event
class KeyPressed:
    """`key` is a lower-case name, such as "a", "1", "space", "enter" or "left"."""

    key: KeyName


@event
class KeyReleased:
    """A key was let go."""

    key: KeyName


@event
class KeyRepeated:
    """The key that went down last is still held: after 0.35 s, and then some 14 times a second."""

    key: KeyName


@event
class TextTyped:
    """What a key has typed, by the player's layout and with Shift: "A", ">" or "é"."""

    text: str


@event
class MousePressed:
    """At a point in the world. `button` is "left", "middle" or "right"."""

    x: float
    y: float
    button: Name = "left"


@event
class MouseReleased:
    """A button was let go."""

    x: float
    y: float
    button: Name = "left"


@event
class MouseMoved:
    """The pointer's new place in the world, at most once a tick."""

    x: float
    y: float


@event
class Clicked:
    """A button that a look drew with `canvas.button` was clicked."""

    name: str


@event
class BoxSelected:
    """A box was dragged out in the world, where `Controls.select` asks for that."""

    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True)
class SliderMoved:
    """The field of a `Slider` was given this value. Sent through a `Run`, it sets the field too."""

    key: str
    value: Any


@event
class Quit:
    """A system sends this to close the window."""


@dataclass(frozen=True)
class Keys:
    """A resource that the `keyboard` plugin keeps: `"left" in world[Keys]` while that is down."""

    held: frozenset[str] = frozenset()
    pressed: frozenset[str] = frozenset()
    """The keys that went down since the last tick, even if they are up again."""

    __kept_by__ = "keyboard"

    def __contains__(self, key: str) -> bool:
        if key in self.held or key in self.pressed:
            return True
        if key not in KEY_NAMES:
            warn_of_misspelling(str(key))
        return False
