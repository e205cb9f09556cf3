"""A function compiled for some types, and the layout of the frame that its machine code works in.

The frame is an array of 8-byte words. The code holds no address or name of its own, so its text is
the whole key of the cache.
"""

import enum
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ecs_game.core.compiler.facts import Facts
from ecs_game.core.compiler.ir import Function
from ecs_game.core.compiler.syntax.resuming import Scope
from ecs_game.core.compiler.syntax.source import Place
from ecs_game.core.compiler.syntax.steps import Step
from ecs_game.core.compiler.types import Type


class Slot(enum.IntEnum):
    """The words that every frame starts with."""

    BINDING = 0
    ANSWER = 1
    """The Python function that machine code calls with the binding."""
    QUESTION = 2
    MISMATCH = 3
    ARGUMENTS = 4
    WORLD = 5
    STATE = 6
    SETUP = 7
    HELD = 8
    """The dict in which esper has each entity's objects."""
    VOCABULARY = 9
    """Its list of values, the dicts of codes by text and by address, and its `code` method."""
    PENDING = 13
    """Whether there are events, changes or attributes that Python has yet to be given."""
    UNSEEN = 14
    """Whether Python has run since the changes that it queued were last looked at."""
    FAILED = 15
    """The input that was not as expected, counting from 1."""
    CULPRIT = 16
    """What that input has turned out to be."""
    WITNESS = 17
    """The object that failed a guard, or the exception that was raised."""
    OWNED = 18
    """A buffer of the references that the code holds."""
    SWEPT = 21
    ROWS = 22
    ENTITIES = 23
    NEXT_ID = 24
    DT = 25
    CHILDREN = 26
    ROW_INDEX = 27
    RESERVED = 33
    STAMP = 34
    FOREIGN = 35
    """Whether changes are queued that this call's marks do not show."""
    FIRST_FREE = 36


DATA, LENGTH, ROOM = range(3)
"""A buffer's header. The last is in bytes."""
BUCKETS, ALIVE, TABLE_WORDS = 3, 6, 7
"""A dict or a set is a buffer of entries, a buffer of buckets, and a count of live entries."""
HASH, CHAIN, ENTRY = range(3)
"""The words of an entry. The hash of one that has been deleted is -1."""


class Binding:
    """Stands, among the constants of a question, for the binding that answers it."""


class Question(NamedTuple):
    """A call of a function of the engine's, with values that cross as words."""

    function: Callable[..., Any]
    arguments: tuple[Type, ...]
    result: Type
    slot: int
    is_worldly: bool


class Table(NamedTuple):
    """What a pure function gives for each number or symbol. Python fills it as it is needed."""

    function: Callable[..., Any]
    constants: tuple[Any, ...]
    key: Type
    result: Type
    slot: int


@dataclass(eq=False)
class Input:
    """Something that is looked up before the code runs, and again after Python has."""

    key: Hashable
    parent: "Input | None"
    how: str
    name: Any
    type: Any
    slot: int
    """Holds the object. A flag that it has been assigned follows, and then the value's parts."""
    expected: Any = None
    """For a constant, the very object."""
    same_as: "Input | None" = None
    is_assigned: bool = False


class Suspended(NamedTuple):
    """A call in progress. Its variables are given by their places among the checkpoint's values."""

    number: int
    scope: Scope
    step: Step
    is_under_way: bool
    variables: dict[str, int]
    definition: Any
    """For a nested function, its `Closure`."""
    interceptor: Any


@dataclass(eq=False)
class Checkpoint:
    """A state from which Python can go on, as nothing has been changed since."""

    calls: list[Suspended]
    values: list[Any]
    result: int | None = None
    """What the innermost step has given, if it has ended."""
    block: Any = None


class Exit(NamedTuple):
    """One way in which machine code gives way to Python."""

    checkpoint: Checkpoint | None
    trail: tuple[Place, ...]
    is_raising: bool
    blame: Hashable
    """The step or the `try` to compile otherwise, if this keeps happening."""
    lesson: Hashable = None
    """Where to note the type of the witness."""


class PythonLine(NamedTuple):
    reason: str
    counter: int
    is_excused: bool
    """Printing, and the engine's own services. `strict` allows them."""
    is_the_users: bool


@dataclass(eq=False)
class Program:
    facts: Facts
    size: int = int(Slot.FIRST_FREE)
    functions: list[Function] = field(default_factory=list)
    objects: dict[int, tuple[Any, int]] = field(default_factory=dict)
    """The constants that the code refers to, by address, each with its slot."""
    symbols: dict[Any, int] = field(default_factory=dict)
    addresses: dict[tuple[Any, ...], int] = field(default_factory=dict)
    """The slots of columns, masks and marks."""
    chains: dict[type, tuple[Any, ...]] = field(default_factory=dict)
    """The interceptors that have been inlined."""
    streams: dict[str | None, int] = field(default_factory=dict)
    inputs: dict[Hashable, Input] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)
    tables: dict[Hashable, Table] = field(default_factory=dict)
    exits: list[Exit] = field(default_factory=list)
    exit_slot: int = 0
    buffers: list[int] = field(default_factory=list)
    """The headers in the frame, whose data has to be freed with it."""
    pools: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For each chain of blocks, where the headers in a block are."""
    outboxes: dict[Any, int] = field(default_factory=dict)
    logs: dict[tuple[str, tuple[Any, ...]], int] = field(default_factory=dict)
    python_lines: dict[Place, PythonLine] = field(default_factory=dict)
    argument_count: int = 0
    changes_entities: bool = False
    """Whether it may, itself or through Python."""
    has_loop: bool = False
    is_retired: bool = False
    """Whether something has been learnt that it does not allow for."""
    entry: Any = None

    def reserve(self, words: int) -> int:
        self.size += words
        return self.size - words

    def buffer(self) -> int:
        self.buffers.append(slot := self.reserve(3))
        return slot
