"""`ecs-game run`."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecs_game.cli import options, saving, studying, terminal
from ecs_game.core import tooling
from ecs_game.core.errors import InputError

if TYPE_CHECKING:
    from ecs_game import World
    from ecs_game.reloading.watching import Watch
    from ecs_game.runs import Run

Watching = Annotated[
    bool,
    typer.Option("--watch", help="Take in each edit of a plugin, scene or image as it is saved."),
]
Save = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Save the run when it stops, to go on with or replay."),
]


def command(
    scene: saving.SceneOrSave,
    headless: options.Headless = False,
    ticks: options.Ticks = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
    screenshot: options.Screenshot = None,
    record: options.Record = None,
    save: Save = None,
    series: options.SeriesFile = None,
    every: options.Every = None,
    plot: studying.Plot = None,
    watching: Watching = False,
) -> None:
    """Run a scene or a save, in a window or headless. A save goes on from where it stopped."""
    from ecs_game.cli.playing import held_interrupt, play, report
    from ecs_game.runs import Run
    from ecs_game.runs.summary import TICK_LIMIT
    from ecs_game.saves.recognising import is_save

    outputs = {"--screenshot": screenshot, "--record": record, "--series": series, "--plot": plot}
    saving.refuse_clashes({"--save": save, **outputs})
    inputs = [scene, *(plugins or ())]
    for given in filter(os.path.isfile, inputs):
        saving.refuse_clashes({"the save" if is_save(given) else "an input": given, **outputs})
    if save:
        _check_path(save)

    def start() -> Run:
        if is_save(scene):
            saving.refuse_scene_options(scene, seed, settings)
            return _resumed(scene, plugins, ticks, logged=bool(save))
        world = options.open_scene(scene, plugins, seed, settings)
        if save:
            _check_world(world)
        return Run(world, ticks, logged=bool(save))

    # What a plugin prints must not spoil the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        watch = _watch(start, scene, headless) if watching else None
        run = watch.run if watch else start()
        first = run.world.ticks
        try:
            with studying.measuring(series, every, plot) as measure:
                try:
                    finished = play(run, headless, screenshot, record, measure, watch)
                finally:
                    run = watch.run if watch else run
        except Exception:
            # A picture that cannot be made must not cost the run as well.
            if save and run.world.ticks != first and not tooling.failure(run.world):
                run.save(save)
            raise
    with held_interrupt():
        try:
            if save:
                with saving.warnings_as_notes():
                    run.save(save)
        finally:
            report(run, as_json)
    if not finished:
        raise typer.Exit(terminal.INTERRUPTED)
    if ticks and not run.spent and run.outcome and run.outcome.reason == TICK_LIMIT:
        terminal.note("The scene's own limit came before --ticks; --set tick_limit=none lifts it.")


def _watch(start: "Callable[[], Run]", scene: str, headless: bool) -> "Watch":
    from ecs_game.reloading.watching import Watch
    from ecs_game.saves.recognising import is_save
    from ecs_game.scenes import find_scene
    from ecs_game.view.rendering.display import why_no_window

    if cause := "--headless was given" if headless else why_no_window():
        raise InputError(f"--watch needs a window, and {cause}")
    return Watch(start, None if is_save(scene) else find_scene(scene), terminal.note)


def _resumed(path: str, plugins: list[str] | None, ticks: int | None, logged: bool) -> "Run":
    from ecs_game.runs import Run
    from ecs_game.saves import load_world

    with saving.warnings_as_notes():
        if not logged:
            return Run(load_world(path, *options.plugins_of(plugins)), ticks)
        run = Run.resume(path, *options.plugins_of(plugins), ticks=ticks)
    _check_world(run.world)
    if run.logged_from == run.world.ticks > 0:
        terminal.note(f"A replay of the new save will start here, at tick {run.logged_from:,}.")
    return run


def _check_path(path: Path) -> None:
    from ecs_game.core.atomic import require_writable
    from ecs_game.saves.recognising import SCENE_SUFFIXES

    if path.suffix.lower() in SCENE_SUFFIXES:
        raise InputError(f"--save {path}: that is the name of a scene or plugin; try NAME.save")
    require_writable(path)


def _check_world(world: "World") -> None:
    """Say now, and not after the run, what stands in the way of saving or loading it."""
    from ecs_game.saves.writing import check_savable

    check_savable(world)
    if direct := [system.name for system in world.systems if not system.plugin]:
        terminal.note(
            f"warning: loading never calls a scene, so it will lack {', '.join(direct)}; "
            "add systems in the scene's plugin(world), and load with --plugin FILE"
        )
