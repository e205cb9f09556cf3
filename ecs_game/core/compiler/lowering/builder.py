"""What every step of lowering builds with: choices, conversions, errors and calls to Python."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

from ecs_game.core.compiler.interpreting import Compiled
from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    Conflict,
    Draft,
    Instance,
    Kind,
    Known,
    List,
    Maybe,
    Record,
    Symbol,
    Tuple,
    Value,
    Walk,
    common,
    is_made,
    items_of,
    widened,
    within,
)
from ecs_game.core.compiler.lowering.assembly import BUFFERS, FRAME, ZERO, Assembly, Block, real
from ecs_game.core.compiler.lowering.widening import Scan
from ecs_game.core.compiler.program import SPREAD, Callback, Caller, Program, Slot
from ecs_game.core.compiler.reading import Place, Source

Way: TypeAlias = Callable[[], Value]


class UnsupportedError(Exception):
    """What cannot be compiled, and the mend. Whoever knows the line adds it."""


class DeadEndError(Exception):
    """Nothing gets past here: the code has returned or raised, or must be lowered again."""


@dataclass
class Lessons:
    """Kinds that turned out wider than was assumed. Lowering is repeated until none does."""

    kinds: dict[object, Kind] = field(default_factory=dict)
    fresh: bool = False

    def learn(self, key: object, kind: Kind) -> None:
        if self.kinds.get(key) != kind:
            self.kinds[key], self.fresh = kind, True


class Builder(Assembly):
    def __init__(self, caller: Caller, lessons: Lessons) -> None:
        super().__init__()
        self.caller, self.lessons, self.program = caller, lessons, Program()
        self.trail: list[Place] = []
        """The line being lowered, after the calls that lead to it."""
        self.site: tuple[object, ...] = ()
        """The same, as syntax: a key under which to learn about it."""
        self.inlining: list[Source] = []
        """The functions of those calls."""
        self.decorated: set[Compiled] = set()
        """Every `@compiled` function that has been inlined."""
        self.scans: list[Scan] = []
        self.loops = 0
        """How many loops enclose it."""
        self.constants: list[tuple[str, Any, Any, Any]] = []
        """Each constant that is used: a test that it is unchanged, its owner, name and value."""
        self.stream: str | None = None
        """The random stream of the interceptor that it is in, if it is in one."""
        self.is_self_contained = False
        """Whether it is in a method of a class that is marked so."""
        self._damaged: Block | None = None

    # Conversions

    def held(self, value: Value) -> Value:
        """The value as a variable would hold it, if it is a constant."""
        return self.convert(value, widened(value.kind))

    def convert(self, value: Value, kind: Kind) -> Value:
        """The value as a kind that `common` gave for it. This never starts a block."""
        return value if value.kind == kind else Value(kind, self._converted(value, kind))

    def _converted(self, value: Value, kind: Kind) -> tuple[str, ...]:
        source = value.kind
        if not kind.parts:
            return ()
        if isinstance(kind, Maybe):
            if source == kind.absent:
                return tuple(ZERO[part] for part in kind.parts)
            if isinstance(source, Maybe) and source.absent == kind.absent:
                inner = Value(source.inner, value.parts[1:])
                return value.only, *self.convert(inner, kind.inner).parts
            return "true", *self.convert(value, kind.inner).parts
        if isinstance(kind, Tuple):
            items = map(self.convert, items_of(value), kind.items)
            return tuple(part for item in items for part in item.parts)
        if isinstance(kind, List) and kind.item and source.item != kind.item:
            if source.item and not source.origins:
                raise UnsupportedError(f"this list cannot hold {kind.item}; make a new list")
            for origin in source.origins:
                self.lessons.learn(origin, kind.item)
        if isinstance(source, Known):
            return self.convert(self._literal(source.value), kind).parts
        if source == BOOL:
            return self.convert(Value(INT, (self.op(f"zext i1 {value.only} to i64"),)), kind).parts
        if (source, kind) == (INT, NUMBER):
            return "true", value.only, self.op(f"sitofp i64 {value.only} to double")
        if (source, kind) == (FLOAT, NUMBER):
            return "false", "0", value.only
        return value.parts

    def _literal(self, value: Any) -> Value:
        kind = widened(Known(value))
        if kind == BOOL:
            return Value(BOOL, (str(value).lower(),))
        if kind == FLOAT:
            return Value(FLOAT, (real(value),))
        if isinstance(kind, Symbol) or value is None:
            return self.word(value)
        if kind != INT:
            raise UnsupportedError(f"{kind} cannot be kept in a tuple; give it a name of its own")
        if not -(2**63) <= value < 2**63:
            raise UnsupportedError(f"{value} does not fit in 64 bits; use a float")
        return Value(INT, (str(value),))

    def word(self, value: Any) -> Value:
        """A constant as a symbol."""
        kind, key = Symbol(frozenset([type(value)])), (type(value), value)
        if value is None or key == (str, ""):
            return Value(kind, ("0" if value is None else "1",))
        if key not in self.program.words:
            self.program.words[key] = self.program.reserve(1)
        return Value(kind, (self.fixed(self.program.words[key]),))

    def keep(self, kind: Kind) -> bool:
        """Let a value outlive the turn of the loop that made it. False if it cannot."""
        for each in within(kind):
            for origin in each.origins if isinstance(each, Draft) else ():
                self.lessons.learn(origin, NONE)
            if isinstance(each, List | Walk) or (isinstance(each, Instance) and is_made(each.path)):
                return False
        return True

    # Choices

    def merge(self, ways: Sequence[tuple[Block, Value]], meeting: Block) -> Value:
        """The value that a block has, whichever way it was reached."""
        first = ways[0][1]
        if all(value == first for _, value in ways):
            return first
        kind = functools.reduce(common, (value.kind for _, value in ways))
        choices = []
        for self.block, value in ways:
            choices.append([(self.block, part) for part in self.convert(value, kind).parts])
        self.block = meeting
        each = zip(kind.parts, zip(*choices, strict=True), strict=True)
        return Value(kind, tuple(self.phi(meeting, part, list(ways)) for part, ways in each))

    def meet(self, ways: Sequence[tuple[Block, Value]]) -> Value:
        """Go on from the ends of several blocks, each of which has a value."""
        if not ways:
            raise DeadEndError
        meeting = self.new_block()
        for self.block, _ in ways:
            self.jump(meeting)
        self.block = meeting
        value = self.merge(ways, meeting)
        if isinstance(value.kind, Conflict):
            raise UnsupportedError(f"the result {value.kind.cause.partition(';')[0]}")
        return value

    def choose(self, test: str, yes: Way, no: Way, usually: bool = False) -> Value:
        if test in ("true", "false"):
            return yes() if test == "true" else no()
        ways = []
        for block, way in zip(self.fork(test, usually), (yes, no), strict=True):
            self.block = block
            try:
                value = way()
            except DeadEndError:
                continue
            ways.append((self.block, value))
        return self.meet(ways)

    def when(self, test: str, action: Callable[[], object]) -> None:
        """Do something, seldom."""

        def act() -> Value:
            action()
            return Value(NONE)

        self.choose(self.negate(test), lambda: Value(NONE), act, usually=True)

    def pick(self, test: str, yes: Value, no: Value) -> Value:
        """One of two values that are both at hand."""
        kind = common(yes.kind, no.kind)
        if isinstance(kind, Conflict):
            raise UnsupportedError(f"the result {kind.cause.partition(';')[0]}")
        each = zip(
            kind.parts, self.convert(yes, kind).parts, self.convert(no, kind).parts, strict=True
        )
        return Value(kind, tuple(self.select(test, *parts) for parts in each))

    # Python

    def read(self, kind: Kind, slot: int) -> Value:
        return Value(kind, self.load_slots(kind.parts, self.slot(slot), FRAME))

    def write(self, value: Value, slot: int) -> None:
        self.store_slots(value.kind.parts, value.parts, self.slot(slot), FRAME)

    def record_of(self, value: Value) -> Value:
        """What a draft holds now. Any other value stays as it is."""
        if not isinstance(value.kind, Draft):
            return value
        kind = Record(value.kind.schema)
        return Value(kind, self.load_slots(kind.parts, value.only, BUFFERS))

    def ask(
        self,
        function: Callable[..., Any],
        *arguments: Value,
        result: Kind = NONE,
        worldly: bool = False,
        memo: int | None = None,
    ) -> Value:
        """Call Python. If that raises, the machine code returns at once."""
        program, given = self.program, [self.record_of(argument) for argument in arguments]
        kinds = tuple(argument.kind for argument in given)
        slot = first = program.reserve(sum(len(kind.parts) for kind in (*kinds, result)))
        for argument in given:
            self.write(argument, slot)
            slot += len(argument.kind.parts)
        if isinstance(result, List):
            buffer = program.buffer(len((result.item or NONE).parts))
            self.write(Value(result, (self.slot(buffer),)), slot)
        self.write(Value(INT, (str(len(program.callbacks)),)), Slot.QUESTION)
        callback = Callback(function, kinds, result, first, worldly, tuple(self.trail), memo)
        program.callbacks.append(callback)
        answerer = self.fixed(Slot.CALLBACK, "ptr")
        answer = self.call("ptr", "PyObject_CallNoArgs", f"ptr {answerer}")
        self.go_on_if(self.op(f"icmp ne ptr {answer}, null"))
        self.call("void", "Py_DecRef", f"ptr {answer}")
        if worldly:
            self.unpack()
        return self.read(result, slot)

    def go_on_if(self, test: str) -> None:
        """Return unless the test holds: Python then has an exception to raise."""
        self.block, stopped = self.fork(test, usually=True)
        stopped.end = f"br label {self.failed.label}"

    def fail(self, function: Callable[..., Any], *arguments: Value) -> NoReturn:
        """Have Python do what cannot be done, so that the error is the usual one."""
        self.ask(functools.partial(_must_raise, function), *arguments, worldly=True)
        self.jump(self.failed)
        raise DeadEndError

    def require(self, test: str, function: Callable[..., Any], *arguments: Value) -> None:
        self.when(self.negate(test), lambda: self.fail(function, *arguments))

    def insist(self, test: str) -> None:
        """As `require`, for what only damage to a self-contained object could make false."""
        onward, stopped = self.fork(test, usually=True)
        if self._damaged is None:
            self.block = self._damaged = self.new_block()
            with contextlib.suppress(DeadEndError):
                self.fail(_report_damage)
        stopped.end, self.block = f"br label {self._damaged.label}", onward

    def usually(
        self, test: str, value: Value, function: Callable[..., Any], *arguments: Value
    ) -> Value:
        """The value if the test holds. Otherwise Python works it out, or raises."""
        kind = value.kind
        return self.choose(
            test, lambda: value, lambda: self.ask(function, *arguments, result=kind), usually=True
        )

    def remembered(self, function: Callable[..., Any], *arguments: Value, result: Kind) -> Value:
        """A function of symbols and whole numbers, which Python works out once for each.

        An entry of the table is a 1, the arguments and the result. Its place is `memo_place`.
        """
        keys = [argument.only for argument in arguments if argument.parts]
        table = self.program.reserve(2)
        entries, last = self.load_slots(("ptr", "i64"), self.slot(table), FRAME)
        place = "0"
        for key in keys:
            place = self.op(f"add i64 {self.op(f'mul i64 {place}, {SPREAD}')}, {key}")
        place = self.op(f"and i64 {place}, {last}")
        entry = self.offset(entries, place, f"[{1 + len(keys) + len(result.parts)} x i64]")
        held = self.load_slots(("i64",) * (1 + len(keys)), entry, BUFFERS)
        pairs = zip(held, ["1", *keys], strict=True)
        found = self.all_of(*[self.op(f"icmp eq i64 {one}, {other}") for one, other in pairs])
        answer = self.offset(entry, len(held))
        return self.choose(
            found,
            lambda: Value(result, self.load_slots(result.parts, answer, BUFFERS)),
            lambda: self.ask(function, *arguments, result=result, memo=table),
            usually=True,
        )

    def present(self, value: Value, function: Callable[..., Any], *arguments: Value) -> Value:
        """The value, which must not be None. If it is, `function` raises."""
        if value.kind == NONE:
            self.fail(function, *arguments)
        if not isinstance(value.kind, Maybe):
            return value
        self.require(value.only, function, *arguments)
        return Value(value.kind.inner, value.parts[1:])


def _report_damage() -> NoReturn:
    raise RuntimeError("a grid or an index is damaged: its size or its private arrays were changed")


def _must_raise(function: Callable[..., Any], *arguments: object) -> NoReturn:
    function(*arguments)
    raise RuntimeError(f"machine code refused what Python allows: {function} of {arguments}")
