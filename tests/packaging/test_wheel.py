"""The engine as users get it: installed, far from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.commands import ecs_game
from tests.packaging.environments import Environment
from tests.programs import require

ROOT = Path(__file__).parents[2]
FOLDERS = ("components", "systems", "demos")
DEPENDENCIES = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"][
    "dependencies"
]
TOOLS = ["pip", "setuptools"]


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy, since building leaves files behind and stale ones can hide a missing one."""
    folder = tmp_path_factory.mktemp("checkout")
    litter = shutil.ignore_patterns("__pycache__", ".*")
    for name in ("ecs_game", *FOLDERS):
        shutil.copytree(ROOT / name, folder / name, symlinks=True, ignore=litter)
    for file in ROOT.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    """Built from the source distribution, so that is checked too."""
    folder = tmp_path_factory.mktemp("dist")
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, checkout]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return next(folder.glob("*.whl"))


@pytest.fixture
def home(tmp_path):
    """A user's folder, whose own modules have the names of the engine's top-level folders."""
    folder = tmp_path / "my work"
    folder.mkdir()
    for name in FOLDERS:
        (folder / f"{name}.py").write_text("raise SystemExit('the engine imported this')")
    return folder


def share_compiled_loops(environment):
    """Lend the checkout's machine code, to save most of the tests' time."""
    for installed in (environment.site / "ecs_game").rglob("*.py"):
        inside = installed.relative_to(environment.site / "ecs_game")
        source = ROOT / inside if inside.parts[0] in FOLDERS else ROOT / "ecs_game" / inside
        cached = list(source.parent.glob(f"__pycache__/{source.stem}.*.compiled"))
        if cached:
            (installed.parent / "__pycache__").mkdir(exist_ok=True)
            for file in cached:
                shutil.copy(file, installed.parent / "__pycache__")


def test_the_wheel_holds_every_source_and_data_file_and_only_under_ecs_game(checkout, wheel):
    expected = set()
    for name in ("ecs_game", *FOLDERS):
        for folder, _, files in os.walk(checkout / name):
            inside = Path(
                "" if name == "ecs_game" else "ecs_game", os.path.relpath(folder, checkout)
            )
            expected |= {(inside / file).as_posix() for file in files}
    # Where git makes no links, they are small files.
    expected -= {f"ecs_game/{name}" for name in FOLDERS}
    held = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert sorted(expected - held) == [], "list their packages in pyproject.toml"
    assert sorted(held - expected) == []


def test_a_new_plugin_installs_passes_its_tests_and_runs_by_name(wheel, home, tmp_path):
    clean = Environment(tmp_path / "venv", [*DEPENDENCIES, *TOOLS, "pytest"])
    clean.install(wheel, cwd=home)
    where = clean.run("python", "-c", "import ecs_game; print(ecs_game.__file__)", cwd=home)
    assert Path(where.strip()).is_relative_to(clean.site)

    share_compiled_loops(clean)
    clean.run("ecs-game", "new", "troll-bridge", cwd=home)
    clean.install("--editable", ".[test]", cwd=home / "troll-bridge")
    assert "3 passed" in clean.run("python", "-m", "pytest", cwd=home / "troll-bridge")
    run = "run", "troll-bridge", "--headless", "--json"
    # With -m, the user's own modules come first on the path.
    editable = json.loads(clean.run("python", "-m", "ecs_game", *run, cwd=home))
    assert (editable["scene"], editable["winner"]) == ("troll_bridge", "green")

    clean.install("./troll-bridge", cwd=home)
    shutil.rmtree(home / "troll-bridge")
    assert json.loads(clean.run("ecs-game", *run, cwd=home))["digest"] == editable["digest"]


def test_an_install_from_a_git_url_runs_the_battle(checkout, home, tmp_path):
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for arguments in ["init"], ["add", "."], [*author, "commit", "--message", "A copy"]:
        subprocess.run(
            [require("git"), *arguments],
            cwd=checkout,
            env=inherited | {"GIT_CONFIG_GLOBAL": os.devnull},
            check=True,
            capture_output=True,
        )
    clean = Environment(tmp_path / "venv", [*DEPENDENCIES, *TOOLS])
    clean.install(f"git+{checkout.as_uri()}", cwd=home)

    run = "run", "battle", "--headless", "--ticks", 60, "--json"
    expected = json.loads(ecs_game(*run).stdout)
    share_compiled_loops(clean)
    installed = json.loads(clean.run("ecs-game", *run, cwd=home))
    assert installed["digest"] == expected["digest"]
    assert installed["ticks"] == 60
