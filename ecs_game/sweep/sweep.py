"""A sweep: checked whole when it is made, and then run as often as it takes to finish."""

import contextlib
import itertools
import os
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import ecs_game
from ecs_game import InputError
from ecs_game.core.errors import plain
from ecs_game.core.running.plugins import PluginLike
from ecs_game.scenes import find_scene
from ecs_game.scenes.catalogue import SceneLike
from ecs_game.sweep.planning import references
from ecs_game.sweep.planning.grid import Grid
from ecs_game.sweep.planning.sources import Sources, code_digest, digest_of
from ecs_game.sweep.planning.survey import survey
from ecs_game.sweep.planning.values import as_data, spelt
from ecs_game.sweep.results.output import open_output
from ecs_game.sweep.results.results import Results
from ecs_game.sweep.results.rows import Layout
from ecs_game.sweep.workers.cluster import play_on_cluster
from ecs_game.sweep.workers.job import Job
from ecs_game.sweep.workers.playing import Player, Task
from ecs_game.sweep.workers.pool import Finished, cores, play_in_pool
from ecs_game.sweep.workers.worker import refuse_sweep_on_import

_MAX_SEEDS = 10**12
_MAX_LISTED_SEEDS = 10**6
_MANY_RUNS = 50
_MAX_PROCESSES = 1024


