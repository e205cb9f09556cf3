"""Running one world in several ways within this process, and comparing them after every system.

The worlds tick by turns. That way a global which they share gives each of them other values, where
one whole run after another might leave it just as it was found.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.errors import InputError
from ecs_game.core.running.rescheduling import ADVICE
from ecs_game.core.values.snapshot import Snapshot
from ecs_game.saves.writing import as_if_loaded
from ecs_game.verify.watching import Mismatch, Step, Trial, Watcher, compare

AGAIN = Trial(
    "second run",
    "Look for the random module, the clock, a global, or a set of objects. "
    "Use world.rng, world.ticks and resources in their place.",
)
REWOUND = Trial(
    "after a rewind",
    "Something outlives a restore: look for state in a closure, a global or an object of the "
    "system's, a kept component, or the clock. Keep state in components and resources.",
)
LOADED = Trial(
    "after a save and load",
    "Look for a dependence on row numbers or on the length of a column, which loading changes, "
    "or on the order of a set.",
)

_TICKS_BETWEEN_LOADS = 25
_HISTORY_BYTES = 256 << 20
"""How much of the first run is kept, to compare with when it is replayed from its start."""


@dataclass
class Findings:
    mismatch: Mismatch | None = None
    digests: list[str] = field(default_factory=list)
    """Of the first run: at its start, and after each tick."""
    idle: list[str] = field(default_factory=list)
    """The systems that never changed anything, and so were not put to the test."""
    unsavable: str = ""
    """Why saving and loading was not tried throughout, if it was not."""


def assert_deterministic(make_world: Callable[[], World], ticks: int = 300) -> None:
    """Run new worlds from `make_world` twice, and rewound, and raise if they ever differ.

    The AssertionError names the first tick, system, entity and field, and both values. Only
    `ecs-game verify` also tries other processes, which is what shows the order of a set.
    """
    __tracebackhide__ = True
    if isinstance(make_world, World) or not callable(make_world):
        raise TypeError(f"pass a function that makes a new World, not {make_world!r}")
    if isinstance(ticks, bool) or not isinstance(ticks, int) or ticks < 1:
        raise ValueError(f"ticks must be a whole number, 1 or more, not {ticks!r}")
    if mismatch := run_trials(make_world, ticks).mismatch:
        raise AssertionError(str(mismatch))


def run_trials(
    make_world: Callable[[], World],
    ticks: int,
    ended: Callable[[World], object] = lambda world: False,
    after_tick: Callable[[int], object] = lambda done: None,
) -> Findings:
    trials = _Trials(make_world)
    findings = trials.findings
    while not findings.mismatch and (done := len(findings.digests) - 1) < ticks:
        if ended(trials.first.world):
            break
        findings.mismatch = trials.tick(loading=done % _TICKS_BETWEEN_LOADS == 0)
        after_tick(done + 1)
    findings.mismatch = findings.mismatch or trials.replay()
    return findings


class _Trials:
    """A first run; a second like it; and a third that rewinds and repeats every tick."""

    def __init__(self, make_world: Callable[[], World]) -> None:
        worlds = [make_world() for _ in range(3)]
        for world in worlds:
            if not isinstance(world, World):
                raise TypeError(f"make_world must return a World, not {world!r}")
        if len(set(map(id, worlds))) < len(worlds):
            raise TypeError("make_world must make a new World each time it is called")
        self.first, self._second, self._third = map(Watcher, worlds)
        world, self._last = self.first.world, self.first.look()
        self._start = world.snapshot()
        self._history: list[list[Step]] = []
        self.findings = Findings(
            compare(world.ticks, [self._last], [self._second.look()], AGAIN)
            or compare(world.ticks, [self._last], [self._third.look()], AGAIN),
            [world.digest()],
            [system.name for system in world.systems],
        )

    def tick(self, *, loading: bool) -> Mismatch | None:
        tick, third = self.first.world.ticks, self._third
        steps = self.first.tick(forgiving=False)
        self._note(steps)
        if mismatch := compare(tick, steps, self._second.tick(), AGAIN):
            return mismatch
        before = third.world.snapshot()
        repeats = [(None, REWOUND), (before, REWOUND)]
        if loading and (loaded := self._loaded()):
            # Then back once more, so that the load cannot be behind a later difference.
            repeats += [(loaded, LOADED), (before, REWOUND)]
        for state, trial in repeats:
            if state:
                _rewind(third.world, state)
            if mismatch := compare(tick, steps, third.tick(), trial):
                return self._explained(mismatch, tick) if state else mismatch
        return None

    def replay(self) -> Mismatch | None:
        """Rewind the first run to its start: what has built up outside the world now shows."""
        _rewind(self.first.world, self._start)
        for tick, steps in enumerate(self._history, self._start.ticks):
            if mismatch := compare(tick, steps, self.first.tick(), REWOUND):
                return self._explained(mismatch, self._start.ticks)
        return None

    def _explained(self, mismatch: Mismatch, rewound_to: int) -> Mismatch:
        """A change to the schedule outlives a rewind, and is then the cause to mend first."""
        end = self._start.ticks + len(self.findings.digests)
        if not (change := tooling.rescheduling(self._second.world).between(rewound_to, end)):
            return mismatch
        advice = f"{change[0].upper()}{change[1:]}. {ADVICE}"
        return replace(mismatch, trial=Trial(REWOUND.label, advice))

    def _note(self, steps: list[Step]) -> None:
        findings = self.findings
        findings.digests.append(self.first.world.digest())
        if self.first.painter.nbytes < _HISTORY_BYTES:
            self._history.append(steps)
        # Events expire between ticks, which is no system's doing.
        before = self._last.picture
        for step in steps:
            if step.picture is not before and step.system in findings.idle:
                findings.idle.remove(step.system)
            before = step.picture
        self._last = self.first.look()

    def _loaded(self) -> Snapshot | None:
        try:
            return as_if_loaded(self._third.world)
        except InputError as error:
            self.findings.unsavable = str(error)
            return None


def _rewind(world: World, state: Snapshot) -> None:
    with tooling.rescheduling(world).quietly():
        world.restore(state)
