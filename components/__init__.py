"""The built-in components, events and resources. Data only: the rules are in `systems`."""

from ecs_game.components.appearance import Appearance, Shape
from ecs_game.components.cameras import Camera, Pace
from ecs_game.components.endings import OpenEnded, Outcome, TickLimit
from ecs_game.components.factions import FactionMember, Join, Leave, Neutral
from ecs_game.components.fighters import Activity, Fighter, Spared
from ecs_game.components.health import (
    Attack,
    Blow,
    Damage,
    Damaged,
    Dead,
    Died,
    Heal,
    Healed,
    Healer,
    Health,
    Killed,
    Level,
    Recover,
    Remedy,
    Stunned,
    Weapon,
)
from ecs_game.components.input import (
    BoxSelected,
    Clicked,
    KeyPressed,
    KeyReleased,
    Keys,
    MouseMoved,
    MousePressed,
    MouseReleased,
    Quit,
)
from ecs_game.components.movement import Heading, MovementState, StateChanged, Switches
from ecs_game.components.orders import Engage, GoTo, Hold
from ecs_game.components.refusals import Action, Reason, Refused
from ecs_game.components.space import Body, Bounds, Edge, Offset, Position, Velocity
from ecs_game.components.splats import Explode, Splat
from ecs_game.components.sprites import Sprite
from ecs_game.components.terrain import Barrier, Flying, Footing, Route
from ecs_game.components.timers import Easing, Timer, TimerFired, Tween
from ecs_game.paths.terrain import Terrain, Tiles

__all__ = [
    "Action",
    "Activity",
    "Appearance",
    "Attack",
    "Barrier",
    "Blow",
    "Body",
    "Bounds",
    "BoxSelected",
    "Camera",
    "Clicked",
    "Damage",
    "Damaged",
    "Dead",
    "Died",
    "Easing",
    "Edge",
    "Engage",
    "Explode",
    "FactionMember",
    "Fighter",
    "Flying",
    "Footing",
    "GoTo",
    "Heading",
    "Heal",
    "Healed",
    "Healer",
    "Health",
    "Hold",
    "Join",
    "KeyPressed",
    "KeyReleased",
    "Keys",
    "Killed",
    "Leave",
    "Level",
    "MouseMoved",
    "MousePressed",
    "MouseReleased",
    "MovementState",
    "Neutral",
    "Offset",
    "OpenEnded",
    "Outcome",
    "Pace",
    "Position",
    "Quit",
    "Reason",
    "Recover",
    "Refused",
    "Remedy",
    "Route",
    "Shape",
    "Spared",
    "Splat",
    "Sprite",
    "StateChanged",
    "Stunned",
    "Switches",
    "Terrain",
    "TickLimit",
    "Tiles",
    "Timer",
    "TimerFired",
    "Tween",
    "Velocity",
    "Weapon",
]
