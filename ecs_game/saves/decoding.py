"""From JSON back to values. No constructor runs: a save holds objects as they were after theirs."""

import collections
import dataclasses
import math
from collections.abc import Iterable
from enum import Enum, Flag
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.layers import Layer, as_layer
from ecs_game.core.schema.component import schema_of
from ecs_game.core.values.building import build
from ecs_game.core.values.forms import (
    ATOMS,
    UNORDERED,
    Form,
    field_names,
    is_named_tuple,
    is_record,
    slot_names,
)
from ecs_game.core.values.walk import UNMADE, Node, Part, place_of
from ecs_game.grids import Grid
from ecs_game.saves.arrays import ArrayReader
from ecs_game.saves.classes import Classes
from ecs_game.saves.documents import Value
from ecs_game.saves.encoding import FACTORIES, MAPPINGS
from ecs_game.saves.errors import Refusal, damaged
from ecs_game.saves.keys import KeyCheck

_MAPPINGS = {tag: kind for kind, tag in MAPPINGS.items()}
_SEQUENCES: dict[str, tuple[Form, type]] = {
    "list": (Form.LIST, list),
    "tuple": (Form.TUPLE, tuple),
    "set": (Form.SET, set),
    "frozenset": (Form.FROZENSET, frozenset),
    "deque": (Form.DEQUE, collections.deque),
    "object_array": (Form.OBJECT_ARRAY, np.ndarray),
}
_TAGS = {"object", "named_tuple", *_MAPPINGS, *_SEQUENCES}
"""Of the values that hold others."""
_KEYED = {Form.DICT, *UNORDERED}


class Decoder:
    """Reads the values of one document into the nodes of the walk, and builds those."""

    def __init__(self, classes: Classes, shared: list[Value], arrays: bytes | bytearray) -> None:
        self.classes = classes
        self.arrays = ArrayReader(arrays)
        self._shared, self._keys = shared, KeyCheck()
        self._referred: dict[int, Node] = {}
        self._queue: list[Node] = []

    def decode(self, written: Value) -> Any:
        self._queue, known = [], len(self._referred)
        root = self._mention(written)
        try:
            for node in self._queue:
                self._read(node)
            for node in self._queue:
                if node.form in _KEYED:
                    self._keys.check(node)
        except Refusal as refusal:
            # The caller may go on without this value, and must not meet half of it again.
            while len(self._referred) > known:
                self._referred.popitem()
            raise refusal.inside(place_of(node, root)) from None
        for node in self._queue:
            if node.form is Form.RECORD and issubclass(node.kind, Grid):
                _mark_layers(node)
        build(self._queue)
        return root.made if type(root) is Node else root

    def _mention(self, written: Value) -> Part:
        """A new node holds its JSON until its turn comes."""
        if type(written) in ATOMS:
            return written
        if type(written) is dict and type(number := written.get("ref")) is int and number >= 0:
            if number not in self._referred:
                self._referred[number] = Node(self._shared[number])
                self._queue.append(self._referred[number])
            return self._referred[number]
        self._queue.append(node := Node(written))
        return node

    def _hold(self, node: Node, form: Form, kind: type, items: Iterable[Value]) -> None:
        node.form, node.kind, node.parts = form, kind, list(map(self._mention, items))
        node.links = [part for part in node.parts if type(part) is Node]

    def _read(self, node: Node) -> None:
        written, node.value = node.value, None
        tag = next(filter(_TAGS.__contains__, written), None) if type(written) is dict else None
        if tag is None:
            node.stand_for(self._leaf(written))
        elif tag == "object":
            self._record(node, written[tag], written["fields"], written.get("attributes", {}))
        elif tag == "named_tuple":
            self._named_tuple(node, self.classes[written[tag]], written["fields"])
        elif type(items := written[tag]) is not list:
            raise damaged("a value is of no known kind")
        elif tag in _MAPPINGS:
            pairs = [each for key, item in items for each in (key, item)]
            self._hold(node, Form.DICT, _MAPPINGS[tag], pairs)
            if tag == "default_dict" and "factory" in written:
                node.detail = FACTORIES[written["factory"]]
        else:
            self._hold(node, *_SEQUENCES[tag], items)
            if tag == "deque":
                node.detail = written["maxlen"]
            elif tag == "object_array":
                node.detail = _shape(written["shape"])

    def _leaf(self, written: Value) -> Any:
        match written:
            case {"enum": str(key), "member": str(name)}:
                return _member(self.classes[key], name)
            case {"text": str(text)}:
                return text
            case {"array": str(), "layer": True}:
                return self._array(written).view(Layer)
            case {"array": str()}:
                return self._array(written)
            case {"scalar": {"shape": []} as array}:
                return self._array(array)[()]
            case {"flags": str(key), "members": list(names), "other_bits": int(bits)}:
                return _flags(self.classes[key], names, bits)
            case {"bytes": str(digits)}:
                return bytes.fromhex(digits)
            case {"bytearray": str(digits)}:
                return bytearray.fromhex(digits)
            case {"complex": [_, _] as parts}:
                return complex(*map(_number, parts))
            case {"range": [_, _, _] as parts}:
                return range(*map(_number, parts))
            case {"class": str(key)}:
                return self.classes[key]
        return _number(written)

    def _array(self, written: Value) -> Array:
        shape = _shape(written["shape"])
        items = self.arrays.take(written["offset"], math.prod(shape), written["array"])
        return items.reshape(shape, order=written["order"])

    def _record(self, node: Node, key: str, fields: Value, attributes: Value) -> None:
        require_dataclass(kind := self.classes[key])
        refuse_vanished(kind, fields)
        for name in attributes:
            is_special = name.startswith("__") and name.endswith("__")
            if name not in slot_names(kind) and (is_special or not kind.__dictoffset__):
                raise Refusal(f"{kind.__name__} has no place for the attribute {name}")
        held = fields | attributes
        self._hold(node, Form.RECORD, kind, held.values())
        # A field that a plain class had then, and this object lacks, was never set.
        unset = () if schema_of(kind) else self.classes.saved[key].fields
        added = [name for name in field_names(kind) if not (name in held or name in unset)]
        node.names = (*held, *added)
        node.parts += [default_of(kind, name) for name in added]

    def _named_tuple(self, node: Node, kind: Any, fields: Value) -> None:
        if not is_named_tuple(kind):
            raise Refusal(f"{kind.__name__} is no longer a named tuple")
        refuse_vanished(kind, fields)
        self._hold(node, Form.TUPLE, kind, fields.values())
        held = dict(zip(fields, node.parts, strict=True))
        node.parts = [held[n] if n in held else default_of(kind, n) for n in kind._fields]


