"""A function as steps, each of which does one thing to variables. Any step can be resumed at."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias


class Constant(NamedTuple):
    value: Any


Atom: TypeAlias = str | Constant
"""A variable or a constant. The names of temporary variables start with a dot."""


@dataclass(eq=False)
class Step:
    node: Any
    """The syntax that it comes from."""
    parent: "Step | None" = field(default=None, init=False)
    siblings: list["Step"] = field(default_factory=list, init=False)
    live_before: frozenset[str] = field(default=frozenset(), init=False)
    live_after: frozenset[str] = field(default=frozenset(), init=False)


@dataclass(eq=False)
class Move(Step):
    target: str
    source: Atom


@dataclass(eq=False)
class Load(Step):
    """Reads a global, or a variable of an outer function."""

    target: str
    name: str


@dataclass(eq=False)
class Apply(Step):
    """A call. An operator is a call of its function in `operator`."""

    target: str
    function: Atom
    arguments: list[Atom]
    keywords: tuple[str, ...] = ()
    """The names of the last arguments."""
    starred: tuple[int, ...] = ()


@dataclass(eq=False)
class If(Step):
    test: Atom
    then: list[Step]
    otherwise: list[Step]


@dataclass(eq=False)
class Loop(Step):
    """Repeats until a jump leaves it."""

    body: list[Step]


@dataclass(eq=False)
class Next(Step):
    """Takes an iterator's next item, or else leaves the loop."""

    target: str
    iterator: str
    loop: Loop


@dataclass(eq=False)
class Jump(Step):
    loop: Loop
    leaves: bool


@dataclass(eq=False)
class Return(Step):
    value: Atom


@dataclass(eq=False)
class Island(Step):
    """A statement that is left to Python as it stands."""

    reason: str
    names: frozenset[str] = frozenset()
    """The function's variables that it may read or bind."""
    binds: frozenset[str] = frozenset()
    captures: frozenset[str] = frozenset()
    loop: Loop | None = None
    """Where its `break` and `continue` lead."""
    break_flag: str | None = None


@dataclass(eq=False)
class Raise(Island):
    """Machine code gives way to Python before it."""


@dataclass(eq=False)
class Define(Island):
    """A lambda or a nested `def`. It becomes an object only if Python gets hold of it."""

    target: str = ""
    definition: Any = None
    flat: "Flat | None" = None


@dataclass(eq=False)
class Try(Island):
    """Machine code runs the body. Only Python enters a handler."""

    body: list[Step] = field(default_factory=list)
    otherwise: list[Step] = field(default_factory=list)


@dataclass(eq=False)
class Flat:
    tree: ast.FunctionDef
    body: list[Step]
    variables: frozenset[str]
    closures: dict[str, frozenset[str]]
    """For each variable that is given a closure, the variables that it reads."""
    printing: frozenset[int]
    """The lines of its `print` statements."""
    resumers: dict[Any, Any] = field(default_factory=dict)


def blocks_of(step: Step) -> list[list[Step]]:
    if isinstance(step, If):
        return [step.then, step.otherwise]
    if isinstance(step, Try):
        return [step.body, step.otherwise]
    return [step.body] if isinstance(step, Loop) else []


def within(step: Step) -> Iterator[Step]:
    for block in blocks_of(step):
        for inner in block:
            yield inner
            yield from within(inner)


def assigned_in(step: Step) -> set[str]:
    found: set[str] = set()
    for inner in within(step):
        found.update(getattr(inner, field, "") for field in ("target", "break_flag"))
        found.update(getattr(inner, "binds", ()))
    return found


def read_in(step: Step) -> set[str]:
    atoms: list[Any] = []
    for inner in within(step):
        atoms += (getattr(inner, field, None) for field in _SINGLE_READS)
        atoms += *getattr(inner, "arguments", ()), *getattr(inner, "names", ())
    return {atom for atom in atoms if isinstance(atom, str)}


_SINGLE_READS = ("source", "function", "test", "iterator", "value")


def link(steps: list[Step], parent: Step | None = None) -> None:
    for step in steps:
        step.parent, step.siblings = parent, steps
        for block in blocks_of(step):
            link(block, step)


class Liveness:
    """Notes in each step which variables may yet be read."""

    def __init__(self, flat: Flat) -> None:
        self._closures = flat.closures
        self._block(flat.body, frozenset(), frozenset())

    def _reads(self, *atoms: Atom) -> frozenset[str]:
        found = [atom for atom in atoms if isinstance(atom, str)]
        for name in found:
            found += self._closures.get(name, frozenset()).difference(found)
        return frozenset(found)

    def _block(
        self, steps: list[Step], live: frozenset[str], handled: frozenset[str]
    ) -> frozenset[str]:
        for step in reversed(steps):
            step.live_after = live | handled
            live = step.live_before = self._before(step, step.live_after, handled) | handled
        return live

    def _before(self, step: Step, live: frozenset[str], handled: frozenset[str]) -> frozenset[str]:
        match step:
            case Move():
                return live - {step.target} | self._reads(step.source)
            case Load():
                return live - {step.target}
            case Apply():
                return live - {step.target} | self._reads(step.function, *step.arguments)
            case Next():
                return live - {step.target} | {step.iterator} | step.loop.live_after
            case If():
                ways = (self._block(each, live, handled) for each in blocks_of(step))
                return self._reads(step.test).union(*ways)
            case Loop():
                while (top := self._block(step.body, step.live_before, handled)) - step.live_before:
                    step.live_before |= top
                return step.live_before
            case Jump():
                return step.loop.live_after if step.leaves else step.loop.live_before
            case Return():
                return self._reads(step.value)
            case Raise():
                return self._reads(*step.names)
            case Define():
                return live - {step.target} | self._reads(*step.names - {step.target})
        assert isinstance(step, Island)
        live |= self._reads(*step.names)
        if step.loop:
            live |= step.loop.live_before | step.loop.live_after
        if isinstance(step, Try):
            # A handler may be entered from anywhere, and then goes on as the island would.
            self._block(step.body, self._block(step.otherwise, live, handled), live)
        return live
