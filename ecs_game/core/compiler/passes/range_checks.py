"""A second copy of a `for i in range(...)` that writes to arrays, with no checks of its indexes.

They are made for the first and the last of a stretch of turns. If both pass, the copy runs that
stretch, and LLVM can vectorise it. The ordinary loop takes the next turn, which may be its end.
"""

from collections.abc import Iterator
from typing import Any

from ecs_game.core.compiler.builder.emitter import ARRAYS, BUDGET, FRAME, Emitter
from ecs_game.core.compiler.ir import Block, Edge, Function, Literal, Op, Operand
from ecs_game.core.compiler.passes.graph import latches_of
from ecs_game.core.compiler.passes.parameters import edges_into

_SHORTEST, _LONGEST = 8, 1 << 14
"""Turns in a stretch. Ctrl-C is looked for between two."""
_MOST_OPS = 400
_CANNOT_TRAP = {"add", "sub", "mul", "and", "or", "xor", "icmp", "fcmp", "trunc", "zext", "offset"}
_CANNOT_TRAP |= {"add_overflows", "sub_overflows", "mul_overflows", "sitofp", "fmul", "fadd"}


class _UnsuitableError(Exception):
    pass


def hoist_range_checks(function: Function) -> None:
    blocks = function.blocks()
    place = {block: index for index, block in enumerate(blocks)}
    backward = [(head, last) for head, latches in latches_of(blocks).items() for last in latches]
    loops = []
    for head, last in backward:
        try:
            loops.append(_Loop(head, last, blocks[place[head] : place[last] + 1]))
        except _UnsuitableError:
            continue
    incoming = edges_into(blocks) if loops else {}
    for loop in loops:
        start = loop.write()
        for edge in incoming[loop.head]:
            edge.block = start
        function.wants_vectors = True


def _is(value: Any, opcode: str, detail: Any = None) -> bool:
    return isinstance(value, Op) and (value.opcode, value.detail) == (opcode, detail)


