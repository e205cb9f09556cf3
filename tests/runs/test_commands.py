"""`run --save`, `run SAVE` and `replay SAVE`."""

import json
import os
import signal
import sys

import pytest

from ecs_game import World
from ecs_game.components import KeyPressed
from ecs_game.runs import Replay
from tests.commands import ecs_game
from tests.saves.files import plugin_file
from tests.xvfb import virtual_screen


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])


def result_of(*arguments, status=0):
    result = ecs_game(*arguments, "--headless", "--json")
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout)


def test_a_resumed_run_ends_as_the_unbroken_one_and_replays_from_the_start():
    unbroken = result_of("run", "skirmish")
    assert 0 in unbroken["alive"].values()
    assert result_of("run", "skirmish", "--ticks", 100, "--save", "a.save")["ticks"] == 100
    assert result_of("run", "a.save", "--ticks", 50, "--save", "a.save")["ticks"] == 150
    assert result_of("run", "a.save", "--save", "b") == unbroken
    assert result_of("run", "b") == unbroken
    assert result_of("replay", "b") == unbroken | {"matches": True}


def test_a_replay_says_that_it_matches_and_exits_1_if_it_does_not(tmp_path):
    result_of("run", "skirmish", "--ticks", 70, "--save", "a.save")
    assert "matches the save to its end" in ecs_game("replay", "a.save", "--headless").stdout
    luck = """
        import random
        def push(world): world.column(Position.x)[0] += random.random()
        def plugin(world): world.add_system(push)
    """
    luck = plugin_file(tmp_path, "luck", luck)
    result_of("run", "skirmish", "--ticks", 70, "--save", "b.save", "--plugin", luck)
    result = ecs_game("replay", "b.save", "--headless", "--json", "--plugin", luck)
    assert (result.exit_code, json.loads(result.stdout)["matches"]) == (1, False)
    assert "differs from the save at tick 60, having agreed at tick 0" in result.stderr


def test_a_scene_file_resumes_when_it_is_passed_as_a_plugin(tmp_path):
    source = """
        @dataclass
        class Count: value: int = 0
        def count(world): world[Count].value += 1
        def plugin(world): world.add_system(count)
        def scene(world): world[Count] = Count()
    """
    file = plugin_file(tmp_path, "tally", source)
    result_of("run", file, "--ticks", 2, "--save", "a.save")
    refused = ecs_game("run", "a.save", "--headless")
    assert (refused.exit_code, "--plugin tally.py" in refused.stderr) == (2, True)
    resumed = result_of("run", "a.save", "--plugin", file, "--ticks", 3)
    assert resumed == result_of("run", file, "--ticks", 5)


def test_a_system_that_loading_will_lack_is_pointed_out_before_the_run(tmp_path):
    file = plugin_file(tmp_path, "direct", "def scene(world): world.add_system(len)")
    result = ecs_game("run", file, "--headless", "--ticks", 1, "--save", "a.save")
    assert "it will lack len; add systems in the scene's plugin(world)" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run a.save --seed 1", "--seed is for starting a scene, and a.save is a save"),
        ("run a.save --set hz=1", "--set is for starting a scene"),
        ("run a.save --screenshot a.save", "given for both the save and --screenshot"),
        ("run missing.save", "cannot load missing.save: no such file"),
        ("run cut", "cannot load cut: the save is damaged (it is cut short"),
        ("run switches --plugin stop.py --save nowhere/a.save", "there is no folder nowhere"),
        ("run switches --plugin stop.py --save .", "it is a folder"),
        ("run switches --plugin stop.py --save stop.py", "name of a scene or plugin"),
        ("run switches --plugin stop.py --save b.gif --record b.gif", "both --save and --record"),
        ("run switches --plugin stop.py --save b.save", "entity 1, Hook.call: a save cannot hold"),
        ("replay a.save", "no run to replay"),
        ("replay stop.py", "it is not an ecs-game save"),
    ],
)
def test_bad_input_is_refused_before_any_tick(tmp_path, arguments, cause):
    World().save("a.save")
    (tmp_path / "cut").write_bytes((tmp_path / "a.save").read_bytes()[:100])
    stop = """
        @dataclass
        class Hook: call: object
        def plugin(world):
            world.spawn(Hook(print))
            world.add_system(lambda world: 1 / 0)
    """
    plugin_file(tmp_path, "stop", stop)
    result = ecs_game(*arguments.split(), "--headless")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_demo_keeps_its_name_beside_a_save_of_that_name():
    result_of("run", "switches", "--ticks", 5, "--save", "switches")
    assert result_of("run", "switches", "--ticks", 1)["ticks"] == 1
    assert result_of("run", f".{os.sep}switches", "--ticks", 1)["ticks"] == 6


def test_ctrl_c_finishes_the_tick_and_saves(tmp_path):
    source = f"""
        import signal
        def press(world):
            if world.ticks == 7: signal.raise_signal({signal.SIGINT.value})
        def plugin(world): world.add_system(press)
    """
    file = plugin_file(tmp_path, "impatient", source)
    stopped = result_of("run", "switches", "--plugin", file, "--save", "a.save", status=130)
    assert stopped["ticks"] == 8
    assert World.load("a.save", file).digest() == stopped["digest"]


def test_a_save_that_fails_at_the_end_still_gives_the_summary(tmp_path):
    source = """
        @dataclass
        class Hook: call: object
        def plugin(world): world.add_system(lambda world: world.spawn(Hook(print)))
    """
    file = plugin_file(tmp_path, "hooks", source)
    arguments = "run", "switches", "--plugin", file, "--ticks", 2, "--save", "a.save"
    assert result_of(*arguments, status=2)["ticks"] == 2
    assert not os.path.exists("a.save")


def test_keys_pressed_in_a_window_replay_in_one(tmp_path):
    save, command = tmp_path / "played.save", ("-m", "ecs_game")
    with virtual_screen() as screen:
        with screen.open(*command, "run", "switches", "--json", "--save", save) as window:
            before = window.picture()
            window.key("a")
            window.wait_for(lambda picture: (picture != before).any())
            window.key("p", "period")
            played = json.loads(window.close().stdout)
        replayed = screen.run(*command, "replay", save, "--json")
    assert json.loads(replayed.stdout) == played | {"matches": True}
    replay = Replay(save)
    presses = replay.world.record(KeyPressed)
    while not replay.over:
        replay.step()
    assert presses == [KeyPressed("a")]


def test_factions_are_not_listed_when_all_are_wiped_out(tmp_path):
    (scene := tmp_path / "fallen.toml").write_text(
        'plugins = ["combat"]\n[spawn.fallen]\n'
        'Health = { current = 0 }\nFactionMember = { factions = ["red"] }\n'
    )
    assert "  alive   nobody\n" in ecs_game("run", scene, "--headless", "--ticks", 1).stdout
