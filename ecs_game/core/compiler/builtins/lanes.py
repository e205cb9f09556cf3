"""The inner loops of the spatial searches, in vector instructions. LLVM fits them to the CPU."""

import functools
import math
from typing import Any

from ecs_game.core.compiler import lanes, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, FIXED, ITEMS, STACK, operand
from ecs_game.core.compiler.builtins import lists, sequences, sorting
from ecs_game.core.compiler.builtins.table import form
from ecs_game.core.compiler.ir import Callee, Literal, Operand
from ecs_game.core.compiler.lanes import LANES, NOBODY, UNSURE
from ecs_game.core.compiler.types import FLOAT, INT, Type, Value, known

_REALS, _WHOLES, _FLAGS = (f"<{LANES} x {each}>" for each in ("double", "i64", "i1"))
_PAIR = "<2 x double>"
"""An x and a y."""
_PLACE = types.Struct(tuple, (FLOAT, FLOAT, INT))
_MOST_ALONG = 1 << 31
_HIDDEN = Literal(_REALS, math.nan)
"""Stands in a lane that is to be passed over, since no comparison holds for it."""
_TURNS_A_VECTOR = 2
"""What it counts for, in deciding whether a loop around it is worth sharing among threads."""
_MOST_RANKED = 256
"""Beyond so many, comparing all with all is slower than merging."""


def _numbers(b: Builder, given: Value, *kinds: Type) -> list[Operand] | None:
    """The items of a tuple, or one number, if they are of these types."""
    items = types.items_of(given) if sequences.is_display(given.type) else [given]
    held = list(map(b.held, items))
    return [each.parts[0] for each in held] if tuple(e.type for e in held) == kinds else None


def _are_lists(b: Builder, given: list[Value], *kinds: Type) -> bool:
    return len(given) == len(kinds) and all(
        lists.LIST(each.type) and sequences.item_type(b, each) == kind
        for each, kind in zip(given, kinds, strict=True)
    )


class _Points:
    def __init__(self, b: Builder, columns: list[Value]) -> None:
        self._b, self._data = b, [b.entry(each.only, 0, 1) for each in columns]
        xs, ys, ids = (b.length(each.only) for each in columns)
        self._last = b.sub(b.intrinsic("smin", b.intrinsic("smin", xs, ys), ids), LANES)

    def has_run(self, start: Operand, end: Operand) -> Operand:
        b = self._b
        is_inside = b.compare("sge", start, 0), b.compare("sle", end, self._last)
        return b.all_of(*is_inside, b.compare("sle", start, end))

    def has_lanes_at(self, *starts: Operand) -> Operand:
        b = self._b
        limit = b.intrinsic("smax", b.add(self._last, 1), 0)
        return b.all_of(*[b.compare("ult", each, limit) for each in starts])

    def at(self, place: Operand) -> list[Operand]:
        b, kinds = self._b, (_REALS, _REALS, _WHOLES)
        return [
            b.op("load", kind, b.offset(data, place), detail=ITEMS)
            for kind, data in zip(kinds, self._data, strict=True)
        ]


def _spread(b: Builder, number: Operand) -> Operand:
    return b.op("splat", f"<{LANES} x {number.type}>", number)


def _test(b: Builder, predicate: str, one: Operand, other: Operand) -> Operand:
    return b.op("fcmp" if one.type == _REALS else "icmp", _FLAGS, one, other, detail=predicate)


def _first_lanes(b: Builder, count: Operand) -> Operand:
    bits = b.sub(b.binary("shl", 1, b.intrinsic("umin", count, LANES)), 1)
    return b.op("bitcast", _FLAGS, b.op("trunc", f"i{LANES}", bits))


def _squared(b: Builder, dx: Operand, dy: Operand) -> Operand:
    return b.binary("fadd", b.binary("fmul", dx, dx), b.binary("fmul", dy, dy))


def _least(b: Builder, wholes: Operand) -> Operand:
    return b.call(Callee(f"llvm.vector.reduce.smin.v{LANES}i64", "i64", FIXED, None), wholes)


def _each_vector(b: Builder, start: Any, end: Operand, turn: Any, *initial: Any) -> list[Operand]:
    """`turn(place, *state)` at least once, so that an empty run takes the usual branch."""

    def whole_turn(_: Operand, place: Operand, *state: Operand) -> list[Operand]:
        following = b.add(place, LANES)
        b.charge(_TURNS_A_VECTOR)
        return [b.compare("slt", following, end), following, *turn(place, *state)]

    return b.repeat([Literal("i1", 1), start, *initial], lambda more, *_: more, whole_turn)[2:]


def _shortest(b: Builder, squares: Operand) -> Operand:
    """Floats that are not negative are in the order of their bits."""
    return b.op("bitcast", "double", _least(b, b.op("bitcast", _WHOLES, squares)))


