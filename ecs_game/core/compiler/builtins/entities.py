"""Finding entities and resources: `query`, `get`, `has`, `in` and the like."""

import dataclasses
import functools
from typing import Any

import numpy as np

from ecs_game.core.arrays import Bools, Ints
from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import ITEMS, LOCALS, STACK, TABLE
from ecs_game.core.compiler.builder.guessing import Guess
from ecs_game.core.compiler.builder.values import boolean
from ecs_game.core.compiler.builtins import draws, iterators, lists, numbers, scalars, sequences
from ecs_game.core.compiler.builtins.iterators import GoOn, Walk
from ecs_game.core.compiler.builtins.reading_ahead import read_ahead
from ecs_game.core.compiler.builtins.table import anything, form, of
from ecs_game.core.compiler.ir import Block, Literal, Operand
from ecs_game.core.compiler.program import LENGTH, Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.types import (
    ADDRESS,
    INT,
    NOTHING,
    OBJECT,
    Const,
    Object,
    Type,
    Value,
    View,
    World,
    known,
    struct,
)
from ecs_game.core.running.randomness import Generator
from ecs_game.core.schema.component import schema_of
from ecs_game.core.schema.fields import Field, SymbolField
from ecs_game.core.storage.table import BLOCK

WORLD = of(World)
_NO_CLASSES = known(())


def is_class(kind: Type) -> bool:
    return isinstance(kind, Const) and isinstance(kind.value, type)


def is_entity(kind: Type) -> bool:
    return (
        kind == OBJECT
        or types.variable_type(kind) == INT
        or (scalars.NUMPY(kind) and scalars.is_index(kind))
    )


def id_of(b: Builder, entity: Value) -> Operand:
    if entity.type == OBJECT:
        entity = b.unbox(entity.only, INT)
    return scalars.index_of(b, entity)


def row_of(b: Builder, entity: Operand) -> Operand:
    """As `RowIndex.row_of`, but one that is missing has the spare row, which has no components."""
    if entity in b.rows:
        return b.rows[entity]
    found = b.load("i64", TABLE, b.fixed(Slot.ROW_INDEX, "ptr"), slot_of(b, entity))
    return b.intrinsic("umin", found, b.fixed(Slot.ROWS))


def slot_of(b: Builder, entity: Operand) -> Operand:
    last, shift, last_old = (b.fixed(Slot.ROW_INDEX + n) for n in (1, 2, 3))

    def recent() -> Value:
        return Value(INT, (b.intrinsic("umin", b.sub(entity, shift), last),))

    def old() -> Value:
        return Value(
            INT,
            (
                b.call(
                    support.OLD_ROW,
                    b.fixed(Slot.ROW_INDEX + 4, "ptr"),
                    b.fixed(Slot.ROW_INDEX + 5),
                    entity,
                ),
            ),
        )

    return b.choose(b.compare("sgt", entity, last_old), recent, old, True).parts[0]


def holds(b: Builder, row: Operand, kind: type | None) -> Operand:
    return b.compare("ne", b.load("i8", TABLE, b.address("mask", kind), row), 0)


def exists(b: Builder, row: Operand) -> Operand:
    return b.compare("ne", row, b.fixed(Slot.ROWS))


def component(b: Builder, row: Operand, kind: type) -> Value:
    """The row must have it."""
    if schema_of(kind):
        return Value(View(kind), (row,))
    held = b.caller.state.held.values()
    examples = tuple(each[kind] for each, _ in zip(held, range(64), strict=False) if kind in each)
    return b.unbox(b.held_object(row, kind), b.guesses.object(kind, Guess(examples[:8], kind)))


@form("World.has", takes=(WORLD, is_entity, is_class))
def has(b: Builder, function: Any, world: Value, entity: Value, kind: Value) -> Value | None:
    if entity.type == OBJECT:
        return None  # It may be an array of them.
    return boolean(holds(b, row_of(b, id_of(b, entity)), kind.type.value))


@form("World.get", takes=(WORLD, is_entity, is_class))
def get(b: Builder, function: Any, world: Value, entity: Value, kind: Value) -> Value:
    b.guard(holds(b, row := row_of(b, id_of(b, entity)), kind.type.value))
    return component(b, row, kind.type.value)


def state_attribute(b: Builder, name: str) -> Value:
    state = b.caller.state
    return b.input(
        b.input(None, "slot", Slot.STATE, state), "attribute", name, getattr(state, name)
    )


