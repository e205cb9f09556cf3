"""The game's components, resources and events. A cell is a metre wide."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from ecs_game import Limits, NonNegative, Positive, component, event
from ecs_game.components import Barrier, Health, Level, Position, Velocity
from ecs_game.paths import FlowField

Count = Annotated[int, Limits(at_least=0)]
Share = Annotated[float, Limits(at_least=0, at_most=1)]


class Screen(StrEnum):
    TITLE = "title"
    PLAYING = "playing"
    PAUSED = "paused"
    WON = "won"
    LOST = "lost"


@dataclass
class Campaign:
    """What the scene sets. The shop and the waves name its prefabs."""

    gold: Count = 100
    lives: Annotated[int, Limits(at_least=1)] = 20
    shop: list[str] = field(default_factory=list)
    waves: list[dict[str, Count]] = field(default_factory=list)


@dataclass
class Game:
    screen: Screen = Screen.TITLE
    toughness: Positive = 1.0
    """Multiplies every foe's health."""
    steward: bool = False
    """Whether the computer is playing for the player. Behind the title it always does."""
    music: bool = True
    gold: int = 0
    lives: int = 0
    kills: int = 0


@dataclass
class Invasion:
    wave: int = 0
    """How many have begun."""
    coming: list[str] = field(default_factory=list)
    """The foes of this wave that are still in their lairs."""
    wait: float = 0.0
    """Seconds to the next of those, or after the last of them to the next wave."""


@dataclass
class Way:
    """From every cell to the keep, for the map that had this stamp."""

    stamp: int
    flow: FlowField


@dataclass
class Hand:
    """What the player is about to build, or else the tower that they have selected."""

    tool: str = ""
    selected: int | None = None
    dragged_to: tuple[int, int] | None = None
    """The cell that a row of walls has reached, while the button is down."""


@dataclass
class Career:
    """What outlasts the hero's deaths. The times are seconds to go."""

    kills: int = 0
    returns_in: float = 0.0
    stomps_in: float = 0.0


@component(requires=[Position])
class Lair:
    """Foes come out here."""


@component(requires=[Position])
class Keep:
    """Its door, which foes make for."""


@component(requires=[Position, Velocity, Health])
class Foe:
    speed: NonNegative = 1.0
    bounty: Count = 1
    lives: Count = 1
    """What it costs to let it in."""
    height: NonNegative = 0.85
    lane: float = 0.0
    """How far from the middle of each cell it walks, so that a crowd is not a single file."""
    to_go: float = 1e9
    rest: float = 0.0


@component
class Armour:
    """Stops this share of every blow that is not magic."""

    share: Share = 0.5


@component
class Splits:
    into: str = ""
    count: Count = 2


@component
class Mender:
    """Gives the foes around it back this share of their health, every so often."""

    share: Share = 0.1
    rest: float = 0.0


@component
class Slowed:
    """Goes at half speed."""


@component
class Hurt:
    """Was struck a moment ago."""


@component(requires=[Position, Level, Barrier])
class Tower:
    """With a `Weapon`, it shoots. That weapon's `kind` is what it shoots."""

    price: Count = 0
    splash: NonNegative = 0.0
    about: str = ""
    name: str = ""
    spent: int = 0
    rest: float = 0.0


@component(requires=[Position])
class Shot:
    """It flies after its target, or to where that was last seen."""

    tower: int
    target: int
    kind: str
    damage: float
    splash: float
    to_x: float
    to_y: float
    flown: float = 0.0


@component(requires=[Position, Level])
class Hero:
    """He guards his post, unless he has been sent to hunt one foe."""

    post_x: float = 0.0
    post_y: float = 0.0
    hunting: bool = False


@event
class Build:
    name: str
    x: int
    y: int


@event
class Upgrade:
    tower: int


@event
class Sell:
    tower: int


@event
class Order:
    """Send the hero to this point, or after the foe that is there."""

    x: float
    y: float


@event
class Stomp:
    """Have the hero stun everything around him."""


@event
class CallWave:
    """Bring on the next wave now."""


@event
class Happened:
    """News for the eye and ear, which no rule reads."""

    what: str
    x: float = 0.0
    y: float = 0.0
    text: str = ""


@event
class Leapt:
    """Lightning went from one point to another."""

    x: float
    y: float
    to_x: float
    to_y: float


@dataclass
class Trouble:
    """A resource, for as long as a menu has to say that saving or loading has failed."""

    text: str
