"""The engine's exceptions, and the wording they share."""

import difflib
import re
import sys
import warnings
from collections.abc import Iterable
from types import TracebackType

from ecs_game.core.modules import is_standard

# Control codes, line breaks, direction overrides, spaces of no width, and lone surrogates.
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2060-\u2069\u200b\ufeff\ud800-\udfff]")


# The packages that can stand between the command line and a plugin, or under the engine's own bug.
_NOT_A_PLUGIN = {
    *("ecs_game", "click", "typer", "rich", "esper", "pyglet", "msgspec", "PIL", "matplotlib"),
    *("numpy", "llvmlite", "distributed", "starlette", "uvicorn"),
}


class InputError(ValueError):
    """A file, name or setting that cannot be used. The command line shows it and exits 2."""


class PluginError(InputError):
    """A plugin that is unknown, or that cannot be imported."""


class ScheduleError(InputError):
    """Systems that cannot be put in order: a cycle, or a name that is taken or misspelt."""


class CompileError(InputError):
    """A `@compiled` function that cannot be compiled: where, why, and how to mend it."""


class MissingError(KeyError):
    """An entity, component or resource that is not in the world."""

    def __str__(self) -> str:
        # KeyError would quote the message as if it were a key.
        return str(self.args[0])


class StaleViewError(MissingError):
    """A component used after its removal, its entity's despawning, or a restore."""


def plain(text: object) -> str:
    """One line, with whatever a terminal would act on or hide spelt out."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], str(text))


def warn(message: str) -> None:
    """Warn at the line of the user's that led here."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("ecs_game.", "numpy.")):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def warn_at(file: str, line: int, message: str) -> None:
    warnings.warn_explicit(message, UserWarning, file, line)


def users_frames(frames: TracebackType | None) -> TracebackType | None:
    """The frames from the user's first one. The forty lines that lead there would only bury it."""
    while frames:
        package = frames.tb_frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in _NOT_A_PLUGIN and not is_standard(package):
            break
        frames = frames.tb_next
    return frames


def suggestion(name: str, valid: Iterable[str]) -> str:
    """The end of an error message: the nearest valid name, or else the choices."""
    by_folded = {choice.casefold(): choice for choice in sorted(valid)}
    if near := difflib.get_close_matches(name.casefold()[:100], by_folded, n=1):
        return f"; did you mean {by_folded[near[0]]}?"
    if not by_folded:
        return ""
    choices = list(by_folded.values())
    return f"; choose from {', '.join(choices[:30])}{', ...' if choices[30:] else ''}"
