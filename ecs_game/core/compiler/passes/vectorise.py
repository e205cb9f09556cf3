"""A second copy of a query's loop, which takes several rows at a time in vector instructions.

It follows every branch at once, with a flag for each row, and keeps only the ways through the body
that do arithmetic on the row's own columns. If some row would take another way, such as to send an
event or to fail a guard, nothing has been stored yet, and the ordinary loop takes over.
"""

import contextlib
from typing import Any

from ecs_game.core.compiler.builder.emitter import BUDGET, FRAME, STACK, Emitter
from ecs_game.core.compiler.ir import (
    Block,
    Edge,
    Function,
    Literal,
    Op,
    Operand,
    Scan,
    reverse_postorder,
)
from ecs_game.core.compiler.passes.graph import latches_of
from ecs_game.core.storage.table import BLOCK

LANES = 8
_WORTH_IT = BLOCK // 4
"""With fewer rows of a block matching, the ordinary loop is quicker."""

# These cannot trap, whatever is in the lanes that do not count.
_HARMLESS = {"add", "sub", "mul", "and", "or", "xor", "fadd", "fsub", "fmul", "fdiv", "fneg"}
_HARMLESS |= {"icmp", "fcmp", "select", "zext", "sext", "trunc", "sitofp", "bitcast"}
_HARMLESS |= {"add_overflows", "sub_overflows", "mul_overflows"}
_MAY_BE_POISON = {"fptosi", "shl", "ashr", "lshr"}
_INTRINSICS = {
    f"llvm.{name}"
    for name in [
        "fabs",
        "sqrt",
        "copysign",
        "floor",
        "ceil",
        "rint",
        "fma",
        "smin",
        "smax",
        "umin",
        "umax",
    ]
}


class _NarrowError(Exception):
    """A block has no wide form."""


def wide(type: str) -> str:
    return f"<{LANES} x {type}>"


_NO_ROWS, _ALL_ROWS = Literal(wide("i1"), 0), Literal(wide("i1"), 1)


def vectorise(function: Function) -> None:
    reachable = set(function.blocks())
    for scan in function.scans:
        if scan.body in reachable and not _carries_values(scan):
            _vectorise(function, scan)


def _carries_values(scan: Scan) -> bool:
    """Whether a turn needs anything from the one before, beyond the place in the query."""
    return any(param not in (scan.bits, scan.end) for param in scan.head.params)


def _vectorise(function: Function, scan: Scan) -> None:
    order = reverse_postorder(scan.body, scan.head)
    inner_heads = latches_of(order)
    inside = {
        op for block in (*order, scan.refill.edges[0].block) for op in (*block.params, *block.ops)
    }
    trial = _Body(
        Emitter(Function("trial", "i64")), scan, Literal("i64", 0), inside, {*order, scan.head}
    )
    possible = [block for block in order if block not in inner_heads and trial.follow(block)]
    useful = {scan.head}
    for block in reversed(possible):
        if any(edge.block in useful for edge in block.edges):
            useful.add(block)
    if scan.body in useful:
        _write_loop(scan, [block for block in possible if block in useful], inside, useful)


def _write_loop(scan: Scan, blocks: list[Block], inside: set[Op], useful: set[Block]) -> None:
    b = Emitter(Function("unused", "i64"))
    matches, end = scan.refill.edges[0].arguments

    def back(left: Operand) -> Edge:
        """By the loop's head, whose checkpoint must not be from before the rows just stored."""
        return Edge(scan.head, *[left if each is scan.bits else end for each in scan.head.params])

    b.block, start = scan.refill, Block()
    place, first = start.param("i64"), b.sub(end, BLOCK)
    is_full = b.compare("uge", b.intrinsic("ctpop", matches), _WORTH_IT)
    b.branch(is_full, Edge(start, Literal("i64", 0)), scan.refill.edges[0])
    b.block = start
    rest = b.binary("lshr", matches, place)
    body = _Body(b, scan, b.add(first, place), inside, useful)
    for block in blocks:
        body.follow(block)
    active = b.op("bitcast", wide("i1"), b.op("trunc", f"i{LANES}", rest))
    strays = b.op("bitcast", f"i{LANES}", b.binary("and", active, body.strays))
    b.branch(
        b.compare("eq", strays, 0),
        Edge(onward := Block()),
        back(b.binary("shl", rest, place)),
        True,
    )
    b.block = onward
    body.store(active)
    following = b.add(place, LANES)
    b.branch(
        b.compare("ult", following, BLOCK),
        Edge(start, following),
        back(Literal("i64", 0)),
        True,
    )


