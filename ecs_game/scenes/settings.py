"""Settings: dotted keys and their values, from `--set KEY=VALUE` or `load_scene(set=...)`."""

import contextlib
import copy
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ecs_game.core.errors import InputError, plain
from ecs_game.scenes.names import Names, folded
from ecs_game.scenes.places import Key, Place, shortened, shown
from ecs_game.scenes.text import MAX_NESTING, STRING, is_too_deep

_STEP = r"""\s*(?:"([^"]*)"|'([^']*)'|([^."'\s](?:[^."]*[^."\s])?))\s*"""
_DECIMAL = r"[-+]?(\d+\.\d*|\.\d+)([eE][-+]?\d+)?"
_NAMED_SECTIONS = {"prefabs": "prefab", "spawn": "group"}


def parse_value(text: str) -> Any:
    """A value from the command line: as TOML reads it if it can, and otherwise text."""
    text = unicodedata.normalize("NFC", text.strip())
    if is_too_deep(text):
        raise InputError(f"a value is nested more than {MAX_NESTING} deep")
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    # TOML would take what follows a # or a line break for something else, and drop it.
    if not re.search(r"[#\n]", re.sub(STRING, "", text, flags=re.VERBOSE)):
        with contextlib.suppress(ValueError):
            return tomllib.loads(f"value = {text}")["value"]
    if re.fullmatch(_DECIMAL, text):
        return float(text)
    if text.startswith("[") and text.endswith("]"):
        # The shell has taken the quotes off the names in a list.
        return parse_values(text[1:-1])
    return text


def parse_values(text: str) -> list[Any]:
    """Values with commas between them. Commas in brackets or quotes do not count."""
    depth, cuts = 0, [-1]
    for token in re.finditer(rf"(?<!\w){STRING} | [\[\]{{}},]", text, re.VERBOSE):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "," and not depth:
            cuts.append(token.start())
    return [parse_value(text[a + 1 : b]) for a, b in zip(cuts, [*cuts[1:], None], strict=True)]


def parse_setting(text: str) -> tuple[str, Any]:
    """The key and the value of a `KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InputError(plain(f"a setting is KEY=VALUE, not {shown(text)}"))
    return key.strip(), parse_value(value)


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    """Several `KEY=VALUE`, as `load_scene` takes them."""
    settings = {}
    for key, value in map(parse_setting, texts):
        if key in settings:
            raise InputError(plain(f"{shortened(key)} is set twice; keep one"))
        settings[key] = value
    return settings


def with_settings(
    document: dict[str, Any], settings: Mapping[str, Any], top_keys: Names, place: Place
) -> Place:
    """Edit the document as the settings say. The result knows which keys they were."""
    done: set[Key] = set()
    made: set[Key] = set()
    keys = {key: _steps(key, place) for key in settings}
    for steps in keys.values():
        if not top_keys.find(steps[0], place):
            _refuse_missing_section(document, steps, place)
    # Shortest first, so that setting a table never undoes the setting of one of its fields.
    for key in sorted(keys, key=lambda key: len(keys[key])):
        table, spelt = _table_holding(document, keys[key], place, made)
        if spelt in done:
            raise place.setting(*keys[key]).error("set twice; keep one")
        table[spelt[-1]] = copy.deepcopy(settings[key])
        done.add(spelt)
    return replace(place, settings=frozenset(done | made))


def _steps(key: str, place: Place) -> list[str]:
    if not isinstance(key, str) or not re.fullmatch(rf"{_STEP}(?:\.{_STEP})*", key):
        raise place.error(f"a setting's key is like spawn.archers.count, not {shown(key)}")
    steps = ["".join(parts) for parts in re.findall(_STEP, key)]
    if len(steps) > MAX_NESTING:
        raise place.error(f"a setting's key is nested more than {MAX_NESTING} deep")
    return steps


def _refuse_missing_section(document: dict[str, Any], steps: list[str], place: Place) -> None:
    """`archer.Weapon.range` is a likely slip for `prefabs.archer.Weapon.range`."""
    meant = [
        str(place.setting(section, *steps))
        for section, tables in document.items()
        if isinstance(tables, dict) and folded(steps[0]) in map(folded, tables)
    ]
    if meant:
        raise place.setting(*steps).error(f"no such key; did you mean {' or '.join(meant)}?")


def _table_holding(table: Any, steps: list[str], place: Place, made: set[Key]) -> tuple[Any, Key]:
    """Also the key as the file spells it. Tables that the file lacks are made, and noted."""
    spelt: list[str] = []
    for depth, step in enumerate(steps):
        at = place.setting(*spelt, step)
        if not isinstance(table, dict):
            raise at.error(f"{spelt[-1]} is {shown(table)}, which has no keys; set all of it")
        if depth == 1 and (noun := _NAMED_SECTIONS.get(folded(spelt[0]))):
            # A misspelt name must not quietly make a new group.
            step = Names(noun, table).key(step, at)
        spelt.append(Names("key", table).find(step, at) or step)
        if depth < len(steps) - 1:
            if spelt[-1] not in table:
                made.add(tuple(spelt))
            table = table.setdefault(spelt[-1], {})
    return table, tuple(spelt)
