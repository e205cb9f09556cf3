"""Values as text that can be both compared and read."""

from collections import deque
from collections.abc import Collection, Iterable
from enum import Enum
from typing import Any, TypeAlias

import numpy as np

from ecs_game.core.values.digest import describe
from ecs_game.saves.classes import field_names

Fields: TypeAlias = Collection[tuple[type, str]]

ATOMS = {type(None), bool, int, float, str}


def shown(value: Any, ignored: Fields = (), path: tuple[int, ...] = ()) -> str:
    """Like `repr`, but whole, and the same for equal values in any process."""
    kind = value.__class__
    if kind in ATOMS:
        return repr(value)
    if isinstance(value, Enum | np.generic | type):
        return describe(value)
    if id(value) in path:
        return f"<cycle {path.index(id(value))}>"
    path = (*path, id(value))

    def each(items: Iterable[object]) -> list[str]:
        return [shown(item, ignored, path) for item in items]

    if field_names(kind):
        names = [name for name in field_names(kind) if (kind, name) not in ignored]
        texts = each(getattr(value, name, None) for name in names)
        return f"{kind.__name__}({', '.join(map('{}={}'.format, names, texts))})"
    if isinstance(value, dict):
        text = "{" + ", ".join(map("{}: {}".format, each(value), each(value.values()))) + "}"
    elif isinstance(value, set | frozenset):
        text = "{" + ", ".join(sorted(each(value))) + "}" if value else "set()"
    elif isinstance(value, tuple):
        text = f"({', '.join(each(value))}{',' * (len(value) == 1)})"
    elif isinstance(value, list | deque):
        text = f"[{', '.join(each(value))}]"
    elif isinstance(value, np.ndarray):
        items = value.tolist()
        text = f"{each([items])[0] if value.dtype == object else items}, {value.dtype}"
    else:
        return describe(value)
    return text if kind in (dict, set, tuple, list) else f"{kind.__name__}({text})"