def _resource(b: Builder, kind: Value) -> Value:
    example = b.caller.state.resources.get(kind.type.value, UNBOUND)
    return b.input(state_attribute(b, "resources"), "item", kind.type, example)


@form("World.__getitem__", takes=(WORLD, is_class))
def resource(b: Builder, function: Any, world: Value, kind: Value) -> Value:
    if kind.type.value not in b.caller.state.resources:
        b.program.lacks_a_resource = True
        if b.caller.looks_ahead:
            guess = Guess((), kind.type.value)
            b.input(state_attribute(b, "resources"), "item", kind.type, UNBOUND, guess=guess)
    found = _resource(b, kind)
    b.guard(b.is_member(found, lambda each: each != NOTHING))
    return b.without(found, NOTHING)


@form("World.__setitem__", takes=(WORLD, is_class, anything))
@form("World.__delitem__", takes=(WORLD, is_class))
def replace_resource(b: Builder, function: Any, *given: Value) -> Value:
    return b.service(function, *given, hint=type(None))


@form("World.__contains__", takes=(WORLD, anything))
def contains(b: Builder, function: Any, world: Value, item: Value) -> Value | None:
    if is_class(item.type):
        return boolean(b.is_member(_resource(b, item), lambda each: each != NOTHING))
    if item.type == types.NONE:
        return known(False)
    return (
        boolean(exists(b, row_of(b, id_of(b, item))))
        if is_entity(item.type) and item.type != OBJECT
        else None
    )


@form("World.__len__", takes=(WORLD,))
def size(b: Builder, function: Any, world: Value) -> Value:
    return Value(INT, (b.fixed(Slot.ENTITIES),))


@form("World.ticks", takes=(WORLD,))
def clock(b: Builder, function: Any, world: Value) -> Value:
    return Value(INT, (b.fixed(Slot.TICKS),))


@form("World.hz", takes=(WORLD,))
def rate(b: Builder, function: Any, world: Value) -> Value:
    return state_attribute(b, "hz")


@form("World.dt", takes=(WORLD,))
def seconds_a_tick(b: Builder, function: Any, world: Value) -> Value:
    return Value(types.FLOAT, (b.fixed(Slot.DT, "double"),))


@form("World.rng", takes=(WORLD,))
def stream(b: Builder, function: Any, world: Value) -> Value:
    name = next(
        (call.interceptor[0].stream for call in reversed(b.calls) if call.interceptor), None
    )
    if name not in b.program.streams:
        b.program.streams[name] = b.program.reserve(2)
    slot, kind = b.program.streams[name], Generator
    return Value(
        types.Struct(types.Stream, (Object(kind), ADDRESS)),
        (b.fixed(slot, "object"), b.fixed(slot + 1, "ptr")),
    )


# Queries


@dataclasses.dataclass(frozen=True)
class Selection:
    given: tuple[type, ...] | None
    """The classes that are yielded. None for the ids alone."""
    needed: tuple[type, ...]
    barred: tuple[type, ...]

    def items(self, world: Any, rows: Any) -> Any:
        ids = world.entities(rows).tolist()
        if self.given is None:
            return iter(ids)
        return iter([(entity, *[world.get(entity, kind) for kind in self.given]) for entity in ids])


def _classes(b: Builder, value: Value) -> tuple[type, ...] | None:
    value = b.opened(value)
    if isinstance(value.type, Object) and value.type.path and value.type.python_class is list:
        (listed,) = b.guesses[value.type.guess].examples
        b.guard(b.compare("eq", sequences.length(b, value), len(listed)))
        data = b.field(value.only, 1, "ptr")
        kinds = [
            b.unbox(b.load("object", "python", data, n), Const(each)).type
            for n, each in enumerate(listed)
        ]
    else:
        kinds = value.type.items if sequences.is_display(value.type) else [value.type]
    return tuple(each.value for each in kinds) if all(map(is_class, kinds)) else None


def selection(b: Builder, kinds: tuple[Value, ...], without: Value, having: Value) -> Value | None:
    given, barred, also = (_classes(b, each) for each in (struct(tuple, *kinds), without, having))
    if given is None or barred is None or also is None:
        return None
    return _interned(b, Selection(given, given + also, barred))


def _interned(b: Builder, made: Selection) -> Value:
    return known(b.facts.interned.setdefault(made, made))


