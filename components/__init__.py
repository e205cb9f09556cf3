"""The built-in components, events and resources. Data only: the rules are in `systems`."""

from ecs_game.components.appearance import Appearance, Shape
from ecs_game.components.endings import Outcome, TickLimit
from ecs_game.components.factions import FactionMember, Join, Leave, Neutral
from ecs_game.components.fighters import Activity, Fighter
from ecs_game.components.health import (
    Attack,
    Damage,
    Damaged,
    Dead,
    Died,
    Heal,
    Healed,
    Healer,
    Health,
    Level,
    Weapon,
)
from ecs_game.components.input import (
    KeyPressed,
    KeyReleased,
    Keys,
    MouseMoved,
    MousePressed,
    MouseReleased,
)
from ecs_game.components.movement import Heading, MovementState, StateChanged, Switches
from ecs_game.components.refusals import Action, Reason, Refused
from ecs_game.components.space import Body, Bounds, Edge, Position, Velocity
from ecs_game.components.splats import Explode, Splat
from ecs_game.components.timers import Easing, Timer, TimerFired, Tween

__all__ = [
    "Action",
    "Activity",
    "Appearance",
    "Attack",
    "Body",
    "Bounds",
    "Damage",
    "Damaged",
    "Dead",
    "Died",
    "Easing",
    "Edge",
    "Explode",
    "FactionMember",
    "Fighter",
    "Heading",
    "Heal",
    "Healed",
    "Healer",
    "Health",
    "Join",
    "KeyPressed",
    "KeyReleased",
    "Keys",
    "Leave",
    "Level",
    "MouseMoved",
    "MousePressed",
    "MouseReleased",
    "MovementState",
    "Neutral",
    "Outcome",
    "Position",
    "Reason",
    "Refused",
    "Shape",
    "Splat",
    "StateChanged",
    "Switches",
    "TickLimit",
    "Timer",
    "TimerFired",
    "Tween",
    "Velocity",
    "Weapon",
]
