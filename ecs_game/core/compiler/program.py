"""What lowering makes: LLVM's text, and all that Python must do for it.

The machine code takes one argument, its frame: an array of 8-byte slots. It holds no address and
no name of its own, so the text alone decides the code, and a cache keyed by it cannot be stale.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from types import CodeType
from typing import Any

from ecs_game.core.compiler.kinds import NONE, Kind, Path, Simple
from ecs_game.core.compiler.reading import Place
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.component import Schema

BINDING = Simple("the binding")
"""An argument by which a callback gets the `Binding` of the program to its world."""
SPREAD = 40503
ROOM = 1024
"""How many slots for drafts a binding hands out at a time."""


class Slot(IntEnum):
    """The slots with which every frame starts."""

    CALLBACK = 0
    QUESTION = 1
    """Which of the program's callbacks is wanted."""
    ROWS = 2
    ENTITIES = 3
    NEXT_ID = 4
    ROW_INDEX = 5
    """Six slots: see `RowIndex.layout`."""
    RESERVED = 11
    """How many ids have been given to entities that are still queued."""
    STAMP = 12
    """What marks a row as changed in this call, so that no mark need be wiped."""
    FOREIGN = 13
    """Whether Python has queued changes, of which the marks know nothing."""
    LOGGED = 14
    """Whether machine code has logged a change, or sent an event, since Python last took them."""
    ROOM = 15
    """Two slots: the address of the room for drafts, and how many slots of it are left."""
    FIRST_FREE = 17


@dataclass(eq=False, slots=True)
class Caller:
    """One call's world and arguments: where every `Path` starts."""

    state: LiveState
    setup: Setup
    ticker: Ticker
    world: Any = None
    arguments: tuple[Any, ...] = ()
    results: dict[int, object] = field(default_factory=dict)
    """The objects that callbacks have made."""


@dataclass(frozen=True)
class Callback:
    """A Python function that machine code calls: to raise an error, or for something rare."""

    function: Callable[..., Any]
    arguments: tuple[Kind, ...]
    result: Kind
    slot: int
    """Where its arguments are, and then its result."""
    worldly: bool
    """Whether it may look at the world or change it."""
    trail: tuple[Place, ...]
    """The calls that lead to it, outermost first."""
    memo: int | None = None
    """The first slot of the table that remembers its answers."""


@dataclass
class Input:
    """A value that is copied into the frame for each call, and out again if it is assigned to."""

    path: Path
    kind: Kind
    slot: int
    fetch: Callable[[Caller], Any]
    assigned: bool = False
    """Whether the code may assign to it."""

    @property
    def last_slot(self) -> int:
        """After its parts: whether the code has assigned to it. For an array, see `unpacking`."""
        return self.slot + len(self.kind.parts)


@dataclass(eq=False)
class Program:
    text: str = ""
    arguments: int = 1
    slots: int = Slot.FIRST_FREE
    constants: list[tuple[str, Any, Any, Any]] = field(default_factory=list)
    """Each that it was lowered with: a test that it is unchanged, its owner, name and value."""
    addresses: dict[tuple[Any, ...], int] = field(default_factory=dict)
    """The slots of `("ids",)`, `("mask", kind)`, `("column", field)` and `("marks", kind)`."""
    words: dict[tuple[type, Any], int] = field(default_factory=dict)
    """The slots that hold the numbers of its constant symbols."""
    inputs: dict[Path, Input] = field(default_factory=dict)
    callbacks: list[Callback] = field(default_factory=list)
    buffers: dict[int, int] = field(default_factory=dict)
    """For the first slot of each buffer, how many slots an item takes."""
    outboxes: dict[Schema, int] = field(default_factory=dict)
    """The buffer of each class of event that it sends."""
    logs: dict[tuple[str, tuple[Any, ...]], int] = field(default_factory=dict)
    """The buffers of its changes to entities, by action and classes. A record starts with a row."""
    changes_entities: bool = False
    has_loop: bool = False
    result: Kind = NONE
    result_slot: int = 0
    loaders: dict[int | None, Callable[..., bool]] = field(default_factory=dict)
    """See `loading`."""
    entry: Callable[[int], None] | None = None
    """The machine code, once there is some."""

    def buffer(self, width: int) -> int:
        """The first slot of a new buffer."""
        self.buffers[slot := self.reserve(3)] = width
        return slot

    def reserve(self, count: int) -> int:
        """The first of `count` new slots."""
        self.slots += count
        return self.slots - count


def memo_place(keys: Sequence[int]) -> int:
    """Where a table of answers keeps the one for these arguments, before it is cut to size."""
    return functools.reduce(lambda place, key: place * SPREAD + key, keys, 0)


def fetcher(path: Path) -> Callable[[Caller], Any]:
    """A function that follows a path."""
    names: dict[str, Any] = {}
    function: Callable[[Caller], Any] = eval(_lambda(path_as_text(path, names)), names)
    return function


@functools.lru_cache(maxsize=1024)
def _lambda(text: str) -> CodeType:
    return compile(f"lambda caller: {text}", "<path>", "eval")


def path_as_text(path: Path, names: dict[str, Any], text: str = "caller") -> str:
    """An expression that starts from `text`. What else it needs is put in `names`."""

    def name_for(value: object) -> str:
        names[name := f"key{len(names)}"] = value
        return name

    for step, key in path:
        if step == "call":
            text = f"{name_for(key[0])}({', '.join([text, *map(name_for, key[1:])])})"
        else:
            text = _STEPS[step].format(text, key=name_for(key), name=key)
    return text


_STEPS = {
    "resource": "{}.state.resources[{key}]",
    "argument": "{}.arguments[{key}]",
    "result": "{}.results[{key}]",
    "constant": "{key}.value",
    "caller": "{}.{name}",
    "attribute": "{}.{name}",
    "item": "{}[{key}]",
    "reciprocal": "(1 / {})",
}
