"""The user's input on its way to the world, kept in step with what the world has already seen."""

from ecs_game import World
from ecs_game.components import (
    BoxSelected,
    Clicked,
    GamepadMoved,
    GamepadPressed,
    GamepadReleased,
    Gamepads,
    KeyPressed,
    KeyReleased,
    KeyRepeated,
    Keys,
    MouseMoved,
    MousePressed,
    MouseReleased,
    TextTyped,
)

Held = dict[tuple[object, ...], object]
"""For each key, button and stick that the world takes to be held, the event that would let go."""

_EDITING_KEYS = ("backspace", "delete", "enter")


def held_in(world: World) -> Held:
    """What was held when a world was saved."""
    pads = world[Gamepads] if Gamepads in world else Gamepads()
    presses: list[object] = [GamepadPressed(button, pad) for pad, button in sorted(pads.held)]
    presses += [GamepadMoved(axis, value, pad) for (pad, axis), value in pads.axes.items()]
    held: Held = {}
    for press in presses:
        admit(press, held)
    keys = sorted(world[Keys].held) if Keys in world else ()
    return {(KeyReleased, key): KeyReleased(key) for key in keys} | held


def admit(event: object, held: Held) -> bool:
    """Note the event in `held`. False if it would break the turns of down and up."""
    release: object
    match event:
        case KeyPressed():
            release = KeyReleased(event.key)
            return held.setdefault((KeyReleased, event.key), release) is release
        case MousePressed():
            release = MouseReleased(event.x, event.y, event.button)
            return held.setdefault((MouseReleased, event.button), release) is release
        case GamepadPressed():
            release = GamepadReleased(event.button, event.pad)
            return held.setdefault((GamepadReleased, event.button, event.pad), release) is release
        case KeyReleased():
            return held.pop((KeyReleased, event.key), None) is not None
        case MouseReleased():
            return held.pop((MouseReleased, event.button), None) is not None
        case GamepadReleased():
            return held.pop((GamepadReleased, event.button, event.pad), None) is not None
        case KeyRepeated():
            return (KeyReleased, event.key) in held
        case GamepadMoved() if event.value:
            held[GamepadMoved, event.axis, event.pad] = GamepadMoved(event.axis, 0.0, event.pad)
        case GamepadMoved():
            held.pop((GamepadMoved, event.axis, event.pad), None)
    return True


def enqueue(event: object, waiting: list[object]) -> None:
    """Add an event for the next tick, which gets only the last move or repeat of anything."""
    if source := _source(event):
        waiting[:] = [each for each in waiting if _source(each) != source]
    waiting.append(event)


def in_order(waiting: list[object]) -> int:
    """How many can go into one tick. Systems read a class at a time, and would lose their order."""
    classes, typing = set(), set()
    for count, event in enumerate(waiting):
        if isinstance(event, KeyPressed | MousePressed | Clicked | BoxSelected | GamepadPressed):
            classes.add(type(event))
        is_edit = isinstance(event, KeyPressed | KeyRepeated) and event.key in _EDITING_KEYS
        if is_edit or isinstance(event, TextTyped):
            typing.add(is_edit)
        if len(classes) > 1 or len(typing) > 1:
            return count
    return len(waiting)


def _source(event: object) -> object:
    if isinstance(event, GamepadMoved):
        return event.pad, event.axis
    return type(event) if isinstance(event, MouseMoved | KeyRepeated) else None
