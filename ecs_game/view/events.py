"""From pyglet's window events to the viewer's. Import it only once a window exists."""

from pyglet.window import BaseWindow, key, mouse

from ecs_game.drawing.controls import KEY_NAMES
from ecs_game.view.viewer import Viewer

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
    return name if name in KEY_NAMES or name == "escape" else None


def _is_sign(symbol: int) -> bool:
    """Whether it is a digit or punctuation, which Shift turns into another symbol."""
    return key.SPACE < symbol < 256 and not key.A <= symbol <= key.Z


class Handlers:
    """For `push_handlers`, which finds these methods by name and holds them weakly."""

    def __init__(self, viewer: Viewer, window: BaseWindow) -> None:
        self._viewer, self._window = viewer, window
        self._shifted: dict[int, bool] = {}
        """For each key that is down, whether Shift was when it was pressed."""
        self.stirred = True
        """Whether something has happened that calls for a new frame."""

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        self._shifted[symbol] = bool(modifiers & key.MOD_SHIFT)
        if name := key_name(symbol):
            self._viewer.press_key(name, ctrl=bool(modifiers & key.MOD_CTRL))
        self.stirred = True
        return True  # Handled, or pyglet would close the window on Escape, mid-frame.

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        released = [symbol]
        if symbol not in self._shifted and _is_sign(symbol):
            # On X11 a key that went down as + comes up as = if Shift was let go first. pyglet then
            # takes it to be down for good, and drops every later press.
            shift = bool(modifiers & key.MOD_SHIFT)
            released = [
                each for each, was in self._shifted.items() if was != shift and _is_sign(each)
            ]
            getattr(self._window, "pressed_keys", set()).difference_update(released)
        for each in released:
            self._shifted.pop(each, None)
            if name := key_name(each):
                self._viewer.release_key(name)

    def on_mouse_press(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self._viewer.press_button(x, y, _BUTTONS[button], ctrl=bool(modifiers & key.MOD_CTRL))
            self.stirred = True

    def on_mouse_release(self, x: float, y: float, button: int, modifiers: int) -> None:
        if button in _BUTTONS:
            self._viewer.release_button(x, y, _BUTTONS[button])
            self.stirred = True

    def on_mouse_motion(self, x: float, y: float, dx: float, dy: float) -> None:
        self._viewer.move_pointer(x, y, dx, dy)

    def on_mouse_drag(self, x: float, y: float, dx: float, dy: float, *_: int) -> None:
        self._viewer.move_pointer(x, y, dx, dy)
        self.stirred = True

    def on_mouse_scroll(self, x: float, y: float, across: float, up: float) -> None:
        self._viewer.scroll(x, y, up)
        self.stirred = True

    def on_resize(self, width: int, height: int) -> None:
        self.stirred = True

    def on_expose(self) -> None:
        self.stirred = True

    def on_deactivate(self) -> None:
        self._shifted.clear()
        self._viewer.lose_focus()

    def on_close(self) -> bool:
        self._viewer.closed = True
        return True
