"""Writing a function of the engine's own straight in the IR."""

import contextlib
from collections.abc import Callable
from typing import Any, NoReturn

from ecs_game.core.compiler.builder.emitter import FRAME, operand
from ecs_game.core.compiler.builder.values import DeadEnd, Values
from ecs_game.core.compiler.facts import Facts
from ecs_game.core.compiler.ir import Callee, Function, Op, Operand


class Writer(Values):
    """Its functions treat all memory as one region."""

    def __init__(self, callee: Callee, *types: str) -> None:
        super().__init__(Facts())
        self.function.name, self.function.result = callee.name.partition(".")[2], callee.result
        self.given: list[Any] = [self.function.frame, *map(self.function.entry.param, types)]

    def get(self, address: Operand, index: Any, type: str = "i64") -> Op:
        return self.load(type, FRAME, address, index)

    def put(self, address: Operand, index: Any, value: Any) -> None:
        self.store(value, FRAME, address, index)

    def give(self, value: Any = 0) -> NoReturn:
        self.block.operand = operand(value)
        raise DeadEnd

    def give_if(self, test: Operand, value: Any = 0) -> None:
        self.when(test, lambda: self.give(value))

    def is_null(self, address: Operand) -> Operand:
        return self.compare("eq", address, 0)


def written(callee: Callee, *types: str) -> Callable[[Any], Callable[..., Function]]:
    def decorate(write: Any) -> Callable[..., Function]:
        def make(*given: Any) -> Function:
            b = Writer(callee._replace(result="i64") if callee.result == "void" else callee, *types)
            with contextlib.suppress(DeadEnd):
                write(b, *b.given, *given)
                b.give()
            return b.function

        return make

    return decorate
