import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ecs_game import load_scene
from tests.commands import ecs_game, ecs_game_process, without_a_display

MELEE = Path(__file__).parents[2] / "benchmarks" / "melee.toml"
DUEL = """
title = "{title}"
plugins = ["tactics", "motion", "combat"]
[spawn.strong]
Fighter = {{}}
Weapon = {{ damage = 500 }}
FactionMember = {{ factions = "[bold]red[/]" }}
[spawn.weak]
Fighter = {{}}
Position = {{ x = 1, y = 0 }}
FactionMember = {{ factions = "blue" }}
"""


@pytest.fixture
def duel(tmp_path):
    path = tmp_path / "two.toml"
    path.write_text(DUEL.format(title=":smile: [red]Two"))
    return path


def result_of(*arguments):
    done = ecs_game("run", *arguments, "--headless", "--json")
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def test_json_says_how_the_scene_ended(duel):
    world = load_scene(duel, seed=4)
    world.tick(61)
    assert result_of(duel, "--seed", 4) == {
        "scene": "two",
        "seed": 4,
        "ticks": 61,
        "digest": world.digest(),
        "winner": "[bold]red[/]",
        "ended": "victory",
        "alive": {"[bold]red[/]": 1, "blue": 0},
        "entities": 1,
    }


@pytest.mark.parametrize(
    ("options", "ticks", "ended"),
    [
        (["--ticks", 0], 0, None),
        (["--ticks", 7], 7, None),
        (["--ticks", 999], 61, "victory"),
        (["--set", "tick_limit=9"], 9, "tick_limit"),
        (["--set", "spawn.strong.Weapon.damage=1000"], 1, "victory"),
    ],
)
def test_a_run_goes_until_the_scene_ends_or_the_ticks_have_passed(duel, options, ticks, ended):
    result = result_of(duel, *options)
    assert (result["ticks"], result["ended"]) == (ticks, ended)


@without_a_display
def test_with_no_display_it_says_so_and_ends_with_a_plain_summary(duel):
    done = ecs_game_process("run", duel)
    assert "no display" in done.stderr
    assert done.stdout.startswith(":smile: [red]Two: [bold]red[/] wins at tick 61 (1.0 s of play)")


def test_what_a_plugin_prints_does_not_spoil_the_json(duel, tmp_path):
    plugin = tmp_path / "chatty.py"
    plugin.write_text("print('hello')\ndef plugin(world):\n    world.add_system(print)\n")
    assert result_of(duel, "--plugin", plugin, "--ticks", 2)["ticks"] == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["batle"], "did you mean battle?"),
        (["nowhere.toml"], "nowhere.toml"),
        (["battle", "--plugin", "combt"], "did you mean combat?"),
        (["battle", "--plugin", "nowhere.py"], "nowhere.py: no such file"),
        (["battle", "--set", "seed"], "KEY=VALUE"),
        (["battle", "--ticks", "-1"], "--ticks"),
        (["battle", "--screenshot", "nowhere/a.png"], "no folder nowhere"),
    ],
)
def test_bad_input_exits_2_with_its_cause(arguments, cause):
    done = ecs_game("run", "--headless", *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_plugins_own_exception_shows_its_traceback(duel, tmp_path):
    plugin = tmp_path / "faulty.py"
    plugin.write_text(
        "def oops(world):\n    1 / 0\ndef plugin(world):\n    world.add_system(oops)\n"
    )
    done = ecs_game_process("run", duel, "--headless", "--plugin", plugin)
    assert done.returncode == 1
    assert 'faulty.py", line 2, in oops' in done.stderr
    assert "in the system faulty.oops at tick 0" in done.stderr
    assert done.stderr.count('  File "') == 1


def test_an_exception_with_no_frame_of_a_plugins_keeps_its_whole_traceback(duel, tmp_path):
    plugin = tmp_path / "faulty.py"
    plugin.write_text("def plugin(world):\n    world.add_system(abs)\n")
    done = ecs_game_process("run", duel, "--headless", "--plugin", plugin)
    assert done.returncode == 1
    assert 'app.py", line' in done.stderr and "TypeError" in done.stderr


@pytest.mark.parametrize(("file", "meant"), [("fog.py", "fog.py"), ("fog/__init__.py", "./fog")])
def test_a_plugin_file_given_as_a_name_is_pointed_out(tmp_path, monkeypatch, file, meant):
    monkeypatch.chdir(tmp_path)
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text("def plugin(world): ...")
    done = ecs_game("run", "battle", "--plugin", "fog")
    assert (done.exit_code, done.stderr.partition("; ")[2]) == (2, f"did you mean {meant}?\n")


@pytest.mark.skipif(os.name == "nt", reason="Windows has no pseudo-terminals")
def test_a_terminal_shows_progress_and_ctrl_c_still_gives_the_summary():
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "ecs_game", "run", "battle", "--headless"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=env) as process:
        os.close(theirs)
        shown = b""
        while b"blue 1,000, red 1,000" not in shown and b" tick " not in shown:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        assert b"Battle: stopped at tick" in process.communicate(timeout=120)[0]
    os.close(ours)
    assert process.returncode == 130


def test_the_battle_has_a_winner_within_about_a_minute():
    result = result_of("battle")
    assert result["winner"] in ("red", "blue")
    assert 30 * 60 < result["ticks"] < 70 * 60


def test_the_melee_runs_to_a_winner():
    result = result_of(MELEE)
    assert sorted(result["alive"].values())[0] == 0 < result["alive"][result["winner"]]
