"""A plugin whose state has every kind of value that a save can hold.

fixtures/everything.save was made from it, so its classes can gain fields but never lose any.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum, IntFlag
from typing import Any, NamedTuple

import numpy as np

from ecs_game import World, batch, component, event
from ecs_game.components import Position, Timer


class Colour(Enum):
    RED = 1
    GREEN = 2


class Rights(IntFlag):
    READ = 1
    WRITE = 2


class Cell(NamedTuple):
    x: int
    y: int


@dataclass(frozen=True, slots=True)
class Coin:
    worth: int


@dataclass
class Box:
    content: Any = None


@dataclass
class Diary:
    entries: list[Any] = field(default_factory=list)


@dataclass
class Shout:
    words: str


@component
class Row:
    size: float = 1.0
    count: int = 0
    owner: int | None = None
    lit: bool = False
    colour: Colour = Colour.RED
    tags: frozenset[str] = frozenset()


@component
class Marked:
    pass


@event
class Bell:
    pitch: float
    name: str = ""


@event
class Knock:
    pass


def values():
    return {
        "atoms": [None, True, 0, -7, 2.0, -0.0, 1e-320, 1e22, "", "é\x00\n\ud800🙂"],
        "large": [2**63, -(2**63), -(2**200), 10**400],
        "not finite": [float("inf"), float("-inf"), float("nan")],
        "bytes": [b"\x00\xff", bytearray(b"ab")],
        "numbers": [1.5 - 2j, range(1, 10, 3)],
        "tuples": ((), (1, ("a", [2])), Cell(1, 2)),
        "sets": [{"b", "a", "c"}, frozenset({Coin(1), (1, 2), Colour.RED}), set()],
        "dict": {"z": 1, 3: 2, (1, 2): 3, Colour.GREEN: 4, None: 5, Coin(2): 6, "a": 7},
        "dict that looks like the format": {"ref": 0, "object": "Box", "fields": {}},
        "collections": [
            deque([1, 2], 5),
            deque(),
            Counter("banana"),
            OrderedDict(b=1, a=2),
            defaultdict(list, a=[1]),
        ],
        "enums": [Colour.GREEN, Rights.READ | Rights.WRITE, Rights(0), Rights(9)],
        "classes": [Box, Colour],
        "dataclasses": Box(Box([Coin(5), Position(1, 2), Bell(3.0, "ding")])),
        "scalars": [np.float32(0.1), np.float64("nan"), np.int8(-3), np.True_, np.str_("ab")],
        "arrays": [
            np.arange(6, dtype=np.int16).reshape(2, 3),
            np.asfortranarray(np.arange(6.0).reshape(2, 3)),
            np.arange(10, dtype=">u4")[::3],
            np.array([1j, np.nan]),
            np.array(["a", "bcd"]),
            np.array([[True], [False]]),
            np.zeros((0, 4), np.float32),
            np.array(7),
            np.array([[Coin(1), None], ["a", 2.5]], object),
        ],
    }


def listen(world):
    diary = world[Diary].entries
    diary += [shout.words for shout in world.read(Shout)]
    diary += [bell.name for bell in world.read(Bell)]
    diary += [len(world.read(Knock)), int(world.rng.integers(100, dtype=np.int32))]


def ring(world):
    world.send(batch(Bell, pitch=[1.0, 2.0], name=[f"low {world.ticks}", "high"]))
    world.send(Shout(f"tick {world.ticks}"))
    world.send(Knock())


def overhear(world):
    world[Diary].entries.append(len(world.read(Bell)))


def plugin(world):
    world.use("timers")
    world[Diary] = Diary()
    for system in (listen, ring, overhear):
        world.add_system(system)


def make():
    world = World(plugin, seed=2**70, hz=12.5)
    for value in values().values():
        world.spawn(Box(value))
    shared = Box([])
    shared.content.append(shared)
    world.spawn(Box(shared), Timer(0.5, repeat=True))
    world.spawn(Box(shared), Marked())
    world.despawn(world.spawn(Row(tags={"gone"})))
    world.spawn(Row(2.5, -3, 1, True, Colour.GREEN, {"a", "b"}))
    world.spawn(Row())
    world.spawn()
    return world
