"""Matching the names that people type, in any letter case, to the names that exist."""

import functools
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ecs_game.core.errors import suggestion
from ecs_game.scenes.places import Place, shown


def folded(name: str) -> str:
    """What two spellings of one name have in common: not case, nor the width of their letters."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKD", name).casefold())


class Names:
    """The valid names of one sort of thing."""

    def __init__(self, noun: str, valid: Iterable[str]) -> None:
        self.noun = noun
        self.valid = dict.fromkeys(valid)

    @functools.cached_property
    def _by_folded(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.valid:
            found.setdefault(folded(name), []).append(name)
        return found

    def find(self, typed: str, place: Place) -> str | None:
        """The valid name that `typed` spells, if any."""
        if typed in self.valid:
            return typed
        matches = self._by_folded.get(folded(typed), [])
        if len(matches) > 1:
            raise place.error(f"{shown(typed)} could be {' or '.join(matches)}; write it exactly")
        return matches[0] if matches else None

    def key(self, typed: str, place: Place) -> str:
        """The valid name for the key at `place`."""
        if (name := self.find(typed, place)) is None:
            raise place.error(f"no such {self.noun}{self.hint(typed)}")
        return name

    def value(self, typed: str, place: Place) -> str:
        """The valid name for the value at `place`."""
        if (name := self.find(typed, place)) is None:
            raise place.error(f"no {self.noun} named {shown(typed)}{self.hint(typed)}")
        return name

    def hint(self, typed: str) -> str:
        return suggestion(typed, self.valid) or "; there are none"

    def entries(self, table: object, place: Place) -> Iterator[tuple[str, Any, Place]]:
        """The valid name, the value and the place of each key of a table."""
        spelt: dict[str, str] = {}
        for typed, value in as_table(table, place).items():
            name = self.key(typed, place / typed)
            if spelt.setdefault(name, typed) != typed:
                raise (place / typed).error(f"given twice, also as {spelt[name]}; keep one")
            yield name, value, place / typed


def as_table(value: object, place: Place) -> Mapping[str, Any]:
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise place.error(f"must be a table, not {shown(value)}")
    return value


def named_tables(section: object, place: Place) -> Mapping[str, Any]:
    """A section such as `prefabs`, whose keys are names of the author's choosing."""
    if isinstance(section, list):
        raise place.error(f"each needs a name: write [{place}.NAME], not [[{place}]]")
    spelt: dict[str, str] = {}
    tables = as_table(section, place)
    for name in tables:
        if (other := spelt.setdefault(folded(name), name)) != name:
            raise (place / name).error(f"differs from {other} only in case; rename one")
    return tables
