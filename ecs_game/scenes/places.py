"""Where in a scene a value stands, so that an error can say."""

import json
import re
from dataclasses import dataclass, replace

from ecs_game.core.errors import InputError, plain

Key = tuple[str | int, ...]

_LONGEST_QUOTATION = 100


@dataclass(frozen=True)
class Place:
    """A file and a key in it. `place / "Weapon" / "damage"` goes further in."""

    file: str
    key: Key = ()
    settings: frozenset[Key] = frozenset()
    """The keys whose values came from the caller, not from the file."""

    def __truediv__(self, step: str | int) -> "Place":
        return Place(self.file, (*self.key, step), self.settings)

    def __str__(self) -> str:
        steps = (f"[{s}]" if isinstance(s, int) else f".{_written(s)}" for s in self.key)
        return "".join(steps).removeprefix(".")

    def setting(self, *key: str) -> "Place":
        """The place of a value that the caller gave."""
        return replace(self, key=key, settings=self.settings | {key})

    def error(self, cause: str) -> InputError:
        is_set = any(self.key[:length] in self.settings for length in range(len(self.key) + 1))
        where = f"{'setting ' if is_set else ''}{self}: " if self.key else ""
        return InputError(plain(f"{self.file}: {where}{cause}"))


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTATION else f"{text[:_LONGEST_QUOTATION]}..."


def shown(value: object) -> str:
    """A value as a scene file would spell it."""
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, list | tuple):
        return "a list"
    if isinstance(value, str):
        return json.dumps(shortened(value), ensure_ascii=False)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and value.bit_length() > 256:
        return "a number that long"
    return shortened(str(value))


def _written(name: str) -> str:
    return shortened(name) if name and not re.search(r"""[\s."']""", name) else shown(name)
