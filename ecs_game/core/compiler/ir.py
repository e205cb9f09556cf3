"""The IR: typed operations in blocks, in SSA form, with parameters in place of phi nodes.

Its types are `i1` to `i64`, `float`, `double`, `ptr`, `object` (a Python object), and vectors such
as `<4 x double>`. Memory is divided into regions, and each operation says which it touches.
"""

from collections.abc import Iterator
from math import copysign
from typing import Any, NamedTuple, TypeAlias

EVERYTHING = "everything"
"""The region that a call into Python reads and writes."""
INDIRECT = "indirect"
"""The name of a callee whose address is the first argument."""


class Literal(NamedTuple):
    type: str
    value: int | float

    def __eq__(self, other: object) -> bool:
        """0.0 and -0.0 differ."""
        is_equal = isinstance(other, Literal) and tuple.__eq__(self, other)
        return is_equal and (self.value != 0 or copysign(1, self.value) == copysign(1, other.value))  # type: ignore[attr-defined]

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self.value)


class Callee(NamedTuple):
    """A function outside the IR. Its name is `library.symbol`, or an LLVM intrinsic's."""

    name: str
    result: str
    reads: str | None = EVERYTHING
    writes: str | None = EVERYTHING


class Op:
    """An operation, and also the value that it gives. A block's parameter is a `param`."""

    __slots__ = ("arguments", "detail", "opcode", "type")

    def __init__(
        self, opcode: str, type: str, arguments: tuple["Operand", ...], detail: Any
    ) -> None:
        self.opcode, self.type, self.arguments = opcode, type, arguments
        self.detail = detail
        """A comparison's predicate, an access's region, an offset's scale, or a call's Callee."""

    @property
    def reads(self) -> str | None:
        found: str | None = self.detail if self.opcode == "load" else None
        return self.detail.reads if self.opcode == "call" else found

    @property
    def writes(self) -> str | None:
        if self.opcode == "atomic":
            return EVERYTHING
        found: str | None = self.detail if self.opcode == "store" else None
        return self.detail.writes if self.opcode == "call" else found


Operand: TypeAlias = Op | Literal


class Edge:
    __slots__ = ("arguments", "block")

    def __init__(self, block: "Block", *arguments: Operand) -> None:
        self.block, self.arguments = block, list(arguments)


class Block:
    """It ends with a jump along one edge, a branch between two, or with none a return."""

    __slots__ = ("edges", "operand", "ops", "params", "usually")

    def __init__(self) -> None:
        self.params: list[Op] = []
        self.ops: list[Op] = []
        self.edges: list[Edge] = []
        self.operand: Operand | None = None
        """A branch's test, or what is returned."""
        self.usually: bool | None = None

    def param(self, type: str) -> Op:
        self.params.append(made := Op("param", type, (), None))
        return made


class Scan(NamedTuple):
    """A loop over a query's rows, which finds those of 64 at a time as the bits of a number."""

    head: Block
    refill: Block
    """It has just found the next block's bits. Its edge takes them, and the block's end, onward."""
    body: Block
    row: Op
    bits: Op
    end: Op
    """These two are the parameters of `head` that the query has."""


class Function:
    def __init__(self, name: str, result: str) -> None:
        self.name, self.result = name, result
        self.entry = Block()
        self.frame = self.entry.param("ptr")
        self.scans: list[Scan] = []
        self.wants_vectors = False
        """Whether it has a loop without guards, which LLVM could vectorise."""
        self.outlined: list[Function] = []
        """Copies of its loops, for threads."""

    def blocks(self) -> list[Block]:
        """Those that can be reached, each before the ones that it dominates."""
        return reverse_postorder(self.entry)


def reverse_postorder(first: Block, *barred: Block) -> list[Block]:
    order, seen = [], {first, *barred}
    pending = [(first, reversed(first.edges))]
    while pending:
        for edge in pending[-1][1]:
            if edge.block not in seen:
                seen.add(edge.block)
                pending.append((edge.block, reversed(edge.block.edges)))
                break
        else:
            order.append(pending.pop()[0])
    return order[::-1]


def operands_in(block: Block) -> Iterator[Operand]:
    for op in block.ops:
        yield from op.arguments
    if block.operand is not None:
        yield block.operand
    for edge in block.edges:
        yield from edge.arguments


