"""What a run's save holds besides its last state."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ecs_game import World
from ecs_game.core.schema.batch import Batch
from ecs_game.core.values.snapshot import Snapshot
from ecs_game.saves.documents import Setup
from ecs_game.saves.setups import setup_of


class Input(NamedTuple):
    """Events of one class, sent when `tick` ticks had finished."""

    tick: int
    events: Batch[Any] | list[Any]

    @property
    def kind(self) -> type:
        events = self.events
        kind: type = events._schema.kind if isinstance(events, Batch) else events[0].__class__
        return kind


@dataclass
class Log:
    """Enough to play a run again, and to tell whether it went the same way."""

    start: Snapshot
    setup: Setup
    inputs: list[Input] = field(default_factory=list)
    digests: dict[int, str] = field(default_factory=dict)
    """By tick, each taken before that tick's inputs."""
    reloads: list[tuple[int, list[str]]] = field(default_factory=list)
    """The ticks at which the code changed, with the files' names. None is after the start."""
    platforms: list[dict[str, str]] = field(default_factory=list)
    """Where it was played before it was last loaded."""

    @classmethod
    def starting_at(cls, world: World) -> "Log":
        return cls(world.snapshot(), setup_of(world), digests={world.ticks: world.digest()})
