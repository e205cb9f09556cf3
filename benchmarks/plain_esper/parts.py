"""The baseline's components."""

from dataclasses import dataclass


@dataclass(slots=True)
class Position:
    x: float
    y: float


@dataclass(slots=True)
class Velocity:
    x: float = 0.0
    y: float = 0.0


@dataclass(slots=True)
class Health:
    current: float
    maximum: float


@dataclass(slots=True)
class Fighter:
    """All that tactics reads, in one component: each lookup in esper costs."""

    speed: float
    sight: float
    factions: frozenset[str]
    level: int
    damage: float
    range: float
    cooldown: int
    ready_at: int = 0


@dataclass(slots=True)
class Healer:
    amount: float
    cooldown: int


@dataclass(slots=True)
class Prop:
    level: int


@dataclass(slots=True)
class Timer:
    period: int
    ticks: int = 0
    progress: float = 0.0


@dataclass(slots=True)
class Splat:
    angle: float
