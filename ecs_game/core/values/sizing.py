"""The memory that plain objects take."""

import sys
from collections.abc import Iterable

import numpy as np

from ecs_game.core.values.collector import collector_paused
from ecs_game.core.values.forms import NAMED, Form
from ecs_game.core.values.walk import Node, Purpose, Walk

_POINTER = 8
_ATOM = sys.getsizeof(0.5)
_RECORD = 200
"""An instance, its `__dict__`, and its entry in whatever holds it."""


@collector_paused()
def size_of(values: Iterable[object]) -> int:
    """Roughly the bytes of these values and all that they hold, each counted once."""
    walk = Walk(Purpose.SAVE)
    walk.add(values)
    return sum(map(_own_size, walk.nodes))


def _own_size(node: Node) -> int:
    value = node.value
    if node.form is Form.RECORD:
        size = _RECORD + _POINTER * len(node.parts)
    elif node.kind is np.ndarray:
        size = _RECORD + value.nbytes
    else:
        size = 0 if isinstance(value, NAMED) else sys.getsizeof(value)
    if str in map(type, node.parts):
        size += sum(len(part) for part in node.parts if type(part) is str)
    return size + _ATOM * (len(node.parts) - len(node.links))
