"""Resources that end a run."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    """Set `world[Outcome]` to end a scene. `reason` is a short word for reports."""

    winner: str | None = None
    reason: str = "finished"


@dataclass(frozen=True)
class TickLimit:
    """The tick at which a scene ends without a winner. None lets it go on for ever."""

    ticks: int | None