def _cell_at(b: Builder, cells: list[Operand], x: Operand, y: Operand) -> list[Operand]:
    def along(place: Operand, origin: Operand, count: Operand) -> Operand:
        place = b.binary("fmul", b.binary("fsub", place, origin), cells[2])
        place = b.select(b.compare("ogt", place, 0.0), place, 0.0)
        last = b.op("sitofp", "double", b.sub(count, 1))
        return b.op("fptosi", "i64", b.select(b.compare("olt", place, last), place, last))

    return [along(x, cells[0], cells[3]), along(y, cells[1], cells[4])]


def _cells(b: Builder, given: Value) -> list[Operand] | None:
    if cells := _numbers(b, given, FLOAT, FLOAT, FLOAT, INT, INT):
        b.guard(b.all_of(*[b.compare("ult", b.sub(n, 1), _MOST_ALONG) for n in cells[3:]]))
    return cells


@form(lanes.cell_at)
def cell_at(b: Builder, function: Any, given: Value, x: Value, y: Value) -> Value | None:
    if not (
        (place := _numbers(b, types.struct(tuple, x, y), FLOAT, FLOAT))
        and (cells := _cells(b, given))
    ):
        return None
    return types.struct(tuple, *[Value(INT, (each,)) for each in _cell_at(b, cells, *place)])


@form(lanes.box_of, takes=(lists.LIST,))
def box_of(b: Builder, function: Any, places: Value) -> Value | None:
    if not _are_lists(b, [places], _PLACE):
        return None

    def turn(index: Operand, low: Operand, high: Operand) -> list[Operand]:
        place = b.op("load", _PAIR, b.entry(places.only, index, 3), detail=ITEMS)
        return [
            b.select(b.op("fcmp", "<2 x i1>", place, so_far, detail=beats), place, so_far)
            for so_far, beats in ((low, "olt"), (high, "ogt"))
        ]

    corners, nothing = b.stack(4), (Literal(_PAIR, math.inf), Literal(_PAIR, -math.inf))
    for word, corner in zip((0, 2), b.count(b.length(places.only), turn, *nothing), strict=True):
        b.store(corner, STACK, corners, word)
    limits = [b.load("double", STACK, corners, word) for word in (0, 2, 1, 3)]
    return types.struct(tuple, *[Value(FLOAT, (each,)) for each in limits])


@form(lanes.sort_into_cells, takes=(sequences.is_display,))
def sort_into_cells(
    b: Builder, function: Any, points: Value, starts: Value, places: Value, cells: Value
) -> Value | None:
    held, given = [*types.items_of(points), starts, places], _cells(b, cells)
    if not (given and _are_lists(b, held, FLOAT, FLOAT, INT, INT, _PLACE)):
        return None
    columns, count, slots = given[3], b.length(places.only), b.add(b.mul(*given[3:]), 1)
    for each, needed in zip(held, (count, count, count, slots), strict=False):
        b.guard(b.compare("sge", b.length(each.only), needed))
    b.guard(b.compare("ne", starts.only, held[2].only))
    b.effect()
    b.charge(count)
    b.make_room(room := b.slot(b.program.buffer()), count, 1)
    *targets, tallies, source = (b.entry(each.only, 0, 1) for each in held)
    homes = b.entry(room, 0, 1)

    def add_to(cell: Operand, more: Operand | int) -> Operand:
        b.store(total := b.add(b.load("i64", ITEMS, tallies, cell), more), ITEMS, tallies, cell)
        return total

    def find_home(index: Operand) -> None:
        x, y = (b.load("double", ITEMS, b.offset(source, index, 24), word) for word in (0, 1))
        column, line = _cell_at(b, given, x, y)
        b.store(b.add(b.mul(line, columns), column), ITEMS, homes, index)

    def move_in(turn: Operand) -> None:
        index = b.sub(b.sub(count, 1), turn)
        place = add_to(b.load("i64", ITEMS, homes, index), -1)
        for word, target in enumerate(targets):
            b.store(b.load("i64", ITEMS, b.offset(source, index, 24), word), ITEMS, target, place)

    b.count(slots, lambda cell: b.store(0, ITEMS, tallies, cell))
    b.count(count, find_home)
    b.count(count, lambda index: add_to(b.load("i64", ITEMS, homes, index), 1))
    b.count(slots, lambda cell, before: [add_to(cell, before)], 0)
    b.count(count, move_in)
    return known(None)


