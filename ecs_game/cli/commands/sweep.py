"""`ecs-game sweep`."""

import contextlib
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ecs_game.cli import options, saving, terminal
from ecs_game.core.errors import InputError
from ecs_game.extras import quoted

if TYPE_CHECKING:
    from ecs_game.sweep import Results, Sweep

FAILED = 1

Seeds = Annotated[int, typer.Option(min=1, metavar="N", help="Play each setting with N seeds.")]
FirstSeed = Annotated[int, typer.Option(min=0, metavar="N", help="Count the seeds from N.")]
Vary = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUES", help="Try A,B,C or START:STOP:STEP. Several of these make a grid."
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="CSV", help="The file to write or resume. By default, SCENE-ID.csv."),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="PNG|SVG|PDF", help="Draw the win rates and measures.")
]
Processes = Annotated[
    int | None,
    typer.Option(
        min=0, metavar="N", help="Use N workers, not one for each core. 0 plays in this process."
    ),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")
]


def command(
    scene: options.Scene,
    seeds: Seeds,
    vary: Vary = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    ticks: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Stop each run after N ticks.")
    ] = None,
    first_seed: FirstSeed = 0,
    out: Out = None,
    plot: Plot = None,
    processes: Processes = None,
    scheduler: Scheduler = None,
    series: options.SeriesFile = None,
    every: options.Every = None,
) -> None:
    """Play a scene over many seeds and settings. It reports the win rates and measures."""
    from ecs_game.sweep import Sweep
    from ecs_game.sweep.results.plot import check_plot

    if every and not series:
        raise InputError("--every is for --series, which names the file for them")
    saving.refuse_clashes({"--series": series, "--plot": plot})
    # What a plugin prints must not spoil the table.
    with contextlib.redirect_stdout(sys.stderr):
        with terminal.progress("Checking the settings", None):
            sweep = Sweep(
                scene,
                *options.plugins_of(plugins),
                seeds=range(first_seed, first_seed + seeds),
                vary=_varied(vary or []),
                set=options.settings_of(settings),
                ticks=ticks,
            )
        name = re.sub(r"\W+", "_", Path(scene).stem)[:100]
        out = out or Path(f"{name}-{sweep.id}.csv")
        if plot:
            if os.path.realpath(plot) == os.path.realpath(out):
                raise InputError(f"--out and --plot are both {plot}; give each its own file")
            check_plot(plot, sweep._layout.grid)
        if sweep._survey.endless and ticks is None:
            end = "ten minutes of play"
            end = end if sweep._survey.is_battle else f"tick {sweep._survey.endless:,}"
            terminal.note(f"This scene has no tick limit, so runs stop by {end}; see --ticks.")
        kept = None if out == Path(os.devnull) else out
        results = _run(
            sweep, kept, processes=processes, scheduler=scheduler, series=series, every=every
        )

    terminal.say(results.table())
    if plot:
        results.plot(plot)
    if kept:
        terminal.note(f"{results.done:,} {'run is' if results.done == 1 else 'runs are'} in {out}.")
    if not (
        sweep._survey.measures or sweep._survey.factions or any(t.wins for t in results.tallies)
    ):
        terminal.note('To see more, declare a measure: world.declare(Measure("name", function)).')
    if results.errors:
        shared = [f"--plugin={each}" for each in plugins or ()]
        shared += [f"--set={each}" for each in settings or ()]
        _report_errors(results, [scene, *shared, *([] if ticks is None else [f"--ticks={ticks}"])])
        raise typer.Exit(FAILED)


def _varied(given: list[str]) -> dict[str, str]:
    vary: dict[str, str] = {}
    for text in given:
        key, equals, values = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise InputError(f"--vary takes KEY=A,B,C or KEY=START:STOP:STEP, not {text!r}")
        if key in vary:
            raise InputError(f"{key} is varied twice; give all its values in one --vary")
        vary[key] = values
    return vary


def _run(sweep: "Sweep", out: Path | None, **how: Any) -> "Results":
    latest = None
    try:
        with terminal.progress(sweep._survey.title, sweep.total) as show:

            def update(results: "Results") -> None:
                nonlocal latest
                if latest is None and results.resumed:
                    terminal.note(f"{out} already has {results.done:,} of {results.total:,} runs.")
                latest = results
                errors = f", {results.errors:,} failed" if results.errors else ""
                show(results.done, f"{results.done:,} of {results.total:,} runs{errors}")

            return sweep.run(out, progress=update, **how)
    except KeyboardInterrupt:
        if latest and latest.done:
            terminal.say(latest.table())
        if latest and latest.done and out:
            terminal.note(f"Stopped. The runs so far are in {out}; the same command does the rest.")
        raise typer.Exit(terminal.INTERRUPTED) from None


def _report_errors(results: "Results", arguments: list[str]) -> None:
    from ecs_game.series.measuring import IN_A_MEASURE
    from ecs_game.sweep.planning.values import spelt

    row = results.first_error
    assert row
    varied = [f"--set={key}={spelt(value)}" for key, value in row.settings.items()]
    again = ["run", *arguments, *varied, f"--seed={row.seed}", "--headless"]
    if IN_A_MEASURE in str(row.error):
        # A sweep is sure to read the measures.
        one_run = "--seeds=1", f"--first-seed={row.seed}", "--processes=0", f"--out={os.devnull}"
        again = ["sweep", *arguments, *varied, *one_run]
    terminal.note(f"{results.errors:,} of them failed. The first:")
    terminal.note(results.traceback.rstrip() or str(row.error))
    terminal.note(f"To repeat it: ecs-game {' '.join(map(quoted, again))}")