class _Loop:
    def __init__(self, head: Block, last: Block, between: list[Block]) -> None:
        self.head = head
        ended: Any = head.operand
        if not (_is(ended, "xor") and _is(test := ended.arguments[0], "icmp", "slt")):
            raise _UnsuitableError
        self._index, self._stop = test.arguments
        if self._index not in head.params or len(last.edges) != 1:
            raise _UnsuitableError
        following: Any = last.edges[0].arguments[head.params.index(self._index)]
        if not _is(following, "add") or following.arguments != (self._index, Literal("i64", 1)):
            raise _UnsuitableError
        self._blocks = {last}
        for block in reversed(between):
            if any(edge.block in self._blocks for edge in block.edges):
                self._blocks.add(block)
        self._own = {op for block in self._blocks for op in (*block.params, *block.ops)}
        if (
            self._stop in self._own
            or len(self._own) > _MOST_OPS
            or any(op.writes for op in head.ops)
        ):
            raise _UnsuitableError
        self._checks: list[tuple[Operand, bool]] = []
        self._ways: dict[Block, list[Edge | None]] = {head: [head.edges[1]]}
        """The edges that the copy has. None stands for leaving this turn to the ordinary loop."""
        self._plan([each for each in between if each in self._blocks])

    def _plan(self, order: list[Block]) -> None:
        has_stored = {self.head.edges[1].block: False}
        for block in (each for each in order[1:] if each in has_stored):
            effects = {
                op.writes or op.reads for op in block.ops if op.writes or op.opcode == "call"
            }
            if effects - {None, ARRAYS, BUDGET}:
                raise _UnsuitableError
            is_late = has_stored[block] or ARRAYS in effects
            ways = self._ways[block] = list(self._edges_of(block, is_late))
            for edge in filter(None, ways):
                if edge.block in self._ways and edge.block is not self.head:
                    raise _UnsuitableError  # A loop inside this one.
                has_stored[edge.block] = has_stored.get(edge.block, False) or is_late
        if not (self._checks and has_stored.get(self.head)):
            raise _UnsuitableError

    def _edges_of(self, block: Block, is_late: bool) -> Iterator[Edge | None]:
        test: Any = block.operand
        if block.usually is not None and (self._is_hoistable(test) or _is_a_poll(test)):
            self._checks += [] if _is_a_poll(test) else [(test, block.usually)]
            if (usual := block.edges[not block.usually]).block not in self._blocks:
                raise _UnsuitableError
            if not block.usually and not (_is_a_poll(test) or self._is_fixed(test)):
                raise _UnsuitableError
            yield usual
            return
        for index, edge in enumerate(block.edges):
            is_rare = block.usually is not None and index == block.usually
            if edge.block not in self._blocks and is_late:
                raise _UnsuitableError
            yield None if edge.block not in self._blocks or (is_rare and not is_late) else edge

    def _is_fixed(self, value: Any) -> bool:
        """Whether it is the same in every turn, and can be worked out before the first."""
        if value not in self._own:
            return True
        is_safe = value.opcode in _CANNOT_TRAP or _is(value, "load", FRAME)
        return is_safe and all(map(self._is_fixed, value.arguments))

    def _follows_the_index(self, value: Any) -> bool:
        """Whether it goes up or down by one in each turn."""
        if _is(value, "add") or _is(value, "sub"):
            return self._has_one_moving_operand(value)
        return value is self._index

    def _has_one_moving_operand(self, op: Op) -> bool:
        moving = [each for each in op.arguments if not self._is_fixed(each)]
        return len(moving) == 1 and self._follows_the_index(moving[0])

    def _is_hoistable(self, test: Any) -> bool:
        """Whether it holds throughout a stretch if it does at both ends."""
        if self._is_fixed(test):
            return True
        if _is(test, "icmp", "ult"):
            return self._follows_the_index(test.arguments[0]) and self._is_fixed(test.arguments[1])
        overflows = (
            test.arguments[0]
            if _is(test, "xor") and isinstance(test.arguments[1], Literal)
            else None
        )
        is_a_sum = _is(overflows, "add_overflows") or _is(overflows, "sub_overflows")
        return is_a_sum and self._has_one_moving_operand(overflows)  # type: ignore[arg-type]

    def write(self) -> Block:
        """The block that now starts each turn of the ordinary loop."""
        b, head = Emitter(Function("unused", "i64")), self.head
        start, state = b.block, [b.block.param(each.type) for each in head.params]
        first = state[head.params.index(self._index)]
        count = b.intrinsic("umin", b.sub(self._stop, first), _LONGEST)
        is_long = b.all_of(b.compare("slt", first, self._stop), b.compare("uge", count, _SHORTEST))
        b.branch(is_long, Edge(checking := Block()), Edge(head, *state))
        b.block, end, tests = checking, b.add(first, count), list[Operand]()
        for index in first, b.sub(end, 1):
            values: dict[Operand, Operand] = {self._index: index}
            for test, wanted in self._checks:
                tests.append(b.compare("eq", self._again(b, test, values), int(wanted)))
        b.branch(b.all_of(*tests), Edge(ready := Block()), Edge(head, *state), True)
        b.block = ready
        for op in [op for block in self._ways for op in block.ops if op.writes == BUDGET][:1]:
            left = b.sub(b.load("i64", BUDGET, op.arguments[0]), count)
            b.store(left, BUDGET, op.arguments[0])
        b.jump(self._copy(b, end), *state)
        return start

    def _again(self, b: Emitter, value: Any, values: dict[Operand, Operand]) -> Operand:
        if value in self._own and value not in values:
            given = [self._again(b, each, values) for each in value.arguments]
            values[value] = b.op(value.opcode, value.type, *given, detail=value.detail)
        return values.get(value, value)

    def _copy(self, outer: Emitter, end: Operand) -> Block:
        b, copies = Emitter(outer.function), {block: Block() for block in self._ways}
        values: dict[Any, Operand] = {
            param: copy.param(param.type)
            for block, copy in copies.items()
            for param in block.params
        }
        state = copies[self.head].params
        for block, ways in self._ways.items():
            b.block = copy = copies[block]
            for op in (each for each in block.ops if each.writes != BUDGET):
                given = [values.get(each, each) for each in op.arguments]
                values[op] = b.op(op.opcode, op.type, *given, detail=op.detail)
            copy.edges = [
                Edge(copies[edge.block], *[values.get(each, each) for each in edge.arguments])
                if edge
                else Edge(self.head, *state)
                for edge in ways
            ]
            if block is self.head:
                b.branch(
                    b.compare("slt", values[self._index], end),
                    copy.edges[0],
                    Edge(self.head, *state),
                )
            elif ways[1:]:
                copy.operand, copy.usually = values.get(block.operand, block.operand), block.usually
        return copies[self.head]


def _is_a_poll(test: Any) -> bool:
    left: Any = test.arguments[0] if _is(test, "icmp", "slt") else None
    return _is(left, "sub") and _is(left.arguments[0], "load", BUDGET)
