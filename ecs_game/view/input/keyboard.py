"""From pyglet's key symbols to names. Import it only once a window exists."""

from typing import Any

from pyglet.window import key

from ecs_game.components.input_names import KEY_NAMES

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


class SteadySymbols:
    """On X11, gives a key one symbol from its press to its release, and one that has a name.

    pyglet gives what the key would type there, so Shift+1 is "!", and it comes up as "1" if Shift
    was let go first. The other systems give the key's own symbol.
    """

    def __init__(self, window: Any) -> None:
        self._window = window
        self._down: dict[int, int | None] = {}
        """By key code."""
        if look_up := getattr(window, "_event_text_symbol", None):
            self._look_up = look_up
            window._event_text_symbol = self._text_and_symbol  # noqa: SLF001

    def forget(self) -> None:
        """For when the releases go to another window: pyglet would drop the next presses."""
        self._down.clear()
        getattr(self._window, "pressed_keys", set()).clear()

    def _text_and_symbol(self, event: Any) -> tuple[str | None, int | None]:
        from pyglet.libs.x11 import xlib

        (text, symbol), code = self._look_up(event), event.xkey.keycode
        if not code:
            return text, symbol
        # Without Shift, and then with it: a French keyboard has its digits there.
        own = (xlib.XKeycodeToKeysym(event.xkey.display, code, level) for level in (0, 1))
        if not (symbol and key_name(symbol)):
            symbol = next(filter(key_name, own), symbol)
        if event.type == xlib.KeyPress:
            return text, self._down.setdefault(code, symbol)
        return text, self._down.pop(code, symbol)
