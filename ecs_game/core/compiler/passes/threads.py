"""Sharing a long loop among threads, where its turns cannot meet.

That is a loop over a query or a count, with a loop or a search inside it, which carries nothing
from turn to turn and writes only to the turn's own row, or own place in a list. The threads run a
copy that has only such ways through the body. If a turn would take another, such as to send an
event, to `break` or to fail a guard, what was written from there on is put back, and the loop goes
on alone.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import TURNS_BETWEEN_POLLS
from ecs_game.core.compiler.builder.emitter import (
    ARRAYS,
    BUDGET,
    FALSE,
    ITEMS,
    LOCALS,
    STACK,
    TRUE,
    Emitter,
)
from ecs_game.core.compiler.builder.threads import CHUNK, FAILED
from ecs_game.core.compiler.ir import Block, Edge, Function, Literal, Op, Operand, operands_in
from ecs_game.core.compiler.passes.graph import loops_of, path_of, reached, sources_of
from ecs_game.core.compiler.program import DATA, LENGTH, Slot

WORTH_IT = 60_000
"""Turns, of inner loops too, that take longer than starting a thread does."""
_OPS_A_TURN = 64
"""A long body counts as one more turn for so many operations, of which it runs a few."""
_MOST_TURNS = 1 << 17
_NEVER = 1 << 62


class _Loop(NamedTuple):
    head: Block
    position: Op
    """The head's parameter that says how far the loop has got. A query's other one is its bits."""
    test: Op
    """Whether the position is short of the limit."""
    turn: Op


class _Output(NamedTuple):
    """A column's address or a list's header, and the bytes that each turn has there."""

    region: str
    source: Operand
    size: int


def share_among_threads(function: Function) -> None:
    blocks, taken = function.blocks(), set[Block]()
    loops, sources = loops_of(blocks), sources_of(blocks)
    for head, members in loops.items():
        if head in taken or not (loop := _recognise(function, head, members)):
            continue
        body = _Body(loop, [block for block in blocks if block in members])
        steps = {each.refill.edges[0].block for each in function.scans if each.head is head}
        is_nested = loops_of(body.blocks).keys() - {head, *steps}
        # A turn pays for itself, and a query for its blocks. A fast form may pay for a long task.
        charges = sum(op.writes == BUDGET for op in body.ops())
        is_long = is_nested or charges > 1 + len(steps)
        # With no charges, as in a fast form's own loops, there would be no telling if it pays.
        if body.outputs and is_long and charges:
            taken |= members
            _offer(function, body, [each for each in sources[head] if each not in members])


def _recognise(function: Function, head: Block, members: set[Block]) -> _Loop | None:
    for scan in function.scans:
        if scan.head is head and set(head.params) == {scan.bits, scan.end}:
            end = scan.refill.edges[0].block.params[1]
            tests = (op for b in members for op in b.ops if op.detail == "slt")
            return _Loop(head, scan.end, next(t for t in tests if t.arguments[0] is end), scan.row)
    if len(head.params) != 1 or any(op.writes for op in head.ops):
        return None
    (count,) = head.params
    back = [e.arguments[0] for block in members for e in block.edges if e.block is head]
    step = "add", (count, Literal("i64", 1))
    tests = (op for op in head.ops if op.detail == "slt" and op.arguments[0] is count)
    if all(isinstance(each, Op) and (each.opcode, each.arguments) == step for each in back):
        for test in tests:
            if not _depends(test.arguments[1], count, head):
                return _Loop(head, count, test, count)
    return None


def _depends(value: Operand, on: Op, block: Block) -> bool:
    is_here = isinstance(value, Op) and value in block.ops
    return value is on or (is_here and any(_depends(v, on, block) for v in value.arguments))  # type: ignore[union-attr]


class _Body:
    """The blocks of a loop that threads can run, and what those write."""

    def __init__(self, loop: _Loop, members: list[Block]) -> None:
        self.loop = loop
        self.inside = {op for block in members for op in (*block.params, *block.ops)}
        self.blocks = members
        self._keep(self._is_harmless)
        self.outputs = list(dict.fromkeys(filter(None, map(self.output_of, self.ops()))))
        self._keep(self._is_unaffected)
        if loop.test not in self.ops() or any("<" in each.type for each in self.captured()):
            self.outputs = []

    def ops(self) -> Iterator[Op]:
        return (op for block in self.blocks for op in block.ops)

    def captured(self) -> list[Op]:
        used = (each for block in self.blocks for each in operands_in(block))
        return [v for v in dict.fromkeys(used) if isinstance(v, Op) and v not in self.inside]

    def _keep(self, is_fit: Callable[[Op], bool]) -> None:
        """Only blocks that are fit, and on a way round the loop through such blocks."""
        head, fit = self.loop.head, [b for b in self.blocks if all(map(is_fit, b.ops))]
        sources = sources_of(fit)
        if head in sources:
            targets = {b: [e.block for e in b.edges if e.block in sources] for b in fit}
            kept = reached(targets[head], targets.__getitem__, head)
            kept &= reached(sources[head], sources.__getitem__, head)
        self.blocks = [b for b in fit if head in sources and (b in kept or b is head)]

    def _is_harmless(self, op: Op) -> bool:
        if op.opcode == "call":
            return op.writes is None and not op.detail.name.startswith("python.")
        return op.writes in (None, BUDGET) or self.output_of(op) is not None

    def output_of(self, op: Op) -> _Output | None:
        if op.opcode != "store" or "<" in op.arguments[1].type:
            return None
        root, offsets = path_of(op.arguments[0])
        if not offsets or any(isinstance(each.arguments[1], Op) for each in offsets[1:]):
            return None
        is_query = self.loop.turn is not self.loop.position
        if is_query and op.detail.startswith("column") and root not in self.inside:
            is_own = offsets[0].arguments[1] is self.loop.turn
            return _Output(op.detail, root, offsets[0].detail) if is_own else None
        header = None if is_query or op.detail != ITEMS else _header_of(root)
        if header is None or header in self.inside:
            return None
        return _Output(ITEMS, header, offsets[0].detail)

    def _is_unaffected(self, op: Op) -> bool:
        """Whether it cannot see another turn's writing. For a list that is tested as it runs."""
        written = {each.region for each in self.outputs}
        if op.reads == ARRAYS or (op.opcode == "call" and op.reads not in support.NEVER_OUTPUT):
            return op.reads == ARRAYS and written == {ITEMS}
        if op.reads not in written:
            return True
        root, offsets = path_of(op.arguments[0])
        if op.reads == ITEMS:
            return _header_of(root) is not None
        return [each.arguments[1] for each in offsets] == [self.loop.turn]


