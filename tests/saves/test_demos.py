"""Every demo gives the same digests in any process, after a restore, and after a save."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from ecs_game import World, load_scene
from tests.commands import ecs_game
from tests.saves.demos import DEMOS, digests_until, length_of


def test_every_demo_is_the_same_after_a_restore_in_another_process_and_resumed_there(tmp_path):
    unbroken, after_saving = {}, {}
    for demo in DEMOS:
        world, last = load_scene(demo), length_of(demo)
        first_half = digests_until(world, last // 2)
        halfway = world.snapshot()
        middle = digests_until(world, random.Random(demo).randrange(last * 7 // 8, last))
        world.save(tmp_path / f"{demo}.save")
        after_saving[demo] = digests_until(world, last)
        unbroken[demo] = first_half | middle | after_saving[demo]
        world.restore(halfway)
        assert digests_until(world, last).items() <= unbroken[demo].items(), demo

    other_seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    other = subprocess.run(
        [sys.executable, "-m", "tests.saves.demos", tmp_path],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": other_seed},
        stdout=subprocess.PIPE,
        check=True,
        timeout=600,
    )
    results = json.loads(other.stdout)
    assert len(results) == len(DEMOS) >= 8
    for demo, (anew, resumed) in results.items():
        assert anew and anew.items() <= unbroken[demo].items(), demo
        assert resumed and resumed == after_saving[demo], demo


# For each demo: settings, a tick in the thick of it, how many to check, and what must act in them.
FIGHT = "combat.deaths", "explosions.burst", "tactics.clear_dead"
ACTION = {
    "asteroids": ([], 400, 70, ("asteroids.collide", "asteroids.raid")),
    "battle": ([], 590, 15, FIGHT),
    "defence": (["--set", "hz=5"], 70, 12, ("defence.fire", "defence.fly", "defence.march")),
    "duel": (["--set", "hz=1"], 0, 200, ("combat.deaths", "healing.heals")),
    "schelling": ([], 0, 4, ()),
    "siege": ([], 600, 30, FIGHT),
    "skirmish": ([], 200, 70, FIGHT),
    "tictactoe": (["--set", "hz=1"], 0, 30, ()),
}


@pytest.mark.parametrize("demo", DEMOS)
def test_verify_passes_a_demo_in_the_thick_of_its_action(demo, tmp_path):
    settings, start, ticks, busy = ACTION.get(demo, ([], 0, 12, ()))
    save = tmp_path / "action.save"
    ecs_game("run", demo, *settings, "--headless", "--ticks", start, "--save", save)
    # The test above has run the earlier ticks in another process, with another date.
    beyond = start + ticks > length_of(demo)
    result = ecs_game("verify", save, "--ticks", ticks, "--processes", int(beyond))
    assert result.exit_code == 0, result.stdout
    verdict, _, idle = result.stdout.partition("\n")
    last = "reloaded, and in 1 other process" if beyond else "and reloaded"
    assert verdict.endswith(f"run twice, rewound, {last}.")
    acted = {system.name for system in World.load(save).systems if system.name not in idle}
    assert acted.issuperset(busy), idle
