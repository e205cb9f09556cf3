"""From the values in plain components, resources and events to JSON."""

import collections
import math
from collections.abc import Iterable
from enum import Enum, Flag
from typing import Any

import numpy as np

from ecs_game.core.arrays import Array
from ecs_game.core.layers import Layer
from ecs_game.core.schema.views import is_live_view_class
from ecs_game.core.values.forms import Form, field_names, is_record
from ecs_game.core.values.walk import LONG_TEXT, Node, Part, Purpose, Walk, place_of
from ecs_game.core.values.wording import in_order
from ecs_game.saves.arrays import ArrayWriter, is_storable
from ecs_game.saves.classes import Names
from ecs_game.saves.documents import Value
from ecs_game.saves.errors import Refusal
from ecs_game.saves.keys import KeyCheck

Json = dict[str, Any]

FACTORIES = {kind.__name__: kind for kind in (int, float, str, bool, list, set, dict)}
"""What a defaultdict may make."""
MAPPINGS: dict[type, str] = {
    dict: "dict",
    collections.OrderedDict: "ordered_dict",
    collections.Counter: "counter",
    collections.defaultdict: "default_dict",
}
_NESTING = 30
"""A value any deeper goes among the shared ones, since JSON's readers and writers recurse."""
_FEW_ITEMS = 16


class Encoder:
    """Writes the values of one document. Objects that are shared within it stay shared."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self.arrays = ArrayWriter()
        self.copies_views = False
        """Whether another entity's live component is written as its value, or refused."""
        self._walk, self._keys = Walk(Purpose.SAVE), KeyCheck()
        self._written: dict[Node, Json] = {}
        self._shared: dict[Node, None] = {}
        self._queue: list[tuple[Node, Json, int]] = []
        self._depth = 0

    def encode(self, value: Any) -> Value:
        [root] = self._walk.add([value])
        self._queue, self._depth = [], 0
        encoded = self._mention(root)
        for node, written, depth in self._queue:
            self._depth = depth + 1
            try:
                written.update(self._write(node))
            except Refusal as refusal:
                raise refusal.inside(place_of(node, root)) from None
        return encoded

    def finish(self) -> list[Value]:
        """The values that are given by reference. Each of their places becomes one."""
        shared = []
        for index, node in enumerate(self._shared):
            written = self._written[node]
            shared.append(dict(written))
            written.clear()
            written["ref"] = index
        return shared

    def _mention(self, part: Part) -> Value:
        """A node's JSON is handed out empty, and filled in when its turn comes."""
        if type(part) is not Node:
            return _atom(part)
        if part in self._written:
            self._shared[part] = None
            return self._written[part]
        written: Json = {}
        depth = self._depth
        if not _is_small(part):
            self._written[part] = written
            if depth >= _NESTING:
                self._shared[part], depth = None, 0
        self._queue.append((part, written, depth))
        return written

    def _each(self, parts: Iterable[Part]) -> list[Value]:
        return list(map(self._mention, parts))

    def _write(self, node: Node) -> Json:
        kind = node.kind
        match node.form:
            case Form.RECORD | Form.OPAQUE if is_record(kind):
                return self._record(node)
            case Form.LIST:
                return {"list": self._each(node.parts)}
            case Form.TUPLE if kind is tuple:
                return {"tuple": self._each(node.parts)}
            case Form.TUPLE:
                fields = dict(zip(kind._fields, self._each(node.parts), strict=True))
                return {"named_tuple": self.names.key(kind), "fields": fields}
            case Form.DICT:
                return self._mapping(node)
            case Form.SET | Form.FROZENSET:
                self._keys.check(node)
                # In order, so that the file does not depend on the hash seed.
                return {kind.__name__: self._each(in_order(node.parts))}
            case Form.DEQUE:
                return {"deque": self._each(node.parts), "maxlen": node.detail}
            case Form.OBJECT_ARRAY:
                return {"object_array": self._each(node.parts), "shape": list(node.detail)}
        return self._leaf(node.value)

    def _leaf(self, value: Any) -> Json:
        kind = type(value)
        if isinstance(value, Enum):
            return self._member(value)
        if kind is str:
            return {"text": value}
        if kind is bytes or kind is bytearray:
            return {kind.__name__: value.hex()}
        if kind is complex:
            return {"complex": self._each([value.real, value.imag])}
        if kind is range:
            return {"range": self._each([value.start, value.stop, value.step])}
        if kind is np.ndarray:
            return self._array(value)
        if kind is Layer:
            return {**self._array(value), "layer": True}
        if isinstance(value, np.generic):
            return {"scalar": self._array(np.array(value))}
        if isinstance(value, type):
            return {"class": self.names.key(value)}
        if key := self.names.stand_in(value):
            return {"class": key}
        if kind.__module__.partition(".")[0] == "random" or issubclass(kind, np.random.Generator):
            raise Refusal("a save cannot hold a random generator; draw from world.rng")
        self.names.key(kind)
        raise Refusal(f"a save cannot hold a {kind.__name__}, which extends a built-in class")

    def _record(self, node: Node) -> Json:
        key, declared = self.names.key(node.kind), field_names(node.kind)
        is_live = is_live_view_class(type(node.value))
        if is_live and (node.form is Form.OPAQUE or not self.copies_views):
            raise Refusal(
                f"this is an entity's live {node.kind.__name__}, and loading could not tie it to "
                "that entity again; keep the entity's id, or a copy.copy of the component"
            )
        fields: Json = {}
        attributes: Json = {}
        for name, part in zip(node.names, node.parts, strict=True):
            (fields if name in declared else attributes)[name] = self._mention(part)
        written = {"object": key, "fields": fields}
        return written | {"attributes": attributes} if attributes else written

    def _member(self, member: Enum) -> Json:
        key = self.names.key(type(member))
        if not isinstance(member, Flag):
            return {"enum": key, "member": member.name}
        named = list(member)
        unnamed = member.value & ~sum(each.value for each in named)
        return {"flags": key, "members": [each.name for each in named], "other_bits": unnamed}

    def _mapping(self, node: Node) -> Json:
        self._keys.check(node)
        items = self._each(node.parts)
        written: Json = {
            MAPPINGS[node.kind]: list(map(list, zip(items[::2], items[1::2], strict=True)))
        }
        if (factory := node.detail) is not None:
            if factory not in FACTORIES.values():
                raise Refusal(f"a saved defaultdict can only make {', '.join(FACTORIES)}")
            written["factory"] = factory.__name__
        return written

    def _array(self, array: Array) -> Json:
        if not is_storable(dtype := array.dtype.str):
            raise Refusal(f"a save cannot hold an array of {array.dtype}")
        # The order in memory decides the order of a sum, and so its last bits.
        order = "F" if array.flags.f_contiguous and not array.flags.c_contiguous else "C"
        offset = self.arrays.put(array.ravel("F" if order == "F" else "C"), dtype)
        return {"array": dtype, "shape": list(array.shape), "order": order, "offset": offset}


def _atom(value: Any) -> Value:
    if (kind := type(value)) is int:
        return value if -(2**63) <= value < 2**63 else {"int": hex(value)}
    return {"float": repr(value)} if kind is float and not math.isfinite(value) else value


def _is_small(node: Node) -> bool:
    """Whether it cannot change, and takes little more room than a reference would."""
    if node.form is Form.CONSTANT:
        return node.kind not in (str, bytes) or len(node.value) <= LONG_TEXT
    unchangeable = node.form is Form.TUPLE or node.form is Form.FROZENSET
    return unchangeable and not node.links and len(node.parts) <= _FEW_ITEMS
