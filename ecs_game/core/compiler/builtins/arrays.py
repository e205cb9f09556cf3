"""Items, rows and slices of NumPy arrays. Whole-array arithmetic is NumPy's own."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import ARRAYS, operand
from ecs_game.core.compiler.builtins import numbers, scalars, sequences
from ecs_game.core.compiler.builtins.comparing import is_tuple
from ecs_game.core.compiler.builtins.sequences import advanced, stride_of
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.types import FLOAT, INT, Array, Const, Type, Value, known
from ecs_game.core.layers import Layer

ARRAY = of(Array)


def shape_of(array: Value) -> tuple[Operand, ...]:
    return array.parts[3 : 3 + array.type.dimensions]


def _is_index(kind: Type) -> bool:
    """A bool is a mask to NumPy."""
    return scalars.is_index(kind) and all(
        each.python_class is not bool for each in types.members_of(kind)
    )


def _selected(b: Builder, array: Value, key: Value) -> Value | None:
    """The part that a key picks out, which may have no dimensions left."""
    kind, keys = array.type, types.items_of(key) if is_tuple(key.type) else [key]
    keys = [] if key.type == Const(...) else keys
    if len(keys) > kind.dimensions or not all(
        _is_index(k.type) or sequences.is_slice(k.type) for k in keys
    ):
        return None
    address, shape, strides = array.parts[1], [], []
    for axis, size in enumerate(shape_of(array)):
        stride = stride_of(array, axis)
        if axis < len(keys) and _is_index(keys[axis].type):
            address = advanced(b, address, sequences.in_range(b, keys[axis], size), stride)
            continue
        if axis < len(keys) and any(each != types.NONE for each in keys[axis].type.items):
            if not (bounds := sequences.slice_bounds(b, keys[axis], size)):
                return None
            start, size, step = bounds
            address = advanced(b, address, b.select(b.compare("eq", size, 0), 0, start), stride)
            stride = stride if step == operand(1) else b.mul(step, stride)
        shape.append(size)
        strides.append(stride)
    is_packed = strides[-1:] == [operand(kind.item.dtype.itemsize)]
    return Value(
        Array(kind.item, len(shape), is_packed, False),
        (array.only, address, array.parts[2], *shape, *strides),
    )


@form(operator.getitem, takes=(ARRAY, anything))
def item(b: Builder, function: Any, array: Value, key: Value) -> Value | None:
    if not (part := _selected(b, array, key)) or part.type.dimensions:
        return part
    return Value(array.type.item, (b.load_item(array.type.item, ARRAYS, part.parts[1]),))


def _each_address(b: Builder, array: Value, write: Callable[[Operand], None]) -> None:
    def along(axis: int, address: Operand) -> None:
        if axis == array.type.dimensions:
            return write(address)
        b.count(
            shape_of(array)[axis],
            lambda n: along(axis + 1, advanced(b, address, n, stride_of(array, axis))),
        )

    if array.type.dimensions:
        b.charge(b.binary("lshr", _size(b, array), 3))
    along(0, array.parts[1])


def _size(b: Builder, array: Value) -> Operand:
    return functools.reduce(b.mul, shape_of(array))


def _as_stored(b: Builder, array: Value, value: Value) -> Operand:
    """A layer warns of a fraction that it drops. Once it has, this line need not give way again."""
    item, lesson = array.type.item, b.key("fraction")
    is_fractional = any(
        each.python_class is float or getattr(each, "scalar", None) == FLOAT
        for each in types.members_of(value.type)
    )
    if is_fractional and item.scalar != FLOAT and lesson not in b.lessons.seen:
        number, owner = numbers.real(b, scalars.plain(b, value)), array.parts[0]
        is_whole = b.compare("oeq", b.intrinsic("trunc", number), number)
        b.when(b.is_a(owner, Layer), lambda: b.guard(is_whole, lesson, owner))
    return scalars.stored(b, scalars.cast(b, value, item))


def own_fill(array: Any, /, *arguments: Any, **named: Any) -> Any:
    """Stands for the method, which a layer overrides."""
    return array.fill(*arguments, **named)


@form(np.ndarray.fill, own_fill, takes=(ARRAY, scalars.is_number))
def fill(b: Builder, function: Any, array: Value, value: Value, /) -> Value:
    b.guard(array.parts[2])
    number = _as_stored(b, array, value)
    b.effect()
    _each_address(b, array, lambda address: b.store(number, ARRAYS, address))
    return known(None)


@form(operator.setitem, takes=(ARRAY, anything, scalars.is_number))
def assign(b: Builder, function: Any, array: Value, key: Value, value: Value) -> Value | None:
    part = _selected(b, array, key)
    return part and fill(b, function, part, value)


@form(operator.setitem, takes=(ARRAY, anything, sequences.is_display))
def assign_row(b: Builder, function: Any, array: Value, key: Value, row: Value) -> Value | None:
    items = types.items_of(row)
    if len(items) < 2 or not all(scalars.is_number(each.type) for each in items):
        return None
    if not (part := _selected(b, array, key)) or part.type.dimensions != 1:
        return None
    b.guard(b.all_of(part.parts[2], b.compare("eq", part.parts[3], len(items))))
    stored = [_as_stored(b, array, each) for each in items]
    b.effect()
    for index, number in enumerate(stored):
        b.store(number, ARRAYS, advanced(b, part.parts[1], index, stride_of(part, 0)))
    return known(None)


@form(np.ndarray.shape, takes=(ARRAY,))
def shape(b: Builder, function: Any, array: Value) -> Value:
    return types.struct(tuple, *[Value(INT, (each,)) for each in shape_of(array)])


@form(np.ndarray.size, takes=(ARRAY,))
def size(b: Builder, function: Any, array: Value) -> Value:
    return Value(INT, (_size(b, array),))


@form(np.ndarray.ndim, takes=(ARRAY,))
def dimensions(b: Builder, function: Any, array: Value) -> Value:
    return known(array.type.dimensions)


@form(np.ndarray.dtype, takes=(ARRAY,))
def dtype(b: Builder, function: Any, array: Value) -> Value:
    return known(array.type.item.dtype)
