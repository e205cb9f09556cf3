"""Reading and writing the items of NumPy arrays."""

import operator
from typing import Any

import numpy as np

from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    Array,
    Value,
    items_of,
    widened,
)
from ecs_game.core.compiler.lowering.arithmetic import as_float, each_form, numbers
from ecs_game.core.compiler.lowering.assembly import ARRAYS, real
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.sequences import is_tuple, place


def shape(value: Value) -> list[Value]:
    return [Value(INT, (part,)) for part in value.parts[2 : 2 + value.kind.dimensions]]


def _indexed(b: Builder, array: Value, index: Value) -> tuple[str, int]:
    """The address at an index, and how many dimensions that has used up."""
    indices, dimensions = items_of(index) if is_tuple(index) else [index], array.kind.dimensions
    if len(indices) > dimensions:
        raise UnsupportedError(f"{array.kind} cannot take {len(indices)} indices")
    address = array.only
    for axis, each in enumerate(indices):
        if widened(each.kind) == BOOL or isinstance(each.kind, Array):
            raise UnsupportedError("an array takes whole numbers as indices; write a loop")
        at = place(b, each, array.parts[2 + axis], operator.getitem, array, index)
        address = b.offset(
            address, b.op(f"mul i64 {at}, {array.parts[2 + dimensions + axis]}"), "i8"
        )
    return address, len(indices)


def _stored_as(dtype: np.dtype[Any]) -> str:
    return {"d": "double", "f": "float"}.get(dtype.char) or f"i{8 * dtype.itemsize}"


def element_at(b: Builder, array: Value, address: str, used: int) -> Value:
    dtype, dimensions = array.kind.dtype, array.kind.dimensions
    if used < dimensions:
        lengths, strides = array.parts[2 : 2 + dimensions], array.parts[2 + dimensions :]
        parts = address, array.parts[1], *lengths[used:], *strides[used:]
        return Value(Array(dtype, dimensions - used), parts)
    held = b.load(stored := _stored_as(dtype), address, ARRAYS)
    if dtype.kind == "b":
        return Value(BOOL, (b.op(f"icmp ne i8 {held}, 0"),))
    if dtype.kind == "f":
        return Value(
            FLOAT, (held if stored == "double" else b.op(f"fpext float {held} to double"),)
        )
    if stored != "i64":
        held = b.op(f"{'sext' if dtype.kind == 'i' else 'zext'} {stored} {held} to i64")
    elif dtype.kind == "u":
        raise UnsupportedError("an array of uint64 does not fit whole numbers; use int64")
    return Value(INT, (held,))


def array_item(b: Builder, array: Value, index: Value) -> Value:
    return element_at(b, array, *_indexed(b, array, index))


def set_array_item(b: Builder, array: Value, index: Value, item: Value) -> None:
    address, used = _indexed(b, array, index)
    if used < array.kind.dimensions:
        raise UnsupportedError("an array is written one item at a time; write a loop")
    dtype, stored = array.kind.dtype, _stored_as(array.kind.dtype)

    def write(item: Value) -> Value:
        fits, held = "true", item.only
        if dtype.kind == "b":
            is_set = b.op(f"fcmp une double {as_float(b, item)}, 0.0")
            held = b.op(f"zext i1 {is_set} to i8")
        elif dtype.kind == "f":
            held = as_float(b, item)
            if stored == "float":
                largest = real(float(np.finfo(dtype).max))
                size = b.call("double", "llvm.fabs.f64", f"double {held}")
                fits = b.op(f"fcmp ule double {size}, {largest}")
                held = b.op(f"fptrunc double {held} to float")
        elif item.kind == FLOAT:
            fits = "false"
        else:
            low, high = np.iinfo(dtype).min, min(np.iinfo(dtype).max, 2**63 - 1)
            fits = b.all_of(
                b.op(f"icmp sge i64 {held}, {low}"), b.op(f"icmp sle i64 {held}, {high}")
            )
            held = held if stored == "i64" else b.op(f"trunc i64 {held} to {stored}")

        def store() -> Value:
            b.store(stored, held, address, ARRAYS)
            return Value(NONE)

        if b.is_self_contained:
            b.insist(b.all_of(fits, array.parts[1]))
            return store()
        return b.choose(
            fits if fits == "false" else b.all_of(fits, array.parts[1]),
            store,
            lambda: b.ask(operator.setitem, array, index, item),
            usually=True,
        )

    each_form(b, write, *numbers(b, float, item))