def _matches(b: Builder, which: Selection, first: Operand) -> Operand:
    """A block of rows as the bits of one number, so that no branch depends on a single row."""
    lanes = f"<{BLOCK} x i8>"

    def mask(kind: type | None) -> Operand:
        return b.op("load", lanes, b.offset(b.address("mask", kind), first, 1), detail=TABLE)

    found = functools.reduce(functools.partial(b.binary, "and"), map(mask, which.needed or [None]))
    for kind in which.barred:
        found = b.binary("and", found, b.sub(mask(kind), 1))
    flags = b.op("icmp", f"<{BLOCK} x i1>", found, Literal(lanes, 0), detail="ne")
    return b.op("bitcast", "i64", flags)


def _item(b: Builder, which: Selection, row: Operand) -> Value:
    if which.given is None:
        return b.id_at(row)
    return struct(tuple, b.id_at(row), *[component(b, row, kind) for kind in which.given])


class Scanning(Walk):
    """The world, the selection, the rows left of one block as bits, and where that block ends."""

    @staticmethod
    def make(*items: Any) -> Any:
        world, which, bits, end = items
        rows = world.rows(*which.needed, without=which.barred)
        first = end - BLOCK + (bits & -bits).bit_length() - 1 if bits else end
        return which.items(world, rows[rows >= first])

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        world, which, *state = items
        seek = Block()
        bits, end = seek.param("i64"), seek.param("i64")
        b.jump(seek, *[each.only for each in state])
        b.block, start = seek, b.way()
        body, b.block = b.fork(b.compare("ne", bits, 0), True)
        go_on(b.compare("slt", end, b.fixed(Slot.ROWS)))
        b.charge(BLOCK)
        b.jump(seek, _matches(b, which.type.value, end), b.add(end, BLOCK))
        refill = b.block
        b.take(start, body)
        row = b.add(b.sub(end, BLOCK), b.intrinsic("cttz", bits, Literal("i1", 1)))
        b.scan = refill, body, row, *[each.only for each in state]
        rest = Value(INT, (b.binary("and", bits, b.sub(bits, 1)),))
        return _item(b, which.type.value, row), [world, which, rest, Value(INT, (end,))]


class Listed(Walk):
    """The world, the selection, and a cursor over its rows."""

    @staticmethod
    def make(*items: Any) -> Any:
        world, which, rows = items
        return which.items(world, np.fromiter(rows, np.int64))

    @staticmethod
    def advance(b: Builder, go_on: GoOn, *items: Value) -> tuple[Value, list[Value]]:
        rows, index = types.items_of(items[2])
        if lists.LIST(rows.type) and len([each for call in b.calls for each in call.loops]) == 1:
            read_ahead(b, rows, index.only, items[1].type.value.given)
        row, cursor = iterators.advance(b, items[2], go_on)
        return _item(b, items[1].type.value, row.only), [*items[:2], cursor]


def _once(b: Builder, key: Any, work_out: Any) -> None:
    """Run some code the first time that a call comes to any place with this key."""
    flag = b.at_entry(key, lambda: b.stack(initial=0))

    def first_time() -> None:
        b.store(1, STACK, flag)
        work_out()

    b.when(b.compare("eq", b.load("i64", STACK, flag), 0), first_time, False)


def _each_block(b: Builder, which: Selection, turn: Any, *initial: Any) -> list[Operand]:
    blocks = b.binary("udiv", b.add(b.fixed(Slot.ROWS), BLOCK - 1), BLOCK)

    def whole_turn(index: Operand, *state: Operand) -> Any:
        return turn(first := b.mul(index, BLOCK), _matches(b, which, first), *state)

    return b.count(blocks, whole_turn, *initial)


def listed_rows(b: Builder, world: Value, which: Value) -> Value:
    chosen = which.type.value
    key = "rows", chosen.needed, chosen.barred
    header = b.at_entry((key, "buffer"), lambda: b.offset(b.function.frame, b.program.buffer()))

    def push_all(first: Operand, bits: Operand) -> None:
        def turn(bits: Operand) -> list[Operand]:
            b.push(header, [b.add(first, b.intrinsic("cttz", bits, Literal("i1", 1)))])
            return [b.binary("and", bits, b.sub(bits, 1))]

        b.repeat([bits], lambda bits: b.compare("ne", bits, 0), turn)

    def list_them() -> None:
        b.store(0, LOCALS, header, LENGTH)
        _each_block(b, chosen, push_all)

    _once(b, key, list_them)
    return struct(
        sequences.Rows,
        world,
        which,
        Value(ADDRESS, (b.entry(header, 0, 1),)),
        Value(INT, (b.length(header),)),
    )


