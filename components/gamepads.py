"""Gamepads, as events. `pad` tells them apart: each takes the lowest free number, from 0."""

from dataclasses import dataclass, field
from typing import Annotated, TypeAlias

from ecs_game import Convert, event
from ecs_game.components.input_names import checked_axis, checked_button

ButtonName: TypeAlias = Annotated[str, Convert(checked_button)]


@event
class GamepadPressed:
    """`button` is named as on an Xbox pad, such as "a", "start" or, on the cross, "up"."""

    button: ButtonName
    pad: int = 0


@event
class GamepadReleased:
    """A gamepad's button was let go."""

    button: ButtonName
    pad: int = 0


@event
class GamepadMoved:
    """An axis, such as "leftx", has a new value: -1 to 1, with y up. A trigger's is 0 to 1."""

    axis: Annotated[str, Convert(checked_axis)]
    value: float
    pad: int = 0


@event
class GamepadConnected:
    """A gamepad was plugged in, or was there when the window opened."""

    pad: int = 0


@event
class GamepadDisconnected:
    """A gamepad was unplugged. Its buttons have been released, and its axes are at 0."""

    pad: int = 0


@dataclass(frozen=True)
class Gamepads:
    """A resource that the `gamepad` plugin keeps."""

    held: frozenset[tuple[int, str]] = frozenset()
    pressed: frozenset[tuple[int, str]] = frozenset()
    """The buttons that went down since the last tick, even if they are up again."""
    axes: dict[tuple[int, str], float] = field(default_factory=dict)

    __kept_by__ = "gamepad"

    def down(self, button: str, pad: int = 0) -> bool:
        """Whether a button is held, or was tapped since the last tick."""
        which = pad, checked_button(button)
        return which in self.held or which in self.pressed

    def axis(self, axis: str, pad: int = 0) -> float:
        """Where a stick or trigger stands. It is 0 at rest, and with no gamepad."""
        return self.axes.get((pad, checked_axis(axis)), 0.0)
