"""Lowering a whole function, as often as it takes for the kinds of its variables to settle."""

import contextlib
import functools
from types import FunctionType

from ecs_game.core.compiler.interpreting import Compiled
from ecs_game.core.compiler.kinds import WORLD, Instance, Method, Record, Value, Walk, within
from ecs_game.core.compiler.lowering import calls, instances, records
from ecs_game.core.compiler.lowering.builder import Builder, DeadEndError, Lessons, UnsupportedError
from ecs_game.core.compiler.lowering.entities import ROW_OF
from ecs_game.core.compiler.lowering.statements import inline
from ecs_game.core.compiler.lowering.unpacking import unpacker
from ecs_game.core.compiler.lowering.widening import widen
from ecs_game.core.compiler.program import Caller, Program
from ecs_game.core.compiler.reading import read
from ecs_game.core.errors import CompileError
from ecs_game.core.schema.component import Schema

_MOST_PASSES = 100


def lower(compiled: Compiled, caller: Caller, proposal: Schema | None = None) -> Program:
    """The program for a call, or for an interceptor of a class. Raises CompileError."""
    function = compiled.function
    lessons, source = Lessons(), read(function)
    for _ in range(_MOST_PASSES):
        b, lessons.fresh = Builder(caller, lessons), False
        try:
            with contextlib.suppress(DeadEndError):
                _call(b, function) if proposal is None else _intercept(b, function, proposal)
        except UnsupportedError as error:
            if not lessons.fresh:
                raise source.refusal(source.tree, str(error)) from None
        except CompileError:
            # What was just learnt may be all that it lacked.
            if not lessons.fresh:
                raise
        if not lessons.fresh:
            for scan in b.scans:
                widen(b, scan)
            program = b.program
            program.text = b.text(program.slots) + ROW_OF + unpacker(program)
            program.constants = b.constants
            for each in (compiled, *b.decorated):
                each.follow_lowering()
            return program
    raise source.refusal(
        source.tree, "a variable holds a new kind of value in every turn of a loop"
    )


def _call(b: Builder, function: FunctionType) -> None:
    given = [_argument(b, index, each) for index, each in enumerate(b.caller.arguments)]
    b.program.arguments = len(given)
    result = b.record_of(inline(b, function, given, {}))
    if any(isinstance(kind, Walk | Method) for kind in within(result.kind)):
        raise UnsupportedError(f"{result.kind} cannot be returned to plain Python")
    b.program.result, b.program.result_slot = result.kind, b.program.reserve(len(result.parts))
    b.write(result, b.program.result_slot)
    b.jump(b.failed)


def _argument(b: Builder, index: int, argument: object) -> Value:
    path = (("argument", index),)
    if argument is b.caller.world:
        if len(b.caller.arguments) > 1:
            instances.at(b, path)
        return Value(WORLD)
    if callable(argument):
        return instances.fix(b, path, argument)
    value = instances.at(b, path)
    if isinstance(value.kind, Instance) and value.kind.of is list:
        raise UnsupportedError("it was given a list from plain Python; pass a NumPy array")
    return value


def _intercept(b: Builder, function: FunctionType, proposal: Schema) -> None:
    record = b.read(kind := Record(proposal), b.program.reserve(len(kind.parts)))
    b.stream = ""
    calls.intercept(b, functools.partial(inline, b), function, records.new_draft(b, record))
