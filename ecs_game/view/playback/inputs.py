"""The user's input on its way to the world, kept in step with what the world has already seen."""

from ecs_game import World
from ecs_game.components import (
    BoxSelected,
    Clicked,
    KeyPressed,
    KeyReleased,
    Keys,
    MouseMoved,
    MousePressed,
    MouseReleased,
)

Held = dict[tuple[type, str], object]
"""For each key and button that the world takes to be down, the event that would release it."""


def held_in(world: World) -> Held:
    """The keys that were down when a world was saved."""
    keys = sorted(world[Keys].held) if Keys in world else ()
    return {(KeyReleased, key): KeyReleased(key) for key in keys}


def admit(event: object, held: Held) -> bool:
    """Note the event in `held`. False if it would break the turns of down and up."""
    match event:
        case KeyPressed():
            release: KeyReleased | MouseReleased = KeyReleased(event.key)
            name = event.key
        case MousePressed():
            release, name = MouseReleased(event.x, event.y, event.button), event.button
        case KeyReleased():
            return held.pop((KeyReleased, event.key), None) is not None
        case MouseReleased():
            return held.pop((MouseReleased, event.button), None) is not None
        case _:
            return True
    return held.setdefault((type(release), name), release) is release


def enqueue(event: object, waiting: list[object]) -> None:
    """Add an event for the next tick, which gets only the pointer's last move."""
    if isinstance(event, MouseMoved):
        waiting[:] = [each for each in waiting if not isinstance(each, MouseMoved)]
    waiting.append(event)


def in_order(waiting: list[object]) -> int:
    """How many can go into one tick. Systems read a class at a time, and would lose their order."""
    classes = set()
    for count, event in enumerate(waiting):
        if isinstance(event, KeyPressed | MousePressed | Clicked | BoxSelected):
            classes.add(type(event))
        if len(classes) > 1:
            return count
    return len(waiting)
