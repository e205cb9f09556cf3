"""`ecs-game new`."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from ecs_game.cli import terminal


def command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The plugin's name, and its new folder's.")
    ],
) -> None:
    """Write a plugin package with a system, a scene and a test. It never overwrites."""
    from ecs_game.scaffold import write_package

    folder = Path(name)
    package, files = write_package(folder)
    quoted = subprocess.list2cmdline([str(folder)]) if os.name == "nt" else shlex.quote(str(folder))
    lines = [
        "Wrote:",
        *(f"  {file}" for file in files),
        "",
        "Next:",
        f"  cd {quoted}",
        '  python -m pip install -e ".[test]"',
        "  python -m pytest",
        f"  ecs-game run {package}",
    ]
    terminal.say("\n".join(lines))
