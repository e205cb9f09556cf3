"""The IR in LLVM's language."""

import re
import struct
from collections.abc import Iterable

from ecs_game.core.compiler.builder.emitter import ARRAYS, FIXED
from ecs_game.core.compiler.ir import INDIRECT, Block, Callee, Function, Literal, Op, Operand

WANTS_VECTORS = "; vectorise"
_CASTS = {"zext", "sext", "trunc", "sitofp", "fptosi", "fpext", "fptrunc", "bitcast"}
_SUFFIXES = {"double": "f64", "float": "f32"}
_USUALLY, _SELDOM, _EMPTY, _ROOT = range(4)


def module_text(
    functions: Iterable[Function], exported: Iterable[str], frame_words: int = 0
) -> str:
    return _Module(list(functions), set(exported), frame_words).text


def _type(name: str) -> str:
    return "ptr" if name == "object" else name


def _suffix(type: str) -> str:
    if lanes := re.fullmatch(r"<(\d+) x (\w+)>", type):
        return f"v{lanes[1]}{_suffix(lanes[2])}"
    return _SUFFIXES.get(type, type)


def _literal(literal: Literal) -> str:
    type, value = literal
    if "<" in type:
        item = type.split()[-1][:-1]
        return f"splat ({item} {_literal(Literal(item, value))})"
    if type == "double":
        return "0x" + struct.pack(">d", value).hex()
    return "null" if type in ("ptr", "object") else str(int(value))


