"""From pyglet's controllers to the world's gamepad events."""

import itertools
import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ecs_game.components import (
    GamepadConnected,
    GamepadDisconnected,
    GamepadMoved,
    GamepadPressed,
    GamepadReleased,
)
from ecs_game.components.input_names import BUTTON_NAMES

_DEAD_ZONE = 0.15
"""A stick at rest is seldom at 0."""


class Gamepads:
    """pyglet finds the methods `on_...` by name, and holds them weakly."""

    def __init__(self, tell: Callable[[object], object]) -> None:
        self._tell = tell
        self._manager: Any = None
        self._numbers: dict[Any, int] = {}
        self._held: set[tuple[int, str]] = set()
        self._axes: dict[tuple[int, str], float] = {}

    def open(self) -> None:
        """Call it once a window exists. A system that has no input devices has no gamepads."""
        # pyglet warns of each device that it has no layout for, such as a mouse's dongle. Its
        # import raises AttributeError where XInput lacks a function, as under Wine 8.
        with suppress(OSError, AttributeError), warnings.catch_warnings(action="ignore"):
            import pyglet.input

            self._manager = pyglet.input.ControllerManager()
            self._manager.push_handlers(self)
            for controller in self._manager.get_controllers():
                self.on_connect(controller)

    def close(self) -> None:
        if self._manager:
            self._manager.remove_handlers(self)
        for controller in list(self._numbers):
            self.on_disconnect(controller)

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        if controller in self._numbers:
            return
        with suppress(DeviceException, OSError):
            controller.open()
            controller.push_handlers(self)
            pad = next(each for each in itertools.count() if each not in self._numbers.values())
            self._numbers[controller] = pad
            self._tell(GamepadConnected(pad))

    def on_disconnect(self, controller: Any) -> None:
        if (pad := self._numbers.pop(controller, None)) is None:
            return
        for _, button in sorted(each for each in self._held if each[0] == pad):
            self._set_button(pad, button, False)
        for _, axis in sorted(each for each in self._axes if each[0] == pad):
            self._set_axis(pad, axis, 0.0)
        self._tell(GamepadDisconnected(pad))
        controller.remove_handlers(self)
        with suppress(OSError):
            controller.close()

    def on_button_press(self, controller: Any, button: str) -> None:
        self._set_button(self._numbers[controller], button, True)

    def on_button_release(self, controller: Any, button: str) -> None:
        self._set_button(self._numbers[controller], button, False)

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        x, y = vector
        for button, down in ("left", x < 0), ("right", x > 0), ("down", y < 0), ("up", y > 0):
            self._set_button(self._numbers[controller], button, down)

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        length = math.hypot(*vector)
        scale = _past_dead_zone(length) / length if length else 0.0
        for letter, value in zip("xy", vector, strict=True):
            axis = stick.removesuffix("stick") + letter
            self._set_axis(self._numbers[controller], axis, value * scale)

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._set_axis(self._numbers[controller], trigger, _past_dead_zone(value))

    def _set_button(self, pad: int, button: str, down: bool) -> None:
        if button in BUTTON_NAMES and down != ((pad, button) in self._held):
            self._held ^= {(pad, button)}
            self._tell((GamepadPressed if down else GamepadReleased)(button, pad))

    def _set_axis(self, pad: int, axis: str, value: float) -> None:
        # Rounded, so that a trembling stick does not fill the log. The sum turns -0.0 into 0.0.
        if (value := round(value, 2) + 0.0) != self._axes.get((pad, axis), 0.0):
            self._axes[pad, axis] = value
            self._tell(GamepadMoved(axis, value, pad))


def _past_dead_zone(length: float) -> float:
    return min(max(length - _DEAD_ZONE, 0.0) / (1 - _DEAD_ZONE), 1.0)
