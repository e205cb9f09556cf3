"""From pyglet's window events to the viewer's. Import it only once a window exists."""

from collections import deque
from collections.abc import Callable

from pyglet.window import BaseWindow, key, mouse

from ecs_game.drawing.controls import KEY_NAMES
from ecs_game.view.rendering.desktop import wheel_point
from ecs_game.view.window.viewer import Viewer

_BUTTONS = {mouse.LEFT: "left", mouse.MIDDLE: "middle", mouse.RIGHT: "right"}
_SYNONYMS = {
    "return": "enter",
    "add": "plus",
    "subtract": "minus",
    "page_up": "pageup",
    "page_down": "pagedown",
    "quoteleft": "grave",
    "lshift": "shift",
    "rshift": "shift",
    "lalt": "alt",
    "ralt": "alt",
    "loption": "alt",
    "roption": "alt",
}


def key_name(symbol: int) -> str | None:
    name = key.symbol_string(symbol).lower().removeprefix("num_").removeprefix("_")
    name = _SYNONYMS.get(name, name)
    return name if name in KEY_NAMES else None


def _is_sign(symbol: int) -> bool:
    """Whether it is a digit or punctuation, which Shift turns into another symbol."""
    return key.SPACE < symbol < 256 and not key.A <= symbol <= key.Z


class Handlers:
    """For `push_handlers`, which finds these methods by name and holds them weakly.

    They only note what happened. The system's own code calls them, and would swallow an exception
    from a tick that a key set off.
    """

    def __init__(self, window: BaseWindow) -> None:
        self._window = window
        self._shifted: dict[int, bool] = {}
        """For each key that is down, whether Shift was when it was pressed."""
        self._waiting: deque[Callable[[Viewer], object]] = deque()

    def deliver(self, viewer: Viewer) -> bool:
        """Pass on all that has happened, and say whether anything has."""
        stirred = bool(self._waiting)
        while self._waiting:
            self._waiting.popleft()(viewer)
        return stirred

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        # macOS has no symbol for a key such as é.
        if symbol is not None:
            self._shifted[symbol] = bool(modifiers & key.MOD_SHIFT)
            if name := key_name(symbol):
                self._note(Viewer.press_key, name, bool(modifiers & key.MOD_CTRL))
        return True  # Handled, or pyglet would close the window on Escape.

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        released = [] if symbol is None else [symbol]
        if symbol and symbol not in self._shifted and _is_sign(symbol):
            # On X11 a key that went down as + comes up as = if Shift was let go first.
            shift = bool(modifiers & key.MOD_SHIFT)
            released = [
                each for each, was in self._shifted.items() if was != shift and _is_sign(each)
            ]
            self._taken_to_be_down.difference_update(released)
        for each in released:
            self._shifted.pop(each, None)
            if name := key_name(each):
                self._note(Viewer.release_key, name)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self._note(Viewer.press_button, x, y, _BUTTONS[button], bool(modifiers & key.MOD_CTRL))

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self._note(Viewer.release_button, x, y, _BUTTONS[button])

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        self._note(Viewer.move_pointer, x, y, dx, dy)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, *_: int) -> None:
        self._note(Viewer.move_pointer, x, y, dx, dy)

    def on_mouse_leave(self, x: float, y: float) -> None:
        self._note(Viewer.lose_pointer)

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        self._note(Viewer.scroll, *wheel_point(self._window, x, y), up)

    def on_expose(self) -> None:
        self._waiting.append(lambda viewer: None)

    def on_deactivate(self) -> None:
        self._shifted.clear()
        self._taken_to_be_down.clear()
        self._note(Viewer.lose_focus)

    def on_close(self) -> bool:
        self._waiting.append(lambda viewer: setattr(viewer, "closed", True))
        return True

    @property
    def _taken_to_be_down(self) -> set[int]:
        """On X11 pyglet drops the presses of these keys, until it has seen them released."""
        return getattr(self._window, "pressed_keys", set())

    def _note(self, method: Callable[..., object], *arguments: object) -> None:
        self._waiting.append(lambda viewer: method(viewer, *arguments))