class _Body:
    """Writes the wide form of one block after another, with no branches."""

    def __init__(
        self, b: Emitter, scan: Scan, first_row: Operand, inside: set[Op], useful: set[Block]
    ) -> None:
        self._b, self._scan, self._first_row = b, scan, first_row
        self._inside, self._useful = inside, useful
        self.strays: Operand = _NO_ROWS
        """The rows that have left the useful blocks."""
        self._values: dict[Operand, Operand] = {}
        """A vector for each value, or one number if it is the same for all rows."""
        self._cells: dict[Operand, tuple[Operand, int]] = {}
        """For each address that is in this row of a column: the column, and an item's size."""
        self._held: dict[tuple[Operand, int], Operand] = {}
        """What each column would hold by now."""
        self._written: dict[tuple[Operand, int], tuple[Operand, str]] = {}
        """What each that has been written held at first, and its region."""
        self._ways: dict[Block, list[tuple[Operand, Edge]]] = {
            scan.body: [(_ALL_ROWS, Edge(scan.body))]
        }

    def follow(self, block: Block) -> bool:
        """False if no row gets here, or it cannot be widened. No row then goes on from it."""
        if not (ways := self._ways.get(block)):
            return False
        here = ways[0][0]
        for rows, _ in ways[1:]:
            here = self._b.binary("or", here, rows)
        for index, param in enumerate(block.params):
            self._define(param, self._merge, [(rows, edge.arguments[index]) for rows, edge in ways])
        try:
            for op in block.ops:
                if op.writes:
                    self._store(op, here)
                elif op is not self._scan.row:
                    self._define(op, self._translate, op)
            self._leave(block, here)
        except _NarrowError:
            return False
        return True

    def _define(self, op: Op, make: Any, source: Any) -> None:
        """A value that has no wide form matters only if something needs it."""
        with contextlib.suppress(_NarrowError):
            self._values[op] = make(source)

    def _leave(self, block: Block, here: Operand) -> None:
        b, ways = self._b, [(here, edge) for edge in block.edges]
        if len(ways) == 2:
            yes = b.binary("and", here, self._vector(block.operand))
            ways = [(yes, block.edges[0]), (b.binary("xor", here, yes), block.edges[1])]
        for rows, edge in ways:
            if edge.block not in self._useful:
                self.strays = b.binary("or", self.strays, rows)
        # A stray may be followed on, as nothing is stored if there is one.
        kept = [way for way in ways if way[1].block in self._useful]
        for rows, edge in kept:
            self._ways.setdefault(edge.block, []).append((rows if kept[1:] else here, edge))

    def store(self, active: Operand) -> None:
        for cell, (before, region) in self._written.items():
            values = self._where(active, self._held[cell], before)
            self._b.op(
                "store",
                "void",
                self._b.offset(cell[0], self._first_row, cell[1]),
                values,
                detail=region,
            )

    def _merge(self, ways: list[tuple[Operand, Operand]]) -> Operand:
        merged = self._vector(ways[0][1])
        for rows, value in ways[1:]:
            merged = self._where(rows, self._vector(value), merged)
        return merged

    def _store(self, op: Op, here: Operand) -> None:
        if op.writes == BUDGET:
            return  # The whole block of rows has been charged for.
        if op.opcode != "store" or (cell := self._cells.get(op.arguments[0])) is None:
            raise _NarrowError
        value = self._vector(op.arguments[1])
        self._written.setdefault(
            cell, (self._column(cell, op.arguments[1].type, op.detail), op.detail)
        )
        self._held[cell] = self._where(here, value, self._held[cell])

    def _translate(self, op: Op) -> Operand:
        b, first = self._b, op.arguments[0] if op.arguments else None
        if (
            op.opcode == "offset"
            and op.arguments[1] is self._scan.row
            and first not in self._inside
        ):
            self._cells[op] = op.arguments[0], op.detail
            raise _NarrowError
        if op.opcode == "load" and first in self._cells:
            return self._column(self._cells[first], op.type, op.detail)
        is_in_the_frame = op.opcode == "load" and op.detail in (FRAME, STACK, BUDGET)
        is_pure = op.opcode in _HARMLESS | _MAY_BE_POISON or (
            op.opcode == "call" and op.detail.name in _INTRINSICS
        )
        given = list(map(self._value, op.arguments))
        if all("<" not in each.type for each in given) and (
            is_pure or is_in_the_frame or op.opcode == "offset"
        ):
            made = b.op(op.opcode, op.type, *given, detail=op.detail)
        elif is_pure:
            detail = op.detail._replace(result=wide(op.type)) if op.opcode == "call" else op.detail
            made = b.op(op.opcode, wide(op.type), *map(self._vector, op.arguments), detail=detail)
        else:
            raise _NarrowError
        return b.op("freeze", made.type, made) if op.opcode in _MAY_BE_POISON else made

    def _value(self, value: Operand) -> Operand:
        if value in self._inside and value not in self._values:
            raise _NarrowError
        return self._values[value] if value in self._inside else value

    def _vector(self, value: Any) -> Operand:
        if "<" in (found := self._value(value)).type:
            return found
        if found.type in ("ptr", "object"):
            raise _NarrowError
        return (
            Literal(wide(found.type), found.value)
            if isinstance(found, Literal)
            else self._b.op("splat", wide(found.type), found)
        )

    def _where(self, rows: Operand, yes: Operand, no: Operand) -> Operand:
        return yes if rows == _ALL_ROWS else self._b.op("select", yes.type, rows, yes, no)

    def _column(self, cell: tuple[Operand, int], type: str, region: str) -> Operand:
        if cell not in self._held:
            address = self._b.offset(cell[0], self._first_row, cell[1])
            self._held[cell] = self._b.op("load", wide(type), address, detail=region)
        return self._held[cell]
