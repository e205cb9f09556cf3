"""What machine code sees of the objects that hold a world, so that it can run their methods.

Arrays and buffers are seen where they are. A `Mirror` lists their addresses, and a few counts.
"""

import array
import functools
import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.compiler.program import Shared
from ecs_game.core.storage.expiries import Countdown, Expiries
from ecs_game.core.storage.family import Family
from ecs_game.core.storage.feeds import Feed
from ecs_game.core.storage.pool import Pool
from ecs_game.core.storage.row_index import RowIndex
from ecs_game.core.storage.table import Table
from ecs_game.core.storage.watches import Values, Watch


@dataclass(frozen=True)
class Cells:
    """A flat NumPy array, or a memoryview of one. With no type, its items are read as raw bits."""

    item: type | None


@dataclass(frozen=True)
class Listed:
    """A list of objects, or the values of a dict."""

    item: Any


@dataclass(frozen=True)
class Words:
    """The address of some words."""

    item: type = np.int64


@dataclass(frozen=True)
class Records:
    """A `Buffer`, or a list that does as one."""

    item: type = np.int64


class Arrays:
    """A tuple of arrays, whose items are read as raw bits."""


class Call:
    """The address of a function that takes and gives words."""


class Tally:
    """A count that starts at 0 here, and tells Python whether it has to add to its own."""


@dataclass(frozen=True)
class Side:
    """A `SideColumn`, which is seen as its array."""

    cells: Cells


@dataclass(frozen=True)
class Named:
    """An attribute that Python has under another name."""

    source: str
    shape: Any


class NativeStep(NamedTuple):
    """A step of the ticker's plan. With no frame, it is Python's."""

    frame: int
    go: int
    release: int
    enter: int
    guards: int
    code: int
    """What `Expiries` calls its system."""


INTS, FLAGS, ANY_CELLS = Cells(np.int64), Cells(np.bool_), Cells(None)
EMPTY = ()
"""Stands for what only Python has, and never while machine code is running its methods."""

LAYOUTS: dict[Any, dict[str, Any]] = {
    Table: {
        "size": int,
        "count": int,
        "next_id": int,
        "version": Tally,
        "few_holes": int,
        "_room_until": int,
        "id_at": Named("ids", INTS),
        "bits": INTS,
        "is_entered": Named("entered", FLAGS),
        "row_index": RowIndex,
        "every_pool": Listed(Pool),
        "alive": Pool,
        "side_columns": Listed(Side(ANY_CELLS)),
        "columns": EMPTY,
    },
    RowIndex: {"shift": int, "last_old": int, "row_at": Named("_slots", INTS), "_old_ids": INTS},
    Pool: {
        "version": Tally,
        "number": int,
        "mask": FLAGS,
        "present": Named("mask", FLAGS),
        "arrays": Arrays,
    },
    Family: {
        "table": Table,
        "pool": Pool,
        **dict.fromkeys(("first", "next", "previous"), Side(INTS)),
    },
    Expiries: {
        "table": Table,
        "clock": Named("clock.obj", INTS),
        "countdowns": Listed(Countdown),
        "waits": Named("waits.obj", FLAGS),
    },
    Countdown: {
        "pool": Pool,
        "ticks": Side(INTS),
        "afters": Side(Cells(np.int32)),
        "due": Records(),
        "header": Named("due.address", Words()),
    },
    Watch: {
        "noticed": Named("pool.version", Tally),
        "table": Table,
        "pool": Pool,
        "had": Side(FLAGS),
        "gains": Feed,
        "losses": Feed,
        "values": Values,
    },
    Values: {"table": Table, "cells": Named("pool.arrays", Arrays), "gains": Records()},
    Feed: {
        "records": Records(),
        "header": Named("records.address", Words()),
        "width": int,
        "loose": EMPTY,
    },
    NativeStep: {
        "frame": Words(),
        **dict.fromkeys(("go", "release", "enter"), Call),
        "guards": int,
        "code": int,
    },
    Shared: {each.name.lower(): int for each in Shared}
    | {
        "hz": float,
        "unlocked": Words(),
        "table": Table,
        "family": Family,
        "expiries": Expiries,
        "watches": Listed(Watch),
        "feeds": Listed(Feed),
        "steps": Listed(NativeStep),
        "kept": INTS,
        **dict.fromkeys(("graves", "burials", "notes"), Records()),
    },
}


@functools.cache
def place_of(kind: Any, name: str) -> int:
    return int(Shared[name.upper()]) if kind is Shared else list(LAYOUTS[kind]).index(name)


def shape_of(kind: Any, name: str) -> Any:
    shape = LAYOUTS[kind][name]
    return shape.shape if isinstance(shape, Named) else shape


_AT_ONCE: dict[Any, Any] = {int: int, Call: int, Words: int, Tally: (0).__and__, tuple: bool}
_AT_ONCE |= {Cells: id, Arrays: id, Records: operator.attrgetter("address")}
"""What makes a word of each sort of shape that leads to no other."""


def sort_of(shape: Any) -> type:
    return shape if isinstance(shape, type) else type(shape)


@functools.cache
def _reader_of(kind: Any) -> tuple[Any, list[Any], list[tuple[int, Any]]]:
    """What gets the attributes; what makes a word of each; and those that need more than that."""
    names = [getattr(shape, "source", name) for name, shape in LAYOUTS[kind].items()]
    shapes = [shape_of(kind, name) for name in LAYOUTS[kind]]
    others = [(place, each) for place, each in enumerate(shapes) if sort_of(each) not in _AT_ONCE]
    return operator.attrgetter(*names), [_AT_ONCE.get(sort_of(s), id) for s in shapes], others


class Mirror:
    """It keeps nothing of the world's alive, and is good only until an array is replaced."""

    def __init__(self) -> None:
        self.records: dict[int, Any] = {}
        """By the `id` of an object, its words."""
        self._lists: list[Any] = []

    def word(self, shape: Any, value: Any) -> int:
        if value is None:
            return 0
        if (sort := type(shape)) in _AT_ONCE:
            word: int = _AT_ONCE[sort](value)
            return word
        if sort is Side:
            return id(value.array)
        if sort is not Listed:
            return self._addresses(shape, [value])[0]
        items = value.values() if isinstance(value, dict) else value
        if type(shape.item) is Side:
            words = [id(each.array) for each in items]
        else:
            words = self._addresses(shape.item, items)
        self._lists.append(listed := np.array(words, np.int64))
        return id(listed)

    def rewrite(self, words: Any, kind: Any, value: Any) -> None:
        """Have a record show another object, which leads to no others."""
        get, makers, _ = _reader_of(kind)
        words[:] = array.array("q", map(operator.call, makers, get(value)))

    def _addresses(self, kind: Any, objects: Any) -> list[int]:
        found, (get, makers, others) = [], _reader_of(kind)
        for each in objects:
            if (words := self.records.get(id(each))) is None:
                words = array.array("q", map(operator.call, makers, values := get(each)))
                self.records[id(each)] = words
                for place, shape in others:
                    words[place] = self.word(shape, values[place])
            found.append(words.buffer_info()[0])
        return found
