"""What keys, and a gamepad's buttons and axes, are called."""

import difflib
import inspect
import string
import warnings
from collections.abc import Collection

KEY_NAMES = frozenset(
    [
        *string.ascii_lowercase,
        *string.digits,
        *(f"f{number}" for number in range(1, 13)),
        *("left", "right", "up", "down", "home", "end", "pageup", "pagedown"),
        *("space", "enter", "tab", "backspace", "insert", "delete", "shift", "alt", "escape"),
        *("plus", "minus", "equal", "comma", "period", "slash", "backslash", "question"),
        *("semicolon", "apostrophe", "grave", "bracketleft", "bracketright"),
    ]
)
"""Ctrl is not here: it always belongs to the view."""
BUTTON_NAMES = frozenset(
    [
        *("a", "b", "x", "y", "start", "back", "guide", "left", "right", "up", "down"),
        *("leftshoulder", "rightshoulder", "leftstick", "rightstick"),
    ]
)
AXIS_NAMES = frozenset(["leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger"])

_ALSO_CALLED = {
    " ": "space",
    "+": "plus",
    "-": "minus",
    "=": "equal",
    ",": "comma",
    ".": "period",
    "/": "slash",
    "?": "question",
    "return": "enter",
    "esc": "escape",
    "del": "delete",
}


def checked_key(name: str) -> str:
    return _checked(name, "key", KEY_NAMES)


def checked_button(name: str) -> str:
    return _checked(name, "gamepad button", BUTTON_NAMES)


def checked_axis(name: str) -> str:
    return _checked(name, "gamepad axis", AXIS_NAMES)


def misspelling(name: str, noun: str = "key", names: Collection[str] = KEY_NAMES) -> str:
    """The warning about a name that is not one of these."""
    folded = name.lower()
    close = difflib.get_close_matches(_ALSO_CALLED.get(folded, folded), sorted(names), 1)
    hint = f"; did you mean {close[0]!r}?" if close else ""
    if not close and noun == "key" and len(name) == 1:
        hint = "; for a sign that is typed, read TextTyped"
    return f"there is no {noun} named {name!r}{hint}"


def warn_of_misspelling(name: str, noun: str = "key", names: Collection[str] = KEY_NAMES) -> None:
    """At the user's own line. It is no error, since a program may send names of its own."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "ecs_game.").startswith("ecs_game."):
        frame, level = frame.f_back, level + 1
    warnings.warn(misspelling(name, noun, names), stacklevel=level)


def _checked(name: str, noun: str, names: Collection[str]) -> str:
    if (name := str.lower(name)) not in names:
        warn_of_misspelling(name, noun, names)
    return name