def _mark_layers(grid: Node) -> None:
    """Older saves hold them as plain arrays."""
    layers = dict(zip(grid.names, grid.parts, strict=True)).get("layers")
    for node in layers.links if type(layers) is Node else ():
        if node.kind is np.ndarray and node.form is Form.CONSTANT and node.made is UNMADE:
            node.stand_for(as_layer(node.value))


def require_dataclass(kind: type) -> None:
    if not is_record(kind):
        raise Refusal(f"{kind.__name__} is no longer a dataclass")


def refuse_vanished(kind: type, saved: Iterable[str]) -> None:
    declared = field_names(kind)
    for name in saved:
        if name not in declared:
            raise Refusal(
                f"the save holds {kind.__name__}.{name}, but the class no longer has that field; "
                "put it back, since loading never drops a value"
            )


def default_of(kind: Any, name: str) -> Any:
    """The value of a field that was added after the save was made."""
    if is_named_tuple(kind):
        if name in kind._field_defaults:
            return kind._field_defaults[name]
    elif (field := kind.__dataclass_fields__[name]).default is not dataclasses.MISSING:
        return field.default
    elif field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    raise Refusal(f"the save has no {kind.__name__}.{name}; give that field a default")


def _number(written: Value) -> Any:
    match written:
        case int() | float():
            return written
        case {"float": "nan" | "inf" | "-inf" as text}:
            return float(text)
        case {"int": str(digits)}:
            return int(digits, 16)
    raise damaged("a value is of no known kind")


def _member(kind: Any, name: str) -> Any:
    if not issubclass(kind, Enum) or name not in kind.__members__:
        raise Refusal(f"{kind.__name__} no longer has the member {name}")
    return kind.__members__[name]


def _flags(kind: Any, names: list[str], bits: int) -> Any:
    if not issubclass(kind, Flag):
        raise Refusal(f"{kind.__name__} is no longer a Flag")
    return kind(bits | sum(_member(kind, name).value for name in names))


def _shape(shape: Any) -> tuple[int, ...]:
    if len(shape) > 64 or not all(type(size) is int and 0 <= size < 2**31 for size in shape):
        raise damaged("an array has an impossible shape")
    return tuple(shape)
