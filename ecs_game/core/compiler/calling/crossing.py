"""Values on their way between Python and slots. Each kind has a reader and a writer."""

import functools
import numbers
import struct
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from ecs_game.core.arrays import Array as NumPyArray
from ecs_game.core.compiler.calling.frame import Frame, address_of
from ecs_game.core.compiler.interpreting import narrow
from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NUMBER,
    STREAM,
    UNSET,
    WORLD,
    Array,
    Draft,
    Instance,
    Kind,
    Known,
    List,
    Maybe,
    Record,
    Symbol,
    Tuple,
    View,
)
from ecs_game.core.compiler.program import Caller, fetcher
from ecs_game.core.running.packing import Packed, Packer, Vocabulary
from ecs_game.core.schema.component import Schema


class Slots:
    """Some 8-byte slots, as whole numbers and as floats."""

    def __init__(self, memory: NumPyArray) -> None:
        flat = memory.reshape(-1)
        self.ints: Any = flat.data
        self.reals: Any = flat.view(np.float64).data


Reader: TypeAlias = Callable[[Slots, int], Any]
Writer: TypeAlias = Callable[[Slots, int, Any], bool]
"""Returns False if the value is not of its kind."""


class Crossing:
    def __init__(self, frame: Frame, caller: Caller, vocabulary: Vocabulary) -> None:
        self.frame, self.caller, self.vocabulary = frame, caller, vocabulary
        self.arrays: dict[int, NumPyArray] = {}
        """By id, every array that machine code may be pointing into."""
        self._streams: dict[int, np.random.Generator] = {}
        self._packers: dict[Schema, Packer] = {}

    def packer(self, schema: Schema) -> Packer:
        if schema not in self._packers:
            self._packers[schema] = Packer(schema, self.vocabulary)
        return self._packers[schema]

    def reader(self, kind: Kind) -> Reader:
        caller = self.caller
        match kind:
            case Known(value):
                return lambda slots, at: value
            case Symbol():
                return lambda slots, at: self.vocabulary.values[slots.ints[at]]
            case Maybe(inner):
                read = self.reader(inner)
                return lambda slots, at: read(slots, at + 1) if slots.ints[at] else None
            case Tuple(items, named):
                readers = list(zip(map(self.reader, items), offsets(items), strict=False))
                make = named._make if named else tuple
                return lambda slots, at: make([read(slots, at + n) for read, n in readers])
            case List(item):
                return functools.partial(self._read_list, self.reader(item or Known(None)))
            case Array():
                return functools.partial(self._read_array, kind)
            case View(schema):
                return functools.partial(self._read_view, schema.kind)
            case Record(schema):
                return lambda slots, at: self.packer(schema).unpack(slots.ints, 8 * at)
            case Draft(schema):
                return functools.partial(self._read_draft, schema)
            case Instance(path=path):
                fetch = fetcher(path)
                return lambda slots, at: fetch(caller)
        if kind == WORLD:
            return lambda slots, at: caller.world
        if kind == STREAM:
            return lambda slots, at: self._streams[slots.ints[at]]
        return _READERS[kind]

    def writer(self, kind: Kind) -> Writer:
        match kind:
            case Known(fixed):
                return lambda slots, at, value: value is fixed or _is_like(value, fixed)
            case Symbol(hints):
                classes = tuple({getattr(hint, "__origin__", hint) for hint in hints})
                return functools.partial(self._write_symbol, classes)
            case Maybe(inner):
                return functools.partial(_write_maybe, self.writer(inner))
            case Tuple(items):
                writers = list(zip(map(self.writer, items), offsets(items), strict=False))
                return functools.partial(_write_tuple, writers)
            case List(item):
                return functools.partial(self._write_list, self.writer(item or Known(None)))
            case Array():
                return functools.partial(self._write_array, kind.dtype, kind.dimensions)
            case Record(schema):
                return functools.partial(self._write_record, self.packer(schema))
            case Instance(of):
                return lambda slots, at, value: type(value) is of
        return self._write_stream if kind == STREAM else _WRITERS[kind]

    def _write_symbol(self, classes: tuple[type, ...], slots: Slots, at: int, value: Any) -> bool:
        if not isinstance(value, classes):
            return False
        slots.ints[at] = self.vocabulary.code(value)
        return True

    def _write_stream(self, slots: Slots, at: int, value: Any) -> bool:
        if self._streams.get(slots.ints[at]) is not value:
            if not isinstance(value, np.random.Generator):
                return False
            slots.ints[at] = value.bit_generator.ctypes.bit_generator.value
            self._streams[slots.ints[at]] = value
        return True

    def _write_record(self, packer: Packer, slots: Slots, at: int, value: Any) -> bool:
        slots.ints.cast("B")[8 * at : 8 * at + packer.record.size] = packer.pack(value)
        return True

    def _read_view(self, kind: type, slots: Slots, at: int) -> Any:
        return self.caller.world.get(self.caller.state.entities.table.id_at[slots.ints[at]], kind)

    def _read_draft(self, schema: Schema, slots: Slots, at: int) -> Any:
        shape = (len(schema.fields),)
        return self.packer(schema).unpack(self._view(slots.ints[at], np.dtype("i8"), shape, None))

    def _read_list(self, read: Reader, slots: Slots, at: int) -> list[Any]:
        items = self.frame.items(self.frame.slot_at(slots.ints[at]))
        inner = Slots(items)
        return [read(inner, index * items.shape[1]) for index in range(len(items))]

    def _write_list(self, write: Writer, slots: Slots, at: int, value: Any) -> bool:
        frame = self.frame
        slot = frame.slot_at(slots.ints[at])
        frame.resize(slot, len(value))
        inner, width = Slots(frame.items(slot)), frame.buffers[slot].shape[1]
        return all(write(inner, index * width, item) for index, item in enumerate(value))

    def fill(self, slot: int, events: Packed) -> None:
        """Copy events into a buffer."""
        self.frame.resize(slot, events.count)
        if events.records:
            self.frame.buffers[slot].data.cast("B")[: len(events.records)] = events.records

    def _write_array(self, dtype: Any, dimensions: int, slots: Slots, at: int, value: Any) -> bool:
        if type(value) is not np.ndarray or value.dtype != dtype or value.ndim != dimensions:
            return False
        self.arrays[id(value)] = value
        parts = address_of(value), value.flags.writeable, *value.shape, *value.strides
        struct.pack_into(f"{len(parts)}q", slots.ints, 8 * at, *parts)
        return True

    def _read_array(self, kind: Array, slots: Slots, at: int) -> NumPyArray:
        data, writeable, *rest = slots.ints[at : at + len(kind.parts)]
        shape, strides = tuple(rest[: kind.dimensions]), tuple(rest[kind.dimensions :])
        for array in self.arrays.values():
            if (address_of(array), array.shape, array.strides) == (data, shape, strides):
                return array
        view = self._view(data, kind.dtype, shape, strides)
        view.flags.writeable = bool(writeable)
        return view

    def _view(self, data: int, dtype: Any, shape: Any, strides: Any) -> NumPyArray:
        interface = {
            "data": (data, False),
            "typestr": dtype.str,
            "shape": shape,
            "strides": strides,
        }
        owners = list(self.arrays.values())
        return np.asarray(SimpleNamespace(__array_interface__=interface, owners=owners))


