"""One run, the same wherever it is played."""

import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ecs_game import Measure, World
from ecs_game.core.running.importing import pinned
from ecs_game.runs import Run, summary
from ecs_game.runs.measuring import Reading, as_reading, read
from ecs_game.runs.summary import TICK_LIMIT, endless_ticks
from ecs_game.scenes import load_scene
from ecs_game.sweep.rows import Report

_LONGEST_ERROR = 1500


class Task(NamedTuple):
    seed: int
    setting: int
    """Its number in the grid."""
    varied: dict[str, Any]


@dataclass(frozen=True)
class Player:
    """What all the runs of a sweep share."""

    scene: Any
    plugins: tuple[Any, ...]
    settings: Mapping[str, Any]
    ticks: int | None
    measures: tuple[str, ...]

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
        run = Run(world, endless_ticks(world) if self.ticks is None else self.ticks)
        while not run.over:
            run.step()
        # Before the measures, so that one which changes the world cannot change the digest.
        result = summary(world)
        return Report(
            winner=None if result["winner"] is None else str(result["winner"]),
            ended=TICK_LIMIT if result["ended"] is None else str(result["ended"]),
            ticks=result["ticks"],
            digest=result["digest"],
            measures=self._readings(world),
        )

    def _readings(self, world: World) -> dict[str, Reading]:
        for measure in (measures := world.declared(Measure)):
            if measure.name not in self.measures:
                raise ValueError(
                    f"the measure {measure.name} was declared too late to get a column; "
                    "do it in plugin(world)"
                )
        return read(world, measures, as_reading)


def _described(error: BaseException) -> str:
    # Cut here, or the row would cut off the notes, which say where it happened.
    text = str(error) if len(str(error)) <= _LONGEST_ERROR else f"{error!s:.{_LONGEST_ERROR}}..."
    message = f"{type(error).__name__}: {text}" if text else type(error).__name__
    notes = "; ".join(getattr(error, "__notes__", ()))
    return f"{message} ({notes})" if notes else message