def _header_of(data: Operand) -> Operand | None:
    return data.arguments[0] if isinstance(data, Op) and data.detail == LOCALS else None


def _outline(body: _Body, name: str, given: list[Operand], bases: list[Operand]) -> Function:
    """As `own.share` takes. The context holds the values that are `given`."""
    function, loop = Function(name, "i64"), body.loop
    context, start, end, allowance = map(function.entry.param, ("ptr", "i64", "i64", "i64"))
    b, failure, success = Emitter(function), Block(), Block()
    new: dict[Operand, Operand] = {}
    for number, value in enumerate(given):
        new[value] = b.load(value.type, STACK, b.offset(context, number))
    b.store(allowance, BUDGET, budget := b.stack())
    copies = {block: Block() for block in body.blocks}
    b.jump(copies[loop.head], *[start if each is loop.position else 0 for each in loop.head.params])

    def require(test: Operand, otherwise: Block) -> None:
        b.branch(test, Edge(onward := Block()), Edge(otherwise), True)
        b.block = onward

    def keep_apart(op: Op) -> None:
        """A list that is written is used only at the turn's own place, and as it is written."""
        root, offsets = path_of(op.arguments[0])
        for output, base in zip(body.outputs, bases, strict=True):
            is_own: Operand = FALSE
            is_plain = not any(isinstance(each.arguments[1], Op) for each in offsets[1:])
            if offsets and offsets[0].detail == output.size and is_plain and "<" not in op.type:
                index = offsets[0].arguments[1]
                is_own = b.compare("eq", new.get(index, index), new[loop.turn])
            require(b.any_of(b.compare("ne", new[root], new[base]), is_own), failure)

    for block, copy in copies.items():
        new |= {each: copy.param(each.type) for each in block.params}
    for block, b.block in copies.items():
        for op in block.ops:
            arguments = [new.get(each, each) for each in op.arguments]
            if op.detail == BUDGET:
                arguments[0] = budget
            elif op.detail == ITEMS and body.outputs[0].region == ITEMS:
                keep_apart(op)
            elif op is loop.test:
                require(b.compare("slt", arguments[0], end), success)
            new[op] = (
                TRUE if op is loop.test else b.op(op.opcode, op.type, *arguments, detail=op.detail)
            )
        b.block.operand = block.operand and new.get(block.operand, block.operand)
        b.block.usually = block.usually
        b.block.edges = [
            Edge(copies[edge.block], *[new.get(each, each) for each in edge.arguments])
            if edge.block in copies
            else Edge(failure)
            for edge in block.edges
        ]
    failure.operand, b.block = Literal("i64", FAILED), success
    success.operand = b.intrinsic("smax", b.load("i64", BUDGET, budget), 0)
    return function


