"""`ecs-game run`."""

import sys
from contextlib import redirect_stdout

import typer

from ecs_game.cli import options

INTERRUPTED = 130


def command(
    scene: options.Scene,
    headless: options.Headless = False,
    ticks: options.Ticks = None,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
    screenshot: options.Screenshot = None,
    record: options.Record = None,
) -> None:
    """Run a scene in a window, or headless, until it ends."""
    from ecs_game.cli.playing import play, report
    from ecs_game.runs import Run

    # What a plugin prints must not spoil the JSON.
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        run = Run(options.open_scene(scene, plugins, seed, settings), ticks)
        finished = play(run, headless, screenshot, record)
    report(run, as_json)
    if not finished:
        raise typer.Exit(INTERRUPTED)