class Sweep:
    """A scene, to be played with each of `seeds` at each combination of the values in `vary`.

    `seeds` is a count from 0, or the seeds themselves. A key in `vary` takes a list, or text such
    as "0.1:0.5:0.1". The scene, plugins and `set` are as for `load_scene`. Bad ones raise here.
    """

    def __init__(
        self,
        scene: SceneLike,
        *plugins: PluginLike,
        seeds: int | Iterable[int],
        vary: Mapping[str, str | Iterable[object]] | None = None,
        set: Mapping[str, Any] | None = None,
        ticks: int | None = None,
    ) -> None:
        refuse_sweep_on_import()
        self._seeds, grid = _as_seeds(seeds), Grid(vary or {})
        ticks = None if ticks is None else _whole("ticks", ticks, 0, 2**63)
        fixed = {key: as_data(value) for key, value in (set or {}).items()}
        for key in fixed.keys() & (vary or {}).keys():
            raise InputError(plain(f"{key} is both set and varied; keep one"))
        source = find_scene(scene)
        if not source.function and source.path.exists() and not source.path.is_file():
            raise InputError(plain(f"{source.label}: a sweep's scene must be an ordinary file"))
        self._survey = survey(scene, source, plugins, self._seeds[0], fixed, grid)
        self._player = Player(scene, plugins, fixed, ticks, tuple(self._survey.measures))

        self._sources = Sources()
        self._references = [references.to_scene(scene, source, self._sources, self._survey.files)]
        self._references += [references.to_plugin(each, self._sources) for each in plugins]
        modules = [*self._survey.modules.values(), *filter(None, [source.module])]
        self._installed = {
            module.__name__: code_digest(module)
            for module in modules
            if references.is_library(module, self._sources)
        }

        self.id = self._identity(grid)
        """The same for the same scene, code and settings. More seeds do not change it."""
        self.total = len(self._seeds) * len(grid)
        """The number of runs."""
        self._layout = Layout(grid, self._player.measures, self.id, self._survey.factions)

    def run(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        processes: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[Results], object] | None = None,
        series: str | os.PathLike[str] | None = None,
        every: int | None = None,
    ) -> Results:
        """Play the runs that the CSV file `out` lacks. Without `out`, a temporary file serves.

        They go to a Dask `scheduler`, or to `processes` workers: by default one for each core.
        With 0, or if workers could not import the code, this process plays them.
        `progress` is called at the start and after each.
        With a `series` file or `every`, the measures are also kept as each run goes.
        """
        play = self._backend(processes, scheduler)
        results = Results(self._survey, self._layout, self.total, out, self._player.ticks)
        if series is not None or every is not None:
            every = 1 if every is None else _whole("every", every, 1, 2**63)
            results._keep_series(series, every)
        tell, kept = progress or (lambda results: None), results._series
        with open_output(Path(out or results.path), self._layout, self._seeds) as output:
            last_ticks = {}
            for setting, row in output.earlier_rows():
                results._add(setting, row)
                if kept and row.ticks is not None:
                    last_ticks[row.seed, setting] = row.ticks
            results.resumed = results.done
            again = kept.keep_only(last_ticks) if kept else []
            tell(results)
            if results.done == self.total and not again:
                return results
            grid, runs = self._layout.grid, itertools.chain(again, output.missing())
            are_many = self.total - results.done >= _MANY_RUNS
            tasks = (Task(seed, n, grid.settings(n), every, are_many) for seed, n in runs)
            with contextlib.closing(play(tasks)) as finished:
                for task, report in finished:
                    if kept:
                        kept.add((task.seed, task.setting), report.series)
                    if (task.seed, task.setting) not in last_ticks:
                        row = output.add(task.seed, task.setting, report)
                        results._add(task.setting, row, report.traceback)
                    elif report.error:
                        raise InputError(plain(f"seed {task.seed} gave no series: {report.error}"))
                    tell(results)
        return results

    def _backend(
        self, processes: int | None, scheduler: str | None
    ) -> Callable[[Iterator[Task]], Finished]:
        if scheduler is not None:
            if processes is not None:
                raise InputError("give a number of processes or a scheduler, not both")
            job = self._job(shipped=True)
            return lambda tasks: play_on_cluster(job, tasks, str(scheduler))
        if processes is None and None in self._references:
            processes = 0
        count = cores() if processes is None else _whole("processes", processes, 0, _MAX_PROCESSES)
        if count == 0:
            return lambda tasks: ((task, self._player.play(task)) for task in tasks)
        job = self._job(shipped=False)
        return lambda tasks: play_in_pool(job, tasks, count)

    def _job(self, shipped: bool) -> Job:
        player = self._player
        if None in self._references:
            lost = (player.scene, *player.plugins)[self._references.index(None)]
            raise InputError(
                f"a worker cannot import {getattr(lost, '__name__', lost)}; define it at the top "
                "level of a .py file, or pass processes=0 to play the runs in this process"
            )
        scene, *plugins = filter(None, self._references)
        shared = dict(player.settings), player.ticks, player.measures
        return Job(scene, tuple(plugins), self._sources, self._installed, *shared, shipped)

    def _identity(self, grid: Grid) -> str:
        """One half for the code and one for the settings, so that a refusal can say which."""
        names: list[object] = [ecs_game.__version__, sorted(self._installed.items())]
        names += self._sources.files
        # What has no file cannot be recognised again.
        names += [each or secrets.token_hex() for each in self._references]
        fixed = sorted((key, spelt(value)) for key, value in self._player.settings.items())
        settings = fixed, [(axis.key, axis.texts) for axis in grid.axes], self._player.ticks
        code = digest_of([ascii(names).encode(), *self._sources.files.values()])
        return f"{code}-{digest_of([ascii(settings).encode()])}"


def _as_seeds(given: int | Iterable[int]) -> Sequence[int]:
    if isinstance(given, range):
        if not given or given[_MAX_SEEDS:]:
            raise InputError(f"a sweep takes from 1 to {_MAX_SEEDS:,} seeds")
        for end in (given[0], given[-1]):
            _whole("a seed", end, 0, 2**63 - 1)
        return given
    seeds = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(seeds, Iterable) or isinstance(seeds, str | bytes):
        return range(_whole("seeds", seeds, 1, _MAX_SEEDS))
    first = itertools.islice(seeds, _MAX_LISTED_SEEDS + 1)
    listed = [_whole("a seed", seed, 0, 2**63 - 1) for seed in first]
    if not 0 < len(listed) <= _MAX_LISTED_SEEDS:
        raise InputError(f"list from 1 to {_MAX_LISTED_SEEDS:,} seeds; for more, give a range")
    seed, times = Counter(listed).most_common(1)[0]
    if times > 1:
        raise InputError(f"the seed {seed} is given twice, and would play the same runs")
    return listed


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return int(value)
