"""Delays, and values that follow them."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, TypeVar

import numpy as np

from ecs_game import Floats, Limits, NonNegative, Positive, component, event

Progress = TypeVar("Progress", float, Floats)


@component
class Timer:
    """Sends `TimerFired` after `seconds`, counted in whole ticks.

    For several timers, give each an entity of its own with `target` set to the owner. Such an
    entity is despawned when its target is.
    """

    seconds: Positive
    repeat: bool = False
    target: int | None = None
    name: str = ""
    paused: bool = False
    ticks: NonNegative = 0.0
    """How many ticks of this period have passed. Start above 0 for an earlier first firing."""
    progress: Annotated[float, Limits(at_least=0, at_most=1)] = 0.0
    """From 0 to 1, worked out from `ticks`. A timer that does not repeat stays at 1."""
    despawn: bool = False
    """Despawn the entity on the tick after the timer has finished. One that repeats never does."""

    def pause(self) -> None:
        """Stop counting."""
        self.paused = True

    def resume(self) -> None:
        """Go on counting."""
        self.paused = False

    def reset(self) -> None:
        """Start the period again. A paused timer stays paused."""
        self.ticks, self.progress = 0.0, 0.0


@event
class TimerFired:
    """The `Timer` on `entity` has finished a period."""

    entity: int
    target: int | None = None
    name: str = ""


class Easing(StrEnum):
    """The pace of a `Tween`. The curves are quadratic, and smoothstep for `IN_OUT`."""

    LINEAR = "linear"
    IN = "in"
    OUT = "out"
    IN_OUT = "in_out"


@dataclass(frozen=True)
class Tween:
    """Maps progress 0..1 onto a range: `Tween(1, 5)(timer.progress)`. It takes arrays too."""

    start: float
    end: float
    easing: Easing = Easing.LINEAR

    def __post_init__(self) -> None:
        if not (math.isfinite(self.start) and math.isfinite(self.end)):
            raise ValueError(f"a Tween's ends must be finite, not {self.start} and {self.end}")
        object.__setattr__(self, "easing", Easing(self.easing))

    def __call__(self, progress: Progress) -> Progress:
        share: Any = np.clip(progress, 0.0, 1.0)
        if self.easing is Easing.IN:
            share = share * share
        elif self.easing is Easing.OUT:
            share = share * (2 - share)
        elif self.easing is Easing.IN_OUT:
            share = share * share * (3 - 2 * share)
        value: Progress = self.start * (1 - share) + self.end * share
        return value
