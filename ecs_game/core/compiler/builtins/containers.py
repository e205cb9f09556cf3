"""Python's own lists, dicts and sets, such as a constant table or a resource's, used in place.

The C API looks into them and changes them with none of the user's code run.
"""

import operator
from types import GenericAlias
from typing import Any

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder import guessing
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import NULL
from ecs_game.core.compiler.builder.guessing import Guess
from ecs_game.core.compiler.builder.support import harmless, reading
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import comparing, scalars, sequences
from ecs_game.core.compiler.builtins.table import anything, either, form, of
from ecs_game.core.compiler.ir import Operand
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.types import INT, NOTHING, Local, Object, Type, Value, known

DICT, SET, LIST = of(Object, dict), of(Object, set, frozenset), of(Object, list)
_NOTHING = known(None)
_FEW_KEYS = 8


def is_key(kind: Type) -> bool:
    return comparing.is_comparable(kind) or of(Object, str)(kind)


def _input_at(b: Builder, table: Value, key: Value) -> Value | None:
    """A constant key of an input makes another input, unless this function writes to the dict."""
    path = table.type.path
    if (
        not (path and types.is_constant(key.type))
        or b.facts.holds("poked", path)
        or b.facts.holds("poked", None)
    ):
        return None
    guess = b.guesses[table.type.guess]
    if not guess.examples:
        return None
    return b.input(
        table, "item", key.type, guess.examples[0].get(types.constant_of(key.type), UNBOUND)
    )


def _find(b: Builder, table: Value, key: Value) -> Operand:
    """The value, or else NULL."""
    found = b.call(harmless("PyDict_GetItemWithError"), table.only, b.box(key))
    is_missing = b.compare("eq", found, NULL)
    b.when(is_missing, b.require_no_error)
    return b.borrow(found)


@form(operator.getitem, dict.get, takes=(DICT, is_key))
def item(
    b: Builder, function: Any, table: Value, key: Value, default: Value = _NOTHING, /
) -> Value:
    def otherwise() -> Value:
        return default if function is dict.get else b.leave()

    if fixed := _input_at(b, table, key):
        return b.choose(
            b.is_member(fixed, lambda kind: kind != NOTHING),
            lambda: b.without(fixed, NOTHING),
            otherwise,
        )
    found, guess = _find(b, table, key), b.guesses[table.type.guess]
    if types.is_constant(key.type):
        wanted = types.constant_of(key.type)
        there = tuple(each[wanted] for each in guess.examples if wanted in each)
    likely = Guess(there) if types.is_constant(key.type) and there else guessing.of_items(guess)
    if not likely.examples and likely.hint is None and default is not _NOTHING:
        likely = Guess(hint=default.type.python_class)
    return b.choose(
        b.compare("ne", found, NULL), lambda: b.speculate(found, likely), otherwise, True
    )


@form(operator.contains, takes=(DICT, is_key))
def has_key(b: Builder, function: Any, table: Value, key: Value) -> Value:
    if fixed := _input_at(b, table, key):
        return boolean(b.is_member(fixed, lambda kind: kind != NOTHING))
    return boolean(b.compare("ne", _find(b, table, key), NULL))


@form(operator.contains, takes=(SET, is_key))
def has_item(b: Builder, function: Any, items: Value, item: Value) -> Value:
    path = items.type.path
    if (
        path
        and path[0] == "constant"
        and types.is_immutable(fixed := path[1].value)
        and len(fixed) <= _FEW_KEYS
    ):
        listed = known(tuple(sorted(fixed, key=repr)))
        if made := sequences.is_in_display(b, function, listed, item):
            return made
    answer = b.call(harmless("PySet_Contains", "i32"), items.only, b.box(item))
    b.succeeded(b.compare("sge", answer, 0))
    return boolean(b.compare("ne", answer, 0))


@form(len, operator.truth, bool, takes=(of(Object, dict, set, frozenset, str),))
def size(b: Builder, function: Any, items: Value, /) -> Value:
    count = b.call(reading("PyObject_Size", "i64"), items.only)
    return Value(INT, (count,)) if function is len else boolean(b.compare("ne", count, 0))


def _change(b: Builder, name: str, *arguments: Any) -> Value:
    b.poke()
    b.succeeded(b.compare("sge", b.call(harmless(name, "i32"), *arguments), 0))
    return _NOTHING


@form(operator.setitem, takes=(DICT, is_key, anything))
def assign(b: Builder, function: Any, table: Value, key: Value, value: Value) -> Value:
    _note_change(b, table)
    return _change(b, "PyDict_SetItem", table.only, b.box(key), b.box(value, True))


