"""From pyglet's window events to the viewer's. Import it only once a window exists."""

from collections import deque
from collections.abc import Callable

from pyglet.window import BaseWindow, key, mouse

from ecs_game.view.input.gamepads import Gamepads
from ecs_game.view.input.keyboard import SteadySymbols, key_name
from ecs_game.view.rendering.desktop import wheel_point
from ecs_game.view.window.viewer import Viewer

_BUTTONS = {mouse.LEFT: "left", mouse.MIDDLE: "middle", mouse.RIGHT: "right"}


class Handlers:
    """For `push_handlers`, which finds these methods by name and holds them weakly.

    They only note what happened. The system's own code calls them, and would swallow an exception
    from a tick that a key set off.
    """

    def __init__(self, window: BaseWindow) -> None:
        self._window = window
        self._symbols = SteadySymbols(window)
        self.gamepads = Gamepads(lambda event: self._note(Viewer.use_gamepad, event))
        self._waiting: deque[Callable[[Viewer], object]] = deque()

    def deliver(self, viewer: Viewer) -> bool:
        """Pass on all that has happened, and say whether anything has."""
        stirred = bool(self._waiting)
        while self._waiting:
            self._waiting.popleft()(viewer)
        return stirred

    def on_key_press(self, symbol: int | None, modifiers: int) -> bool:
        # macOS has no symbol for a key such as é.
        if symbol is not None and (name := key_name(symbol)):
            self._note(Viewer.press_key, name, bool(modifiers & key.MOD_CTRL))
        return True  # Handled, or pyglet would close the window on Escape.

    def on_key_release(self, symbol: int | None, modifiers: int) -> None:
        if symbol is not None and (name := key_name(symbol)):
            self._note(Viewer.release_key, name)

    def on_text(self, text: str) -> None:
        self._note(Viewer.type_text, text)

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
        self._symbols.forget()
        self._note(Viewer.lose_focus)

    def on_close(self) -> bool:
        self._waiting.append(lambda viewer: setattr(viewer, "closed", True))
        return True

    def _note(self, method: Callable[..., object], *arguments: object) -> None:
        self._waiting.append(lambda viewer: method(viewer, *arguments))
