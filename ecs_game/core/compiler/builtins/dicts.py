"""Dicts and sets that the function has made: entries in order of arrival, chained from buckets.

A set has that order too, which is not Python's. So one whose order could show is left to Python.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import ITEMS, LOCALS, operand
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import comparing, scalars, symbols
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.facts import ESCAPED, REORDERED
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.program import ALIVE, BUCKETS, CHAIN, ENTRY, HASH, LENGTH, TABLE_WORDS
from ecs_game.core.compiler.types import BOOL, FLOAT, INT, TEXT, Local, Type, Value, known

DICT, SET, EITHER = of(Local, dict), of(Local, set), of(Local, dict, set)
_NOTHING = known(None)
_ODD = 0x9E3779B97F4A7C15 - 2**64


class DictView(types.Virtual):
    """The method, such as `dict.items`, and the dict."""

    @staticmethod
    def make(*items: Any) -> Any:
        return items[0](items[1])


def is_key(kind: Type) -> bool:
    """Whether two of its values are equal just when their parts are."""
    return all(
        each in (BOOL, INT, FLOAT, TEXT)
        or symbols.is_member(each)
        or comparing.is_tuple(each)
        or (scalars.NUMPY(each) and scalars.is_index(each))
        for each in types.within(kind)
    )


def words_of(b: Builder, key: Value) -> list[Operand]:
    b.refuse_nan(key)
    words: list[Operand] = []
    for part in key.parts:
        if part.type == "double":
            part = b.op("bitcast", "i64", part)
            b.guard(b.compare("ne", part, semantics.LEAST_INT))  # -0.0 equals 0.0.
        words.append(b.op("zext", "i64", part) if part.type == "i1" else part)
    return words


class Lookup:
    """Where a key is in a table, or would go."""

    def __init__(self, b: Builder, header: Operand, words: list[Operand], value_words: int) -> None:
        self._b, self._header, self._words = b, header, words
        self._width = ENTRY + len(words) + value_words
        mixed: Operand = operand(0)
        for word in words:
            mixed = b.mul(
                b.binary("xor", b.binary("xor", mixed, b.binary("lshr", mixed, 32)), word), _ODD
            )
        self._hash = b.binary("lshr", mixed, 33)
        is_empty = b.compare("eq", b.load("i64", LOCALS, header, BUCKETS + LENGTH), 0)
        first = b.choose(
            is_empty,
            lambda: b.held(known(-1)),
            lambda: Value(INT, (b.load("i64", ITEMS, self._bucket()),)),
        )
        (self._index,) = b.repeat(
            first.parts,
            self._goes_on,
            lambda index: [b.load("i64", ITEMS, self._entry(index), CHAIN)],
        )
        self.is_there = b.compare("sge", self._index, 0)

    def _bucket(self) -> Operand:
        b, buckets = self._b, self._b.offset(self._header, BUCKETS)
        return b.entry(buckets, b.binary("and", self._hash, b.sub(b.length(buckets), 1)), 1)

    def _entry(self, index: Operand) -> Operand:
        return self._b.entry(self._header, index, self._width)

    def _goes_on(self, index: Operand) -> Operand:
        b = self._b

        def differs() -> Operand:
            entry, wanted = (
                self._entry(index),
                {HASH: self._hash, **dict(enumerate(self._words, ENTRY))},
            )
            return b.any_of(
                *[
                    b.compare("ne", b.load("i64", ITEMS, entry, n), word)
                    for n, word in wanted.items()
                ]
            )

        return b.test(b.compare("sge", index, 0), differs)

    def value(self, kind: Type) -> Value:
        return self._b.load_value(kind, ITEMS, self._entry(self._index), ENTRY + len(self._words))

    def replace(self, value: Value) -> None:
        self._b.store_value(value, ITEMS, self._entry(self._index), ENTRY + len(self._words))

    def insert(self, value: Value) -> None:
        b, header = self._b, self._header
        index = b.length(header)
        b.push(header, [self._hash, -1, *self._words, *value.parts])
        self._count(1)

        def link() -> None:
            b.store(
                b.load("i64", ITEMS, bucket := self._bucket()), ITEMS, self._entry(index), CHAIN
            )
            b.store(index, ITEMS, bucket)

        has_room = b.compare("slt", index, b.load("i64", LOCALS, header, BUCKETS + LENGTH))
        b.if_else(
            has_room,
            link,
            lambda: b.succeeded(b.call(support.REHASH, b.function.frame, header, self._width)),
            True,
        )

    def delete(self) -> None:
        self._b.store(-1, ITEMS, self._entry(self._index), HASH)
        self._count(-1)

    def _count(self, change: int) -> None:
        b = self._b
        b.store(
            b.add(b.load("i64", LOCALS, self._header, ALIVE), change), LOCALS, self._header, ALIVE
        )


def memoised(b: Builder, key: Value, work_out: Callable[[], Value]) -> Value:
    """A number that depends only on the key, worked out once for each."""
    slot = b.program.reserve(TABLE_WORDS)
    b.program.buffers += [slot, slot + BUCKETS]
    found = Lookup(b, b.slot(slot), words_of(b, key), 1)

    def remember() -> Value:
        found.insert(value := work_out())
        return Value(INT, value.parts)

    return b.choose(found.is_there, lambda: found.value(INT), remember, True)


def value_type(b: Builder, table: Value) -> Type:
    return b.facts.held(table.type.site, "item") or types.NONE


def entry_width(b: Builder, table: Value) -> int:
    return (
        ENTRY
        + len((b.facts.held(table.type.site, "key") or types.NONE).parts)
        + len(value_type(b, table).parts)
    )


def _look_up(b: Builder, table: Value, key: Value) -> Lookup:
    key = b.admit(table, "key", key)
    if not is_key(key.type):
        b.facts.give_trait(table.type.site, ESCAPED)
        key = Value(types.NONE)
    return Lookup(b, table.only, words_of(b, key), len(value_type(b, table).parts))


def _found(b: Builder, table: Value, lookup: Lookup) -> Value:
    return lookup.value(b.facts.held(table.type.site, "item") or b.leave())


def _before_resizing(b: Builder, table: Value) -> None:
    """Python raises if a loop over it goes on. It has to see the change for that."""
    for value in b.live_values(True):
        for other in _gone_over(b, value):
            if b.facts.root(other.type.site) == b.facts.root(table.type.site):
                b.guard(b.compare("ne", other.only, table.only))
    b.effect()


def _gone_over(b: Builder, value: Value, is_in_a_cursor: bool = False) -> Iterator[Value]:
    """The dicts and sets that the cursors in a value are going over."""
    for member in b.members(value):
        if is_in_a_cursor and EITHER(member.type):
            yield member
        elif isinstance(member.type, types.Struct):
            is_inside = is_in_a_cursor or types.is_virtual(member.type, types.Cursor)
            for item in types.items_of(member):
                yield from _gone_over(b, item, is_inside)


def _store(b: Builder, table: Value, key: Value, value: Value) -> None:
    value = b.admit(table, "item", value)
    found = _look_up(b, table, key)

    def replace() -> None:
        b.effect()
        found.replace(value)

    def insert() -> None:
        _before_resizing(b, table)
        found.insert(value)

    b.if_else(found.is_there, replace, insert)


def _empty(b: Builder, table: Value) -> None:
    for place in LENGTH, BUCKETS + LENGTH, ALIVE:
        b.store(0, LOCALS, table.only, place)


@form(semantics.make_dict, semantics.make_set)
def display(b: Builder, function: Any, *given: Value) -> Value | None:
    is_set = function in (set, semantics.make_set)
    if made := b.allocate(set if is_set else dict, TABLE_WORDS, [0, BUCKETS]):
        b.reuse(made)
        _empty(b, made)
        # Nothing else has it yet, so filling it is no effect.
        checkpoint = b.checkpoint or b.state()
        for pair in (
            [(each, _NOTHING) for each in given]
            if is_set
            else zip(given[::2], given[1::2], strict=True)
        ):
            b.checkpoint = checkpoint
            _store(b, made, *pair)
        b.checkpoint = checkpoint
    return made


@form(dict, set)
def empty(b: Builder, function: Any) -> Value | None:
    return display(b, function)


@form(operator.setitem, takes=(DICT, anything, anything))
@form(set.add, takes=(SET, anything))
def assign(
    b: Builder, function: Any, table: Value, key: Value, value: Value = _NOTHING, /
) -> Value:
    _store(b, table, key, value)
    return _NOTHING


@form(operator.contains, takes=(EITHER, anything))
def contains(b: Builder, function: Any, table: Value, key: Value) -> Value:
    return boolean(_look_up(b, table, key).is_there)


@form(operator.getitem, takes=(DICT, anything))
def item(b: Builder, function: Any, table: Value, key: Value) -> Value:
    b.guard((found := _look_up(b, table, key)).is_there)
    return _found(b, table, found)


@form(dict.get, takes=(DICT, anything))
def get(b: Builder, function: Any, table: Value, key: Value, default: Value = _NOTHING, /) -> Value:
    found = _look_up(b, table, key)
    return b.choose(found.is_there, lambda: _found(b, table, found), lambda: default)


@form(dict.setdefault, takes=(DICT, anything))
def set_default(
    b: Builder, function: Any, table: Value, key: Value, default: Value = _NOTHING, /
) -> Value:
    default = b.admit(table, "item", default)
    found = _look_up(b, table, key)

    def insert() -> Value:
        _before_resizing(b, table)
        found.insert(default)
        return default

    return b.choose(found.is_there, lambda: _found(b, table, found), insert)


@form(dict.pop, operator.delitem, takes=(DICT, anything))
@form(set.remove, set.discard, takes=(SET, anything))
def remove(
    b: Builder, function: Any, table: Value, key: Value, default: Value | None = None, /
) -> Value | None:
    if default and function is not dict.pop:
        return None
    found, default = _look_up(b, table, key), _NOTHING if function is set.discard else default
    if SET(table.type):
        b.facts.give_trait(table.type.site, REORDERED)

    def delete() -> Value:
        value = _found(b, table, found) if function is dict.pop else _NOTHING
        _before_resizing(b, table)
        found.delete()
        return value

    return b.choose(found.is_there, delete, lambda: default or b.leave())


@form(dict.clear, set.clear, takes=(EITHER,))
def clear(b: Builder, function: Any, table: Value, /) -> Value:
    _before_resizing(b, table)
    _empty(b, table)
    return _NOTHING


@form(len, operator.truth, bool, takes=(EITHER,))
def size(b: Builder, function: Any, table: Value, /) -> Value:
    count = b.load("i64", LOCALS, table.only, ALIVE)
    return Value(INT, (count,)) if function is len else boolean(b.compare("ne", count, 0))


@form(dict.keys, dict.values, dict.items, takes=(DICT,))
def view(b: Builder, function: Any, table: Value, /) -> Value:
    return types.struct(DictView, known(function), table)
