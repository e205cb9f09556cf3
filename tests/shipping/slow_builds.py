"""Games are built, moved, and played with nothing else. `make.py builds` runs these, not `test`."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import nullcontext

import numpy as np
import pytest
from PIL import Image

from tests.drawing.art import RED, beep, strip
from tests.xvfb import virtual_screen

WINDOWS = sys.platform == "win32"
TICKS = "--ticks", "45", "--json"
ART = """

from ecs_game.components import Damaged, Position, Sprite
from ecs_game.drawing import Sound

rules = plugin


def plugin(world: World) -> None:
    rules(world)
    world.declare(Sound("sounds/hit.wav", on=Damaged))
    world.spawn(Position(32, 20), Sprite("art/" + "HERO".lower() + ".png", width=20))
"""
SCRIPT = """
import sys

from ecs_game import World, compiled, load_scene
from ecs_game.components import Position
from ecs_game.runs import Run
from ecs_game.view import show

import rules


@compiled
def rise(world: World) -> None:
    for _, at in world.query(Position):
        at.y += 0.125


world = load_scene("level.toml")
world.add_system(rise)
world.add_system(rules.drift)
show(Run(world, 20), screenshot=sys.argv[1])
print(world.digest())
"""
RULES = """
from ecs_game import World, compiled
from ecs_game.components import Position


@compiled
def drift(world: World) -> None:
    for _, at in world.query(Position):
        at.x += 0.25
"""
LEVEL = """
size = [30, 30]
plugins = ["motion"]
[spawn.hero]
Position = { x = 10, y = 10 }
Sprite = { image = "hero.png", width = 15 }
"""


def run(*command, cwd, env):
    options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 900}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def display():
    with nullcontext() if WINDOWS else virtual_screen() as screen:
        yield {"DISPLAY": screen.display} if screen else {}


@pytest.fixture
def python(tmp_path, display):
    """Runs Python at the maker's desk, where packages can be installed in `site`."""
    (desk := tmp_path / "desk").mkdir()
    path = os.pathsep.join(filter(None, [str(desk / "site"), os.environ.get("PYTHONPATH")]))
    environment = os.environ | display | {"PYTHONPATH": path}
    return lambda *arguments: run(sys.executable, *arguments, cwd=desk, env=environment)


@pytest.fixture
def give(tmp_path, display):
    """Moves a build to a friend's folder, removes the desk, and gives a way to play."""

    def give(name):
        (home := tmp_path / "Zoë's games").mkdir()
        folder = shutil.move(tmp_path / "desk/dist" / name, home)
        shutil.rmtree(tmp_path / "desk")
        program = shutil.which(name, path=folder)
        # Windows itself needs its variables.
        bare = {k: v for k, v in os.environ.items() if WINDOWS and not k.startswith("PYTHON")}
        bare |= {"PATH": os.path.expandvars(r"%SystemRoot%\system32")} if WINDOWS else {}
        bare |= display | {"HOME": str(home), "ECS_GAME_DATA": str(home)}
        return home, lambda *options, **more: run(program, *options, cwd=home, env=bare | more)

    return give


def is_red_in_it(path):
    return (np.asarray(Image.open(path).convert("RGB")) == RED).all(axis=2).mean() > 0.01


def test_defence_plays_as_it_does_in_python_and_holds_no_other_demo(python, give):
    expected = python("-m", "ecs_game", "run", "defence", "--headless", *TICKS).stdout
    python("-m", "ecs_game", "build", "defence", "--name", "Defence", "--out", "dist")
    home, play = give("Defence")
    assert json.loads(play(*TICKS).stdout) == json.loads(expected)
    inside = home / "Defence/_internal"
    assert not [
        *inside.glob("ecs_game/demos/[ac]*"),
        *inside.glob("matplotlib"),
        *inside.glob("scipy"),
    ]
    assert not list(inside.rglob("__pycache__"))
    assert WINDOWS or list(home.glob(".cache/ecs-game/Defence/**/world.*.pyc"))
    (home / "a file").touch()
    unwritable = str(home / "a file/cache")
    assert play("--headless", *TICKS, ECS_GAME_CACHE=unwritable).stdout == expected


def test_a_new_package_goes_with_its_art_and_keeps_its_machine_code(python, give, tmp_path):
    python("-m", "ecs_game", "new", "trolls")
    package = tmp_path / "desk/trolls/src/trolls"
    with (package / "__init__.py").open("a") as file:
        file.write(ART)
    strip(package / "art/hero.png", [RED])
    (package / "sounds").mkdir()
    beep(package / "sounds/hit.wav")
    beep(package / "sounds/unused.wav")
    offline = "--no-deps", "--no-index", "--no-build-isolation"
    python("-m", "pip", "--isolated", "install", *offline, "--target", "site", "./trolls")
    shutil.rmtree(tmp_path / "desk/trolls")
    expected = python("-m", "ecs_game", "run", "trolls", "--headless", *TICKS).stdout
    python("-m", "ecs_game", "build", "trolls")
    home, play = give("trolls")
    assert play(*TICKS, "--screenshot", "shot.png").stdout == expected
    assert is_red_in_it(home / "shot.png")
    assert not list(home.rglob("unused.wav"))

    def machine_code():
        eager = {"ECS_GAME_COMPILE": "always", "ECS_GAME_CACHE": str(home / "kept")}
        assert play("--headless", *TICKS, **eager).stdout == expected
        files = (file for file in (home / "kept").rglob("*") if file.is_file())
        return {file: file.stat().st_mtime_ns for file in files if file.suffix != ".pyc"}

    first = machine_code()
    assert any(file.parent.name == "trolls" for file in first)
    assert machine_code() == first


def test_plain_pyinstaller_makes_a_game_whose_systems_compile(python, give, tmp_path):
    for name, text in {"game.py": SCRIPT, "rules.py": RULES, "level.toml": LEVEL}.items():
        (tmp_path / "desk" / name).write_text(text)
    strip(tmp_path / "desk/hero.png", [RED])
    expected = python("game.py", "shot.png").stdout
    python("-m", "PyInstaller", "game.py")
    home, play = give("game")
    (home / "rules.py").write_text(RULES.replace("+= 0.25", "-= 5"))
    played = play("shot.png", ECS_GAME_COMPILE="always", ECS_GAME_CACHE=str(home / "kept"))
    assert played.stdout == expected
    assert "Warning" not in played.stderr
    assert is_red_in_it(home / "shot.png")
    assert [file for file in (home / "kept").rglob("rules.*") if file.suffix != ".pyc"]
