"""A function compiled for some types, and the layout of the frame that its machine code works in.

The frame is an array of 8-byte words. The code holds no address or name of its own, so its text is
the whole key of the cache.
"""

import array
import enum
import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ecs_game.core.buffers import DATA as DATA, LENGTH as LENGTH, ROOM as ROOM
from ecs_game.core.compiler.facts import Facts
from ecs_game.core.compiler.ir import Function
from ecs_game.core.compiler.syntax.resuming import Scope
from ecs_game.core.compiler.syntax.source import Place
from ecs_game.core.compiler.syntax.steps import Flat, Step
from ecs_game.core.compiler.types import Type, World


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
    THREADS = 9
    VOCABULARY = 10
    """Its list of values, the dicts of codes by text and by address, and its `code` method."""
    PENDING = 14
    """WRITTEN, or BEHIND, if Python has to be told of something before it runs."""
    UNSEEN = 15
    """Whether Python has run since the changes and events that it made were last looked at."""
    FAILED = 16
    """The input that was not as expected, counting from 1."""
    CULPRIT = 17
    """What that input has turned out to be."""
    WITNESS = 18
    """The object that failed a guard, or the exception that was raised."""
    OWNED = 19
    """A buffer of the references that the code holds."""
    SWEPT = 22
    ROWS = 23
    ENTITIES = 24
    NEXT_ID = 25
    TICKS = 26
    DT = 27
    ROW_INDEX = 28
    RESERVED = 34
    STAMP = 35
    FOREIGN = 36
    """Whether changes are queued that this call's marks do not show."""
    TAPPED = 37
    """Whether Python wants to hear of each event."""
    BUSY = 38
    SHARED = 39
    """The address of the world's `Shared` words, while the tick's machine code is calling."""
    LOADED_AT = 40
    """The epoch in which the inputs were loaded."""
    NOBODY = 41
    """The cursor for reading outside any system."""
    UNLOCKED = 42
    """0, or the address of a word that holds the thread's state for as long as it lacks the GIL."""
    FIRST_FREE = 43


WRITTEN, BEHIND = 1, 2
ACTIONS = "spawn", "remove", "add for a time", "add", "despawn"
"""Machine code logs only changes that come to the same in this order as in its own."""


class Shared(enum.IntEnum):
    """A world's words, by which machine code runs systems in turn and applies their changes."""

    TICKS = 0
    EPOCH = 1
    """Grows whenever an input may have changed."""
    POSITION = 2
    TICKS_LEFT = 3
    """Whole ticks to run. With none, it stops at the end of the steps."""
    IS_WHOLE = 4
    """Whether there were any to begin with."""
    NEEDS_PYTHON = 5
    STOPS_AFTER_EACH = 6
    IS_A_CONDITION = 7
    HOLDS = 8
    """What the latest condition has given."""
    COUNTDOWN = 9
    """As in the ticker's `Plan`."""
    HZ = 10
    MOST_ROWS = 11
    MAY_CLOSE_HOLES = 12
    """Not while Python has objects that know their rows."""
    HAS_HOLES = 13
    ARE_HELD = 14
    """Whether the HOLDERS must be told of despawns."""
    HOLDERS = 15
    """The address of a row for each grid or network: the function to call, and its arguments."""
    HOLDER_COUNT = 16
    """0 if Python has to tell them."""
    FORGOTTEN = 17
    """Of the last of those arguments: a count, and room for `MOST_FORGOTTEN` ids."""
    TRUE = 18
    FALSE = 19
    TABLE = 20
    """From here on, the addresses of what `layouts.py` describes."""
    FAMILY = 21
    EXPIRIES = 22
    WATCHES = 23
    FEEDS = 24
    STEPS = 25
    KEPT = 26
    """Room for a word for each row."""
    GRAVES = 27
    """Three buffers: the ids despawned; a position, a tick and an end among those for each system
    that has despawned; and for each change to an entity that Python has objects for, its row, its
    id, a pool's number or -1, and whether it has gained that."""
    BURIALS = 28
    NOTES = 29
    APPEND = 30
    """From here on, the addresses of the functions of `tick.py` that systems call."""
    TAKE = 31
    GIVE = 32
    TIME = 33
    DESPAWN = 34
    NOTICE = 35
    UNLOCKED = int(Slot.UNLOCKED)
    """Where a frame has it, so that a buffer can be grown with either."""
    SIZE = UNLOCKED + 1


MOST_FORGOTTEN = 2048


class Outcome(enum.IntEnum):
    """Why the tick's machine code has come back."""

    DONE = 0
    BEFORE = 1
    """The system at POSITION was made for other inputs, and has not run."""
    AFTER = 2
    """It has run, and left Python something to do."""
    RAISED = 3


class Task(enum.IntEnum):
    """A world's ticks, or a call: an address, the three functions that take it, and the result."""

    ARGUMENT = 0
    ENTER = 1
    GO = 2
    """It is called without the GIL."""
    LEAVE = 3
    OUTCOME = 4
    SIZE = 5


