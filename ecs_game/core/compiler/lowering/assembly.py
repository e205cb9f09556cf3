"""One function in LLVM's language, written block by block as text."""

import struct
from dataclasses import dataclass, field

ZERO = {"i1": "false", "i64": "0", "double": "0.0", "ptr": "null"}

# Memory in different areas cannot overlap, which lets LLVM keep values in registers.
FRAME, BUFFERS, TABLE, ARRAYS = "frame", "buffers", "table", "arrays"


@dataclass(eq=False)
class Block:
    label: str
    phis: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    end: str = "unreachable"
    """Kept apart, so that lines can still be added when two ways turn out to need converting."""


def real(value: float) -> str:
    return f"0x{struct.pack('>d', value).hex()}"


class Assembly:
    def __init__(self) -> None:
        self._names = 0
        self.blocks: list[Block] = []
        self._declared: dict[str, None] = {}
        self._areas: dict[object, int] = {}
        self._fixed: dict[int, str] = {}
        self._entry = self.block = self.new_block()
        self.unpack()
        self.failed = self.new_block()
        self.failed.end = "ret void"
        self.block = self.new_block()
        self._entry.end = f"br label {self.block.label}"

    def name(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def new_block(self) -> Block:
        self.blocks.append(Block(f"%b{len(self.blocks)}"))
        return self.blocks[-1]

    def op(self, instruction: str) -> str:
        """Add an instruction, and return the name of its result."""
        self.block.lines.append(f"{(name := self.name())} = {instruction}")
        return name

    def select(self, test: str, part: str, yes: str, no: str) -> str:
        return self.op(f"select i1 {test}, {part} {yes}, {part} {no}")

    def negate(self, test: str) -> str:
        return {"true": "false", "false": "true"}.get(test) or self.op(f"xor i1 {test}, true")

    def all_of(self, first: str, *rest: str) -> str:
        for test in rest:
            first = self.op(f"and i1 {first}, {test}")
        return first

    def call(self, result: str, name: str, *arguments: str, traits: str = "") -> str:
        """Call a function of LLVM, C or CPython. Each argument has its type, as in `i64 %v1`."""
        parameters = ", ".join(argument.rpartition(" ")[0] for argument in arguments)
        self._declared[f"declare {result} @{name}({parameters}) nounwind {traits}"] = None
        instruction = f"call {result} @{name}({', '.join(arguments)})"
        if result != "void":
            return self.op(instruction)
        self.block.lines.append(instruction)
        return ""

    def unpack(self) -> None:
        """Take up the arrays that Python has just loaded: see `unpacking`."""
        self.block.lines.append("call void @unpack(ptr %frame)")

    def jump(self, target: Block) -> None:
        self.block.end = f"br label {target.label}"

    def fork(self, test: str, usually: bool = False) -> tuple[Block, Block]:
        """End the block with a choice between two new ones. `usually`: the test seldom fails."""
        yes, no = self.new_block(), self.new_block()
        odds = ", !prof !0" if usually else ""
        self.block.end = f"br i1 {test}, label {yes.label}, label {no.label}{odds}"
        return yes, no

    def phi(self, block: Block, part: str, ways: list[tuple[Block, str]], name: str = "") -> str:
        choices = ", ".join(f"[{value}, {source.label}]" for source, value in ways)
        block.phis.append(f"{(name := name or self.name())} = phi {part} {choices}")
        return name

    def offset(self, address: str, index: object, element: str = "i64") -> str:
        return self.op(f"getelementptr inbounds {element}, ptr {address}, i64 {index}")

    def load(self, part: str, address: str, area: object) -> str:
        return self.op(f"load {part}, ptr {address}, align 1, !tbaa !{self._area(area)}")

    def store(self, part: str, value: str, address: str, area: object) -> None:
        tag = self._area(area)
        self.block.lines.append(f"store {part} {value}, ptr {address}, align 1, !tbaa !{tag}")

    def load_slots(self, parts: tuple[str, ...], address: str, area: object) -> tuple[str, ...]:
        found = []
        for index, part in enumerate(parts):
            value = self.load("i64" if part == "i1" else part, self.offset(address, index), area)
            found.append(self.op(f"icmp ne i64 {value}, 0") if part == "i1" else value)
        return tuple(found)

    def store_slots(
        self, parts: tuple[str, ...], values: tuple[str, ...], address: str, area: object
    ) -> None:
        for index, (part, value) in enumerate(zip(parts, values, strict=True)):
            if part == "i1":
                part, value = "i64", self.op(f"zext i1 {value} to i64")
            self.store(part, value, self.offset(address, index), area)

    def slot(self, slot: int) -> str:
        return self.offset("%frame", int(slot))

    def fixed(self, slot: int, part: str = "i64") -> str:
        """A slot that does not change during a call, and so is read once."""
        if slot not in self._fixed:
            block, self.block = self.block, self._entry
            (self._fixed[slot],) = self.load_slots((part,), self.slot(slot), FRAME)
            self.block = block
        return self._fixed[slot]

    def local(self, slots: int) -> str:
        """The address of some room on the stack."""
        self._entry.lines.append(f"{(name := self.name())} = alloca [{slots} x i64]")
        return name

    def flag(self) -> str:
        """The address of a number on the stack that is 0 when the call begins."""
        self._entry.lines.append(f"store i64 0, ptr {(address := self.local(1))}")
        return address

    def text(self, slots: int) -> str:
        lines = [f"define void @run(ptr dereferenceable({8 * slots}) %frame) nounwind {{"]
        for block in self.blocks:
            lines += [f"{block.label[1:]}:", *block.phis, *block.lines, block.end]
        lines += ["}", *self._declared, '!0 = !{!"branch_weights", i32 10000, i32 1}']
        lines.append('!1 = !{!"memory"}')
        for area, tag in self._areas.items():
            # An array may be any column, but two columns are never one.
            parent = 1 if isinstance(area, str) else self._areas[ARRAYS] + 1
            lines.append(f"!{tag} = !{{!{tag + 1}, !{tag + 1}, i64 0}}")
            lines.append(f'!{tag + 1} = !{{!"area {tag}", !{parent}, i64 0}}')
        return "\n".join(lines)

    def _area(self, area: object) -> int:
        """An area is one of those above, or a field for its column."""
        self._areas.setdefault(ARRAYS, 2)
        return self._areas.setdefault(area, 2 + 2 * len(self._areas))
