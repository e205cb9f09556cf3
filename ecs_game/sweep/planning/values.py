"""A key's values: read from `A,B,C` or `START:STOP:STEP`, and spelt as `--set` takes them."""

import datetime
import re
import sys
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import numpy as np

from ecs_game import InputError
from ecs_game.scenes import parse_value, parse_values
from ecs_game.scenes.text import STRING

_NUMBER = r"\s*[-+]?(?:\d{1,40}(?:\.\d{0,40})?|\.\d{1,40})(?:[eE][-+]?\d{1,3})?\s*"
_BARE_WORD = r"[^\W\d][\w ./-]*"


def values_in(text: str, most: int) -> list[Any]:
    """A list, or a range that includes STOP. A range of more than `most` is never built."""
    parts = text.split(":")
    if len(parts) == 1 or not all(re.fullmatch(_NUMBER, part) for part in parts):
        if re.search(r"(^|,)\s*(,|$)", re.sub(STRING, "_", text, flags=re.VERBOSE)):
            raise InputError("a value is missing; write A,B,C or START:STOP:STEP")
        return parse_values(text)
    if len(parts) != 3:
        raise InputError("a range is START:STOP:STEP, such as 10:20:2")
    # Exact, so that three steps of 0.1 make 0.3.
    start, stop, step = (Fraction(part.strip()) for part in parts)
    if max(abs(start), abs(stop)) > sys.float_info.max:
        raise InputError("the ends of the range are too large")
    if step == 0 or (stop - start) / step < 0:
        raise InputError(f"steps of {parts[2]} never lead from {parts[0]} to {parts[1]}")
    if (count := (stop - start) // step + 1) > most:
        raise InputError(f"the range has more than {most:,} values; use a larger step")
    kind = float if re.search("[.eE]", text) else int
    return [kind(start + index * step) for index in range(count)]


def as_data(value: object) -> Any:
    """A value in the types that TOML has, so that it can be sent to a worker and typed again."""
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, PurePath):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): as_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(as_data, value), key=spelt)
    if value is None or isinstance(value, int | float | str | datetime.date | datetime.time):
        return value
    raise InputError(f"a {type(value).__name__} cannot be a sweep's setting; give a dict of fields")


def spelt(value: Any, nested: bool = False) -> str:
    """What `--set` reads as this value. Only a number can begin as a formula does."""
    if isinstance(value, str):
        bare = not nested and re.fullmatch(_BARE_WORD, value) and parse_value(value) == value
        return value if bare else _quoted(value)
    if isinstance(value, list):
        return f"[{', '.join(spelt(item, True) for item in value)}]"
    if isinstance(value, dict):
        pairs = (f"{_key(key)} = {spelt(item, True)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if value is None:
        return spelt("none", nested)
    return str(value).lower() if isinstance(value, bool) else str(value)


def _key(name: str) -> str:
    return name if re.fullmatch(r"\w+", name, re.ASCII) else _quoted(name)


def _quoted(text: str) -> str:
    # Some spreadsheets start a new cell at a semicolon.
    escaped = (c if c.isprintable() and c not in '"\\;' else _escape(ord(c)) for c in text)
    return f'"{"".join(escaped)}"'


def _escape(code: int) -> str:
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
