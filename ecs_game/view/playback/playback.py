"""Time in the view: the pace of a run, pausing it, and moving about in its history."""

import contextlib
import time
from collections import deque
from collections.abc import Callable, Sequence

from ecs_game import World
from ecs_game.components import Pace, Quit, SliderMoved
from ecs_game.core import tooling
from ecs_game.drawing.library import Library
from ecs_game.drawing.sounds import Cue
from ecs_game.runs import Run
from ecs_game.runs.summary import lift_default_limit
from ecs_game.view.playback import inputs
from ecs_game.view.playback.history import History
from ecs_game.view.playback.input_log import InputLog
from ecs_game.view.playback.interpolation import Trail
from ecs_game.view.playback.timings import Timings
from ecs_game.view.rendering.camera import backdrop_of, game_window_of

SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8, 16, 32, 64)
_LONGEST_FRAME = 0.25
"""Seconds. After a longer stall the run goes on from where it was, and does not rush."""
_TICKING_TIME = 0.05
"""Seconds a frame, or half of a slow frame. A world that needs more runs late, so that the window
stays responsive."""
_SMOOTH_ENOUGH = 60
"""Ticks a second. At fewer, frames are drawn between them."""


class Playback:
    def __init__(
        self,
        run: Run,
        after_tick: Callable[[World], object] | None = None,
        history: History | None = None,
    ) -> None:
        self.run, self.world = run, run.world
        lift_default_limit(run.world)
        self.history = history or History()
        self.log = InputLog()
        self.refusal: Exception | None = None
        """Why the last change of a slider came to nothing, if it did."""
        self.timings = Timings(run.world)
        self.paused = False
        self.speed: float = 1
        self.trail: Trail | None = None
        self.quit = False
        """Whether the game has asked for its window to close."""
        self._cues: dict[object, Cue] = {}
        self._jumped = False
        self.listeners = [after_tick] if after_tick else []
        """Each is called after a new tick, and not after one that a scrub plays again."""
        self._owed = 0.0
        self._recent: deque[tuple[float, int]] = deque(maxlen=30)
        self._held = inputs.held_in(run.world)
        self._waiting: list[object] = list(self._held.values())
        self.history.note(run.world, self._held)

    @property
    def rewound(self) -> bool:
        return self.world.ticks < self.history.last

    @property
    def stopped(self) -> bool:
        return self.paused or self.run.over

    @property
    def behind(self) -> float:
        """The share of the last tick that a frame drawn now should not yet show."""
        if self.stopped or not self.trail or self.trail.tick != self.world.ticks - 1:
            return 0.0
        return max(1 - self._owed, 0.0)

    def take_news(self) -> tuple[list[Cue], bool]:
        """Since the last call: the sounds of events, and whether the history was moved through."""
        news = list(self._cues.values()), self._jumped
        self._cues, self._jumped = {}, False
        return news

    @property
    def rate(self) -> float:
        """Ticks a second of real time, over the last frames."""
        seconds = sum(seconds for seconds, _ in self._recent)
        return sum(ticks for _, ticks in self._recent) / seconds if seconds else 0.0

    def send(self, event: object) -> None:
        """Give the world an input just before its next tick. A replay takes none."""
        if self.run.interactive and not self.run.over:
            inputs.enqueue(event, self._waiting)

    def move_slider(self, move: SliderMoved) -> None:
        """At once, even while paused. If the field refuses the value, nothing has changed."""
        self.run.send(move)
        self._drop_future()
        self.log.moves.setdefault(self.world.ticks, []).append(move)

    def catch_up(self, events: Sequence[object]) -> None:
        """A new tick with the inputs of another run's past. Nobody sees or hears it."""
        for event in events:
            inputs.admit(event, self._held)
            self.run.send(event)
        self.run._step_again()
        self.history.note(self.world, self._held, events)
        self.log.note(self.world, events)

    def take_over_from(self, other: "Playback") -> None:
        """Its run, its pace and its listeners. It is not to be used again."""
        other.run._become(self.run)
        self.run, self.listeners = other.run, other.listeners
        self.paused, self.speed, self._jumped = other.paused, other.speed, True
        self._waiting = list(self._held.values())

    def release_all(self) -> None:
        """Let go of every key and button, once the presses still waiting have gone in."""
        held = dict(self._held)
        for event in self._waiting:
            inputs.admit(event, held)
        self._waiting += held.values()

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]

    def advance(self, seconds: float) -> None:
        """Run the ticks that fall due in this much real time."""
        if self.stopped:
            self._owed, self.trail = 0.0, None
            return
        elapsed = min(seconds, _LONGEST_FRAME)
        rate = self.world.hz * self.speed * (self.world[Pace].speed if Pace in self.world else 1)
        self._owed += elapsed * rate
        ticks, deadline = 0, time.perf_counter() + max(_TICKING_TIME, elapsed / 2)
        slow = rate < _SMOOTH_ENOUGH and backdrop_of(self.world).smooth
        while self._owed >= 1 and not (self.stopped or self.quit):
            self.trail = Trail(self.world) if slow else None
            self._new_tick()
            self._owed -= 1
            ticks += 1
            if time.perf_counter() > deadline:
                self._owed %= 1
        self._recent.append((seconds, ticks))

    def step(self) -> None:
        """Pause, one tick on: through the history if there is any ahead, or else anew."""
        self.paused = True
        if self.rewound:
            self.seek(self.world.ticks + 1)
        elif not self.run.over:
            self._new_tick()

    def seek(self, tick: int) -> None:
        """Pause at this tick, or as near to it as the history reaches."""
        self.paused = True
        tick = min(max(tick, self.history.first), self.history.last)
        if tick != self.world.ticks:
            self._go_to(tick)

    def recover(self) -> bool:
        """After an exception, pause on the last whole tick. False if the history lacks it."""
        self.paused = True
        while tooling.failure(self.world) and not self.history.problem:
            tick = self.world.ticks
            # The code may have changed since the way there was played, and fail sooner.
            with contextlib.suppress(Exception):
                self._go_to(tick)
            if self.world.ticks >= tick:
                break
        return not tooling.failure(self.world)

    def note_reload(self) -> None:
        """What lay ahead was the old code's future."""
        self.log.forget_after(self.world.ticks)
        self.history.start_again(self.world, self._held)
        self.trail = None

    def _go_to(self, tick: int) -> None:
        self._jumped, self.trail = True, None
        snapshot, held = self.history.before(tick)
        if not snapshot.ticks <= self.world.ticks < tick:
            self.run.rewind(snapshot)
            self._held = dict(held)
            self._move_sliders_again()
        while self.world.ticks < tick:
            self._tick(self.history.inputs_at(self.world.ticks), self.run._step_again)
            self._move_sliders_again()
        # Keys that were down at that tick are not down now.
        self._waiting = list(self._held.values())

    def _move_sliders_again(self) -> None:
        for move in self.log.moves.get(self.world.ticks, ()):
            self.run.send(move)

    def _drop_future(self) -> None:
        if self.rewound:
            self.history.forget_after(self.world.ticks)
            self.log.forget_after(self.world.ticks)
            self.run._note_branch()

    def _new_tick(self) -> None:
        self._drop_future()
        due = inputs.in_order(self._waiting) if game_window_of(self.world) else len(self._waiting)
        waiting, self._waiting = self._waiting[:due], self._waiting[due:]
        slots, loads = self.run._slots, self.run._slots.loads
        # The answers go in as the player's input does, so that the history has them too.
        events = slots.take_answers(self.world) + waiting if self.run.interactive else []
        try:
            sent = self._tick(events, self.run.step)
        except Exception as error:
            # Straight after a slider has moved, this is the model refusing its value.
            moved = tooling.failure(self.world) and self.log.moves.pop(self.world.ticks, None)
            if not (moved and self.recover()):
                raise
            self.refusal = error
            return
        if slots.loads > loads:
            self._note_load()
            sent = []
        self.history.note(self.world, self._held, sent)
        self.log.note(self.world, sent)
        self._cues |= {id(cue.key): cue for cue in Library(self.world).cues_of_events(sent)}
        self.quit = self.run.interactive and bool(self.world.read(Quit))
        for listen in self.listeners:
            listen(self.world)

    def _note_load(self) -> None:
        """The world is another one, with no past, and with the keys down that it was saved with."""
        self.history.clear()
        self.log.forget_after(-1)
        self.log.is_whole = False
        self._jumped, self.trail = True, None
        self._held = inputs.held_in(self.world)
        self._waiting[:0] = self._held.values()

    def _tick(self, events: Sequence[object], step: Callable[[], None]) -> list[object]:
        sent = [event for event in events if inputs.admit(event, self._held)]
        for event in sent:
            self.run.send(event)
        with self.timings.measuring():
            step()
        return sent
