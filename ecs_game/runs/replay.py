"""Playing a saved run again, and checking that it goes as it did."""

import dataclasses
import os
from collections import defaultdict
from typing import Any

import ecs_game
from ecs_game import Batch, Snapshot, World
from ecs_game.core.errors import plain
from ecs_game.core.running.plugins import PluginLike
from ecs_game.core.values.copying import copied
from ecs_game.runs.inputs import give
from ecs_game.runs.run import Run
from ecs_game.saves.platforms import differences_from
from ecs_game.saves.reading import load_run
from ecs_game.verify.differences import first_difference
from ecs_game.verify.pictures import Painter

_FOUND = "  {}\n    saved:     {}\n    replayed:  {}"
_ELSEWHERE = (
    "\nA likely cause is that it was played on another platform: {}.\n"
    "There, a plugin's sin, exp or ** may round otherwise. Those of ecs_game.maths do not."
)


class Replay(Run):
    """A run that takes its inputs from a save, and stops at the first sign of a difference."""

    interactive = False

    def __init__(self, path: str | os.PathLike[str], *plugins: PluginLike) -> None:
        self._saved = saved = load_run(path, plugins, at_start=True)
        assert saved.log
        world, self._digests = saved.world, saved.log.digests
        self._elsewhere = differences_from(saved.log.platforms)
        super().__init__(world, saved.end.ticks - world.ticks)
        self.reloads = saved.log.reloads
        """Where `--watch` changed the code: ticks and files. It starts no earlier than the last."""
        self.mismatch: str | None = None
        """What went otherwise than in the save."""
        self.matched: set[int] = set()
        """The ticks at which it was found to agree."""
        at_start = world.digest()
        self.compares_digests = (
            bool(saved.last_digest)
            and not saved.classes.changed()
            and self._digests.get(world.ticks, at_start) == at_start
        )
        """False for format 1, and once classes have changed: only the end is then compared."""
        self._inputs: dict[int, list[Any]] = defaultdict(list)
        for tick, events in saved.log.inputs:
            self._inputs[tick] += [events] if isinstance(events, Batch) else events
        self._check()

    @property
    def spent(self) -> bool:
        return self.mismatch is not None or super().spent

    @property
    def over(self) -> bool:
        # The saved run may have gone on past its outcome.
        return self.spent

    @property
    def finished(self) -> bool:
        """Whether it has reached the saved end, and found it the same."""
        return self.mismatch is None and self._saved.end.ticks in self.matched and super().spent

    def send(self, event: object) -> None:
        raise RuntimeError("a replay takes its inputs from the save")

    def step(self) -> None:
        self._send_inputs()
        self.world.tick()
        self._check()

    def _send_inputs(self) -> None:
        for event in self._inputs.get(self.world.ticks, ()):
            # A copy, since a system may change it and the tick may be played again.
            give(self.world, copied(event))

    def _check(self) -> None:
        world, tick = self.world, self.world.ticks
        if tick == self.last_tick:
            self._send_inputs()
            found = self._difference_at_end()
        elif self.compares_digests and tick in self._digests:
            found = _unequal(self._digests[tick], world.digest())
        else:
            return
        if not found:
            self.matched.add(tick)
            return
        agreed = max((each for each in self.matched if each < tick), default=None)
        since = "" if agreed is None else f", having agreed at tick {agreed:,}"
        self.mismatch = f"The replay differs from the save at tick {tick:,}{since}.\n{found}"
        if self._saved.engine != ecs_game.__version__:
            self.mismatch += (
                f"\nIt was saved by release {self._saved.engine!r}, whose rules may differ."
            )
        elif self._elsewhere:
            self.mismatch += _ELSEWHERE.format(plain("; ".join(self._elsewhere)))

    def _difference_at_end(self) -> str:
        saved, replayed = self._saved, self.world.snapshot()
        digest = self.world.digest()
        if self.compares_digests and digest == saved.last_digest:
            return ""
        if not self.compares_digests:
            replayed = self._without_new_classes(replayed)
        pictures = []
        for state in (saved.end, replayed):
            (world := World()).restore(state)
            pictures.append(Painter(world, saved.classes.added_fields()).picture())
        if difference := first_difference(*pictures):
            return _FOUND.format(*difference)
        return _unequal(saved.last_digest, digest) if self.compares_digests else ""

    def _without_new_classes(self, state: Snapshot) -> Snapshot:
        is_new, streams = self._saved.classes.is_new, self._saved.end.streams
        parts: dict[str, Any] = {
            part: {kind: held for kind, held in getattr(state, part).items() if not is_new(kind)}
            for part in ("columns", "objects", "resources", "events", "countdowns", "watched")
        }
        parts["streams"] = {name: each for name, each in state.streams.items() if name in streams}
        return dataclasses.replace(state, **parts)


def _unequal(saved: str, found: str) -> str:
    return "" if saved == found else _FOUND.format("the digest", saved, found)
