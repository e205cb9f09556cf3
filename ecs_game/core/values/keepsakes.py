"""An event keeps the values that it was sent with, even those of an entity's live component."""

import itertools
from collections.abc import Collection, Iterable
from typing import Any

from ecs_game.core.schema.views import as_it_is_now, is_live_view_class
from ecs_game.core.values.building import build
from ecs_game.core.values.forms import ATOMS, Form, attributes_of, form_of
from ecs_game.core.values.walk import Node, Purpose, Walk, inside_out

_DEPTH = 4
"""How far into an event to look, since every plain event pays for the search."""
_SEQUENCES = {Form.TUPLE, Form.LIST, Form.DEQUE, Form.SET, Form.FROZENSET}


def without_live_views(event: Any) -> Any:
    """The event, or a copy of just the parts of it that lead to a view."""
    if not _holds_a_view(attributes_of(event).values()):
        return event
    walk, changed = Walk(Purpose.SAVE), set[Node]()
    [root] = walk.start([event])
    for node in walk:
        if node.form is Form.RECORD and is_live_view_class(type(node.value)):
            node.stand_for(as_it_is_now(node.value))
            changed.add(node)
        elif node is not root and not _is_a_container(type(node.value)):
            node.stand_for(node.value)
    for node in inside_out([root]):
        if not changed.isdisjoint(node.links):
            changed.add(node)
        elif node not in changed:
            node.stand_for(node.value)
    return build([root])[0]


def _holds_a_view(level: Collection[Any]) -> bool:
    for _ in range(_DEPTH):
        if ATOMS.issuperset(map(type, level)):
            return False
        kinds = set(map(type, level))
        if any(map(is_live_view_class, kinds)):
            return True
        containers = set(filter(_is_a_container, kinds))
        inner = [_contents(value) for value in level if type(value) in containers]
        level = list(itertools.chain.from_iterable(inner))
    return False


def _is_a_container(kind: type) -> bool:
    """An object that is equal only to itself is none, as a copy could not stand in for it."""
    form = form_of(kind, False)
    if form is Form.RECORD:
        return getattr(kind, "__eq__") is not object.__eq__  # noqa: B009 (for mypy)
    return form in _SEQUENCES or form is Form.DICT


def _contents(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    return attributes_of(value).values() if form_of(type(value), False) is Form.RECORD else value
