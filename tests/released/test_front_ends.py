"""Scripts written against the release find every command, flag and route."""

import json
import re

import pytest

from tests.released import routes
from tests.released.command_line import describe, ecs_game
from tests.released.files import entries_of_both, of_both

COMMANDS = entries_of_both("commands")


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_takes_what_it_took_and_requires_no_more(command):
    old, new = COMMANDS[command], describe(command.partition(" ")[2])
    assert len(new["arguments"]) >= len(old["arguments"])
    assert sum(new["arguments"]) <= sum(old["arguments"])
    for flag, was in old["flags"].items():
        assert flag in new["flags"]
        for key in was.keys() - {"required"}:
            assert new["flags"][flag].get(key) == was[key], flag
    for flag, now in new["flags"].items():
        assert "required" not in now or "required" in old["flags"].get(flag, ()), flag


def test_a_run_prints_the_same_json():
    new = json.loads(ecs_game("run", "skirmish", "--headless", "--json"))
    for old in of_both("summary").values():
        assert {key: new.get(key) for key in old} == old
    assert isinstance(new["digest"], str)


def test_every_scene_game_and_plugin_is_still_listed():
    sections = ecs_game("list").split("\n\n")
    listed = {each.split()[0]: re.findall(r"^  (\w+)", each, flags=re.M) for each in sections}
    for entry, names in entries_of_both("listed").items():
        assert set(names) <= set(listed[entry.split()[1]])


def test_every_route_answers_its_methods():
    replies = routes.visit()
    for entry, old in entries_of_both("routes").items():
        new = replies[entry.partition(" ")[2]]
        assert new["status"] == old["status"], entry
        assert set(new["keys"]) >= set(old["keys"]), entry