def offsets(kinds: tuple[Kind, ...]) -> list[int]:
    """Where each of several values starts, and where the last ends."""
    found = [0]
    for kind in kinds:
        found.append(found[-1] + len(kind.parts))
    return found


def _is_like(value: object, fixed: object) -> bool:
    """Two worlds with the same interceptors have tuples that are equal."""
    return type(value) is type(fixed) is tuple and value == fixed


def _write_maybe(write: Writer, slots: Slots, at: int, value: Any) -> bool:
    slots.ints[at] = value is not None
    return value is None or write(slots, at + 1, value)


def _write_tuple(writers: list[tuple[Writer, int]], slots: Slots, at: int, value: Any) -> bool:
    if not isinstance(value, tuple) or len(value) != len(writers):
        return False
    return all(write(slots, at + n, item) for (write, n), item in zip(writers, value, strict=True))


def _write_bool(slots: Slots, at: int, value: Any) -> bool:
    slots.ints[at] = value is True or value is np.True_
    return isinstance(value, bool | np.bool_)


def _write_int(slots: Slots, at: int, value: Any) -> bool:
    if type(value) is not int and not isinstance(value, numbers.Integral):
        return False
    slots.ints[at] = narrow(value)
    return True


def _write_float(slots: Slots, at: int, value: Any) -> bool:
    if type(value) is not float and not isinstance(value, np.floating):
        return False
    slots.reals[at] = value
    return True


def _write_number(slots: Slots, at: int, value: Any) -> bool:
    slots.ints[at] = is_whole = type(value) is not float and _write_int(slots, at + 1, value)
    return _write_float(slots, at + 2, float(value) if is_whole else value)


_READERS: dict[Kind, Reader] = {
    BOOL: lambda slots, at: bool(slots.ints[at]),
    INT: lambda slots, at: slots.ints[at],
    FLOAT: lambda slots, at: slots.reals[at],
    NUMBER: lambda slots, at: slots.ints[at + 1] if slots.ints[at] else slots.reals[at + 2],
}
_WRITERS: dict[Kind, Writer] = {
    BOOL: _write_bool,
    INT: _write_int,
    FLOAT: _write_float,
    NUMBER: _write_number,
    UNSET: lambda slots, at, value: value is UNSET,
}
