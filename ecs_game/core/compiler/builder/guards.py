"""Guards. Where one fails, Python goes on from the last checkpoint, and so does whatever is right.

That is how every error is raised, and how anything rare is worked out. So a guard must come before
its step has changed anything.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, NoReturn

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import FALSE, FRAME, NULL, TRUE
from ecs_game.core.compiler.builder.values import DeadEnd, Values
from ecs_game.core.compiler.facts import Facts, Lessons
from ecs_game.core.compiler.ir import Block, Edge, InvalidError, Literal, Operand
from ecs_game.core.compiler.program import Checkpoint, Exit, Slot, Suspended
from ecs_game.core.compiler.syntax.resuming import Scope
from ecs_game.core.compiler.syntax.source import Place
from ecs_game.core.compiler.syntax.steps import Apply, Step, Try
from ecs_game.core.compiler.types import NOTHING, Closure, Value

CELL = ".cell "
"""Starts the name of the variable that holds another's cell."""


@dataclass(eq=False)
class Call:
    """A function that is being specialised, or inlined into one."""

    number: int
    scope: Scope
    variables: dict[str, Value]
    definition: Closure | None = None
    interceptor: Any = None
    is_optional: bool = False
    """Whether it is better called as Python, whole, if any of it needs Python."""
    shared: tuple[str, ...] = ()
    """The variables that closures of Python's can see. Each is also kept in a cell."""
    step: Any = None
    turns: tuple[Any, ...] = ()
    """The turn of each loop around the step that is being unrolled."""
    tries: list[Try] = field(default_factory=list)
    loops: dict[Any, Any] = field(default_factory=dict)
    returns: list[Any] = field(default_factory=list)

    @property
    def function(self) -> Any:
        return self.scope.function

    @property
    def place(self) -> Place:
        code = self.function.__code__
        return Place(
            code.co_filename, self.step.node.lineno, self.scope.nested_name or code.co_name
        )

    @property
    def is_the_engines(self) -> bool:
        return marks.is_the_engines(self.function)

    def live(self, is_under_way: bool) -> dict[str, Value]:
        """The variables that matter before the step, or once it has begun."""
        step: Any = self.step
        names = step.live_before
        if is_under_way:
            names = (
                step.live_after if self.tries else step.live_after - {getattr(step, "target", "")}
            )
            names |= step.loop.live_after if hasattr(step, "iterator") else set()
            for atom in (step.function, *step.arguments) if isinstance(step, Apply) else ():
                if isinstance(atom, str) and atom in self.scope.flat.closures:
                    names |= step.live_before
        return {name: self.variables[name] for name in self.among(names)}

    def among(self, names: frozenset[str]) -> list[str]:
        """Those that have a value, and the cells, in an order that is the same in every process."""
        return sorted(names.intersection(self.variables)) + [CELL + each for each in self.shared]


class Guards(Values):
    def __init__(self, facts: Facts, lessons: Lessons) -> None:
        super().__init__(facts)
        self.lessons = lessons
        self.calls: list[Call] = []
        self.failure: Block | None = None
        """While the inputs' loader is being written, where its guards lead."""
        self._checkpoints: list[Checkpoint] = []
        self._exits: dict[Any, int] = {}
        self._raise = Block()
        self._raise.param("i64")

    def key(self, *what: Hashable, step: Step | None = None) -> int:
        """Names this step in this call, or something that belongs to it."""
        call = self.calls[-1]
        return self.lessons.number((call.number, step or call.step, call.turns, *what))

    def line(self) -> Hashable:
        """Names this line of the source in this call."""
        return self.calls[-1].number, self.calls[-1].step.node.lineno

    def live_values(self, is_under_way: bool) -> Iterator[Value]:
        for call in self.calls:
            yield from call.live(is_under_way or call is not self.calls[-1]).values()

    def effect(self) -> None:
        """Note that something is about to be changed, which must not be done twice."""
        self.checkpoint = None

    def state(self, is_under_way: bool = False, result: Value | None = None) -> Checkpoint:
        places: dict[Value, int] = {}
        calls = []
        for call in self.calls:
            begun = is_under_way or call is not self.calls[-1]
            live = {k: v for k, v in call.live(begun).items() if v.type != NOTHING}
            variables = {
                name: places.setdefault(value, len(places)) for name, value in live.items()
            }
            where = call.number, call.scope, call.step, begun
            calls.append(Suspended(*where, variables, call.definition, call.interceptor))
        given = None if result is None else places.setdefault(result, len(places))
        return Checkpoint(calls, list(places), given)

    def guard(self, test: Operand, lesson: Hashable = None, witness: Operand = NULL) -> None:
        if test == FALSE:
            self.leave(lesson, witness)
        if test != TRUE:
            self.branch(test, Edge(onward := Block()), self._exit(lesson, witness), True)
            self.block = onward

    def leave(self, lesson: Hashable = None, witness: Operand = NULL) -> NoReturn:
        self.block.edges = [self._exit(lesson, witness)]
        raise DeadEnd

    def succeeded(self, test: Operand) -> None:
        """Go on only if a call into Python has left no exception."""
        if any(call.tries for call in self.calls) and not self.is_meeting:
            edge = self._edge(self.state(is_under_way=True), True, None, NULL)
        else:
            edge = Edge(self._raise, self._number(None, True, None))
        self.branch(test, Edge(onward := Block()), edge, True)
        self.block = onward

    def _exit(self, lesson: Hashable, witness: Operand) -> Edge:
        if self.failure:
            return Edge(self.failure)
        if self.checkpoint is None:
            raise InvalidError(f"a guard comes after an effect, at {self.calls[-1].place}")
        return self._edge(self.checkpoint, False, lesson, witness)

    def _edge(
        self, state: Checkpoint, is_raising: bool, lesson: Hashable, witness: Operand
    ) -> Edge:
        if state.block is None:
            state.block = Block()
            state.block.param("i64"), state.block.param("object")
            self._checkpoints.append(state)
        return Edge(state.block, self._number(state, is_raising, lesson), witness)

    def _number(self, state: Checkpoint | None, is_raising: bool, lesson: Hashable) -> Literal:
        if (key := (state, is_raising, lesson, blame := self.key())) not in self._exits:
            self._exits[key] = len(self.program.exits)
            tries = [(c.number, c.tries[-1]) for c in self.calls if c.tries]
            trail = tuple(call.place for call in self.calls)
            blamed = self.lessons.number(tries[-1]) if tries and lesson is None else blame
            self.program.exits.append(Exit(state, trail, is_raising, blamed, lesson))
        return Literal("i64", self._exits[key])

    def write_exits(self) -> None:
        """Each leaves its checkpoint's values in the frame, and has Python finish the call."""
        program, ending = self.program, Block()
        sizes = [sum(len(value.parts) for value in each.values) for each in self._checkpoints]
        program.exit_slot = program.reserve(max(sizes, default=0) + 1)
        for state in self._checkpoints:
            self.block = state.block
            number, witness = state.block.params
            self.write(Slot.WITNESS, witness)
            for index, part in enumerate(part for value in state.values for part in value.parts):
                self.store(part, FRAME, self.slot(program.exit_slot), index)
            self.jump(ending, number)
            state.values, state.block = [value.type for value in state.values], None
        self._raise.edges = [Edge(ending, *self._raise.params)]
        self.block = ending
        ending.operand = self.call(support.GIVE_WAY, self.function.frame, ending.param("i64"))