@form(lanes.nearest_in_window, takes=(sequences.is_display,))
def nearest_in_window(
    b: Builder, function: Any, points: Value, table: Value, *others: Value
) -> Value | None:
    """It has no branch but its guards, so the CPU works on several seekers at once."""
    columns, shapes = types.items_of(points), ((INT, INT), _PLACE.items, (FLOAT,))
    given = [_numbers(b, each, *kinds) or [] for each, kinds in zip(others, shapes, strict=True)]
    if not (all(given) and _are_lists(b, [*columns, table], FLOAT, FLOAT, INT, INT)):
        return None
    (first, step), seeker, (ceiling,) = given
    held, (x, y, own) = _Points(b, columns), [_spread(b, each) for each in seeker]
    firsts = b.intrinsic("smax", b.sub(b.length(table.only), b.add(b.mul(step, 2), 3)), 0)
    b.guard(b.all_of(b.compare("ult", step, _MOST_ALONG), b.compare("ult", first, firsts)))
    cells = [b.entry(table.only, b.add(first, b.mul(step, line)), 1) for line in range(3)]
    starts = [b.load("i64", ITEMS, cell) for cell in cells]
    b.guard(held.has_lanes_at(*starts))
    b.charge(_TURNS_A_VECTOR * len(starts))
    squares, lengths, low = [], [], operand(Literal(_REALS, math.inf))
    for cell, start in zip(cells, starts, strict=True):
        xs, ys, ids = held.at(start)
        squared = _squared(b, b.binary("fsub", xs, x), b.binary("fsub", ys, y))
        squares.append(squared := b.select(_test(b, "ne", ids, own), squared, _HIDDEN))
        low = b.select(_test(b, "olt", squared, low), squared, low)
        lengths.append(b.sub(b.load("i64", ITEMS, cell, 3), start))
    least, hits = _shortest(b, low), operand(0)
    for line, each in enumerate(squares):
        bits = b.op("bitcast", f"i{LANES}", _test(b, "oeq", each, _spread(b, least)))
        hits = b.binary("or", hits, b.binary("shl", b.op("zext", "i64", bits), line * LANES))
    lane, run = b.intrinsic("cttz", hits, FALSE), operand(starts[0])
    for line in 1, 2:
        run = b.select(b.compare("uge", lane, line * LANES), starts[line], run)
    place = b.add(run, b.binary("and", lane, LANES - 1))
    is_sure = b.all_of(
        b.compare("olt", least, ceiling),
        b.compare("eq", b.intrinsic("ctpop", hits), 1),
        b.compare("sle", functools.reduce(functools.partial(b.intrinsic, "smax"), lengths), LANES),
    )
    found = b.load("i64", ITEMS, b.entry(columns[2].only, place, 1))
    return Value(INT, (b.select(is_sure, found, UNSURE),))


@form(lanes.nearest_in_runs, takes=(sequences.is_display,))
def nearest_in_runs(
    b: Builder, function: Any, points: Value, starts: Value, *others: Value
) -> Value | None:
    columns, shapes = types.items_of(points), ((INT,) * 4, (FLOAT, FLOAT, INT), (FLOAT,), (INT,))
    given = [_numbers(b, each, *kinds) or [] for each, kinds in zip(others, shapes, strict=True)]
    if not (all(given) and _are_lists(b, [*columns, starts], FLOAT, FLOAT, INT, INT)):
        return None
    (first, span, step, count), seeker, (ceiling,), (patience,) = given
    b.guard(b.compare("sge", b.op("bitcast", "i64", ceiling), 0))
    b.guard(b.compare("ord", ceiling, ceiling))
    held, (x, y, own) = _Points(b, columns), [_spread(b, each) for each in seeker]
    nobody = Literal(_WHOLES, NOBODY)

    def run(index: Operand, slot: Operand, left: Operand, *best: Operand) -> list[Operand]:
        slots = slot, b.add(slot, span)
        b.guard(b.all_of(*[b.compare("ult", each, b.length(starts.only)) for each in slots]))
        start, stop = (b.load("i64", ITEMS, b.entry(starts.only, each, 1)) for each in slots)
        b.guard(held.has_run(start, stop))
        left = b.sub(left, b.add(b.sub(stop, start), LANES))
        end = b.select(b.compare("slt", left, 0), start, stop)

        def turn(place: Operand, least: Operand, found: Operand) -> list[Operand]:
            xs, ys, ids = held.at(place)
            squared = _squared(b, b.binary("fsub", xs, x), b.binary("fsub", ys, y))
            counts = b.all_of(_test(b, "ne", ids, own), _first_lanes(b, b.sub(end, place)))
            squared = b.select(counts, squared, _HIDDEN)
            is_nearer = _test(b, "olt", squared, least)
            tied = b.select(_test(b, "oeq", squared, least), b.intrinsic("smin", ids, found), found)
            return [b.select(is_nearer, squared, least), b.select(is_nearer, ids, tied)]

        return [b.add(index, 1), b.add(slot, step), left, *_each_vector(b, start, end, turn, *best)]

    def goes_on(index: Operand, _: Operand, left: Operand, *best: Operand) -> Operand:
        return b.all_of(b.compare("slt", index, count), b.compare("sge", left, 0))

    b.guard(b.compare("sge", patience, 0))
    initial = [0, first, patience, _spread(b, ceiling), nobody]
    _, _, left, squares, ids = b.repeat(initial, goes_on, run)
    least = _shortest(b, squares)
    oldest = _least(b, b.select(_test(b, "oeq", squares, _spread(b, least)), ids, nobody))
    return types.struct(tuple, Value(FLOAT, (least,)), Value(INT, (oldest,)), Value(INT, (left,)))


