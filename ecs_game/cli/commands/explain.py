"""`ecs-game explain`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from ecs_game.cli import options, terminal

Ir = Annotated[bool, typer.Option("--ir", help="Print the IR of each compiled function too.")]


def command(
    scene: options.Scene,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    ir: Ir = False,
) -> None:
    """Say which of a scene's systems and lines still run as Python."""
    from ecs_game.core.compiler import checking

    with redirect_stdout(sys.stderr):
        world = options.open_scene(scene, plugins, None, settings)
    if ir:
        for name, text in checking.listings(world):
            terminal.say(f"# {terminal.plain(name)}\n\n{text}\n")
    lines = checking.explain(world)
    terminal.say("Lines that need Python:" if lines else "No compiled line needs Python.")
    for each in lines:
        terminal.say(terminal.plain(f"  {each.file}:{each.line} ({each.system}): {each.reason}"))
    plain = checking.not_compiled(world)
    terminal.say("Not compiled:" if plain else "Every system is compiled.")
    for name in plain:
        terminal.say(f"  {terminal.plain(name)}")
