"""What the sliders and their buttons do, the same in the window and in a notebook."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ecs_game import InputError
from ecs_game.components import SliderMoved
from ecs_game.core import tooling
from ecs_game.core.errors import plain
from ecs_game.view.debugger.chart import Chart
from ecs_game.view.exploring.dials import Dial, dials_of
from ecs_game.view.exploring.rewriting import Rewrite
from ecs_game.view.exploring.starts import Start, Values
from ecs_game.view.playback.playback import Playback

_SEEDS = 100_000
"""New seeds are below this, so that they are quick to type."""


class Exploration:
    """Whatever the model refuses becomes the `problem`, and changes nothing."""

    def __init__(self, playback: Playback, on_start: Callable[[Playback], object]) -> None:
        """`on_start` is called with each playback that takes the place of the last."""
        self.playback, self._on_start = playback, on_start
        self.chart = Chart(playback.world)
        playback.listeners.append(lambda world: self.chart.note())
        self._start = Start(playback.world)
        self.rewriting: Rewrite | None = None
        self._code: object = None
        """It changes when the code is reloaded."""

    @property
    def dials(self) -> list[Dial]:
        return dials_of(self.playback.world)

    @property
    def problem(self) -> str:
        error = self.playback.refusal
        if error is None:
            return ""
        return plain(
            str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        )

    @property
    def is_free(self) -> bool:
        """Whether it takes changes. A replay never does."""
        return self.playback.run.interactive and not self.rewriting

    def set(self, dial: Dial, value: Any) -> None:
        if value == dial.value:
            self.playback.refusal = None
            return
        with self._refusable():
            if dial.is_parameter:
                self._begin({dial.key: value})
            else:
                self.playback.move_slider(SliderMoved(dial.key, value))

    def restart(self) -> None:
        with self._refusable():
            self._begin({})

    def new_seed(self) -> None:
        with self._refusable():
            old = self.playback.world.seed
            self._begin({}, seed=(old + 1 + secrets.randbelow(_SEEDS - 1)) % _SEEDS)

    def rewrite(self) -> None:
        """Begin to play the run again, as if the present values had always been so. See `work`."""
        with self._refusable():
            if not self.playback.log.is_whole:
                raise InputError("this run's past cannot be played again; press Restart first")
            self._begin({}, until=self.playback.world.ticks)

    def work(self, seconds: float) -> None:
        """Go on with the rewriting, if there is any, for about this long."""
        if self.rewriting:
            with self._refusable():
                self._work(seconds)

    def cancel(self) -> None:
        self.rewriting = None

    def command(self) -> str:
        """What starts a run with the present values and seed, or nothing if that cannot be."""
        with self._refusable():
            return self._start.command(self._moved())
        return ""

    def _moved(self) -> Values:
        return self.playback.log.values_at(self.playback.world.ticks)

    def _present_code(self) -> object:
        return tooling.setup(self.playback.world).bring_up_to_date

    def _begin(self, parameters: Values, seed: int | None = None, until: int | None = None) -> None:
        old = self.playback
        start = self._start.again(
            parameters, self._moved(), old.world.seed if seed is None else seed
        )
        self.rewriting = Rewrite(old, start, until or 0, dict(old.log.inputs))
        self._code = self._present_code()
        if until is None:
            self._work(0)

    def _work(self, seconds: float) -> None:
        if self.rewriting and self._code is not self._present_code():
            raise InputError("the code was edited, so the rewriting stopped")
        if (rewrite := self.rewriting) and rewrite.work(seconds):
            # So that the old course has an exact figure at the tick where the two are compared.
            if not self.playback.rewound:
                self.chart.read()
            rewrite.finish()
            rewrite.chart.follow(self.chart)
            self.playback, self.chart, self._start = rewrite.playback, rewrite.chart, rewrite.start
            self.rewriting = None
            self._on_start(self.playback)

    @contextmanager
    def _refusable(self) -> Iterator[None]:
        self.playback.refusal = None
        try:
            yield
        except Exception as error:  # A model may refuse a value in any way that it likes.
            self.rewriting, self.playback.refusal = None, error