BUCKETS, ALIVE, TABLE_WORDS = 3, 6, 7
"""A dict or a set is a buffer of entries, a buffer of buckets, and a count of live entries."""
HASH, CHAIN, ENTRY = range(3)
"""The words of an entry. The hash of one that has been deleted is -1."""


class Caller(NamedTuple):
    """The call that a function is specialised for. It serves only as an example."""

    world: Any
    state: Any
    setup: Any
    arguments: tuple[Any, ...]
    is_trial: bool = False
    """Whether the result will only be looked at. Others' interceptors are then left out."""
    looks_ahead: bool = False
    """Whether it is for the time when the resources that it reads have come."""


class Binding:
    """Stands, among the constants of a question, for the binding that answers it."""


class Question(NamedTuple):
    """A call of a function of the engine's, with values that cross as words."""

    function: Callable[..., Any]
    arguments: tuple[Type, ...]
    result: Type
    slot: int
    is_worldly: bool


WANTED = 2
"""After a table's address and length, the key whose entry machine code is asking for."""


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


class Plan(NamedTuple):
    """What binding a program to a world needs, and is the same for every world."""

    first_frame: bytes
    assigned: list[Input]
    addresses: list[tuple[str, list[Any], int]]
    numbers: list[tuple[str, type, int]]
    """The slots of a pool's `number`, `bits` and count of `rivals`."""


@dataclass(eq=False)
class Program:
    facts: Facts
    size: int = int(Slot.FIRST_FREE)
    functions: list[Function] = field(default_factory=list)
    objects: dict[int, tuple[Any, int]] = field(default_factory=dict)
    """The constants that the code refers to, each with its slot."""
    symbols: dict[Any, int] = field(default_factory=dict)
    addresses: dict[tuple[Any, ...], int] = field(default_factory=dict)
    """The slots of columns, masks and marks."""
    chains: dict[type, tuple[Any, ...]] = field(default_factory=dict)
    """The interceptors that have been inlined."""
    streams: dict[str | None, int] = field(default_factory=dict)
    inputs: dict[Hashable, Input] = field(default_factory=dict)
    questions: list[Question | Table] = field(default_factory=list)
    tables: dict[Hashable, Table] = field(default_factory=dict)
    exits: list[Exit] = field(default_factory=list)
    exit_slot: int = 0
    buffers: list[int] = field(default_factory=list)
    """The headers in the frame, whose data has to be freed with it."""
    pools: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For each chain of blocks, where the headers in a block are."""
    channels: dict[Any, int] = field(default_factory=dict)
    """The slot of a feed's address, and then of the cursor's. The key is a class of event, or a
    watched class and `"gains"` or `"losses"`."""
    sends: dict[type, None] = field(default_factory=dict)
    reads: dict[Any, None] = field(default_factory=dict)
    logs: dict[tuple[str, tuple[Any, ...]], int] = field(default_factory=dict)
    python_lines: dict[Place, PythonLine] = field(default_factory=dict)
    argument_count: int = 0
    pokes: bool = False
    """Whether it changes Python's objects through the C API."""
    changes_entities: bool = False
    """Whether it may, itself or through Python."""
    lacks_a_resource: bool = False
    has_threads: bool = False
    keeps_to_its_world: bool = False
    inlined: dict[tuple[Any, Any], Flat] = field(default_factory=dict)
    """The steps of each function, in each dialect, that it is made of."""
    callers: dict[Any, tuple[Any, Any]] = field(default_factory=dict)
    """The functions by which it calls Python from a line, each with that line's own and dialect."""
    is_storable: bool = True
    """False if a constant in it has come of something that another process cannot check."""
    is_recalled: bool = False
    """Whether it was read from disk."""
    is_retired: bool = False
    """Whether something has been learnt that it does not allow for."""
    entry: Any = None

    @property
    def takes_a_world_alone(self) -> bool:
        first = self.inputs.get((None, "argument", 0))
        return self.argument_count == 1 and first is not None and isinstance(first.type, World)

    def assigned(self) -> list[Input]:
        """The attributes that it keeps in the frame, and writes there."""
        written = (each for each in self.inputs.values() if each.is_assigned)
        return [each for each in written if "object" not in each.type.parts]

    @functools.cached_property
    def plan(self) -> Plan:
        """Only for a finished program."""
        words = array.array("q", bytes(8 * self.size))
        for value, slot in self.objects.values():
            words[slot] = id(value)
        addresses = [(what, key, slot) for (what, *key), slot in self.addresses.items()]
        numbers = [
            (what, key[0], slot)
            for what, key, slot in addresses
            if what in ("rivals", "bits", "number") and key
        ]
        return Plan(words.tobytes(), self.assigned(), addresses, numbers)

    def reserve(self, words: int) -> int:
        self.size += words
        return self.size - words

    def buffer(self) -> int:
        self.buffers.append(slot := self.reserve(3))
        return slot
