"""What IPython calls when a cell has run."""

import sys
import weakref
from collections.abc import Iterator
from typing import Any

from ecs_game import InputError, World
from ecs_game.core import tooling
from ecs_game.core.errors import plain

_TOLD: "weakref.WeakKeyDictionary[World, str]" = weakref.WeakKeyDictionary()


def follow_cells(variables: dict[str, Any]) -> None:
    """Move the notebook's worlds to the classes that have been defined again."""
    for name, world in list(_worlds_in(variables)):
        try:
            tooling.follow_classes(world)
            _TOLD.pop(world, None)
        except Exception as error:
            if _TOLD.get(world) != str(error):
                _TOLD[world] = str(error)
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                print(plain(f"{name} keeps its old classes: {kind}{error}"), file=sys.stderr)


def _worlds_in(variables: dict[str, Any]) -> Iterator[tuple[str, World]]:
    """Those in a variable, or in a list or dict of worlds. Any other follows at its next tick."""
    for name, value in list(variables.items()):
        # IPython keeps the earlier results in Out, and each under a name such as _7.
        if name.startswith("_") or name == "Out":
            continue
        if type(value) is World:
            yield name, value
        elif type(value) in (list, tuple, dict):
            for key, each in value.items() if type(value) is dict else enumerate(value):
                if type(each) is not World:
                    break
                yield f"{name}[{key!r}]", each
