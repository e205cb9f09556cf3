"""One run, the same wherever it is played."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ecs_game import Measure, World
from ecs_game.core.running.importing import pinned
from ecs_game.runs import Run, summary
from ecs_game.runs.summary import TICK_LIMIT, endless_ticks
from ecs_game.scenes import load_scene
from ecs_game.series.measuring import IN_A_MEASURE, TICK, Gauge, Reading, as_reading, read
from ecs_game.sweep.results.rows import Report

_LONGEST_ERROR = 1500
_STRIDE = 1000


class Task(NamedTuple):
    seed: int
    setting: int
    """Its number in the grid."""
    varied: dict[str, Any]
    every: int | None = None
    """The ticks between the rows of its series, if one is wanted."""
    is_one_of_many: bool = False
    """Whether it pays to compile every system at once."""


@dataclass
class Player:
    """What all the runs of a sweep share."""

    scene: Any
    plugins: tuple[Any, ...]
    settings: Mapping[str, Any]
    ticks: int | None
    measures: tuple[str, ...]
    has_warmed_up: bool = False

    def play(self, task: Task) -> Report:
        try:
            with pinned():
                return self._play(task)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return Report(error=_described(error), traceback=traceback.format_exc())

    def _play(self, task: Task) -> Report:
        settings = {**self.settings, **task.varied}
        world = load_scene(self.scene, *self.plugins, seed=task.seed, set=settings)
        if task.is_one_of_many and not self.has_warmed_up:
            self.has_warmed_up = True
            world.warm_up()
        run = Run(world, endless_ticks(world) if self.ticks is None else self.ticks)
        gauge, series = Gauge(world), list[dict[str, Reading]]()
        while not run.over:
            if task.every and (not series or world.ticks % task.every == 0):
                series.append({TICK: world.ticks, **gauge.read()})
            run.advance(task.every - world.ticks % task.every if task.every else _STRIDE)
        # Before the measures, so that one which changes the world cannot change the digest.
        result = summary(world)
        return Report(
            winner=None if result["winner"] is None else str(result["winner"]),
            ended=TICK_LIMIT if result["ended"] is None else str(result["ended"]),
            ticks=result["ticks"],
            digest=result["digest"],
            measures=self._readings(world),
            series=[*series, {TICK: world.ticks, **gauge.read()}] if task.every else [],
        )

    def _readings(self, world: World) -> dict[str, Reading]:
        for measure in (measures := world.declared(Measure)):
            if measure.name not in self.measures:
                late = ValueError(
                    "it was declared too late to get a column; do it in plugin(world)"
                )
                late.add_note(f"{IN_A_MEASURE} {measure.name}")
                raise late
        return read(world, measures, as_reading)


def _described(error: BaseException) -> str:
    # Cut here, or the row would cut off the notes, which say where it happened.
    text = str(error) if len(str(error)) <= _LONGEST_ERROR else f"{error!s:.{_LONGEST_ERROR}}..."
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    notes = "; ".join(getattr(error, "__notes__", ()))
    return f"{message} ({notes})" if notes else message
