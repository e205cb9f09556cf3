"""From nodes to new objects: the second half of both a copy and a load."""

import collections
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ecs_game.core.values.forms import Form, slot_names
from ecs_game.core.values.walk import UNMADE, Node, Part, inside_out, nodes_among, postorder

_FROM_PARTS = {Form.TUPLE, Form.FROZENSET, Form.REDUCED}
"""These cannot be made empty and filled later."""


def build(nodes: Sequence[Node]) -> None:
    """Give these and all they lead to their objects, in `made`. Those that have one keep it."""
    looped = []
    for node in inside_out(nodes, _is_unmade):
        if node.settled:
            _make(node)
            _fill(node)
        else:
            looped.append(node)
    if looped:
        _Loops(looped).build()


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
                held = zip(node.names, objects_of(node.parts), strict=True)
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


def objects_of(parts: Iterable[Part]) -> list[Any]:
    return [part.made if type(part) is Node else part for part in parts]


def _make(node: Node) -> None:
    node.made = _MAKERS[node.form](node)


def _empty(node: Node) -> Any:
    return node.kind() if node.detail is None else node.kind(node.detail)


def _from_items(node: Node) -> Any:
    kind, items = node.kind, objects_of(node.parts) if node.links else node.parts
    if type(node.value) is kind and all(map(operator.is_, items, node.value)):
        return node.value
    return frozenset(items) if kind is frozenset else tuple.__new__(kind, items)


def _refuse(node: Node) -> Any:
    raise node.detail


_MAKERS: dict[Form, Callable[[Node], Any]] = {
    Form.CONSTANT: lambda node: node.value,
    Form.ARRAY: lambda node: node.value.copy("K"),
    Form.BYTEARRAY: lambda node: node.value.copy(),
    Form.TUPLE: _from_items,
    Form.FROZENSET: _from_items,
    Form.LIST: _empty,
    Form.SET: _empty,
    Form.DICT: _empty,
    Form.DEQUE: lambda node: collections.deque(maxlen=node.detail),
    Form.OBJECT_ARRAY: lambda node: np.empty(len(node.parts), object).reshape(node.detail),
    Form.RECORD: lambda node: object.__new__(node.kind),
    Form.REDUCED: lambda node: node.detail(*objects_of(node.parts[3:])),
    Form.OPAQUE: _refuse,
}


def _fill(node: Node) -> None:
    if node.parts and (fill := _FILLERS.get(node.form)):
        fill(node, objects_of(node.parts) if node.links else node.parts)


def _fill_dict(node: Node, held: list[Any]) -> None:
    # Not `update`, with which a Counter would count the pairs.
    for key, item in zip(held[::2], held[1::2], strict=True):
        node.made[key] = item


def _fill_array(node: Node, held: list[Any]) -> None:
    node.made.reshape(-1)[:] = np.fromiter(held, object, len(held))


_FILLERS: dict[Form, Callable[[Node, list[Any]], None]] = {
    Form.LIST: lambda node, held: node.made.extend(held),
    Form.DEQUE: lambda node, held: node.made.extend(held),
    Form.SET: lambda node, held: node.made.update(held),
    Form.DICT: _fill_dict,
    Form.OBJECT_ARRAY: _fill_array,
    Form.RECORD: lambda node, held: set_attributes(node.made, zip(node.names, held, strict=True)),
    Form.REDUCED: lambda node, held: _restore(node.made, *held[:3]),
}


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
