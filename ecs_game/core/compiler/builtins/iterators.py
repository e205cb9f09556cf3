"""Iterators, as cursors: values that say how far a loop has come."""

import builtins
from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, ITEMS, NULL, TRUE, operand
from ecs_game.core.compiler.builder.support import api, harmless
from ecs_game.core.compiler.builder.values import DeadEnd
from ecs_game.core.compiler.builtins import containers, dicts, numbers, scalars, sequences, symbols
from ecs_game.core.compiler.builtins.table import anything, constant, form
from ecs_game.core.compiler.facts import ESCAPED
from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.program import ENTRY, HASH
from ecs_game.core.compiler.syntax.steps import within
from ecs_game.core.compiler.types import (
    INT,
    OBJECT,
    Const,
    Cursor,
    Local,
    Object,
    Type,
    Value,
    items_of,
    known,
    struct,
)

GoOn = Callable[[Operand], None]
"""Carries on only if the test holds. Otherwise the iterator has ended."""

_UNROLLED_STEPS = 400
_BRIEF = 64


class Walk(Cursor):
    is_bounded = True

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        """The next item, and the cursor's items after it."""
        raise NotImplementedError


def _number(value: Any) -> Value:
    return Value(INT, (operand(value),))


class Counting(Walk):
    is_bounded = False

    @staticmethod
    def make(*items: Any) -> Any:
        return iter(range(*items))

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        now, stop, step = (numbers.whole(b, each) for each in items)
        rises = (
            Literal("i1", step.value > 0)
            if isinstance(step, Literal)
            else b.compare("sgt", step, 0)
        )
        go_on(b.select(rises, b.compare("slt", now, stop), b.compare("sgt", now, stop)))
        is_unit = isinstance(step, Literal) and abs(step.value) == 1
        return items[0], [
            _number(b.add(now, step) if is_unit else b.intrinsic("sadd.sat", now, step)),
            *items[1:],
        ]


class CountingBriefly(Counting):
    is_bounded = True


class Forward(Walk):
    """A sequence, and the next index."""

    @staticmethod
    def make(*items: Any) -> Any:
        sequence, index = items
        made: Any = iter(tuple(sequence) if isinstance(sequence, frozenset) else sequence)
        made.__setstate__(index)
        return made

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        sequence, index, size = items[0], items[1].only, sequences.length(b, items[0])
        if isinstance(index, Literal) and isinstance(size, Literal):
            go_on(TRUE if index.value < size.value else FALSE)
            return sequences.item_at(b, sequence, index), [sequence, _number(int(index.value) + 1)]
        go_on(b.compare("slt", index, size))
        return sequences.item_at(b, sequence, index), [sequence, _number(b.add(index, 1))]


class Backward(Walk):
    @staticmethod
    def make(*items: Any) -> Any:
        made: Any = reversed(items[0])
        if isinstance(items[0], range):
            return reversed(items[0][: items[1] + 1])
        made.__setstate__(items[1])
        return made if items[1] < len(items[0]) else iter(())

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        sequence, index = items[0], items[1].only
        go_on(b.compare("ult", index, sequences.length(b, sequence)))
        return sequences.item_at(b, sequence, index), [sequence, _number(b.sub(index, 1))]


class Entries(Walk):
    """A method such as `dict.keys`; a dict or a set; the next entry; and how many were given."""

    @staticmethod
    def make(*items: Any) -> Any:
        wanted, table, _, given = items
        made = iter(table if wanted is dict.keys else wanted(table))
        for _ in range(given):
            next(made)
        return made

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        wanted, table, index, given = items
        width, size = dicts.entry_width(b, table), b.length(table.only)

        def is_deleted(index: Operand) -> Operand:
            entry = b.entry(table.only, index, width)
            return b.test(
                b.compare("slt", index, size),
                lambda: b.compare("slt", b.load("i64", ITEMS, entry, HASH), 0),
            )

        (found,) = b.repeat(index.parts, is_deleted, lambda index: [b.add(index, 1)])
        go_on(b.compare("slt", found, size))
        entry = b.entry(table.only, found, width)
        key = b.load_value(sequences.item_type(b, table, "key"), ITEMS, entry, ENTRY)
        item = key
        if wanted.type.value is not dict.keys:
            value = b.load_value(
                sequences.item_type(b, table), ITEMS, entry, ENTRY + len(key.parts)
            )
            item = value if wanted.type.value is dict.values else struct(tuple, key, value)
        return item, [wanted, table, _number(b.add(found, 1)), _number(b.add(given.only, 1))]


