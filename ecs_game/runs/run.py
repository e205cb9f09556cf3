"""The one way that front ends tick a world and give it input."""

from ecs_game import Snapshot, World
from ecs_game.components import Outcome
from ecs_game.runs.summary import outcome_of, scene_of


class Run:
    """A world, played until its scene ends or `ticks` more ticks have passed."""

    interactive = True
    """Whether it takes input from the user."""

    def __init__(self, world: World, ticks: int | None = None) -> None:
        self.world = world
        self.title = scene_of(world).title
        self.last_tick = None if ticks is None else world.ticks + ticks

    @property
    def outcome(self) -> Outcome | None:
        """How the scene ended, or None while it goes on."""
        return outcome_of(self.world)

    @property
    def spent(self) -> bool:
        """Whether the ticks asked for have passed."""
        return self.last_tick is not None and self.world.ticks >= self.last_tick

    @property
    def over(self) -> bool:
        return self.spent or self.outcome is not None

    def send(self, event: object) -> None:
        """Give the world an input, between ticks."""
        self.world.send(event)

    def step(self) -> None:
        self.world.tick()

    def rewind(self, snapshot: Snapshot) -> None:
        """Go to a snapshot of this run. The next step goes on from there."""
        self.world.restore(snapshot)
