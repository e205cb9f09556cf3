"""The functions that machine code calls, and where it finds things in objects.

Those of the library `own` are written in `library.py`. Each declares only what is true.
"""

import ctypes
import functools
from typing import Any

import numpy as np

from ecs_game.core.compiler.builder.emitter import FIXED, PYTHON, TABLE
from ecs_game.core.compiler.ir import Callee

GIVE_WAY = Callee("own.give_way", "object")
ASK = Callee("own.ask", "object")
TELL = Callee("own.tell", "i1")
"""As `ASK`, where the answer is in the frame. It gives whether all went well."""
HAND_OVER = 0
"""The first question of every program."""
OWN = Callee("own.own", "void")
SWEEP = Callee("own.sweep", "void")
HOLD = Callee("own.hold", "void")
GROW = Callee("own.grow", "i1")
TAKE = Callee("own.take", "ptr")
REHASH = Callee("own.rehash", "i1")
SYMBOL_CODE = Callee("own.symbol_code", "i64")
OLD_ROW = Callee("own.old_row", "i64", "table", None)
LOAD = Callee("own.load", "i64")
RELEASE = Callee("own.release", "i64")
SHARE = Callee("own.share", "i64")
LOCK = Callee("own.lock", "i64")
HAND_BACK = Callee("own.hand_back", "i64", PYTHON, PYTHON)
"""Takes a reference to the result, unless that would need the GIL: such a caller only drops it."""
COPY = Callee("llvm.memmove.p0.p0.i64", "void")
FILL = Callee("llvm.memset.p0.i64", "void")
NEVER_OUTPUT = None, FIXED, TABLE
"""What a function may read on a thread, whatever the loop writes."""


def api(name: str, result: str = "object") -> Callee:
    """A function of CPython's. For `int`, say `i32`."""
    return Callee(f"python.{name}", result)


def harmless(name: str, result: str = "object") -> Callee:
    """One that runs no Python code for the types that it is given, and writes only to objects."""
    return Callee(f"python.{name}", result, PYTHON, PYTHON)


def reading(name: str, result: str = "object") -> Callee:
    return Callee(f"python.{name}", result, PYTHON, None)


HEAD = object.__basicsize__
"""Where an object's own fields start. Its type is the word before."""


class _Array(ctypes.Structure):
    _fields_ = (
        ("head", ctypes.c_char * HEAD),
        ("data", ctypes.c_void_p),
        ("dimensions", ctypes.c_int),
        ("shape", ctypes.POINTER(ctypes.c_ssize_t)),
        ("strides", ctypes.POINTER(ctypes.c_ssize_t)),
        ("base", ctypes.c_void_p),
        ("dtype", ctypes.c_void_p),
        ("flags", ctypes.c_int),
    )


class _Dtype(ctypes.Structure):
    _fields_ = (
        ("head", ctypes.c_char * HEAD),
        ("item_class", ctypes.c_void_p),
        ("letters", ctypes.c_char * 2),
        ("byte_order", ctypes.c_char),
    )


WRITABLE = 0x400
FIELDS = {
    name: getattr(each, name).offset for each in (_Array, _Dtype) for name, *_ in each._fields_
}


@functools.cache
def layouts_hold() -> bool:
    """Whether this Python and this NumPy keep things where machine code would look for them."""
    array, number, items = np.zeros((3, 5), ">i4")[:, ::2], np.int16(7), [1.5]
    seen, dtype, pair = (
        _Array.from_address(id(array)),
        _Dtype.from_address(id(array.dtype)),
        (0, items),
    )

    def word(address: int, place: int) -> int:
        return ctypes.c_ssize_t.from_address(address + HEAD + 8 * place).value

    found = (
        (seen.data, seen.dimensions, seen.shape[1], seen.strides[1], seen.dtype, seen.flags),
        (dtype.item_class, dtype.byte_order, ctypes.c_int16.from_address(id(number) + HEAD).value),
        (word(id(items), -1), word(id(items), 0), word(word(id(items), 1) - HEAD, 0)),
        (ctypes.c_double.from_address(id(items[0]) + HEAD).value, word(id(pair), TUPLE_ITEMS + 1)),
    )
    return ctypes.sizeof(ctypes.c_void_p) == 8 and found == (
        (array.ctypes.data, 2, 3, 8, id(array.dtype), array.flags.num),
        (id(array.dtype.type), b">", 7),
        (id(list), 1, id(items[0])),
        (1.5, id(items)),
    )


TUPLE_ITEMS = (tuple.__basicsize__ - HEAD) // 8


DICT_VERSION, DICT_VALUES = 1, 3
"""Among a dict's own words."""
CLASS_VERSION = HEAD + 8 * 46
"""In bytes."""


@functools.cache
def dicts_have_versions() -> bool:
    """They do up to Python 3.13."""
    table = {"name": 1}
    words = (ctypes.c_uint64 * 4).from_address(id(table) + HEAD)
    before, table["name"] = words[DICT_VERSION], 2
    return 0 < before < words[DICT_VERSION] and not words[DICT_VALUES]


@functools.cache
def classes_have_versions() -> bool:
    """A class is given one at a lookup, and loses it when it or a base is changed."""
    base: Any = type("Base", (), {"name": 1})
    kind: Any = type("Kind", (base,), {})
    tag, seen = ctypes.c_uint32.from_address(id(kind) + CLASS_VERSION), []
    for _ in range(2):
        number = kind.name
        seen.append(tag.value)
        base.name = number + 1
        seen.append(tag.value)
    return 0 == seen[1] == seen[3] < seen[0] < seen[2]


class _Ufunc(ctypes.Structure):
    _fields_ = (
        ("head", ctypes.c_char * HEAD),
        ("counts", ctypes.c_int * 4),
        ("loops", ctypes.POINTER(ctypes.c_void_p)),
        ("data", ctypes.POINTER(ctypes.c_void_p)),
        ("loop_count", ctypes.c_int),
    )


APART = 16
"""Words between an inner loop's operands. It takes a slower way, with other bits, if they touch."""


@functools.cache
def inner_loop_of(name: str) -> int | None:
    """The address of a ufunc's loop for doubles, if that needs no data and gives the same bits."""
    ufunc = getattr(np, name)
    seen, count = _Ufunc.from_address(id(ufunc)), ufunc.nargs
    if (seen.counts[:3], seen.loop_count) != ([ufunc.nin, 1, count], ufunc.ntypes):
        return None
    index = ufunc.types.index("d" * ufunc.nin + "->d")
    if not seen.loops[index] or (seen.data and seen.data[index]):
        return None
    loop, room = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)(seen.loops[index]), np.zeros(64)
    places = room.ctypes.data + 8 * APART * np.arange(count)
    one, strides = np.ones(1, np.int64), np.full(count, 8)
    for given in np.random.default_rng(0).random((100, ufunc.nin)):
        room[: APART * ufunc.nin : APART] = given
        loop(places.ctypes.data, one.ctypes.data, strides.ctypes.data, None)
        if room[APART * ufunc.nin] != ufunc(*given.tolist()):
            return None
    return int(seen.loops[index])
