"""A second copy of a query's loop, which takes four rows at a time in vector instructions.

It follows every branch at once, with a flag for each row, and keeps only the ways through the body
that do arithmetic on the row's own columns. If some row would take another way, such as to send an
event or to fail a check, nothing has been stored yet, and the ordinary loop takes over.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from ecs_game.core.compiler.lowering.assembly import FRAME, Assembly, Block
from ecs_game.core.storage.table import BLOCK

_LANES = 4
_FLAGS = f"<{_LANES} x i1>"
_NONE, _ALL = "zeroinitializer", "splat (i1 true)"
_WORTH_IT = BLOCK // 4
"""With fewer rows of a block matching, the ordinary loop is quicker."""

_OPERAND = r"%v\d+|0x\w+|-?\d[\d.]*|true|false"
_TYPED = re.compile(rf"(?<![.\w])(i1|i8|i32|i64|double)\b(?: ({_OPERAND})(?:, ({_OPERAND}))?)?")
# These cannot trap, whatever is in the lanes that do not count.
_HARMLESS = re.compile(
    r"(f?add|f?sub|f?mul|fdiv|fneg|and|or|xor|[if]cmp|select|sitofp|zext|trunc) |"
    r"call [^@]*@llvm\.(fabs|sqrt|copysign|floor|ceil|trunc|s(add|sub|mul)\.with\.overflow)\."
)
_ADDRESS = re.compile(r"getelementptr inbounds (\w+), ptr (%\w+), i64 (\S+)")
_LOAD = re.compile(r"load (i\d+|double), ptr (%\w+)")
_STORE = re.compile(r"store (\w+) (\S+), ptr (%\w+)")
_CHOICE = re.compile(r"br i1 (\S+), label (%b\d+), label (%b\d+)")


@dataclass
class Scan:
    """The parts of a loop over a query."""

    head: Block
    """Where each turn begins."""
    test: Block
    """It ends by going into the body, if there is another row."""
    refill: Block
    """It has just found which rows of the next block match."""
    row: str
    first_row: str
    matches: str
    left: str
    """The address of the bits of those rows that the ordinary loop is still to take."""


class _NarrowError(Exception):
    """This instruction has no wide form."""


def widen(b: Assembly, scan: Scan) -> None:
    """Add the wide copy, if it has any way through the body. The function must be whole."""
    blocks = {block.label: block for block in b.blocks}
    if not (into := _CHOICE.match(scan.test.end)) or _carries_values(b, scan.head):
        return
    order = _in_order(blocks, blocks[into[2]], scan.head)
    trial = _Body(Assembly(), scan.row, "0", set(blocks))
    possible = [block for block in order if trial.follow(block, block is order[0])]
    useful = {scan.head.label}
    for block in reversed(possible):
        if useful.intersection(_successors(block)):
            useful.add(block.label)
    if order and order[0].label in useful:
        _write_loop(b, scan, [block for block in possible if block.label in useful], useful)


def _carries_values(b: Assembly, head: Block) -> bool:
    """Whether a turn needs anything from the one before. Every loop counts its place and turns."""
    if len(head.phis) != 2:
        return True
    turns = re.compile(head.phis[1].partition(" ")[0] + r"\b")
    text = "\n".join(line for block in b.blocks for line in (*block.phis, *block.lines, block.end))
    # Where it is defined, and where 1 is added to it.
    return len(turns.findall(text)) > 2


def _successors(block: Block) -> list[str]:
    return re.findall(r"%b\d+", block.end)


def _in_order(blocks: dict[str, Block], first: Block, head: Block) -> list[Block]:
    """Each block after all that lead to it. The heads of inner loops are left out."""
    order: list[Block] = []
    seen, pending = {head, first}, [(first, iter(_successors(first)))]
    starts_a_loop = set()
    while pending:
        following = blocks.get(next(pending[-1][1], ""))
        if following is None:
            order.append(pending.pop()[0])
        elif following not in seen:
            seen.add(following)
            pending.append((following, iter(_successors(following))))
        elif following.phis and any(following is each for each, _ in pending):
            starts_a_loop.add(following)
    return [block for block in reversed(order) if block not in starts_a_loop]


def _write_loop(b: Assembly, scan: Scan, blocks: list[Block], useful: set[str]) -> None:
    back_to_the_scan, b.block = scan.refill.end, scan.refill
    count = b.call("i64", "llvm.ctpop.i64", f"i64 {scan.matches}")
    start, too_few = b.fork(b.op(f"icmp uge i64 {count}, {_WORTH_IT}"))
    b.block, place = start, b.name()
    rest = b.op(f"lshr i64 {scan.matches}, {place}")
    body = _Body(b, scan.row, b.op(f"add i64 {scan.first_row}, {place}"), useful)
    for block in blocks:
        body.follow(block, block is blocks[0])
    own_bits = b.op(f"and {_wide('i64')} {body.spread('i64', rest)}, {_lanes(lambda n: 1 << n)}")
    active = b.op(f"icmp ne {_wide('i64')} {own_bits}, {_NONE}")
    strays = b.op(f"bitcast {_FLAGS} {b.op(f'and {_FLAGS} {active}, {body.strays}')} to i{_LANES}")
    b.block, given_up = b.fork(b.op(f"icmp eq i{_LANES} {strays}, 0"), usually=True)
    body.store(active)
    following = b.op(f"add i64 {place}, {_LANES}")
    again, done = b.fork(b.op(f"icmp ult i64 {following}, {BLOCK}"), usually=True)
    again.end = f"br label {start.label}"
    b.phi(start, "i64", [(scan.refill, "0"), (again, following)], place)
    b.block = given_up
    b.store("i64", b.op(f"shl i64 {rest}, {place}"), scan.left, FRAME)
    b.block = done
    b.store("i64", "0", scan.left, FRAME)
    too_few.end = given_up.end = done.end = back_to_the_scan


def _wide(part: str) -> str:
    return f"<{_LANES} x {part}>"


def _lanes(number: Callable[[int], int]) -> str:
    return f"<{', '.join(f'i64 {number(lane)}' for lane in range(_LANES))}>"


class _Body:
    """Writes the wide form of one block after another, with no branches."""

    def __init__(self, b: Assembly, row: str, first_row: str, useful: set[str]) -> None:
        self._b, self._row, self._first_row, self._useful = b, row, first_row, useful
        self.strays = _NONE
        """The rows that have left the useful blocks. They may be followed on, as none is stored."""
        self._values: dict[str, str] = {}
        self._in_frame = {"%frame": "%frame"}
        self._cells: dict[str, tuple[str, str]] = {}
        """For each address that is in this row of a column: the type, and the column."""
        self._held: dict[tuple[str, str], str] = {}
        """What each column would hold by now."""
        self._written: dict[tuple[str, str], str] = {}
        """What each that has been written held at first."""
        self._ways: dict[str, dict[str, str]] = {}
        """For each block, the rows that come to it from each other block."""
        rows = self.spread("i64", first_row)
        self._values[row] = b.op(f"add {_wide('i64')} {rows}, {_lanes(int)}")

    def follow(self, block: Block, is_first: bool) -> bool:
        """False if no row gets here, or it cannot be widened. No row then goes on from it."""
        if not (is_first or block.label in self._ways):
            return False
        b, here = self._b, _ALL if is_first else self._reaching(block)
        try:
            for line in block.phis:
                self._merge(block, line)
            for line in block.lines:
                self._translate(line, here)
        except _NarrowError:
            return False
        if choice := _CHOICE.match(block.end):
            test = self._operand("i1", choice[1])
            yes = b.op(f"and {_FLAGS} {here}, {test}")
            ways = {choice[2]: yes, choice[3]: b.op(f"xor {_FLAGS} {here}, {yes}")}
            for label in ways.keys() - self._useful:
                self.strays = b.op(f"or {_FLAGS} {self.strays}, {ways.pop(label)}")
                ways = dict.fromkeys(ways, here)
        else:
            ways = dict.fromkeys(_successors(block), here)
        for label, rows in ways.items():
            self._ways.setdefault(label, {})[block.label] = rows
        return True

    def _reaching(self, block: Block) -> str:
        rows, *others = self._ways[block.label].values()
        for other in others:
            rows = self._b.op(f"or {_FLAGS} {rows}, {other}")
        return rows

    def store(self, active: str) -> None:
        for (part, column), before in self._written.items():
            address = self._b.offset(column, self._first_row, part)
            values = self._where(active, part, self._held[part, column], before)
            self._b.block.lines.append(f"store {_wide(part)} {values}, ptr {address}, align 1")

    def _merge(self, block: Block, line: str) -> None:
        name, _, _, part, _ = line.split(" ", 4)
        if part == "ptr":
            raise _NarrowError
        merged, ways = _NONE, self._ways.get(block.label, {})
        for value, label in re.findall(r"\[(\S+), (%b\d+)\]", line):
            if label in ways:
                merged = self._where(ways[label], part, self._operand(part, value), merged)
        self._values[name] = merged

    def _translate(self, line: str, here: str) -> None:
        b, (name, _, instruction) = self._b, line.partition(" = ")
        if (store := _STORE.match(line)) and (cell := self._cells.get(store[3])):
            value = self._operand(store[1], store[2])
            self._written.setdefault(cell, self._column(cell))
            self._held[cell] = self._where(here, store[1], value, self._held[cell])
        elif address := _ADDRESS.match(instruction):
            part, base, index = address.groups()
            if index == self._row:
                self._cells[name] = part, base
            elif base in self._in_frame and index.isdigit():
                self._in_frame[name] = b.offset(self._in_frame[base], index)
        elif (load := _LOAD.match(instruction)) and load[2] in self._cells:
            self._values[name] = self._column(self._cells[load[2]])
        elif load and load[2] in self._in_frame:
            self._values[name] = self.spread(
                load[1], b.load(load[1], self._in_frame[load[2]], FRAME)
            )
        elif found := re.match(r"extractvalue \{i64, i1\} (\S+), (\d)", instruction):
            pair = f"{{{_wide('i64')}, {_FLAGS}}}"
            self._values[name] = b.op(f"extractvalue {pair} {self._values[found[1]]}, {found[2]}")
        elif _HARMLESS.match(instruction) and "ptr" not in instruction:
            wide = _TYPED.sub(self._widened, instruction)
            if call := re.match(r"call (.*) @(\S+)\.(\w+)\((.*)\)", wide):
                function = f"{call[2]}.v{_LANES}{call[3]}"
                self._values[name] = b.call(call[1], function, *call[4].split(", "))
            else:
                self._values[name] = b.op(wide)
        else:
            raise _NarrowError

    def _widened(self, typed: re.Match[str]) -> str:
        part, *operands = filter(None, typed.groups())
        return f"{_wide(part)} {', '.join(self._operand(part, each) for each in operands)}".strip()

    def _operand(self, part: str, value: str) -> str:
        return self._values.get(value) or self.spread(part, value)

    def spread(self, part: str, value: str) -> str:
        """A value that is the same for every row."""
        b, wide = self._b, _wide(part)
        one = b.op(f"insertelement {wide} poison, {part} {value}, i64 0")
        return b.op(f"shufflevector {wide} {one}, {wide} poison, {_wide('i32')} {_NONE}")

    def _where(self, rows: str, part: str, yes: str, no: str) -> str:
        return self._b.op(f"select {_FLAGS} {rows}, {_wide(part)} {yes}, {_wide(part)} {no}")

    def _column(self, cell: tuple[str, str]) -> str:
        if cell not in self._held:
            part, column = cell
            address = self._b.offset(column, self._first_row, part)
            self._held[cell] = self._b.op(f"load {_wide(part)}, ptr {address}, align 1")
        return self._held[cell]
