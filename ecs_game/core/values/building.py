"""From nodes to new objects: the second half of both a copy and a load."""

import collections
import operator
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ecs_game.core.values.forms import Form, slot_names
from ecs_game.core.values.walk import UNMADE, Node, Part, inside_out, nodes_among, postorder

_FROM_PARTS = {Form.TUPLE, Form.FROZENSET, Form.REDUCED}
"""These cannot be made empty and filled later."""


def build(parts: Sequence[Part]) -> list[Any]:
    """The object for each part. Nodes that were built before keep their objects."""
    looped = []
    for node in inside_out(nodes_among(parts), _is_unmade):
        if node.settled:
            _make(node)
            _fill(node)
        else:
            looped.append(node)
    if looped:
        _Loops(looped).build()
    return _objects(parts)


def is_hashed_by_value(node: Node) -> bool:
    if node.form is Form.RECORD:
        return node.kind.__hash__ not in (None, object.__hash__)
    return node.form in (Form.TUPLE, Form.FROZENSET)


class _Loops:
    """Objects in a loop hold one another before they are whole, yet a key must hash as it will."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes, self._unfilled = nodes, set(nodes)
        self._hashed = set(filter(is_hashed_by_value, nodes))

    def build(self) -> None:
        for node in self._nodes:
            if node.form not in _FROM_PARTS:
                _make(node)
        for node in self._nodes:
            if node in self._hashed and node.form is Form.RECORD:
                held = zip(node.names, _objects(node.parts), strict=True)
                set_attributes(node.made, [each for each in held if each[1] is not UNMADE])
        for node in self._nodes:
            if node not in self._unfilled:
                continue
            alone = self._hashed.isdisjoint(node.links)
            for each in [node] if alone else postorder([node], self._needed_for_hashing):
                self._finish(each)

    def _needed_for_hashing(self, node: Node) -> Iterable[Node]:
        return (each for each in node.links if each in self._unfilled and each in self._hashed)

    def _finish(self, node: Node) -> None:
        self._unfilled.discard(node)
        if unmade := list(filter(_is_unmade, [node, *node.links])):
            for each in postorder(unmade, lambda each: filter(_is_unmade, _needs(each))):
                # A constructor reads its arguments at once, as a kind of set does its list.
                for argument in _needs(each) if each.form is Form.REDUCED else ():
                    if argument in self._unfilled and argument.form is not Form.REDUCED:
                        self._finish(argument)
                if _is_unmade(each):
                    if any(map(_is_unmade, _needs(each))):
                        raise ValueError(f"a {each.kind.__name__} is made from itself")
                    _make(each)
        _fill(node)


def _needs(node: Node) -> list[Node]:
    return nodes_among(node.parts[3:]) if node.form is Form.REDUCED else node.links


def _is_unmade(node: Node) -> bool:
    return node.made is UNMADE


def _objects(parts: Iterable[Part]) -> list[Any]:
    return [part.made if type(part) is Node else part for part in parts]


def _make(node: Node) -> None:
    kind = node.kind
    match node.form:
        case Form.RECORD:
            node.made = object.__new__(kind)
        case Form.LIST | Form.SET | Form.DICT:
            node.made = kind() if node.detail is None else kind(node.detail)
        case Form.CONSTANT:
            node.made = node.value
        case Form.TUPLE | Form.FROZENSET:
            items = _objects(node.parts)
            if type(node.value) is kind and all(map(operator.is_, items, node.value)):
                node.made = node.value
            else:
                node.made = frozenset(items) if kind is frozenset else tuple.__new__(kind, items)
        case Form.ARRAY:
            node.made = node.value.copy("K")
        case Form.BYTEARRAY:
            node.made = node.value.copy()
        case Form.DEQUE:
            node.made = collections.deque(maxlen=node.detail)
        case Form.OBJECT_ARRAY:
            node.made = np.empty(len(node.parts), object).reshape(node.detail)
        case Form.REDUCED:
            node.made = node.detail(*_objects(node.parts[3:]))
        case _:
            raise node.detail


def _fill(node: Node) -> None:
    if not node.parts:
        return
    made, held = node.made, _objects(node.parts) if node.links else node.parts
    match node.form:
        case Form.RECORD:
            set_attributes(made, zip(node.names, held, strict=True))
        case Form.LIST | Form.DEQUE:
            made.extend(held)
        case Form.SET:
            made.update(held)
        case Form.DICT:
            # Not `update`, with which a Counter would count the pairs.
            for key, item in zip(held[::2], held[1::2], strict=True):
                made[key] = item
        case Form.OBJECT_ARRAY:
            made.reshape(-1)[:] = np.fromiter(held, object, len(held))
        case Form.REDUCED:
            _restore(made, *held[:3])


def set_attributes(record: Any, attributes: Iterable[tuple[str, Any]]) -> None:
    """Give a new object all its attributes, past `frozen` and past any property."""
    if slots := slot_names(type(record)):
        for name, value in attributes:
            if name in slots:
                object.__setattr__(record, name, value)
            else:
                record.__dict__[name] = value
    else:
        record.__dict__.clear()
        record.__dict__.update(attributes)


def _restore(made: Any, state: Any, items: Any, pairs: Any) -> None:
    """The rest of what `__reduce_ex__` gave, as pickle applies it."""
    if state is not None and hasattr(made, "__setstate__"):
        made.__setstate__(state)
    elif state is not None:
        state, slots = state if isinstance(state, tuple) else (state, None)
        if state:
            made.__dict__.update(state)
        for name, value in (slots or {}).items():
            setattr(made, name, value)
    for item in items or ():
        made.append(item)
    for key, item in pairs or ():
        made[key] = item