@form(lanes.gather_within, takes=(lists.LIST, sequences.is_display))
def gather_within(
    b: Builder, function: Any, found: Value, points: Value, *others: Value
) -> Value | None:
    columns, shapes = types.items_of(points), ((INT,) * 2, (FLOAT,) * 3, (FLOAT,) * 2)
    given = [_numbers(b, each, *kinds) or [] for each, kinds in zip(others, shapes, strict=True)]
    if not (all(given) and _are_lists(b, columns, FLOAT, FLOAT, INT)):
        return None
    if b.facts.hold(found.type.site, "item", INT) != INT:
        return None
    (start, end), size = given[0], b.length(found.only)
    x, y, most, width, height = (_spread(b, each) for each in (*given[1], *given[2]))
    b.guard(_Points(b, columns).has_run(start, end))
    b.effect()
    b.make_room(found.only, b.add(size, b.add(b.sub(end, start), LANES)), 1)
    held, kept = _Points(b, columns), b.entry(found.only, 0, 1)

    def gap(places: Operand, own: Operand, length: Operand) -> Operand:
        direct = b.intrinsic("fabs", b.binary("fsub", places, own))
        around = b.binary("fsub", length, direct)
        return b.select(_test(b, "olt", around, direct), around, direct)

    def turn(place: Operand, size: Operand) -> list[Operand]:
        xs, ys, ids = held.at(place)
        squared = _squared(b, gap(xs, x, width), gap(ys, y, height))
        hits = b.all_of(_test(b, "ole", squared, most), _first_lanes(b, b.sub(end, place)))
        packed = b.intrinsic("experimental.vector.compress", ids, hits, ids)
        b.op("store", "void", b.offset(kept, size), packed, detail=ITEMS)
        bits = b.op("zext", "i64", b.op("bitcast", f"i{LANES}", hits))
        return [b.add(size, b.intrinsic("ctpop", bits))]

    lists.resize(b, found, *_each_vector(b, start, end, turn, size))
    return known(None)


@form(lanes.sort_few, takes=(lists.LIST,))
def sort_few(b: Builder, function: Any, ids: Value) -> Value | None:
    """Each id goes to the place that is the count of those before it."""
    if b.facts.held(ids.type.site, "item") != INT:
        return sorting.sort(b, function, ids)
    size, room = b.length(ids.only), b.slot(b.program.buffer())

    def rank() -> None:
        b.effect()
        b.make_room(room, b.add(size, LANES), 1)
        items, copy = b.entry(ids.only, 0, 1), b.entry(room, 0, 1)
        b.count(size, lambda n: b.store(b.load("i64", ITEMS, items, n), ITEMS, copy, n))
        b.op("store", "void", b.offset(copy, size), Literal(_WHOLES, NOBODY), detail=ITEMS)

        def place_all(first: Operand) -> list[Operand]:
            own = b.op("load", _WHOLES, b.offset(copy, first), detail=ITEMS)
            steps = b.call(Callee("llvm.stepvector", _WHOLES, None, None))
            places = b.add(_spread(b, first), steps)

            def count(index: Operand, ranks: Operand) -> list[Operand]:
                other = _spread(b, b.load("i64", ITEMS, copy, index))
                is_earlier = _test(b, "slt", _spread(b, index), places)
                tied = b.all_of(_test(b, "eq", other, own), is_earlier)
                before = b.any_of(_test(b, "slt", other, own), tied)
                return [b.sub(ranks, b.op("sext", _WHOLES, before))]

            ranks = b.stack(LANES)
            b.store(b.count(size, count, Literal(_WHOLES, 0))[0], ITEMS, ranks)

            def put(lane: Operand) -> None:
                item = b.load("i64", ITEMS, copy, b.add(first, lane))
                b.store(item, ITEMS, items, b.load("i64", ITEMS, ranks, lane))

            b.count(b.intrinsic("smin", b.sub(size, first), LANES), put)
            return []

        _each_vector(b, 0, size, place_all)

    is_short = b.compare("sle", size, _MOST_RANKED)
    b.if_else(is_short, rank, lambda: sorting.sort(b, function, ids), True)
    return known(None)
