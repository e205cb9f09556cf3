"""Operations and blocks. A Python number may stand for a literal of the other operand's type."""

from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler.ir import Block, Callee, Edge, Function, Literal, Op, Operand

TRUE, FALSE, NULL = Literal("i1", 1), Literal("i1", 0), Literal("object", 0)
SIZES = {"i8": 1, "i16": 2, "i32": 4, "float": 4}

# Regions of memory. Two that differ never overlap, but for an array, which may be any column.
FRAME, FIXED, LOCALS, ARRAYS, PYTHON = "frame", "fixed", "locals", "arrays", "python"
STACK, TABLE, ITEMS, BUDGET = "stack", "table", "items", "budget"


def operand(value: Any, like: str = "i64") -> Operand:
    if isinstance(value, Op | Literal):
        return value
    return Literal("double", value) if isinstance(value, float) else Literal(like, int(value))


def _alike(one: Any, other: Any) -> tuple[Operand, Operand]:
    like = getattr(one, "type", None) or getattr(other, "type", "i64")
    return operand(one, like), operand(other, like)


class Emitter:
    def __init__(self, function: Function) -> None:
        self.function, self.block = function, Block()
        function.entry.edges = [Edge(self.block)]
        self._at_entry: dict[Any, Op] = {}

    def op(self, opcode: str, type: str, *arguments: Any, detail: Any = None) -> Op:
        self.block.ops.append(made := Op(opcode, type, tuple(map(operand, arguments)), detail))
        return made

    def binary(self, opcode: str, one: Any, other: Any) -> Op:
        both = _alike(one, other)
        self.block.ops.append(made := Op(opcode, both[0].type, both, None))
        return made

    def add(self, one: Any, other: Any) -> Op:
        return self.binary("add", one, other)

    def sub(self, one: Any, other: Any) -> Op:
        return self.binary("sub", one, other)

    def mul(self, one: Any, other: Any) -> Op:
        return self.binary("mul", one, other)

    def compare(self, predicate: str, one: Any, other: Any) -> Operand:
        both = _alike(one, other)
        if predicate in ("eq", "ne") and all(isinstance(each, Literal) for each in both):
            return TRUE if (both[0] == both[1]) == (predicate == "eq") else FALSE
        return self.op(
            "fcmp" if both[0].type == "double" else "icmp", "i1", *both, detail=predicate
        )

    def select(self, test: Operand, yes: Any, no: Any) -> Operand:
        both = _alike(yes, no)
        if isinstance(test, Literal) or both[0] == both[1]:
            return both[test == FALSE]
        return self.op("select", both[0].type, test, *both)

    def negate(self, test: Operand) -> Operand:
        return (
            Literal("i1", 1 - test.value)
            if isinstance(test, Literal)
            else self.binary("xor", test, 1)
        )

    def all_of(self, *tests: Operand) -> Operand:
        return self._fold("and", TRUE, FALSE, tests)

    def any_of(self, *tests: Operand) -> Operand:
        return self._fold("or", FALSE, TRUE, tests)

    def _fold(self, opcode: str, neutral: Literal, final: Literal, tests: Any) -> Operand:
        if final in tests:
            return final
        result: Operand = neutral
        for test in tests:
            if test != neutral:
                result = test if result is neutral else self.binary(opcode, result, test)
        return result

    def call(self, callee: Callee, *arguments: Any) -> Op:
        return self.op("call", callee.result, *arguments, detail=callee)

    def intrinsic(self, name: str, *arguments: Any) -> Op:
        """One of LLVM's pure functions whose result has the type of its first argument."""
        return self.call(Callee(f"llvm.{name}", operand(arguments[0]).type, None, None), *arguments)

    # Memory

    def offset(self, address: Operand, index: Any, scale: int = 8) -> Operand:
        if isinstance(index, int) and not index and address.type == "ptr":
            return address
        return self.op("offset", "ptr", address, index, detail=scale)

    def load(self, type: str, region: str, address: Operand, index: Any = 0) -> Op:
        """The index counts items of the type. A bool takes a word."""
        if type == "i1":
            return self.op("trunc", "i1", self.load("i64", region, address, index))
        return self.op("load", type, self.offset(address, index, SIZES.get(type, 8)), detail=region)

    def store(self, value: Any, region: str, address: Operand, index: Any = 0) -> None:
        value = operand(value)
        value = self.op("zext", "i64", value) if value.type == "i1" else value
        place = self.offset(address, index, SIZES.get(value.type, 8))
        self.op("store", "void", place, value, detail=region)

    def at_entry(self, key: Any, make: Callable[[], Any]) -> Op:
        """A value that is worked out once, before all else."""
        if (self.function, key) not in self._at_entry:
            block, self.block = self.block, self.function.entry
            self._at_entry[self.function, key] = make()
            self.block = block
        return self._at_entry[self.function, key]

    def slot(self, index: int) -> Operand:
        return self.at_entry(index, lambda: self.offset(self.function.frame, int(index)))

    def fixed(self, index: int, type: str = "i64") -> Op:
        """A word of the frame that stays as it is throughout a call."""
        return self.at_entry((index, type), lambda: self.load(type, FIXED, self.slot(index)))

    def read(self, index: int, type: str = "i64") -> Op:
        return self.load(type, FRAME, self.slot(index))

    def write(self, index: int, value: Any) -> None:
        self.store(value, FRAME, self.slot(index))

    def stack(self, words: int = 1, initial: Any = None) -> Op:
        def make() -> Op:
            address = self.op("alloca", "ptr", detail=max(words, 1))
            if initial is not None:
                self.store(initial, STACK, address)
            return address

        return self.at_entry(object(), make)

    # Blocks

    def jump(self, block: Block, *arguments: Any) -> None:
        self.block.edges = [Edge(block, *map(operand, arguments))]

    def branch(self, test: Operand, yes: Edge, no: Edge, usually: bool | None = None) -> None:
        self.block.operand, self.block.edges, self.block.usually = test, [yes, no], usually

    def fork(self, test: Operand, usually: bool | None = None) -> tuple[Block, Block]:
        self.branch(test, Edge(yes := Block()), Edge(no := Block()), usually)
        return yes, no