class Numbered(Walk):
    @staticmethod
    def make(*items: Any) -> Any:
        return enumerate(*items)

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        item, inner = advance(b, items[0], go_on)
        return struct(tuple, items[1], item), [
            inner,
            _number(numbers.checked(b, "add", items[1].only, 1)),
        ]


class Zipped(Walk):
    is_strict = False

    @classmethod
    def make(cls, *items: Any) -> Any:
        return zip(*items, strict=cls.is_strict)

    @classmethod
    def advance(cls, b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        first, *others = items

        def end_all() -> None:
            for each in others:
                require_ended(b, each)
            go_on(FALSE)

        def all_end(test: Operand) -> None:
            b.when(b.negate(test), end_all)

        steps = [advance(b, first, all_end if cls.is_strict else go_on)]
        steps += [advance(b, each, b.guard if cls.is_strict else go_on) for each in others]
        return struct(tuple, *[item for item, _ in steps]), [cursor for _, cursor in steps]


class Strict(Zipped):
    is_strict = True


def require_ended(b: Builder, cursor: Value) -> None:
    ended = []

    def go_on(test: Operand) -> None:
        def stop() -> None:
            ended.append(b.way([]))
            raise DeadEnd

        b.when(b.negate(test), stop)

    try:
        advance(b, cursor, go_on)
        b.leave()
    except DeadEnd:
        b.meet(ended)


def advance(b: Builder, iterator: Value, go_on: GoOn) -> tuple[Value, Value]:
    """The next item, and the iterator after it."""
    kind = iterator.type
    if isinstance(kind, types.Union):
        both = b.cases(iterator, lambda each: struct(tuple, *advance(b, each, go_on)))
        return items_of(both)[0], items_of(both)[1]
    if types.is_virtual(kind, Walk):
        item, items = kind.python_class.advance(b, go_on, *items_of(iterator))
        return item, struct(kind.python_class, *items)
    if kind.python_class in containers.ITERATORS:
        b.effect()
        found = b.call(harmless("PyIter_Next"), iterator.only)
    else:
        b.note_python("it loops over a Python object")
        found = b.run_python(api("PyIter_Next"), iterator.only)
    is_there = b.compare("ne", found, NULL)
    b.when(b.negate(is_there), b.require_no_error)
    go_on(is_there)
    return b.conclude(Value(OBJECT, (b.own(found),)), b.guesses[kind.guess]), iterator


def is_bounded(kind: Type) -> bool:
    walks = [each.python_class for each in types.within(kind) if types.is_virtual(each, Walk)]
    return bool(walks) and all(each.is_bounded for each in walks)


def is_unrolled(b: Builder, iterator: Value | None) -> bool:
    """A loop over a short tuple is, if its items differ in type or are better as constants."""
    if not (iterator and types.is_virtual(iterator.type, Forward)):
        return False
    sequence, index = items_of(iterator)
    if not (sequences.is_display(sequence.type) and index.only == operand(0)):
        return False
    items = [types.variable_type(each) for each in sequence.type.items]
    has_names = any(
        isinstance(each, Const) and each != types.NONE
        for kind in items
        for each in types.within(kind)
    )
    is_short = len(items) * len(list(within(b.calls[-1].step))) <= _UNROLLED_STEPS * (
        1 + 3 * (types.TEXT in items)
    )
    return (
        has_names
        or not items
        or (is_short and (types.is_constant(sequence.type) or len(set(items)) > 1))
    )


def is_walkable(kind: Type) -> bool:
    """Whether `cursor_of` takes it."""
    is_table = dicts.EITHER(kind) or types.is_virtual(kind, dicts.DictView)
    return (
        is_table
        or types.is_virtual(kind, Walk)
        or sequences.is_sequence(kind)
        or symbols.is_collection(kind)
    )


@form(iter, takes=(is_walkable,))
def cursor_of(b: Builder, function: Any, items: Value, /) -> Value:
    kind = items.type
    if types.is_virtual(kind, Walk):
        return items
    if kind.python_class is range:
        start, *rest = items_of(items)
        ends = [constant(each) for each in (start, *rest)]
        is_brief = NotImplemented not in ends and not range(*ends)[_BRIEF:]
        return struct(CountingBriefly if is_brief else Counting, b.held(start), *rest)
    if dicts.EITHER(kind) or types.is_virtual(kind, dicts.DictView):
        if dicts.SET(kind) and items not in b.unordered:
            b.facts.give_trait(kind.site, ESCAPED)
        b.unordered.discard(items)
        wanted = (known(dict.keys), items) if isinstance(kind, Local) else items_of(items)
        return struct(Entries, *wanted, _number(0), _number(0))
    return struct(
        Forward, symbols.span_of(b, items) if symbols.is_collection(kind) else items, _number(0)
    )


def _is_for_python(b: Builder) -> bool:
    """Python makes an iterator of its own sooner than it is given one of ours."""
    return b.facts.holds("iterator given", b.line())


@form(reversed, takes=(sequences.is_sequence,))
def backward(b: Builder, function: Any, items: Value, /) -> Value | None:
    if _is_for_python(b):
        return None
    return struct(Backward, items, _number(b.sub(sequences.length(b, items), 1)))


@form(enumerate, takes=(is_walkable,))
def numbered(b: Builder, function: Any, items: Value, /, start: Value = known(0)) -> Value | None:
    if _is_for_python(b) or not scalars.is_index(start.type):
        return None
    return struct(Numbered, cursor_of(b, iter, items), _number(scalars.index_of(b, start)))


@form(zip, takes=(is_walkable,))
def zipped(b: Builder, function: Any, *given: Value, strict: Value = known(False)) -> Value | None:
    if _is_for_python(b):
        return None
    if type(constant(strict)) is not bool or not all(is_walkable(each.type) for each in given):
        return None
    return struct(
        Strict if strict.type.value else Zipped, *[cursor_of(b, iter, each) for each in given]
    )


@form(semantics.unpack, takes=(is_walkable,))
def unpack(b: Builder, function: Any, items: Value, count: Value, star: Value) -> Value | None:
    if star.type.value is not None:
        return None
    cursor, found = cursor_of(b, iter, items), []
    for _ in range(count.type.value):
        item, cursor = advance(b, cursor, b.guard)
        found.append(item)
    require_ended(b, cursor)
    return struct(tuple, *found)


@form(semantics.is_expanded, takes=(anything,))
def is_expanded(b: Builder, function: Any, called: Value, name: Value, items: Value) -> Value:
    own, *others = name.type.value.split()
    is_narrowed = b.calls[-1].scope.dialect is not semantics.Dialect.PYTHON
    if called.type != Const(
        semantics.narrow_sum if own == "sum" and is_narrowed else vars(builtins)[own]
    ):
        return known(False)
    if items.type == types.NONE:
        return known(True)
    kinds = [b.opened(each).type for each in b.members(items) if each.type != types.NONE]
    if own == "tuple" and any(
        k.python_class in (tuple, list) or symbols.is_collection(k) for k in kinds
    ):
        return known(False)  # These have forms of their own.
    if own == "next":
        return known(all(types.is_virtual(kind, Walk) for kind in kinds))
    if own == "set" and any(kind.python_class in (set, frozenset, dict) for kind in kinds):
        return known(False)  # Python sizes the new set first, which changes its order.
    if dicts.SET(items.type):
        is_whole_sum = own == "sum" and b.facts.held(items.type.site, "key") in (INT, None)
        is_blind = own in ("sorted", "min", "max", "any", "all") and "key" not in others
        if is_blind or (is_whole_sum and not others):
            b.unordered.add(items)
    is_ours = (
        is_walkable(k) or containers.is_collection(k) or isinstance(k, types.World) for k in kinds
    )
    return known(all(is_ours) and not any(_holds_objects(b, kind) for kind in kinds))


def _holds_objects(b: Builder, kind: Type) -> bool:
    """Python goes over those sooner than a loop of calls to it would."""
    if not isinstance(kind, Object):
        return False
    guess = b.guesses[kind.guess]
    return not any(len(each) for each in guess.examples) and not hasattr(guess.hint, "__args__")


@form(semantics.no_item)
def no_item(b: Builder, function: Any, called: Value) -> Value:
    b.leave()
