"""Small components, events and helpers that the core's tests share. None belongs to a game."""

from dataclasses import dataclass, field
from enum import Enum

from ecs_game import NonNegative, component, event


class Mood(Enum):
    CALM = "calm"
    ANGRY = "angry"


@component
class Point:
    x: float = 0.0
    y: float = 0.0


@component
class Label:
    text: str = ""
    mood: Mood = Mood.CALM
    owner: int | None = None


@component
class Flag:
    pass


@component(requires=[Point], excludes=[Flag])
class Mover:
    speed: NonNegative = 1.0


@dataclass
class Note:
    value: int = 0


@dataclass
class Bag:
    items: list[str] = field(default_factory=list)


@event
class Ping:
    number: int
    text: str = ""


@dataclass(frozen=True)
class Shout:
    words: str


def in_a_system(world, action):
    """Run `action(world)` as a system for one tick, and return its result."""
    results = []
    world.add_system(lambda world: results.append(action(world)), name="once")
    try:
        world.tick()
    finally:
        world.remove_system("once")
    return results[0]


def ids(items):
    return [item[0] for item in items]
