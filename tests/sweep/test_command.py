import json
import os
import shlex
import sys

import pytest

from ecs_game.sweep import Sweep
from tests.commands import ecs_game
from tests.sweep.helpers import plugin_with_sibling, records_of, unused_module_name, write

HERE = "--processes", 0


def words_of(command):
    """To Windows' shells a backslash is no escape."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def test_run_with_a_rows_seed_and_settings_gives_the_rows_digest(tmp_path, out):
    plugin = plugin_with_sibling(tmp_path, unused_module_name(), 1)
    shared = "skirmish", "--plugin", plugin, "--set", "hz=5", "--ticks", 30
    vary = {"resources.Luck.total": "-0.1:0.2:0.3", "spawn.blue.area": "[21,6,25,34],[40,6,50,34]"}
    varied = [f"--vary={key}={values}" for key, values in vary.items()]
    result = ecs_game("sweep", *shared, *varied, "--seeds=1", "--first-seed=7", "--out", out, *HERE)
    assert result.exit_code == 0
    records = records_of(out)
    assert len({record["digest"] for record in records}) == 4
    for record in records:
        settings = [f"--set={key}={record[key]}" for key in vary]
        again = ecs_game(
            "run", *shared, *settings, "--seed", record["seed"], "--headless", "--json"
        )
        run = json.loads(again.stdout)
        assert (run["seed"], run["digest"]) == (7, record["digest"])
        assert (run["winner"] or "", str(run["ticks"])) == (record["winner"], record["ticks"])


def test_an_endless_scene_ends_where_run_ends_it(dice, out):
    shared = dice, "--set", "fault=endless", "--set", "hz=0.1"
    notes = ecs_game("sweep", *shared, "--seeds", 1, "--out", out, *HERE).stderr
    assert "no tick limit" in notes and "1 run is in" in notes
    run = json.loads(ecs_game("run", *shared, "--seed", 0, "--headless", "--json").stdout)
    assert records_of(out)[0]["digest"] == run["digest"]


def test_the_command_and_python_share_a_file_and_a_table(dice, tmp_path):
    result = ecs_game("sweep", dice, "--seeds", 4, "--vary", "odds=0.1:0.3:0.1", *HERE)
    sweep = Sweep(dice, seeds=4, vary={"odds": [0.1, 0.2, 0.3]})
    results = sweep.run(tmp_path / f"dice-{sweep.id}.csv")
    assert results.resumed == 12
    assert result.stdout == results.table() + "\n"


def test_a_failed_run_exits_1_now_and_when_resumed_and_can_be_repeated(dice):
    arguments = "sweep", dice, "--seeds", 5, "--vary", "fault=draw,raise", *HERE
    first, resumed = ecs_game(*arguments), ecs_game(*arguments)
    assert (first.exit_code, resumed.exit_code) == (1, 1)
    assert first.stdout == resumed.stdout and "errors" in first.stdout
    assert "Traceback" in first.stderr and "\x1b" not in first.stderr
    with pytest.raises(ValueError, match="bad"):
        ecs_game(*words_of(resumed.stderr.partition("To repeat it: ecs-game")[2]))


def test_a_finished_sweep_can_be_plotted_afterwards(dice, tmp_path):
    pytest.importorskip("matplotlib")
    ecs_game("sweep", dice, "--seeds", 2, *HERE)
    assert "already has 2 of 2" in ecs_game("sweep", dice, "--seeds", 2, "--plot", "a.svg").stderr
    assert "red wins" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--vary odds", "--vary takes KEY="),
        ("--vary odds=1 --vary odds=0", "varied twice"),
        ("--vary odds=0,likely", "must be a number"),
        ("--plugin nosuch.py", "no such file"),
        ("--out nowhere/rows.csv", "there is no folder"),
        ("--plot nowhere/rates.png", "there is no folder"),
        ("--plot rates.txt", ".png, .svg or .pdf"),
        ("--plot same.png --out ./same.png", "its own file"),
        ("--plot rates.png", "the plot extra"),
        ("--scheduler unused", "the cluster extra"),
        ("--scheduler unused --processes 2", "not both"),
    ],
)
def test_bad_input_exits_2_before_any_run(dice, tmp_path, monkeypatch, arguments, cause):
    for library in ("matplotlib", "distributed"):
        monkeypatch.setitem(sys.modules, library, None)
    result = ecs_game("sweep", dice, "--seeds", 2, *arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["scenes"]


def test_the_command_to_repeat_a_failure_repeats_a_measures_error_every_time(dice, tmp_path):
    source = """
        from ecs_game.sweep import Measure
        def ratio(world):
            if world.seed == 2: raise ValueError("long " * 1000)
        def plugin(world): world.declare(Measure("ratio", ratio))
    """
    plugin = write(tmp_path / "ratios.py", source)
    first = ecs_game("sweep", dice, "--plugin", plugin, "--seeds", 3, "--vary", "odds=0,1", *HERE)
    files = set(tmp_path.iterdir())
    for _ in range(2):
        again = ecs_game(*words_of(first.stderr.partition("To repeat it: ecs-game")[2]))
        assert again.exit_code == 1
        assert "Traceback" in again.stderr and "in the measure ratio" in again.stderr
    assert set(tmp_path.iterdir()) == files