def _offer(function: Function, body: _Body, entries: list[Block]) -> None:
    """Every few turns the head works out, from the budget that they took, what the rest will."""
    loop, b = body.loop, Emitter(Function("unused", "i64"))
    head, position, b.function = loop.head, loop.position, function
    budget = next(op.arguments[0] for op in body.ops() if op.detail == BUDGET)
    last, captured, alone = b.stack(2), body.captured(), Block()

    def mark(place: Operand) -> None:
        b.store(place, STACK, last)
        b.store(b.load("i64", BUDGET, budget), STACK, last, 1)

    def go_on_if(test: Operand) -> None:
        b.branch(test, Edge(onward := Block()), Edge(alone), False)
        b.block = onward

    def at_head(value: Operand) -> Operand:
        if not (isinstance(value, Op) and value in head.ops):
            return value
        return b.op(value.opcode, value.type, *map(at_head, value.arguments), detail=value.detail)

    # After threads the loop begins anew. With their call inside it, LLVM could hoist nothing.
    b.block = start = Block()
    state: list[Operand | int] = [start.param(each.type) for each in head.params]
    mark(start.param("i64"))
    b.jump(head, *state)
    for edge in (edge for block in entries for edge in block.edges if edge.block is head):
        edge.block = start
        edge.arguments.append(edge.arguments[head.params.index(position)])
    b.block = first = Block()
    turns = b.sub(position, b.load("i64", STACK, last))
    bits = [b.compare("eq", each, 0) for each in head.params if each is not position]
    go_on_if(b.all_of(b.compare("sge", turns, CHUNK), *bits))
    spent: Operand = b.sub(b.load("i64", STACK, last, 1), b.load("i64", BUDGET, budget))
    spent = b.select(b.compare("slt", spent, 0), b.add(spent, TURNS_BETWEEN_POLLS), spent)
    spent = b.add(spent, b.mul(turns, len(list(body.ops())) // _OPS_A_TURN))
    mark(position)
    limit, bases = at_head(loop.test.arguments[1]), []
    for region, source, _ in body.outputs:
        bases.append(b.load("ptr", LOCALS, source, DATA) if region == ITEMS else source)
        if region == ITEMS:
            limit = b.intrinsic("smin", limit, b.load("i64", LOCALS, source, LENGTH))
    count = b.intrinsic("smin", b.sub(limit, position), _MOST_TURNS)
    go_on_if(
        b.all_of(
            b.compare("sge", position, 0),
            b.compare("sge", count, 2 * CHUNK),
            b.compare("sge", b.mul(spent, count), b.mul(turns, WORTH_IT)),
            b.compare("sgt", b.read(Slot.THREADS), 1),
        )
    )
    given = list(dict.fromkeys([*(each for each in captured if each is not budget), *bases]))
    function.outlined.append(_outline(body, f"turns{len(function.outlined)}", given, bases))
    context, outputs = b.stack(len(given)), b.stack(2 * len(bases))
    for number, value in enumerate(given):
        b.store(value, STACK, b.offset(context, number))
    for number, (output, base) in enumerate(zip(body.outputs, bases, strict=True)):
        b.store(base, STACK, outputs, 2 * number)
        b.store(output.size, STACK, outputs, 2 * number + 1)
    address, end = b.op("address", "ptr", detail=function.outlined[-1].name), b.add(position, count)
    done = b.call(
        support.SHARE, function.frame, address, context, position, end, outputs, len(bases)
    )
    has_failed = b.compare("slt", done, 0)
    # Ctrl-C is looked for after a few such loops, or at once if the threads have had to break off.
    left = b.sub(b.load("i64", BUDGET, budget), TURNS_BETWEEN_POLLS // 4)
    b.store(b.select(b.compare("eq", done, end), left, -1), BUDGET, budget)
    onward = b.select(has_failed, b.binary("xor", done, -1), done)
    state = [onward if each is position else 0 for each in head.params]
    b.jump(start, *state, b.select(has_failed, _NEVER, done))
    alone.ops, alone.operand, alone.edges = head.ops, head.operand, head.edges
    alone.usually, head.ops, head.operand, head.edges = head.usually, [], None, [Edge(first)]