def _cursor(b: Builder, world: Value, which: Value) -> Value:
    """Inside a loop it goes over a list of the rows, since a scan would be paid for each time."""
    if any(call.loops for call in b.calls):
        return struct(
            Listed, world, which, iterators.cursor_of(b, iter, listed_rows(b, world, which))
        )
    return struct(Scanning, world, which, b.held(known(0)), b.held(known(0)))


@form("World.__iter__", takes=(WORLD,))
def everyone(b: Builder, function: Any, world: Value) -> Value:
    return _cursor(b, world, _interned(b, Selection(None, (), ())))


@form("World.query", takes=(WORLD,))
def query(
    b: Builder,
    function: Any,
    world: Value,
    *kinds: Value,
    without: Value = _NO_CLASSES,
    shuffle: Value = known(False),
    having: Value = _NO_CLASSES,
) -> Value | None:
    if not (which := selection(b, kinds, without, having)) or not numbers.REAL(shuffle.type):
        return None
    if shuffle == known(False):
        return _cursor(b, world, which)
    if not (rows := lists.joined(b, list, listed_rows(b, world, which))):
        return None
    b.when(
        b.held(numbers.truth(b, bool, b.held(shuffle))).only,
        lambda: draws.shuffle(b, None, stream(b, None, world), rows),
    )
    return struct(Listed, world, which, iterators.cursor_of(b, iter, rows))


@form("World.rows", takes=(WORLD,))
def rows(
    b: Builder,
    function: Any,
    world: Value,
    *kinds: Value,
    without: Value = _NO_CLASSES,
    having: Value = _NO_CLASSES,
) -> Value | None:
    which = selection(b, kinds, without, having)
    return which and listed_rows(b, world, which)


@form("World.count", takes=(WORLD,))
def count(
    b: Builder,
    function: Any,
    world: Value,
    *kinds: Value,
    without: Value = _NO_CLASSES,
    having: Value = _NO_CLASSES,
) -> Value | None:
    if not (which := selection(b, kinds, without, having)):
        return None
    total = b.at_entry((key := ("count", which), "total"), lambda: b.stack(initial=0))

    def add(first: Operand, bits: Operand, so_far: Operand) -> list[Operand]:
        return [b.add(so_far, b.intrinsic("ctpop", bits))]

    _once(b, key, lambda: b.store(_each_block(b, which.type.value, add, 0)[0], STACK, total))
    return Value(INT, (b.load("i64", STACK, total),))


@form("World.single", takes=(WORLD,))
def single(
    b: Builder,
    function: Any,
    world: Value,
    *kinds: Value,
    without: Value = _NO_CLASSES,
    having: Value = _NO_CLASSES,
) -> Value | None:
    if not (which := selection(b, kinds, without, having)):
        return None
    found = listed_rows(b, world, which)
    b.guard(b.compare("eq", found.parts[-1], 1))
    return _item(b, which.type.value, b.load("i64", ITEMS, found.parts[-2]))


@form("World.children", takes=(WORLD, is_entity))
def children(b: Builder, function: Any, world: Value, entity: Value) -> Value:
    b.guard(exists(b, row := row_of(b, id_of(b, entity))))
    if not (found := lists.new_list(b, [])):
        return b.service(function, world, entity, hint=list[int])

    def linked(name: str, row: Operand) -> Operand:
        return b.load("i64", TABLE, b.address("family", name), row)

    def take(child: Operand) -> list[Operand]:
        b.push(found.only, b.admit(found, "item", Value(INT, (child,))).parts)
        return [linked("next", row_of(b, child))]

    b.checkpoint = b.checkpoint or b.state()
    b.repeat([linked("first", row)], lambda child: b.compare("ne", child, 0), take)
    b.apply(list.sort, found)
    return found


_WHOLE_ARRAYS = {"mask": Bools, "entities": Ints, "rows_of": Ints, "changed": list[int]}


@form(*[f"World.{name}" for name in _WHOLE_ARRAYS], takes=(WORLD,))
def in_bulk(b: Builder, function: Any, *given: Value, **named: Value) -> Value:
    return b.service(function, *given, hint=_WHOLE_ARRAYS[function.__name__], **named)


@form(
    "World.column",
    takes=(WORLD, lambda kind: isinstance(kind, Const) and isinstance(kind.value, Field)),
)
def column(b: Builder, function: Any, world: Value, field: Value) -> Value:
    held = field.type.value
    hint = None if isinstance(held, SymbolField) else np.ndarray[tuple[int], np.dtype[held.dtype]]  # type: ignore[name-defined]
    return b.service(function, world, field, hint=hint)
