"""What IPython calls when a cell has run."""

import sys
import weakref
from typing import Any

from ecs_game import InputError, World
from ecs_game.core import tooling
from ecs_game.core.errors import plain

_TOLD: "weakref.WeakKeyDictionary[World, str]" = weakref.WeakKeyDictionary()


def follow_cells(variables: dict[str, Any]) -> None:
    """Move the notebook's worlds to the classes that have been defined again."""
    for name, world in list(variables.items()):
        # IPython keeps each earlier result under a name such as _7.
        if type(world) is not World or name.startswith("_"):
            continue
        try:
            tooling.follow_classes(world)
            _TOLD.pop(world, None)
        except Exception as error:
            if _TOLD.get(world) != str(error):
                _TOLD[world] = str(error)
                kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
                print(plain(f"{name} keeps its old classes: {kind}{error}"), file=sys.stderr)