class _Module:
    def __init__(self, functions: list[Function], exported: set[str], frame_words: int) -> None:
        self._own = {f"own.{function.name}" for function in functions}
        self._declared: dict[str, str] = {}
        self._metadata = [
            '!{!"branch_weights", i32 2000, i32 1}',
            '!{!"branch_weights", i32 1, i32 2000}',
            "!{}",
            '!{!"memory"}',
        ]
        self._regions: dict[str, int] = {}
        self._names: dict[object, str] = {}
        lines = [WANTS_VECTORS] * any(each.wants_vectors for each in functions)
        for function in functions:
            is_exported = function.name in exported
            lines += self._function(function, is_exported, 0 if is_exported else frame_words)
        lines += self._declared.values()
        lines += [f"!{number} = {each}" for number, each in enumerate(self._metadata)]
        self.text = "\n".join(lines) + "\n"

    def _function(self, function: Function, is_exported: bool, frame_words: int) -> list[str]:
        blocks = function.blocks()
        names = self._names = {block: f"b{number}" for number, block in enumerate(blocks)}
        names |= {
            op: f"%v{n}" for n, op in enumerate(op for b in blocks for op in (*b.params, *b.ops))
        }
        incoming: dict[Block, list[tuple[Block, list[Operand]]]] = {block: [] for block in blocks}
        for block in blocks:
            for edge in block.edges:
                incoming[edge.block].append((block, edge.arguments))
        given = list(map(self._typed, function.entry.params))
        if frame_words:
            given[0] = f"ptr align 8 dereferenceable({8 * frame_words}) {names[function.frame]}"
        start = (
            f"define {'internal ' * (not is_exported)}{_type(function.result)} @own.{function.name}"
        )
        lines = [f"{start}({', '.join(given)}) nounwind noinline {{"]
        for block in blocks:
            lines.append(f"{names[block]}:")
            for index, param in enumerate(block.params if incoming[block] else ()):
                ways = ", ".join(
                    f"[{self._name(args[index])}, %{names[source]}]"
                    for source, args in incoming[block]
                )
                lines.append(f"{names[param]} = phi {_type(param.type)} {ways}")
            for op in block.ops:
                text = self._op(op, lines)
                lines.append(text if op.type == "void" else f"{names[op]} = {text}")
            lines.append(self._ending(block))
        return [*lines, "}"]

    def _name(self, value: Operand) -> str:
        return _literal(value) if isinstance(value, Literal) else self._names[value]

    def _typed(self, value: Operand) -> str:
        return f"{_type(value.type)} {self._name(value)}"

    def _ending(self, block: Block) -> str:
        labels = [f"label %{self._names[edge.block]}" for edge in block.edges]
        if block.operand is None:
            return f"br {labels[0]}"
        if not labels:
            return f"ret {self._typed(block.operand)}"
        weights = (
            "" if block.usually is None else f", !prof !{_USUALLY if block.usually else _SELDOM}"
        )
        return f"br {self._typed(block.operand)}, {', '.join(labels)}{weights}"

    def _op(self, op: Op, lines: list[str]) -> str:
        opcode, type, given = op.opcode, _type(op.type), list(map(self._typed, op.arguments))
        if opcode == "load":
            return f"load {type}, {given[0]}{self._access(op.detail, type)}"
        if opcode == "store":
            return f"store {given[1]}, {given[0]}{self._access(op.detail, op.arguments[1].type)}"
        if opcode == "offset":
            return f"getelementptr [{op.detail} x i8], {given[0]}, {given[1]}"
        if opcode == "call":
            return self._call(op.detail, op.arguments, given)
        if opcode == "address":
            return f"getelementptr i8, ptr @own.{op.detail}, i64 0"
        if opcode == "atomic":
            return f"atomicrmw {op.detail} {', '.join(given)} seq_cst"
        if opcode == "alloca":
            return f"alloca [{op.detail} x i64]"
        if opcode in _CASTS:
            return f"{opcode} {given[0]} to {type}"
        if opcode in ("select", "fneg", "freeze"):
            return f"{opcode} {', '.join(given)}"
        extra = f"{self._names[op]}.0"
        if opcode == "splat":
            lines.append(f"{extra} = insertelement {type} poison, {given[0]}, i64 0")
            places = f"{type.rpartition(' ')[0]} i32> zeroinitializer"
            return f"shufflevector {type} {extra}, {type} poison, {places}"
        if opcode.endswith("_overflows"):
            pair, number = f"{{{op.arguments[0].type}, {type}}}", op.arguments[0].type
            callee = Callee(f"llvm.s{opcode[:3]}.with.overflow.{_suffix(number)}", pair)
            lines.append(f"{extra} = {self._call(callee, op.arguments, given)}")
            return f"extractvalue {pair} {extra}, 1"
        return f"{opcode} {op.detail or ''} {given[0]}, {self._name(op.arguments[1])}"

    def _call(self, callee: Callee, arguments: tuple[Operand, ...], given: list[str]) -> str:
        name, result, traits = callee.name, _type(callee.result), "nounwind"
        if name == INDIRECT:
            return f"call {result} {self._name(arguments[0])}({', '.join(given[1:])})"
        if name.startswith("llvm."):
            name += f".{_suffix(result)}" * (callee.reads is None)
        elif callee.writes is None:
            traits += f" willreturn memory({'read' if callee.reads else 'none'})"
        elif callee.writes == "streams":
            traits += " willreturn memory(inaccessiblemem: readwrite)"
        if name not in self._own:
            taken = ", ".join(
                _type(each.type) + " zeroext" * (each.type == "i8" and "llvm" not in name)
                for each in arguments
            )
            self._declared.setdefault(name, f"declare {result} @{name}({taken}) {traits}")
        return f"call {result} @{name}({', '.join(given)})"

    def _access(self, region: str, type: str) -> str:
        if region == FIXED:
            return f", align 8, !invariant.load !{_EMPTY}"
        return f", align 1, !tbaa !{self._tag(region) + 1}"

    def _tag(self, region: str) -> int:
        """LLVM knows that two regions do not overlap, unless one is inside the other."""
        if region not in self._regions:
            parent = self._tag(ARRAYS) if region.startswith("column") else _ROOT
            self._regions[region] = number = len(self._metadata)
            self._metadata += (
                f'!{{!"region {number}", !{parent}, i64 0}}',
                f"!{{!{number}, !{number}, i64 0}}",
            )
        return self._regions[region]
