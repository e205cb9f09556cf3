"""The game's components. Each solid thing also has a Position, a Velocity and a Body."""

from enum import StrEnum

from ecs_game import component

FIELD = 1024.0
CENTRE = complex(FIELD / 2, FIELD / 2)


class Mode(StrEnum):
    DEMO = "demo"
    PLAYING = "playing"
    OVER = "over"


@component
class Game:
    """The one entity that outlives a game."""

    mode: Mode = Mode.DEMO
    score: int = 0
    best: int = 0
    """The player's best score. The autopilot's do not count."""
    lives: int = 0
    """With the ship that is flying."""
    wave: int = 0
    saucers: int = 0
    """How many have come so far."""
    by_player: bool = False
    """Whose game this is, or was."""
    first_lives: int = 4
    first_wave: int = 1


@component
class Ship:
    """`turn`, `thrust` and `fire` are its controls, which the keys or the autopilot set."""

    angle: float = 0.0
    """Radians anticlockwise from +x."""
    turn: float = 0.0
    """From -1, fully clockwise, to 1."""
    thrust: bool = False
    fire: bool = False
    course: float = 0.0
    """The angle that the autopilot is turning to."""


@component
class Rock:
    outline: int = 0
    """The seed of its shape and its spin."""


@component
class Saucer:
    direction: int = 1
    """1 for rightwards and -1 for leftwards."""


@component
class Missile:
    hostile: bool = False
    """Whether the saucer fired it."""


@component
class Bonus:
    """Points that float for a moment where they were won."""

    points: int = 0


@component
class Delay:
    """Marks a Timer that counts down to an arrival."""
