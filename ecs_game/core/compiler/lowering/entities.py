"""Finding entities: `query`, `get`, `has` and `in`."""

import functools
import operator
from typing import Any

import numpy as np

from ecs_game.core.compiler.kinds import (
    BOOL,
    INT,
    NONE,
    WORLD,
    Array,
    Known,
    List,
    Value,
    Walk,
    known,
    tuple_of,
)
from ecs_game.core.compiler.lowering import instances, iterating, records, sequences
from ecs_game.core.compiler.lowering.arithmetic import whole
from ecs_game.core.compiler.lowering.assembly import BUFFERS, FRAME, TABLE
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.mathematics import draw
from ecs_game.core.compiler.lowering.operators import truth
from ecs_game.core.compiler.lowering.widening import Scan
from ecs_game.core.compiler.program import Caller, Slot
from ecs_game.core.storage.table import BLOCK

# As `RowIndex.row_of`, but a missing entity has the spare row, which has no components.
# The index cannot change during a call, so LLVM is told that this reads no memory.
ROW_OF = """
define private i64 @row_of(i64 %id, ptr %slots, i64 %last, i64 %shift, i64 %last_old,
                           ptr %old, i64 %old_count, i64 %spare)
    alwaysinline nounwind willreturn memory(none) {
start:
  %is_recent = icmp sgt i64 %id, %last_old
  br i1 %is_recent, label %recent, label %search, !prof !0
recent:
  %place = sub i64 %id, %shift
  %clipped = call i64 @llvm.umin.i64(i64 %place, i64 %last)
  br label %found
search:
  %low = phi i64 [0, %start], [%next_low, %halve]
  %high = phi i64 [%old_count, %start], [%next_high, %halve]
  %is_open = icmp slt i64 %low, %high
  br i1 %is_open, label %probe, label %found
probe:
  %sum = add i64 %low, %high
  %middle = lshr i64 %sum, 1
  %after = add i64 %middle, 1
  %at = getelementptr i64, ptr %old, i64 %middle
  %there = load i64, ptr %at, !invariant.load !{}
  %is_it = icmp eq i64 %there, %id
  br i1 %is_it, label %found, label %halve
halve:
  %is_below = icmp slt i64 %there, %id
  %next_low = select i1 %is_below, i64 %after, i64 %low
  %next_high = select i1 %is_below, i64 %high, i64 %middle
  br label %search
found:
  %slot = phi i64 [%clipped, %recent], [0, %search], [%after, %probe]
  %address = getelementptr i64, ptr %slots, i64 %slot
  %row = load i64, ptr %address, !invariant.load !{}
  %result = call i64 @llvm.umin.i64(i64 %row, i64 %spare)
  ret i64 %result
}
declare i64 @llvm.umin.i64(i64, i64)
"""


def class_in(value: Value) -> type:
    if not isinstance(value.kind, Known) or not isinstance(value.kind.value, type):
        raise UnsupportedError(f"a class such as Health is needed here, not {value.kind}")
    return value.kind.value


def id_in(b: Builder, entity: Value, python: Any, *arguments: Value) -> Value:
    """One entity's id, with its row. For None, `python` of the world and the arguments raises."""
    if entity.row and entity.kind == INT:
        return entity
    if isinstance(entity.kind, Array) or sequences.is_tuple(entity):
        raise UnsupportedError("this takes one entity at a time; write a loop")
    number = whole(b, entity, python, Value(WORLD), *arguments)
    types = ("ptr", "i64", "i64", "i64", "ptr", "i64")
    index = [f"{part} {b.fixed(Slot.ROW_INDEX + n, part)}" for n, part in enumerate(types)]
    given = ", ".join([f"i64 {number}", *index, f"i64 {b.fixed(Slot.ROWS)}"])
    return Value(INT, (number,), b.op(f"call i64 @row_of({given})"))


def holds(b: Builder, row: Any, kind: type | None) -> str:
    """Whether a row has a component; for None, whether it has an entity."""
    held = b.load("i8", b.offset(records.address(b, "mask", kind), row, "i8"), TABLE)
    return b.op(f"icmp ne i8 {held}, 0")


def exists(b: Builder, entity: Value) -> str:
    return b.op(f"icmp ne i64 {entity.row}, {b.fixed(Slot.ROWS)}")


def method(name: str) -> Any:
    """The world's own method, as a function."""
    return lambda world, *arguments: getattr(world, name)(*arguments)


def has(b: Builder, entity: Value, kind: Value) -> Value:
    row = id_in(b, entity, method("has"), entity, kind).row
    return Value(BOOL, (holds(b, row, class_in(kind)),))


def get(b: Builder, entity: Value, kind: Value) -> Value:
    found = id_in(b, entity, method("get"), entity, kind)
    view = records.view(class_in(kind), str(found.row))
    b.require(holds(b, found.row, class_in(kind)), method("get"), Value(WORLD), entity, kind)
    return view


def contains(b: Builder, entity: Value) -> Value:
    return Value(BOOL, (exists(b, id_in(b, entity, operator.index)),))


