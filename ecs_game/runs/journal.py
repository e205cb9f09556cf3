"""Keeping a run's log true through rewinds."""

import dataclasses
from bisect import bisect_right

from ecs_game import Batch, Snapshot, World
from ecs_game.core.schema.batch import joined, sealed
from ecs_game.core.schema.component import schema_of
from ecs_game.core.values.copying import copied
from ecs_game.core.values.wording import describe
from ecs_game.saves.logs import Input, Log

TICKS_BETWEEN_DIGESTS = 60


class Journal:
    """A rewind keeps what lay ahead, as a window may go forward again to a later snapshot.

    That future is dropped only once the run takes another course.
    """

    def __init__(self, log: Log, world: World) -> None:
        self._log, self._world = log, world
        self._sent = len(log.inputs)
        """How many of the inputs lead up to the present."""
        self._places = [(each.tick, 0) for each in log.inputs]
        """For each input: its tick, and how many events of its class were then pending."""
        self._furthest = world.ticks

    @property
    def first_tick(self) -> int:
        return self._log.start.ticks

    @property
    def reloads(self) -> list[tuple[int, list[str]]]:
        return self._log.reloads

    def log(self) -> Log:
        """The way from the start to the present."""
        inputs = self._log.inputs[: self._sent]
        digests = {t: digest for t, digest in self._log.digests.items() if t <= self._world.ticks}
        return dataclasses.replace(self._log, inputs=inputs, digests=digests)

    def sent(self, event: object) -> None:
        world, inputs = self._world, self._log.inputs
        entry = Input(world.ticks, _kept(event))
        if not len(entry.events):
            return
        if not (self._sent < len(inputs) and _same(inputs[self._sent], entry)):
            self._drop_future()
            inputs.append(entry)
            self._places.append((world.ticks, len(world.read(entry.kind))))
        self._sent += 1

    def stepping(self) -> None:
        if self._sent < len(self._places) and self._places[self._sent][0] <= self._world.ticks:
            self._drop_future()

    def stepped(self) -> None:
        tick = self._world.ticks
        self._furthest = max(self._furthest, tick)
        if tick % TICKS_BETWEEN_DIGESTS == 0:
            self._log.digests[tick] = self._world.digest()

    def reaches(self, snapshot: Snapshot) -> bool:
        return self.first_tick <= snapshot.ticks <= self._furthest

    def rewound(self) -> None:
        world, inputs = self._world, self._log.inputs
        self._sent = bisect_right(self._places, world.ticks - 1, key=lambda place: place[0])
        # The snapshot may have been taken after some of its own tick's inputs.
        for tick, pending in self._places[self._sent :]:
            if tick > world.ticks or pending > len(world.read(inputs[self._sent].kind)):
                break
            self._sent += 1

    def _drop_future(self) -> None:
        del self._log.inputs[self._sent :], self._places[self._sent :]
        self._furthest = self._world.ticks


def _kept(event: object) -> Batch[object] | list[object]:
    """A copy that neither the sender nor a system can change."""
    if isinstance(event, Batch):
        return sealed(event)
    if schema := schema_of(event.__class__):
        return joined(schema, [schema.build(schema.values_of(event))])
    return [copied(event)]


def _same(one: Input, other: Input) -> bool:
    return one.tick == other.tick and describe(list(one.events)) == describe(list(other.events))
