"""Running the command line from tests."""

import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from ecs_game.cli.app import make_app

without_a_display = pytest.mark.skipif(
    sys.platform in ("win32", "darwin"), reason="this system always has a display"
)


def ecs_game(*arguments, input=None):
    """Run in this process. The result has `exit_code`, `stdout` and `stderr`."""
    arguments = [str(each) for each in arguments]
    return CliRunner().invoke(make_app(), arguments, input=input, catch_exceptions=False)


def ecs_game_process(*arguments, env=None, **options):
    """Run in a new process, without a display unless `env` gives one."""
    inherited = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return subprocess.run(
        [sys.executable, "-m", "ecs_game", *map(str, arguments)],
        env=inherited | (env or {}),
        capture_output=True,
        text=True,
        timeout=300,
        **options,
    )
