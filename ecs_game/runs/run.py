"""The one way that front ends tick a world and give it input."""

import copy
import itertools
import os

from ecs_game import Snapshot, World
from ecs_game.components import Outcome, TickLimit
from ecs_game.core import tooling
from ecs_game.core.running.plugins import PluginLike
from ecs_game.drawing import GameWindow
from ecs_game.runs.inputs import give
from ecs_game.runs.journal import Journal
from ecs_game.runs.slots import REQUESTS, SlotKeeper, players_folder
from ecs_game.runs.summary import outcome_of, scene_of
from ecs_game.saves.logs import Log
from ecs_game.saves.reading import load_run
from ecs_game.saves.writing import save_run

_RELOADS_NOTED = 100


class Run:
    """A world, played until its scene ends or `ticks` more ticks have passed.

    A `logged` run keeps its start and its inputs, so that its save can be replayed. `slots` is
    the folder of the game's slots. Without one, a window uses the player's, and a run that has no
    window starts with no slots and keeps none.
    """

    interactive = True
    """Whether it takes input from the user."""

    def __init__(
        self,
        world: World,
        ticks: int | None = None,
        *,
        logged: bool = False,
        slots: str | os.PathLike[str] | None = None,
    ) -> None:
        self.world = world
        self.title = scene_of(world).title
        self.last_tick = None if ticks is None else world.ticks + ticks
        self._journal = Journal(Log.starting_at(world), world) if logged else None
        self._set_aside: Journal | None = None
        """That of the course since a reload, during a look at the ticks before it."""
        self._slots = SlotKeeper(slots)
        self._repeating = False

    @staticmethod
    def resume(
        path: str | os.PathLike[str], *plugins: PluginLike, ticks: int | None = None
    ) -> "Run":
        """A logged run that goes on from a save. Its log leads on from the save's, if it can."""
        saved = load_run(path, plugins, at_start=False)
        world, log = saved.world, saved.log
        # With one more plugin, the first part would no longer go as it did.
        if log is None or saved.extended:
            return Run(world, ticks, logged=True)
        if saved.classes.changed() or world.digest() != saved.last_digest:
            log.digests.clear()
        run = Run(world, ticks)
        run._journal = Journal(log, world)
        return run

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
        """Whether the scene has ended, or the ticks have passed."""
        return self.spent or self.outcome is not None

    @property
    def logged_from(self) -> int | None:
        """The tick at which a replay of it would start."""
        return self._journal.first_tick if self._journal else None

    def send(self, event: object) -> None:
        """Give the world an input, between ticks."""
        give(self.world, event)
        self._slots.note_input(event)
        if self._journal:
            self._journal.sent(event)

    def step(self) -> None:
        """Run one tick, and then save or load the slots that it asked for."""
        self._step(1)

    def advance(self, most: int) -> None:
        """Step once, or up to `most` times in one call of machine code. It never passes the end."""
        world = self.world
        if self._journal or type(self).step is not Run.step or self.over:
            return self.step()
        ends = self.last_tick, world[TickLimit].ticks if TickLimit in world else None
        self._step(min([most, *(end - world.ticks for end in ends if end and end > world.ticks)]))

    def _step(self, most: int) -> None:
        for answer in () if self._repeating else self._slots.take_answers(self.world):
            self.send(answer)
            most = 1
        if self._journal:
            self._journal.stepping()
        tooling.tick_unheeded(self.world, 1 if self._slots.is_asked else most, REQUESTS)
        if self._journal:
            self._journal.stepped()
        tick = self.world.ticks
        if self._slots.serve(self.world, self._repeating):
            if self.last_tick is not None:
                self.last_tick += self.world.ticks - tick
            # The slot may be gone by the time of a replay, so the log starts from its state.
            self._set_aside = None
            self._log_from_here()

    def _step_again(self) -> None:
        """Run a tick of the past, whose answers have been sent as inputs. It touches no slot."""
        try:
            self._repeating = True
            self.step()
        finally:
            self._repeating = False

    def rewind(self, snapshot: Snapshot) -> None:
        """Go to a snapshot from this run's present course. The next step goes on from there."""
        self.world.restore(snapshot)
        self._journal, self._set_aside = self._set_aside or self._journal, None
        if not (journal := self._journal):
            return
        if journal.reaches(snapshot):
            journal.rewound()
            return
        self._set_aside = journal if journal.reloads else None
        self._log_from_here()

    def _like(self, world: World) -> "Run":
        """A run of another world, which ends and is logged as this one is."""
        journal = self._journal and Journal(Log.starting_at(world), world)
        vars(other := copy.copy(self)).update(world=world, _journal=journal, _set_aside=None)
        return other

    def _become(self, other: "Run") -> None:
        """So that whoever holds this run, to save or report it, has the other's course."""
        vars(self).update(vars(other))

    def _use_players_slots(self) -> None:
        if self._slots.folder is None:
            titles = [game.title for game in self.world.declared(GameWindow) if game.title]
            self._slots.open(players_folder(titles[-1] if titles else self.title))

    def _note_branch(self) -> None:
        """The snapshots of later ticks have been dropped, so there is no way back to them."""
        self._set_aside = None

    def _note_reload(self, files: list[str]) -> None:
        """What came before cannot be played again, since the code that played it is gone."""
        self._set_aside = None
        self._log_from_here((self.world.ticks, files))

    def _log_from_here(self, *reloads: tuple[int, list[str]]) -> None:
        if self._journal:
            log, tick = Log.starting_at(self.world), self.world.ticks
            known = [*self._journal.reloads, *reloads][-_RELOADS_NOTED:]
            # After a rewind past a reload, the new code is in force from here.
            moved = [(min(at, tick), files) for at, files in known]
            log.reloads = [each for each, _ in itertools.groupby(moved)]
            self._journal = Journal(log, self.world)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the world, and with it the log of a logged run."""
        save_run(self.world, self._journal.log() if self._journal else None, path)
