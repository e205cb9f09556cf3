"""`ecs-game replay`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from ecs_game.cli import options, saving, studying, terminal

Save = Annotated[str, typer.Argument(metavar="SAVE", help="A file from `ecs-game run --save`.")]
Plugins = Annotated[
    list[str] | None,
    typer.Option("--plugin", metavar="NAME|FILE", help="A plugin that the run used. Repeatable."),
]


def command(
    save: Save,
    headless: options.Headless = False,
    plugins: Plugins = None,
    as_json: options.Json = False,
    screenshot: options.Screenshot = None,
    record: options.Record = None,
    series: options.SeriesFile = None,
    every: options.Every = None,
    plot: studying.Plot = None,
) -> None:
    """Play a saved run again from its start. It checks that the run goes the same way."""
    from ecs_game.cli.playing import play, report
    from ecs_game.runs import Replay

    outputs = {"--screenshot": screenshot, "--record": record, "--series": series, "--plot": plot}
    saving.refuse_clashes({"the save": save, **outputs})
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        with saving.warnings_as_notes():
            replay = Replay(save, *options.plugins_of(plugins))
        if not replay.compares_digests:
            terminal.note(
                "The classes, plugins or engine have changed since this was saved, and every "
                "digest with them, so only the saved values at the end are compared."
            )
        for tick, files in replay.reloads:
            terminal.note(f"The code changed at tick {tick:,}: {terminal.plain(', '.join(files))}.")
        if replay.reloads:
            terminal.note(
                f"So the replay starts at tick {replay.world.ticks:,}, with the last code."
            )
        with studying.measuring(series, every, plot) as measure:
            finished = play(replay, headless, screenshot, record, measure)
    matches = False if replay.mismatch else replay.finished or None
    report(replay, as_json, matches=matches)
    if replay.mismatch:
        terminal.note(replay.mismatch)
        terminal.note("If no plugin has changed since, `ecs-game verify` can find the cause.")
        raise typer.Exit(1)
    if not as_json:
        extent = "to its end" if matches else "as far as it went"
        terminal.say(f"  replay  matches the save {extent}")
    if not finished:
        raise typer.Exit(terminal.INTERRUPTED)
