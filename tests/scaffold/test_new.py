import tomllib
from pathlib import Path

import pytest

from tests.commands import ecs_game


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_package_is_named_after_its_folder():
    result = ecs_game("new", "our games/Troll-Bridge")
    project = tomllib.loads(Path("our games/Troll-Bridge/pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"ecs_game.plugins": {"troll_bridge": "troll_bridge"}}
    assert Path("our games/Troll-Bridge/src/troll_bridge/troll_bridge.toml").is_file()
    assert result.stdout.endswith(" run troll_bridge\n")


def test_it_never_asks_an_index_for_the_engine():
    ecs_game("new", "trolls")
    project = tomllib.loads(Path("trolls/pyproject.toml").read_text())["project"]
    assert project["dependencies"] == []
    assert project["optional-dependencies"] == {"test": ["pytest>=8"]}


@pytest.mark.parametrize("existing", ["trolls", "trolls/notes.txt", "trolls/pyproject.toml"])
def test_it_never_overwrites(tmp_path, existing):
    Path(existing).parent.mkdir(exist_ok=True)
    Path(existing).write_text("mine")
    before = contents(tmp_path)
    result = ecs_game("new", "trolls")
    assert (result.exit_code, contents(tmp_path)) == (2, before)
    assert "trolls already exists" in result.stderr


def test_an_empty_folder_is_filled(monkeypatch):
    Path("trolls").mkdir()
    monkeypatch.chdir("trolls")
    assert ecs_game("new", ".").exit_code == 0
    assert Path("src/trolls/__init__.py").is_file()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("2fast", "begin with a letter"),
        ("my game", "cannot name a package"),
        ("тролли", "cannot name a package"),
        ("class", "taken by Python itself"),
        ("random", "taken by Python itself"),
        ("combat", "taken by a built-in plugin"),
        ("Battle", "taken by a built-in scene"),
        ("numpy", "taken by the module at"),
        ("ecs-game", "taken by the module at"),
    ],
)
def test_a_name_that_could_not_work_is_refused(tmp_path, name, cause):
    result = ecs_game("new", name)
    assert (result.exit_code, contents(tmp_path)) == (2, {})
    assert cause in result.stderr


def test_a_failure_halfway_leaves_nothing_behind(tmp_path):
    # The folder's name just fits in a file system's 255 bytes; the scene file's does not.
    result = ecs_game("new", "a" * 252)
    assert (result.exit_code, contents(tmp_path)) == (2, {})
    assert "cannot write" in result.stderr