def query(
    b: Builder, *kinds: Value, without: Value = known(()), shuffle: Value = known(False)
) -> Value:
    needed = tuple(map(class_in, kinds))
    if not isinstance(without.kind, Known):
        raise UnsupportedError("without takes a fixed list of classes, such as [Dead]")
    listed = without.kind.value
    barred = tuple(map(class_in, map(known, [listed] if isinstance(listed, type) else listed)))
    for kind in needed:
        records.columns_of(kind)

    def item(row: str, turn: str) -> Value:
        entity = b.load("i64", b.offset(records.address(b, "ids"), row), TABLE)
        views = [records.view(kind, row) for kind in needed]
        return tuple_of([Value(INT, (entity,), row), *views])

    if shuffle == known(False) and not b.loops:
        return Value(Walk(lambda _: _scan(b, needed, barred), item, skips=True))

    # Inside a loop, or shuffled, it goes over a list of the rows: a scan would be paid each time.
    rows = _listed_once(b, needed, barred)
    if shuffle != known(False):
        in_order, rows = rows, Value(List(INT), (b.slot(b.program.buffer(1)),))
        sequences.copy(b, in_order, rows)
        b.choose(truth(b, shuffle), lambda: _shuffle(b, rows), lambda: Value(NONE))
    walk = iterating.walk(b, rows)
    count = sequences.length(b, rows).only if shuffle == known(True) else None
    return Value(
        Walk(walk.seek, lambda at, turn: item(walk.item(at, turn).only, turn), shuffled=count)
    )


def _listed_once(b: Builder, needed: tuple[type, ...], barred: tuple[type, ...]) -> Value:
    """The rows that match, which are looked for the first time that the call gets here."""
    is_listed, rows = b.flag(), Value(List(INT), (b.slot(b.program.buffer(1)),))

    def list_them() -> None:
        b.store("i64", "1", is_listed, FRAME)
        sequences.clear(b, rows)
        b.jump(head := b.new_block())
        b.block = head
        found, row = _scan(b, needed, barred)
        b.block, ended = b.fork(found)
        sequences.push(b, rows.only, ("i64",), (row,))
        b.jump(head)
        b.block = ended

    b.when(b.op(f"icmp eq i64 {b.load('i64', is_listed, FRAME)}, 0"), list_them)
    return rows


def _shuffle(b: Builder, rows: Value) -> Value:
    """As `randomness.shuffled`: NumPy's own exchanges, with its own draws."""
    stream, data = running_stream(b), b.load("ptr", rows.only, FRAME)
    first = b.op(f"sub i64 {sequences.length(b, rows).only}, 1")
    before, head, place = b.block, b.new_block(), b.name()
    b.jump(head)
    b.block = head
    b.block, ended = b.fork(b.op(f"icmp sgt i64 {place}, 0"))
    other = draw(b, "i64", "random_interval", stream, f"i64 {place}")
    places = b.offset(data, place), b.offset(data, other)
    for row, at in zip([b.load("i64", at, BUFFERS) for at in places], places[::-1], strict=True):
        b.store("i64", row, at, BUFFERS)
    b.phi(head, "i64", [(before, first), (b.block, b.op(f"sub i64 {place}, 1"))], place)
    b.jump(head)
    b.block = ended
    return Value(NONE)


def running_stream(b: Builder) -> Value:
    """`world.rng`."""
    return instances.steady(b, (("call", (stream_of, b.stream)),))


def stream_of(caller: Caller, name: str | None) -> np.random.Generator:
    return caller.state.streams[caller.ticker.stream_name() if name is None else name]


def _scan(b: Builder, needed: tuple[type, ...], barred: tuple[type, ...]) -> tuple[str, str]:
    """The next row that matches. It must not be begun again before it has ended.

    A block of rows becomes the bits of one number, so that no branch depends on a single row.
    """
    head, left, next_block, scan = b.block, b.flag(), b.flag(), b.new_block()
    lanes = f"<{BLOCK} x i8>"

    def matches(first: str) -> str:
        def mask(kind: type | None) -> str:
            return b.load(lanes, b.offset(records.address(b, "mask", kind), first, "i8"), TABLE)

        found = functools.reduce(
            lambda one, other: b.op(f"and {lanes} {one}, {other}"), map(mask, needed or [None])
        )
        for kind in barred:
            found = b.op(f"and {lanes} {found}, {b.op(f'sub {lanes} {mask(kind)}, splat (i8 1)')}")
        flags = b.op(f"icmp ne {lanes} {found}, zeroinitializer")
        return b.op(f"bitcast <{BLOCK} x i1> {flags} to i64")

    b.jump(scan)
    b.block = scan
    bits, after = b.load("i64", left, FRAME), b.load("i64", next_block, FRAME)
    place = b.call("i64", "llvm.cttz.i64", f"i64 {bits}", "i1 true")
    row = b.op(f"add i64 {b.op(f'sub i64 {after}, {BLOCK}')}, {place}")
    found, b.block = b.fork(b.op(f"icmp ne i64 {bits}, 0"), usually=True)
    b.block, ended = b.fork(b.op(f"icmp slt i64 {after}, {b.fixed(Slot.ROWS)}"), usually=True)
    refill, matching = b.block, matches(after)
    b.store("i64", matching, left, FRAME)
    b.store("i64", b.op(f"add i64 {after}, {BLOCK}"), next_block, FRAME)
    b.jump(scan)
    b.block = found
    b.store("i64", b.op(f"and i64 {bits}, {b.op(f'sub i64 {bits}, 1')}"), left, FRAME)
    b.block = ended
    b.store("i64", "0", next_block, FRAME)
    is_another = b.held(b.meet([(found, known(True)), (ended, known(False))])).only
    b.scans.append(Scan(head, b.block, refill, row, after, matching, left))
    return is_another, row


def everyone(b: Builder) -> Value:
    """`for entity in world`."""
    inner = query(b).kind

    def item(at: str, turn: str) -> Value:
        return inner.item(at, turn)._replace(kind=INT)  # type: ignore[no-any-return]

    return Value(Walk(inner.seek, item, skips=inner.skips))
