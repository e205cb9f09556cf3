"""A command that we tell the user to run must reach the environment that the engine is in."""

import os
import sys

import pytest

from ecs_game import InputError
from ecs_game.extras import require
from tests.commands import ecs_game


@pytest.fixture(params=["active", "not active"])
def python(request, tmp_path, monkeypatch):
    """What a hint should call Python, with the engine's environment on PATH or another one."""
    name, quote = ("python.exe", '"') if os.name == "nt" else ("python", "'")
    ours, other = tmp_path / "our venv" / name, tmp_path / "system" / name
    for program in ours, other:
        program.parent.mkdir()
        program.touch(0o755)
    monkeypatch.setattr(sys, "executable", str(ours))
    is_active = request.param == "active"
    monkeypatch.setenv("PATH", str((ours if is_active else other).parent))
    return "python" if is_active else f"{quote}{ours}{quote}"


def test_a_missing_extra_is_installed_beside_the_engine(python):
    with pytest.raises(InputError) as caught:
        require("a_library_that_is_not_here", "web")
    assert f"install it: {python} -m pip install " in str(caught.value)


def test_a_new_package_is_installed_tested_and_run_beside_the_engine(python, tmp_path):
    engine = "ecs-game" if python == "python" else f"{python} -m ecs_game"
    assert ecs_game("new", tmp_path / "gnomes").stdout.splitlines()[-3:] == [
        f'  {python} -m pip install -e ".[test]"',
        f"  {python} -m pytest",
        f"  {engine} run gnomes",
    ]


def test_the_list_of_commands_cuts_no_summary_short():
    commands = ecs_game("--help").stdout.partition("Commands:")[2]
    assert "verify" in commands and "..." not in commands
