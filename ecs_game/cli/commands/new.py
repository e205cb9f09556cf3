"""`ecs-game new`."""

from pathlib import Path
from typing import Annotated

import typer

from ecs_game.cli import terminal
from ecs_game.extras import python_command, quoted


def command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The plugin's name, and its new folder's.")
    ],
) -> None:
    """Write a plugin package with a system, a scene and a test. It never overwrites."""
    from ecs_game.scaffold import write_package

    folder = Path(name)
    package, files = write_package(folder)
    python = python_command()
    engine = "ecs-game" if python == "python" else f"{python} -m ecs_game"
    lines = [
        "Wrote:",
        *(f"  {file}" for file in files),
        "",
        "Next:",
        f"  cd {quoted(str(folder))}",
        f'  {python} -m pip install -e ".[test]"',
        f"  {python} -m pytest",
        f"  {engine} run {package}",
    ]
    terminal.say("\n".join(lines))
