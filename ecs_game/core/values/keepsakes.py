"""An event keeps the values that it was sent with, even those of an entity's live component."""

from collections.abc import Callable, Iterable
from typing import Any

from ecs_game.core.schema.views import as_it_is_now, is_live_view_class
from ecs_game.core.values.building import build
from ecs_game.core.values.forms import ATOMS, Form, attributes_of, form_of, remembered
from ecs_game.core.values.walk import Node, Purpose, Walk, postorder

_DEPTH = 4
"""How far into an event to look, since every plain event pays for the search."""
_SEQUENCES = {Form.TUPLE, Form.LIST, Form.DEQUE, Form.SET, Form.FROZENSET}


def without_live_views(event: Any) -> Any:
    """The event, or a copy of just the parts of it that lead to a view."""
    if not _holds_a_view(attributes_of(event).values(), _DEPTH):
        return event
    walk, changed = Walk(Purpose.SAVE), set[Node]()
    [root] = walk.start([event])
    for node in walk:
        if node.form is Form.RECORD and is_live_view_class(type(node.value)):
            node.stand_for(as_it_is_now(node.value))
            changed.add(node)
        elif node is not root and not _contents_of(type(node.value)):
            node.stand_for(node.value)
    for node in postorder([root], lambda node: node.links):
        if not changed.isdisjoint(node.links):
            changed.add(node)
        elif node not in changed:
            node.stand_for(node.value)
    build([root])
    return root.made


def _holds_a_view(values: Iterable[Any], depth: int) -> bool:
    for value in values:
        if (kind := type(value)) in ATOMS or not (contents := _contents_of(kind)):
            continue
        if contents is _a_view or (depth > 1 and _holds_a_view(contents(value), depth - 1)):
            return True
    return False


def _a_view(view: object) -> Iterable[Any]:
    return ()


@remembered
def _contents_of(kind: Any) -> Callable[[Any], Iterable[Any]] | None:
    """How to look into a value, if it is one that a copy could stand in for."""
    form = form_of(kind, False)
    if is_live_view_class(kind):
        return _a_view
    if form is Form.RECORD and kind.__eq__ is not object.__eq__:
        return lambda record: attributes_of(record).values()
    return dict.values if form is Form.DICT else iter if form in _SEQUENCES else None
