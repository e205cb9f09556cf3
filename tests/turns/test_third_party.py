"""The manual's game draws nothing, and gets all three front ends."""

import sys

import pytest

from ecs_game import load_scene
from ecs_game.cli.games import opener
from ecs_game.components import Outcome
from tests.commands import ecs_game
from tests.scenes.conftest import install  # noqa: F401
from tests.turns.games import nim_source
from tests.turns.mouse import click, place_of
from tests.web.serving import get, post, serving


@pytest.fixture(params=["in a file", "installed"])
def nim(request, install, tmp_path):  # noqa: F811
    if request.param == "installed":
        install("nim", "nim_game", {"nim_game.py": nim_source()})
        yield "nim"
    else:
        (tmp_path / "nim.py").write_text(nim_source())
        yield str(tmp_path / "nim.py")
        sys.modules.pop("nim", None)


def test_it_plays_in_the_terminal(nim):
    result = ecs_game("play", nim, input="1\n1\n1\n")
    assert "green plays: take 1" in result.stdout and result.stdout.endswith("green wins.\n")


def test_it_plays_by_mouse(nim):
    world = load_scene(nim)
    for _ in range(3):
        click(world, place_of(world, "take 1"))
        world.tick(60)
    assert world[Outcome].winner == "green"


def test_it_plays_over_http(nim):
    with serving(opener(nim, None, None, None)) as url:
        state = post(f"{url}games", {"opponent": "computer"}).json
        assert ">take 3</button>" in get(state["self"], page=True).text
        while state["moves"]:
            state = post(state["moves"][0]["href"]).json
    assert (state["game"], state["winner"]) == ("Nim", "green")


def test_an_installed_game_is_listed(install):  # noqa: F811
    install("nim", "nim_game", {"nim_game.py": nim_source()})
    (games,) = [part for part in ecs_game("list").stdout.split("\n\n") if part.startswith("Games")]
    assert [line.split()[0] for line in games.splitlines()[1:]] == ["duel", "tictactoe", "nim"]
