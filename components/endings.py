"""Resources that end a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    """Set `world[Outcome]` to end a scene. `reason` is a short word for reports."""

    winner: str | None = None
    reason: str = "finished"


@dataclass(frozen=True)
class OpenEnded:
    """While the world has this resource, `tactics` declares no winner and no draw."""


@dataclass(frozen=True)
class TickLimit:
    """The tick at which a scene ends without a winner. None lets it go on for ever."""

    ticks: int | None

    def __post_init__(self) -> None:
        if self.ticks is not None and not self.ticks >= 0:
            raise ValueError(f"TickLimit.ticks must be at least 0, not {self.ticks}")