def _note_change(b: Builder, table: Value) -> None:
    b.facts.add("poked", path := table.type.path)
    if path:
        b.program.inputs[path].is_assigned = True


@form(operator.delitem, takes=(DICT, is_key))
def delete(b: Builder, function: Any, table: Value, key: Value) -> Value:
    _note_change(b, table)
    return _change(b, "PyDict_DelItem", table.only, b.box(key))


@form(dict.clear, list.clear, set.clear, takes=(of(Object, dict, list, set),))
def clear(b: Builder, function: Any, items: Value, /) -> Value:
    if DICT(items.type):
        _note_change(b, items)
    b.poke()
    _call(b, function, items)
    return _NOTHING


def _call(b: Builder, method: Any, owner: Value) -> Operand:
    given = b.constant(method), b.in_a_row(owner.parts), 1, NULL
    return b.checked(b.call(harmless("PyObject_Vectorcall"), *given))


@form(list.pop, takes=(LIST,))
def pop(b: Builder, function: Any, items: Value, index: Value = known(-1), /) -> Value | None:
    if not scalars.is_index(index.type):
        return None
    place = sequences.in_range(b, index, sequences.length(b, items))
    item = sequences.item_at(b, items, place)
    for part in item.parts:
        if part.type == "object":
            b.keep(part)
    _change(b, "PySequence_DelItem", items.only, place)
    return item


@form(tuple, takes=(either(of(Local, list), LIST),))
def as_tuple(b: Builder, function: Any, items: Value, /) -> Value:
    """One whose length is not known while compiling has to be Python's."""
    if isinstance(items.type, Object):
        made = b.checked(b.call(harmless("PyList_AsTuple"), items.only))
        return Value(b.guesses.object(tuple, b.guesses[items.type.guess]), (made,))
    made, item = b.box_items(items, "PyTuple"), b.facts.held(items.type.site, "item")
    hint = GenericAlias(tuple, (guessing.hint_for(item or types.NONE), ...))
    return Value(b.guesses.object(tuple, Guess(hint=hint)), (made,))


@form(list.append, takes=(LIST, anything))
def append(b: Builder, function: Any, items: Value, item: Value, /) -> Value:
    return _change(b, "PyList_Append", items.only, b.box(item, True))


@form(operator.setitem, takes=(LIST, scalars.is_index, anything))
def assign_at(b: Builder, function: Any, items: Value, index: Value, item: Value) -> Value:
    place = sequences.in_range(b, index, sequences.length(b, items))
    return _change(b, "PySequence_SetItem", items.only, place, b.box(item, True))


@form(set.add, set.discard, takes=(of(Object, set), is_key))
def add_or_discard(b: Builder, function: Any, items: Value, item: Value, /) -> Value:
    return _change(b, f"PySet_{function.__name__.title()}", items.only, b.box(item))


VIEWS = {name: type(getattr({}, name)()) for name in ("keys", "values", "items")}
ITERATORS: set[type] = {type(iter(set())), *(type(iter(getattr({}, name)())) for name in VIEWS)}
"""Python's own iterators that run no code, and that raise if their collection has changed."""


@form(dict.keys, dict.values, dict.items, takes=(DICT,))
def view(b: Builder, function: Any, table: Value, /) -> Value:
    made = _call(b, function, table)
    guess = b.guesses[table.type.guess]
    keys, values = guessing.of_items(guess, are_keys=True), guessing.of_items(guess)
    pairs = tuple(zip(keys.examples, values.examples, strict=True))
    guesses = {
        "keys": keys,
        "values": values,
        "items": Guess(pairs, GenericAlias(tuple, (keys.hint, values.hint))),
    }
    examples, hint = guesses[function.__name__]
    kind = b.guesses.object(VIEWS[function.__name__], Guess((examples,), GenericAlias(list, hint)))
    return Value(kind, (made,))


def is_collection(kind: Type) -> bool:
    return of(Object, dict, set, frozenset, *VIEWS.values())(kind)


@form(iter, takes=(is_collection,))
def iterator(b: Builder, function: Any, items: Value, /) -> Value:
    kind = items.type.python_class
    example = next((getattr({}, name)() for name, each in VIEWS.items() if each is kind), None)
    made = type(iter(kind() if example is None else example))
    guess = guessing.of_items(b.guesses[items.type.guess], are_keys=True)
    return Value(
        b.guesses.object(made, guess),
        (b.checked(b.call(harmless("PyObject_GetIter"), items.only)),),
    )
