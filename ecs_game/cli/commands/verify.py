"""`ecs-game verify`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecs_game.cli import options, saving, terminal
from ecs_game.core.errors import InputError

if TYPE_CHECKING:
    from ecs_game.verify.trials import Findings

Ticks = Annotated[
    int, typer.Option(min=1, metavar="N", help="Check N ticks, or fewer if the scene ends.")
]
Processes = Annotated[
    int,
    typer.Option(
        min=0,
        max=1000,
        metavar="N",
        help="Compare with N other processes. Each halves the chance of missing a set's order.",
    ),
]
Portable = Annotated[
    bool,
    typer.Option("--portable", help="Fail, and not only warn, if another CPU gives another run."),
]


def command(
    scene: saving.SceneOrSave,
    ticks: Ticks = 600,
    seed: options.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    processes: Processes = 8,
    portable: Portable = False,
) -> None:
    """Check that a scene always runs the same way. It names the system that does not."""
    from ecs_game.runs import outcome_of
    from ecs_game.saves.recognising import is_save
    from ecs_game.verify.processes import Recipe, compare_processes
    from ecs_game.verify.trials import run_trials

    if portable and not processes:
        raise InputError("--portable needs another process, so --processes must be 1 or more")
    if is_save(scene):
        saving.refuse_scene_options(scene, seed, settings)
    given = options.plugins_of(plugins)
    files = [isinstance(each, Path) for each in given]
    recipe = Recipe(scene, list(map(str, given)), files, seed, settings or [])
    with redirect_stdout(sys.stderr), saving.warnings_as_notes():
        with terminal.progress("This process", ticks) as show:
            findings = run_trials(
                recipe.make_world, ticks, outcome_of, lambda done: show(done, f"tick {done:,}")
            )
        mismatch, unportable = findings.mismatch, None
        if not mismatch:
            with terminal.progress("Other processes", processes) as show:
                mismatch, unportable = compare_processes(
                    recipe, findings.digests, processes, lambda done: show(done, f"{done} done")
                )
    if mismatch:
        terminal.say(str(mismatch))
        raise typer.Exit(1)
    _report(scene, findings, processes)
    if unportable:
        terminal.say(str(unportable))
        raise typer.Exit(1 if portable else 0)
    if processes:
        terminal.say("  It is also the same with the CPU's vector features off.")


def _report(scene: str, findings: "Findings", processes: int) -> None:
    ways = ["run twice", "rewound"]
    if not findings.unsavable:
        ways.append("reloaded")
    if processes:
        ways.append(f"in {processes} other process{'es' * (processes > 1)}")
    terminal.say(
        f"{terminal.plain(scene)} is deterministic over {len(findings.digests) - 1:,} ticks: "
        f"the same when {', '.join(ways[:-1])}, and {ways[-1]}."
    )
    if findings.idle:
        terminal.say(
            f"  Not put to the test, as they changed nothing: {', '.join(findings.idle)}. "
            "They may need more --ticks, or input."
        )
    if findings.unsavable:
        terminal.note(f"warning: {findings.unsavable}")
