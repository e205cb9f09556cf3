"""The view's own keys, and the help that lists them beside a plugin's."""

from collections.abc import Collection
from enum import Enum

from ecs_game import World
from ecs_game.drawing import Controls


class Command(Enum):
    """Each has its help text, and then its keys. The help names the first one still free."""

    PAUSE = "pause, or go on from here", "space", "p"
    BACK = "one tick back or on", "comma"
    STEP = "one tick back or on", "period"
    SLOWER = "slower or faster", "minus"
    FASTER = "slower or faster", "plus", "equal"
    REWIND = "scrub through history", "bracketleft"
    FORWARD = "scrub through history", "bracketright"
    EARLIEST = "earliest or latest tick", "home"
    LATEST = "earliest or latest tick", "end"
    LEFT = "pan", "left"
    RIGHT = "pan", "right"
    UP = "pan", "up"
    DOWN = "pan", "down"
    ZOOM_IN = "zoom", "pageup"
    ZOOM_OUT = "zoom", "pagedown"
    FIT = "show the whole field", "f"
    TIMINGS = "time each system takes", "t"
    CHART = "chart of the measures", "c"
    HELP = "this help", "h", "f1", "question"
    MUTE = "sound off or on", "ctrl+m"
    FULL_SCREEN = "full screen", "ctrl+f11"
    QUIT = "quit", "escape", "ctrl+q"


BY_KEY = {key: command for command in Command for key in command.value[1:]}

_LABELS = {
    "comma": ",",
    "period": ".",
    "minus": "-",
    "plus": "+",
    "equal": "=",
    "bracketleft": "[",
    "bracketright": "]",
    "question": "?",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "escape": "Esc",
}

Rows = list[tuple[str, str]]


def key_for(command: Command, claimed: Collection[str]) -> str:
    """How the user reaches a command, in words."""
    keys = command.value[1:]
    free = [key for key in keys if key not in claimed]
    return _label(free[0]) if free else f"Ctrl+{_label(keys[0])}"


def scene_help(world: World) -> Rows:
    rows: Rows = []
    for controls in world.declared(Controls):
        rows += _merged([(_label(key), text) for key, text in controls.keys.items()])
        rows += [("Mouse", controls.mouse)] if controls.mouse else []
        rows += [("Drag", controls.select)] if controls.select else []
    return rows


def view_help(claimed: Collection[str], mouse_claimed: bool) -> Rows:
    ctrl = "Ctrl+" if mouse_claimed else ""
    mouse = [(f"{ctrl}Click", "inspect an entity"), (f"{ctrl}Drag", "pan"), ("Wheel", "zoom")]
    return mouse + _merged([(key_for(each, claimed), each.value[0]) for each in Command])


def _label(key: str) -> str:
    return _LABELS.get(key, key.title())


def _merged(rows: Rows) -> Rows:
    """One row for the keys that share a help text."""
    keys_by_text: dict[str, list[str]] = {}
    for key, text in rows:
        keys_by_text.setdefault(text, []).append(key)
    merged = []
    for text, keys in keys_by_text.items():
        if len(keys) > 1 and all(key.startswith("Ctrl+") for key in keys):
            keys[1:] = [key.removeprefix("Ctrl+") for key in keys[1:]]
        merged.append(("  ".join(keys), text))
    return merged
