"""From the values in plain components, resources and events to JSON."""

import collections
import math
from collections.abc import Iterable
from enum import Enum, Flag
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.errors import StaleViewError
from ecs_game.core.values.digest import describe
from ecs_game.saves import limits
from ecs_game.saves.arrays import ArrayWriter, is_storable
from ecs_game.saves.classes import Names, field_names, is_named_tuple, is_record, slot_names
from ecs_game.saves.documents import Value
from ecs_game.saves.errors import Refusal

Node = dict[str, Any]

FACTORIES = {kind.__name__: kind for kind in (int, float, str, bool, list, set, dict)}
"""What a defaultdict may make."""
MAPPINGS: dict[type, str] = {
    dict: "dict",
    collections.OrderedDict: "ordered_dict",
    collections.Counter: "counter",
    collections.defaultdict: "default_dict",
}


class Encoder:
    """Writes the values of one document. Objects that are shared within it stay shared."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.arrays = ArrayWriter()
        self.copies_views = False
        """Whether another entity's live component is written as its value, or refused."""
        self._nodes: dict[int, tuple[object, Node]] = {}
        """By id, with the object itself, so that no other can take the id."""
        self._shared: dict[int, int] = {}
        self._open_tuples: set[int] = set()

    def encode(self, value: Any, depth: int = 0) -> Value:
        kind = type(value)
        if value is None or kind is str or kind is bool:
            return value
        if kind is int:
            return value if -(2**63) <= value < 2**63 else {"int": hex(value)}
        if kind is float:
            return value if math.isfinite(value) else {"float": repr(value)}
        if depth >= limits.DEPTH:
            raise Refusal(f"values can be nested at most {limits.DEPTH} deep")
        if id(value) in self._nodes:
            return {"ref": self._shared.setdefault(id(value), len(self._shared))}
        if (node := self._unchangeable(value, depth + 1)) is None:
            self._nodes[id(value)] = value, (node := {})
            node.update(self._changeable(value, depth + 1))
        return node

    def finish(self) -> list[Value]:
        """The objects that were met more than once. Their first places become references too."""
        shared = []
        for identity, index in self._shared.items():
            node = self._nodes[identity][1]
            shared.append(dict(node))
            node.clear()
            node["ref"] = index
        return shared

    def _unchangeable(self, value: Any, depth: int) -> Node | None:
        kind = type(value)
        if isinstance(value, Enum):
            return self._member(value)
        if kind is tuple or is_named_tuple(kind):
            return self._tuple(value, depth)
        if kind is frozenset:
            return {"frozenset": self._unordered(value, depth)}
        if kind is bytes:
            return {"bytes": value.hex()}
        if kind is complex:
            return {"complex": self._items([value.real, value.imag], depth)}
        if kind is range:
            return {"range": self._items([value.start, value.stop, value.step], depth)}
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.array(value), depth)}
        return {"class": self.names.key(value)} if isinstance(value, type) else None

    def _changeable(self, value: Any, depth: int) -> Node:
        kind = value.__class__
        if is_record(kind):
            return self._record(value, depth)
        if kind is list:
            return {"list": self._items(value, depth)}
        if kind in MAPPINGS:
            return self._mapping(value, depth)
        if kind is set:
            return {"set": self._unordered(value, depth)}
        if kind is collections.deque:
            return {"deque": self._items(value, depth), "maxlen": value.maxlen}
        if kind is bytearray:
            return {"bytearray": value.hex()}
        if kind is np.ndarray:
            return self._array(value, depth)
        if kind.__module__.partition(".")[0] == "random" or kind is np.random.Generator:
            raise Refusal("a save cannot hold a random generator; draw from world.rng")
        self.names.key(kind)
        raise Refusal(f"a save cannot hold a {kind.__name__}, which extends a built-in class")

    def _record(self, value: Any, depth: int) -> Node:
        kind = value.__class__
        key, declared = self.names.key(kind), field_names(kind)
        fields: Node = {}
        attributes: Node = {}
        for name, held in self._attributes(value).items():
            try:
                (fields if name in declared else attributes)[name] = self.encode(held, depth)
            except Refusal as refusal:
                raise refusal.inside(f".{name}") from None
        node = {"object": key, "fields": fields}
        return node | {"attributes": attributes} if attributes else node

    def _attributes(self, value: Any) -> Node:
        kind = value.__class__
        is_view = type(value) is not kind
        if not is_view:
            held = {name: getattr(value, name) for name in slot_names(kind) if hasattr(value, name)}
            held.update(getattr(value, "__dict__", ()))
            held.pop("__orig_class__", None)  # Left by `Box[int](...)`.
            return held
        try:
            if self.copies_views:
                return {name: getattr(value, name) for name in field_names(kind)}
        except StaleViewError:
            pass
        raise Refusal(
            f"this is an entity's live {kind.__name__}, and loading could not tie it to that "
            "entity again; keep the entity's id, or a copy.copy of the component"
        )

    def _member(self, member: Enum) -> Node:
        key = self.names.key(type(member))
        if not isinstance(member, Flag):
            return {"enum": key, "member": member.name}
        named = list(member)
        unnamed = member.value & ~sum(each.value for each in named)
        return {"flags": key, "members": [each.name for each in named], "other_bits": unnamed}

    def _tuple(self, value: Any, depth: int) -> Node:
        if id(value) in self._open_tuples:
            raise Refusal("a save cannot hold a tuple that leads back to itself; use a list")
        self._open_tuples.add(id(value))
        items = self._items(value, depth)
        self._open_tuples.remove(id(value))
        if type(value) is tuple:
            return {"tuple": items}
        fields = dict(zip(value._fields, items, strict=True))
        return {"named_tuple": self.names.key(type(value)), "fields": fields}

    def _mapping(self, value: Any, depth: int) -> Node:
        pairs = []
        for key, item in value.items():
            try:
                pairs.append([self.encode(key, depth), self.encode(item, depth)])
            except Refusal as refusal:
                raise refusal.inside(f"[{key!r:.40}]") from None
        node: Node = {MAPPINGS[type(value)]: pairs}
        if (factory := getattr(value, "default_factory", None)) is not None:
            if factory not in FACTORIES.values():
                raise Refusal(f"a saved defaultdict can only make {', '.join(FACTORIES)}")
            node["factory"] = factory.__name__
        return node

    def _array(self, array: Array, depth: int) -> Node:
        shape, dtype = list(array.shape), array.dtype.str
        if array.dtype == object:
            return {"object_array": self._items(array.flat, depth), "shape": shape}
        if not is_storable(dtype):
            raise Refusal(f"a save cannot hold an array of {array.dtype}")
        # The order in memory decides the order of a sum, and so its last bits.
        order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
        offset = self.arrays.put(array.ravel("F" if order == "F" else "C"), dtype)
        return {"array": dtype, "shape": shape, "order": order, "offset": offset}

    def _items(self, items: Iterable[object], depth: int) -> list[Value]:
        encoded: list[Value] = []
        try:
            for item in items:
                encoded.append(self.encode(item, depth))
        except Refusal as refusal:
            raise refusal.inside(f"[{len(encoded)}]") from None
        return encoded

    def _unordered(self, items: Iterable[object], depth: int) -> list[Value]:
        # Sorted, so that the file does not depend on the hash seed.
        try:
            items = sorted(items, key=describe)
        except (TypeError, StaleViewError, RecursionError):
            items = list(items)  # Encoding will name the item at fault.
        return self._items(items, depth)
