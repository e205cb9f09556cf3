"""Walking by switches, and the event that every state machine sends."""

from enum import Enum, StrEnum

from ecs_game import component, event
from ecs_game.components.space import Position


class Heading(StrEnum):
    """The states of the movement machine: nowhere, right, left, up and down."""

    NO = "NO"
    R = "R"
    L = "L"
    U = "U"
    D = "D"


@component
class Switches:
    """The four inputs of the movement machine."""

    a: bool = False
    b: bool = False
    c: bool = False
    d: bool = False


@component(requires=[Position, Switches])
class MovementState:
    """Which way the `movement` plugin is walking an entity."""

    state: Heading = Heading.NO


@event
class StateChanged:
    """A machine took `entity` from `old` to `new`. Their enum tells which machine it was."""

    entity: int
    old: Enum
    new: Enum