def show(function: Function) -> str:
    blocks = function.blocks()
    names: dict[Any, str] = {block: f"b{number}" for number, block in enumerate(blocks)}
    values = [op for block in blocks for op in (*block.params, *block.ops) if op.type != "void"]
    names |= {op: f"%{number}" for number, op in enumerate(values)}

    def listed(operands: Any) -> str:
        return ", ".join(str(o.value) if isinstance(o, Literal) else names[o] for o in operands)

    lines = [f"function {function.name} -> {function.result}"]
    for block in blocks:
        lines.append(f"{names[block]}({', '.join(f'{names[p]}: {p.type}' for p in block.params)}):")
        for op in block.ops:
            detail = op.detail.name if op.opcode == "call" else op.detail
            words = op.opcode, None if op.reads or op.writes else detail, listed(op.arguments)
            if op.opcode == "call":
                words = op.opcode, detail, words[2]
            effects = [
                f"{verb} {each}"
                for verb, each in (("reads", op.reads), ("writes", op.writes))
                if each
            ]
            start = f"{names[op]}: {op.type} = " if op in names else ""
            end = f"  ; {', '.join(effects)}" if effects else ""
            lines.append(f"  {start}{' '.join(str(w) for w in words if w not in (None, ''))}{end}")
        ways = [f"{names[edge.block]}({listed(edge.arguments)})" for edge in block.edges]
        verb = ("return", "jump", "branch")[len(ways)]
        lines.append(
            f"  {verb} {', '.join(filter(None, [listed(filter(None, [block.operand])), *ways]))}"
        )
    return "\n".join(lines)


class InvalidError(AssertionError):
    """A fault of the compiler's."""


_ALIKE = {"add", "sub", "mul", "sdiv", "srem", "udiv", "urem", "and", "or", "xor", "shl", "ashr"}
_ALIKE |= {"lshr", "fadd", "fsub", "fmul", "fdiv", "fneg"}


def verify(function: Function) -> None:
    """Check that types agree, and that each value is defined on every way to its uses."""
    blocks = function.blocks()
    dominators, home = _dominators(blocks), dict[Any, int]()
    for number, block in enumerate(blocks):
        home |= dict.fromkeys(block.params, number)
        for op in (*block.ops, None):
            ends = [block.operand, *(each for edge in block.edges for each in edge.arguments)]
            for operand in op.arguments if op else ends:
                if (
                    isinstance(operand, Op)
                    and not dominators[block] >> home.get(operand, len(blocks)) & 1
                ):
                    raise InvalidError(f"b{number} uses a {operand.opcode} that may not have run")
            if op and (fault := _fault_in(op)):
                raise InvalidError(f"b{number}: {op.opcode} {fault}")
            home[op] = number
        for edge in block.edges:
            if [each.type for each in edge.arguments] != [each.type for each in edge.block.params]:
                raise InvalidError(f"b{number} gives a block other types than it takes")
        wanted = (function.result, None, "i1")[len(block.edges)]
        if (block.operand and block.operand.type) != wanted:
            raise InvalidError(f"b{number} does not end with a {wanted}")


def _fault_in(op: Op) -> str | None:
    types = [each.type for each in op.arguments]
    if op.opcode in _ALIKE and set(types) != {op.type}:
        return f"of {types} cannot give {op.type}"
    if op.opcode in ("icmp", "fcmp") and types[0] != types[1]:
        return f"cannot compare {types}"
    if op.opcode == "select" and (types[1:] != [op.type] * 2 or "i1" not in types[0]):
        return f"cannot take {types}"
    if op.opcode in ("load", "store", "offset") and types[0] not in ("ptr", "object"):
        return "needs an address"
    return None


def _dominators(blocks: list[Block]) -> dict[Block, int]:
    """For each block, a bit for each that dominates it. One pass does, as loops have one entry."""
    found, done = {blocks[0]: 0}, set()
    for number, block in enumerate(blocks):
        found[block] |= 1 << number
        done.add(block)
        for edge in block.edges:
            if edge.block not in done:
                found[edge.block] = found.get(edge.block, -1) & found[block]
    return found
