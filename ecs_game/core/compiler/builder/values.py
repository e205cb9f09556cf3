"""Typed values: converting them, storing them, and joining them where control flow meets."""

import enum
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.emitter import FALSE, TRUE, Emitter, operand
from ecs_game.core.compiler.facts import Facts, family_of
from ecs_game.core.compiler.ir import Block, Function, Literal, Operand
from ecs_game.core.compiler.program import Checkpoint, Program
from ecs_game.core.compiler.types import (
    BOOL,
    Const,
    Object,
    Struct,
    Symbol,
    Type,
    Union,
    Value,
    known,
)
from ecs_game.core.running.packing import Vocabulary


class DeadEnd(Exception):
    """Control never gets past the code that has just been written."""


class Inputs(enum.Enum):
    """Whether the inputs in the frame are what Python would find."""

    FRESH = enum.auto()
    STALE = enum.auto()
    """Python has run since they were loaded."""
    UNSURE = enum.auto()


class Way(NamedTuple):
    """A path of control that has yet to be led somewhere, and the values that it brings."""

    block: Block
    checkpoint: Checkpoint | None
    inputs: Inputs
    values: Any


def boolean(test: Operand) -> Value:
    return known(bool(test.value)) if isinstance(test, Literal) else Value(BOOL, (test,))


