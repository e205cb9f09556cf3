"""From JSON back to values. No constructor runs: a save holds objects as they were after theirs."""

import collections
import dataclasses
import math
from collections.abc import Iterable, Mapping
from enum import Enum, Flag
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.schema.component import schema_of
from ecs_game.saves import limits
from ecs_game.saves.arrays import ArrayReader
from ecs_game.saves.classes import Classes, field_names, is_named_tuple, is_record, slot_names
from ecs_game.saves.documents import Value
from ecs_game.saves.encoding import FACTORIES, MAPPINGS
from ecs_game.saves.errors import Refusal, damaged

_ATOMS = (type(None), bool, int, float, str)
_MAPPINGS = {tag: kind for kind, tag in MAPPINGS.items()}


class Decoder:
    """Reads the values of one document."""

    def __init__(self, classes: Classes, shared: list[Value], arrays: bytes | bytearray) -> None:
        self.classes = classes
        self.arrays = ArrayReader(arrays)
        self._shared = shared
        self._made: dict[int | None, Any] = {}
        """Shared objects by index. Each enters before it is filled, since it may hold itself."""

    def decode(self, node: Value, depth: int = 0, index: int | None = None) -> Any:
        if type(node) in _ATOMS:
            return node
        made: Any
        depth += 1
        if depth > 2 * limits.DEPTH + 1:  # A reference counts as a level here.
            raise damaged("it is nested too deeply")
        match node:
            case {"object": str(key), "fields": dict(fields)}:
                made = self._made[index] = self.blank(self.classes[key])
                self._fill(made, key, fields, node.get("attributes", {}), depth)
            case {"ref": int(number)} if number >= 0:
                if number not in self._made:
                    self._made[number] = self.decode(self._shared[number], depth, number)
                made = self._made[number]
            case {"list": list(items)}:
                made = self._made[index] = []
                made += self._each(items, depth)
            case {"set": list(items)}:
                made = self._made[index] = set()
                made.update(self._each(items, depth))
            case {"deque": list(items), "maxlen": maxlen}:
                made = self._made[index] = collections.deque(maxlen=maxlen)
                made += self._each(items, depth)
            case {"object_array": list(items), "shape": list(shape)}:
                made = self._made[index] = np.empty(len(items), object).reshape(_shape(shape))
                for place, item in enumerate(self._each(items, depth)):
                    made.reshape(-1)[place] = item
            case dict() if tag := next((tag for tag in node if tag in _MAPPINGS), None):
                made = self._made[index] = _MAPPINGS[tag]()
                if "factory" in node:
                    made.default_factory = FACTORIES[node["factory"]]
                for key, item in node[tag]:
                    made[self.decode(key, depth)] = self.decode(item, depth)
            case _:
                made = self._whole(node, depth)
        return made

    def blank(self, kind: type) -> Any:
        if not is_record(kind):
            raise Refusal(f"{kind.__name__} is no longer a dataclass")
        return object.__new__(kind)

    def _whole(self, node: Value, depth: int) -> Any:
        """The values that are made in one step."""
        match node:
            case {"tuple": list(items)}:
                return tuple(self._each(items, depth))
            case {"enum": str(key), "member": str(name)}:
                return _member(self.classes[key], name)
            case {"frozenset": list(items)}:
                return frozenset(self._each(items, depth))
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"int": str(digits)}:
                return int(digits, 16)
            case {"array": str()}:
                return self._array(node)
            case {"scalar": {"shape": []} as array}:
                return self._array(array)[()]
            case {"named_tuple": str(key), "fields": dict(fields)}:
                values = zip(fields, self._each(fields.values(), depth), strict=True)
                return _named_tuple(self.classes[key], dict(values))
            case {"flags": str(key), "members": list(names), "other_bits": int(bits)}:
                return _flags(self.classes[key], names, bits)
            case {"bytes": str(digits)}:
                return bytes.fromhex(digits)
            case {"bytearray": str(digits)}:
                return bytearray.fromhex(digits)
            case {"complex": [_, _] as parts}:
                return complex(*self._each(parts, depth))
            case {"range": [_, _, _] as parts}:
                return range(*self._each(parts, depth))
            case {"class": str(key)}:
                return self.classes[key]
        raise damaged("a value is of no known kind")

    def _each(self, nodes: Iterable[Value], depth: int) -> list[Any]:
        return [self.decode(node, depth) for node in nodes]

    def _array(self, node: Value) -> Array:
        shape = _shape(node["shape"])
        items = self.arrays.take(node["offset"], math.prod(shape), node["array"])
        return items.reshape(shape, order=node["order"])

    def _fill(self, made: Any, key: str, fields: Value, attributes: Value, depth: int) -> None:
        kind = made.__class__
        refuse_vanished(kind, fields)
        for name, node in (fields | attributes).items():
            try:
                set_attribute(made, name, self.decode(node, depth))
            except Refusal as refusal:
                raise refusal.inside(f".{name}") from None
        # A field that a plain class had then, and this object lacks, was never set.
        unset = () if schema_of(kind) else self.classes.saved[key].fields
        for name in field_names(kind):
            if not (name in fields or name in attributes or name in unset):
                set_attribute(made, name, default_of(kind, name))


def set_attribute(made: Any, name: str, value: object) -> None:
    """Past `frozen`, and past any property."""
    if name in slot_names(made.__class__):
        object.__setattr__(made, name, value)
    elif hasattr(made, "__dict__") and not (name.startswith("__") and name.endswith("__")):
        made.__dict__[name] = value
    else:
        raise Refusal(f"{type(made).__name__} has no place for the attribute {name}")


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


def _named_tuple(kind: Any, values: Mapping[str, Any]) -> Any:
    if not is_named_tuple(kind):
        raise Refusal(f"{kind.__name__} is no longer a named tuple")
    refuse_vanished(kind, values)
    items = [values[name] if name in values else default_of(kind, name) for name in kind._fields]
    return tuple.__new__(kind, items)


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
