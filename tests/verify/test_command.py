"""`ecs-game verify`, and what only another process shows."""

import datetime
import os
import re
import sys
import time

import pytest

from ecs_game.saves.platforms import vector_features
from tests.commands import ecs_game
from tests.saves.files import plugin_file

SCENE = """
plugins = ["motion", "combat"]
[spawn.walkers]
count = 2
Position = { x = 0, y = 0 }
Velocity = { x = 1, y = 0 }
Health = {}
"""


@pytest.fixture
def verify(tmp_path, monkeypatch):
    """Verify a small scene with a plugin whose system `act` has this body from tick 3 on."""
    monkeypatch.setattr(sys, "path", sys.path[:])
    (scene := tmp_path / "walk.toml").write_text(SCENE)

    def run(body, *options):
        source = f"""
            import os, random, time
            from datetime import UTC, date, datetime
            CALLS = []
            def plugin(world):
                calls = []
                def act(world):
                    if world.ticks >= 3:
                        place = world.get(2, Position)
                        {body}
                world.add_system(act)
        """
        plugin = plugin_file(tmp_path, "suspect", source)
        return ecs_game("verify", scene, "--plugin", plugin, "--ticks", 8, *options)

    return run


def values_in(result, place):
    assert result.exit_code == 1, result.stdout
    assert f"at tick 3, in the system suspect.act.\n  {place}\n" in result.stdout
    first, second = re.findall(r"^    .+?:  +(.+)", result.stdout, re.MULTILINE)
    assert first != second
    return {first, second}


def test_an_honest_plugin_passes_and_idle_systems_are_pointed_out(verify):
    result = verify("print('hello'); place.y = world.rng.random()", "--processes", 1, "--seed", 5)
    assert result.exit_code == 0, result.stdout
    verdict, idle, portable = result.stdout.splitlines()
    assert "same with the CPU's vector features off" in portable
    assert verdict.endswith(
        "8 ticks: the same when run twice, rewound, reloaded, and in 1 other process."
    )
    assert "combat.deaths" in idle
    assert "suspect.act" not in idle


@pytest.mark.parametrize(
    "body",
    [
        "place.y = random.random()",
        "place.y = time.time_ns() % 10**12",
        "CALLS.append(1); place.y = len(CALLS)",
        "calls.append(1); place.y = len(calls)",
    ],
    ids=["random", "clock", "global", "closure"],
)
def test_state_from_outside_the_world_is_named(verify, body):
    assert len(set(map(float, values_in(verify(body), "entity 2, Position.y")))) == 2


def test_the_order_of_a_set_of_only_two_strings_is_named(verify):
    # Hash seeds 1 and 2 order these two differently, so one of them is unlike this process.
    result = verify("place.y = len(next(iter({'fire', 'frost'})))", "--processes", 2)
    assert values_in(result, "entity 2, Position.y") == {"4.0", "5.0"}
    assert "another process, hash seed" in result.stdout


def test_so_is_one_that_only_changes_an_event(verify):
    body = "[world.send(Damage(2, ord(each))) for each in set('abcdefghijklmnop')]"
    values = values_in(verify(body, "--processes", 1), "entity 2, the event Damage.amount")
    assert all(value.startswith("Damage(target=2, amount=") for value in values)


def test_every_clock_that_is_too_coarse_to_move_during_the_check_is_named(verify):
    clocks = (
        "time.time() // (86400 * 100), time.localtime().tm_year, datetime.now().month, "
        "datetime.now(UTC).weekday(), date.today().year"
    )
    here = eval(clocks, vars(datetime) | {"time": time})
    body = f"place.y = sum(one != other for one, other in zip(({clocks}), {here}))"
    assert values_in(verify(body, "--processes", 1), "entity 2, Position.y") == {"0.0", "5.0"}


def test_an_exception_in_only_the_other_process_is_named(verify):
    result = verify(f"assert os.getpid() == {os.getpid()}, 'boom'", "--processes", 1)
    assert values_in(result, "how it ended") == {"returned", "AssertionError: boom"}


def test_a_process_that_dies_is_not_a_pass(verify):
    result = verify(f"os.getpid() != {os.getpid()} and os._exit(3)", "--processes", 1)
    assert (result.exit_code, "exited with status 3" in result.stdout) == (1, True)


def test_a_world_that_cannot_be_saved_is_checked_in_the_other_ways(verify):
    result = verify("world.send(type('Note', (), {})())", "--processes", 0, "--ticks", 30)
    assert result.exit_code == 0
    assert "reloaded" not in result.stdout
    assert "warning: cannot save this world: the event Note" in result.stderr


def test_it_stops_when_the_scene_ends(verify):
    result = verify("world[Outcome] = Outcome()", "--processes", 0)
    assert "deterministic over 4 ticks" in result.stdout


def test_a_save_is_checked_from_where_it_stands(tmp_path):
    save = tmp_path / "a.save"
    ecs_game("run", "switches", "--headless", "--ticks", 20, "--save", save)
    assert ecs_game("verify", save, "--ticks", 5, "--processes", 1).exit_code == 0
    assert ecs_game("verify", save, "--seed", 1).exit_code == 2


@pytest.mark.skipif(
    not {"AVX2", "X86_V3"} & set(vector_features()), reason="this CPU has no FMA to turn off"
)
@pytest.mark.parametrize(("options", "status"), [([], 0), (["--portable"], 1)])
def test_arithmetic_that_depends_on_the_cpu_is_named_and_fails_only_if_asked(
    verify, options, status
):
    body = "z = world.rng.random(99) + 1j / 3; place.y = hash(tuple((z * z).real)) % 10**9"
    result = verify(body, "--processes", 1, *options)
    assert result.exit_code == status
    assert "is deterministic over 8 ticks" in result.stdout
    assert (
        "Not portable: the runs first differ at tick 3, in the system suspect.act" in result.stdout
    )
    assert "also the same" not in result.stdout


def test_portability_cannot_be_asked_for_without_another_process(verify):
    result = verify("pass", "--portable", "--processes", 0)
    assert (result.exit_code, "--processes must be 1 or more" in result.stderr) == (2, True)