class Values(Emitter):
    def __init__(self, facts: Facts) -> None:
        super().__init__(Function("body", "object"))
        self.facts, self.program = facts, Program(facts)
        self.checkpoint: Checkpoint | None = None
        """None from when something has been changed until the next step begins."""
        self.inputs = Inputs.FRESH
        self.is_meeting = False
        """While ways are being joined, the variables are of one of them, and fit no checkpoint."""

    def box(self, value: Value, is_last_use: bool = False) -> Operand:
        raise NotImplementedError

    # Constants

    def constant(self, value: Any) -> Operand:
        """The address of an object, which the program keeps alive."""
        if id(value) not in self.program.objects:
            self.program.objects[id(value)] = value, self.program.reserve(1)
        return self.fixed(self.program.objects[id(value)][1], "object")

    def symbol(self, value: Any) -> Operand:
        if (key := Vocabulary.key_of(value)) not in self.program.symbols:
            self.program.symbols[key] = self.program.reserve(1)
        return self.fixed(self.program.symbols[key])

    # Converting

    def held(self, value: Value) -> Value:
        """A constant as a variable would hold it."""
        return self.convert(value, types.variable_type(value.type))

    def convert(self, value: Value, kind: Any) -> Value:
        """As a value of a type that covers its own."""
        own = value.type
        if own == kind:
            return Value(kind, value.parts)
        if isinstance(own, Union):
            if isinstance(kind, Union) and all(each in kind.members for each in own.members):
                return self._retagged(value, kind)
            return Value(kind, self.cases(value, lambda each: self.convert(each, kind)).parts)
        if isinstance(kind, Union):
            kin = [each for each in kind.members if family_of(each) == family_of(own)]
            member = kin[0] if kin else types.OBJECT
            return self._union(
                kind, kind.members.index(member), {member: self.convert(value, member)}
            )
        if isinstance(kind, Object):
            return Value(kind, (self.box(value),))
        if isinstance(kind, Struct):
            items = map(self.convert, types.items_of(value), kind.items)
            return Value(kind, tuple(part for item in items for part in item.parts))
        if isinstance(own, Const):
            is_symbol = isinstance(kind, Symbol)
            return Value(
                kind, (self.symbol(own.value) if is_symbol else operand(own.value, *kind.parts),)
            )
        return Value(kind, value.parts)

    def _union(self, kind: Union, tag: Any, given: dict[Type, Value]) -> Value:
        parts = [operand(tag)]
        for member in kind.members:
            parts += given[member].parts if member in given else map(types.zero, member.parts)
        return Value(kind, tuple(parts))

    def _retagged(self, value: Value, kind: Union) -> Value:
        members, tag = self.members(value), value.only
        places = [kind.members.index(each.type) for each in members]
        if places != list(range(len(places))):
            tag = operand(places[-1])
            for index, place in enumerate(places[:-1]):
                tag = self.select(self.compare("eq", value.only, index), place, tag)
        return self._union(kind, tag, {each.type: each for each in members})

    def members(self, value: Value) -> list[Value]:
        """What a value is if it is each member of its type. Only one of them means anything."""
        is_union = isinstance(value.type, Union)
        return types.split(value.type.members, value.parts[1:]) if is_union else [value]

    def is_member(self, value: Value, test: Callable[[Any], bool]) -> Operand:
        passes = list(map(test, types.members_of(value.type)))
        if all(passes) or not any(passes):
            return TRUE if passes[0] else FALSE
        if passes.count(False) == 1:
            return self.compare("ne", value.only, passes.index(False))
        return self.any_of(
            *[self.compare("eq", value.only, n) for n, so in enumerate(passes) if so]
        )

    def without(self, value: Value, barred: Type) -> Value:
        """A value that is known not to be one member of its union."""
        if not isinstance(value.type, Union) or barred not in value.type.members:
            return value
        rest = [each for each in self.members(value) if each.type != barred]
        if len(rest) == 1:
            return rest[0]
        is_later = self.compare("sgt", value.only, value.type.members.index(barred))
        tag = self.sub(value.only, self.op("zext", "i64", is_later))
        kind = Union(tuple(each.type for each in rest))
        return self._union(kind, tag, {each.type: each for each in rest})

    def flatten(self, value: Value, part_of: Callable[[Value], Operand]) -> Operand:
        """One operand that each member of a union can give at no risk, without a branch."""
        *others, result = map(part_of, self.members(value))
        for index, other in enumerate(others):
            result = self.select(self.compare("eq", value.only, index), other, result)
        return result

    # Memory

    def load_value(self, kind: Type, region: str, address: Operand, first: int = 0) -> Value:
        loads = (self.load(part, region, address, n) for n, part in enumerate(kind.parts, first))
        return Value(kind, tuple(loads))

    def store_value(self, value: Value, region: str, address: Operand, first: int = 0) -> None:
        for index, part in enumerate(value.parts, first):
            self.store(part, region, address, index)

    # Control flow

    def way(self, values: Any = None) -> Way:
        return Way(self.block, self.checkpoint, self.inputs, values)

    def take(self, way: Way, block: Block | None = None) -> None:
        self.block, self.checkpoint, self.inputs = block or way.block, way.checkpoint, way.inputs

    def meet(self, ways: Sequence[Way]) -> list[Value]:
        """Lead the ways together. Each brings a list of values, which are joined by place."""
        if not ways:
            raise DeadEnd
        if len(ways) == 1:
            self.take(ways[0])
            return list(ways[0].values)
        kinds: list[Any] = [
            functools.reduce(self.facts.join, [each.type for each in column])
            for column in zip(*[way.values for way in ways], strict=True)
        ]
        ends, met = [], Block()
        for way in ways:
            self.take(way)
            was_meeting, self.is_meeting = self.is_meeting, True
            converted = list(map(self.convert, way.values, kinds))
            self.is_meeting = was_meeting
            self.jump(met)
            ends.append(self.way([part for each in converted for part in each.parts]))
        parts = []
        for column in zip(*[end.values for end in ends], strict=True):
            if column.count(column[0]) == len(column):
                parts.append(column[0])
                continue
            parts.append(met.param(column[0].type))
            for end, part in zip(ends, column, strict=True):
                end.block.edges[0].arguments.append(part)
        self.take(ends[0], met)
        if any(end.checkpoint is not self.checkpoint for end in ends):
            self.checkpoint = None
        if any(end.inputs is not self.inputs for end in ends):
            self.inputs = Inputs.UNSURE
        return types.split(tuple(kinds), tuple(parts))

    def either(
        self,
        test: Operand,
        yes: Callable[[], Any],
        no: Callable[[], Any],
        usually: bool | None = None,
    ) -> list[Way]:
        """Write both branches, and give the ways that go on, each with what its function gave."""
        if isinstance(test, Literal):
            return [self.way(yes() if test.value else no())]
        start, ways = self.way(), []
        for block, write in zip(self.fork(test, usually), (yes, no), strict=True):
            self.take(start, block)
            try:
                values = write()
            except DeadEnd:
                continue
            ways.append(self.way(values))
        return ways

    def choose(
        self,
        test: Operand,
        yes: Callable[[], Value],
        no: Callable[[], Value],
        usually: bool | None = None,
    ) -> Value:
        return self.meet(self.either(test, lambda: [yes()], lambda: [no()], usually))[0]

    def test(
        self, test: Operand, then: Callable[[], Operand], otherwise: Operand = FALSE
    ) -> Operand:
        """`test and then()`, where the second must not be worked out unless the first holds."""
        return self.choose(
            test, lambda: Value(BOOL, (then(),)), lambda: Value(BOOL, (otherwise,))
        ).parts[0]

    def when(self, test: Operand, write: Callable[[], object], usually: bool | None = None) -> None:
        self.if_else(test, write, list, usually)

    def if_else(
        self,
        test: Operand,
        yes: Callable[[], object],
        no: Callable[[], object],
        usually: bool | None = None,
    ) -> None:
        self.meet([way._replace(values=[]) for way in self.either(test, yes, no, usually)])

    def cases(self, value: Value, write: Callable[[Value], Value]) -> Value:
        """Write code once for each member of a union."""
        members = self.members(value)

        def from_member(index: int) -> Value:
            if index == len(members) - 1:
                return write(members[index])
            is_it = self.compare("eq", value.only, index)
            return self.choose(is_it, lambda: write(members[index]), lambda: from_member(index + 1))

        return from_member(0)

    def repeat(
        self,
        initial: Sequence[Any],
        goes_on: Callable[..., Operand],
        turn: Callable[..., Sequence[Any]],
    ) -> list[Operand]:
        """A loop over some operands, inside one step. It gives them as they are at its end."""
        start, head = list(map(operand, initial)), Block()
        state: list[Operand] = [head.param(each.type) for each in start]
        self.jump(head, *start)
        self.block = head
        test, before = goes_on(*state), self.way()
        self.block, ended = self.fork(test)
        following = turn(*state)
        self.jump(head, *following)
        self.take(before._replace(checkpoint=self.checkpoint), ended)
        return state

    def count(
        self, end: Any, turn: Callable[..., Any], *initial: Any, start: Any = 0
    ) -> list[Operand]:
        """`for index in range(start, end)`, with `turn(index, *state)` giving the next state."""

        def whole_turn(index: Operand, *state: Operand) -> list[Any]:
            following = turn(index, *state)
            return [self.add(index, 1), *(following if initial else ())]

        return self.repeat(
            [start, *initial], lambda index, *_: self.compare("slt", index, end), whole_turn
        )[1:]
