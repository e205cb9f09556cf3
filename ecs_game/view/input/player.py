"""The keys, text and gamepad events that are the player's: for a menu, or else for the world."""

from collections.abc import Callable

from ecs_game.components import (
    Clicked,
    GamepadMoved,
    GamepadPressed,
    GamepadReleased,
    KeyPressed,
    KeyReleased,
    KeyRepeated,
    TextTyped,
)
from ecs_game.view.input.interactive import InteractiveStage
from ecs_game.view.input.menus import WAYS

_FIRST_REPEAT, _NEXT_REPEAT = 0.35, 0.07
"""Seconds. They are not the system's, which pyglet does not pass on."""
_MODIFIERS = ("shift", "alt")
_STICK_WAYS = {"leftx": ("left", "right"), "lefty": ("down", "up")}
_LEANING, _UPRIGHT = 0.6, 0.4
"""A stick moves the focus as it passes the first, and not again until it is back at the second."""


class Player:
    def __init__(self, stage: InteractiveStage) -> None:
        self._stage = stage
        self._repeating: tuple[object, Callable[[], object]] | None = None
        """What went down last and is still held, and what it does again."""
        self._wait = 0.0
        self._leaning: set[tuple[int, str]] = set()

    def work_menu(self, key: str) -> bool:
        """True if a menu has taken this key."""
        clicks = key == "enter" or (key == "space" and not self._stage.debugging)
        if not (self._in_menu and (clicks or key in WAYS)):
            return False
        if clicks:
            self._click()
        else:
            self._steer(key, key)
        return True

    def press_key(self, key: str) -> None:
        self._send(KeyPressed(key))
        if key not in _MODIFIERS:
            self._hold(key, lambda: self._send(KeyRepeated(key)))

    def release_key(self, key: str) -> None:
        self._let_go(key)
        self._send(KeyReleased(key))

    def type_text(self, text: str) -> None:
        if text := "".join(filter(str.isprintable, text)):
            self._send(TextTyped(text))

    def use_gamepad(self, event: object) -> None:
        match event:
            case GamepadPressed(button="a") if self._in_menu:
                self._click()
                return
            case GamepadPressed() if self._in_menu and event.button in WAYS:
                self._steer((event.pad, event.button), event.button)
                return
            case GamepadReleased():
                self._let_go((event.pad, event.button))
            case GamepadMoved() if event.axis in _STICK_WAYS:
                self._lean((event.pad, event.axis), event.value)
        self._send(event)

    def release_all(self) -> None:
        self._repeating = None

    def update(self, seconds: float) -> bool:
        """Let real time pass. True if something was repeated, which is at most once a frame."""
        self._wait -= seconds
        if not self._repeating or self._wait > 0 or self._stage.playback.stopped:
            return False
        self._wait = _NEXT_REPEAT
        self._repeating[1]()
        return True

    @property
    def _in_menu(self) -> bool:
        playback = self._stage.playback
        return bool(self._stage.menu.focus) and playback.run.interactive and not playback.stopped

    def _send(self, event: object) -> None:
        self._stage.playback.send(event)

    def _lean(self, axis: tuple[int, str], value: float) -> None:
        if abs(value) <= _UPRIGHT:
            self._leaning.discard(axis)
            self._let_go(axis)
        elif abs(value) >= _LEANING and axis not in self._leaning:
            self._leaning.add(axis)
            if self._in_menu:
                self._steer(axis, _STICK_WAYS[axis[1]][value > 0])

    def _steer(self, source: object, way: str) -> None:
        self._stage.menu.move(way)
        self._hold(source, lambda: self._stage.menu.move(way))

    def _click(self) -> None:
        if focus := self._stage.menu.focus:
            self._send(Clicked(focus.name))

    def _hold(self, source: object, again: Callable[[], object]) -> None:
        self._repeating, self._wait = (source, again), _FIRST_REPEAT

    def _let_go(self, source: object) -> None:
        if self._repeating and self._repeating[0] == source:
            self._repeating = None
