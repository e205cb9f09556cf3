"""The traps of a frozen program, without the wait for a build."""

import os
import py_compile
import subprocess
import sys

import pytest

from tests.scenes.files import written
from tests.xvfb import virtual_screen

RULES = """
from ecs_game import World, compiled
from ecs_game.components import Position
@compiled
def move(world: World) -> None:
    for _, at in world.query(Position):
        at.x += 1
"""
PLAY = """
import sys; sys.path.insert(0, "bundle")
from rules import *
world = World(); world.spawn(Position()); world.add_system(move); world.tick()
print(world.get(1, Position).x)
"""


def test_a_file_in_the_current_folder_does_not_replace_frozen_rules(tmp_path):
    (source := tmp_path / "rules.py").write_text(RULES)
    py_compile.compile(source, tmp_path / "bundle/rules.pyc", dfile="rules.py")
    source.write_text(RULES.replace("+= 1", "-= 5"))
    environment = os.environ | {"ECS_GAME_COMPILE": "always"}
    command = [sys.executable, "-c", PLAY]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout == "1.0\n", done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs Xvfb")
def test_a_frozen_game_does_not_start_itself_to_look_for_a_display(tmp_path):
    game = written(tmp_path, f"#!/bin/sh\ntouch '{tmp_path}/started'\n", "game")
    game.chmod(0o755)
    code = f"import sys; sys.frozen, sys.executable = True, {str(game)!r}\n"
    with virtual_screen() as screen:
        done = screen.run("-c", f"{code}from ecs_game import view; print(view.has_display())")
    assert (done.stdout, (tmp_path / "started").exists()) == ("True\n", False)
