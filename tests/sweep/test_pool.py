import itertools
import os
import signal
import subprocess
import sys

import psutil
import pytest

from ecs_game import InputError
from ecs_game.sweep import Sweep
from ecs_game.sweep.workers.playing import Task
from ecs_game.sweep.workers.pool import play_in_pool
from tests.commands import ecs_game
from tests.sweep.helpers import (
    has_ended,
    lines_of,
    plugin_with_sibling,
    records_of,
    started,
    unused_module_name,
    wait_until,
    write,
)


def test_killing_a_worker_half_way_loses_and_repeats_no_row(dice, gate, out, tmp_path):
    sweep = Sweep(dice, seeds=20, set={"gate": gate.folder})
    with gate.when_reached(lambda worker: worker.kill()):
        assert sweep.run(out, processes=2).errors == 0
    assert lines_of(out) == lines_of(sweep.run(tmp_path / "calm.csv", processes=0).path)


def test_a_run_that_kills_every_worker_becomes_an_error_row(dice):
    results = Sweep(dice, seeds=6, set={"fault": "crash"}).run(processes=1)
    errors = {row.seed: row.error for row in results.rows()}
    assert errors.pop(3) == "the run killed its worker 3 times (exit status 7)"
    assert errors == dict.fromkeys([0, 1, 2, 4, 5])


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_command_leaves_no_worker_and_is_resumed(dice, gate, out, tmp_path, how):
    arguments = ["sweep", dice, "--seeds", 20, "--set", f"gate={gate.folder}"]
    (scratch := tmp_path / "scratch").mkdir()
    with started(
        *("ecs_game", *arguments, "--out", out, "--processes", 2),
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        held = gate.waiting_process()
        wait_until(lambda: len(records_of(out)) == 19)
        workers = psutil.Process(command.pid).children()
        command.send_signal(getattr(signal, how))
        stderr = command.communicate(timeout=60)[1]
    assert held in workers
    wait_until(lambda: all(map(has_ended, workers)), seconds=20)
    assert not list(scratch.iterdir()) and "Traceback" not in stderr
    if how == "SIGINT":
        assert command.returncode == 130 and "the same command does the rest" in stderr

    gate.open()
    before = out.read_bytes()
    assert "already has 19 of 20" in ecs_game(*arguments, "--out", out, "--processes", 0).stderr
    assert out.read_bytes().startswith(before)
    ecs_game(*arguments, "--out", "calm.csv", "--processes", 0)
    assert lines_of(out) == lines_of(tmp_path / "calm.csv")


def test_only_a_few_runs_are_in_flight(dice):
    seeds = itertools.count()
    tasks = (Task(seed, 0, {}) for seed in seeds)
    finished = play_in_pool(Sweep(dice, seeds=1)._job(shipped=False), tasks, processes=1)
    assert len(list(itertools.islice(finished, 10))) == 10
    finished.close()
    assert next(seeds) <= 12


def test_a_worker_has_one_thread_and_its_data_files_and_may_print(dice, tmp_path, capfd):
    write(tmp_path / "data.txt", "42")
    plugin = write(
        tmp_path / "nosy.py",
        """
        import os, pathlib
        from ecs_game.sweep import Measure

        def plugin(world):
            os.write(1, b"chatter")
            data = pathlib.Path(__file__).with_name("data.txt")
            world.declare(Measure("threads", lambda _: int(os.environ["ECS_GAME_THREADS"])))
            world.declare(Measure("data", lambda _: int(data.read_text())))
        """,
    )
    (row,) = Sweep(dice, plugin, seeds=1).run().rows()
    assert row.measures == {"threads": 1, "data": 42}
    assert "chatter" in capfd.readouterr().err


def test_a_scene_edited_during_the_sweep_is_played_as_it_was(tmp_path):
    scene = write(tmp_path / "short.toml", "tick_limit = 2")
    sweep = Sweep(scene, seeds=1)
    write(scene, "tick_limit = 3")
    assert [row.ticks for row in sweep.run().rows()] == [2]


def test_a_plugin_edited_during_the_sweep_stops_it(dice, tmp_path, out):
    plugin = plugin_with_sibling(tmp_path, sibling := unused_module_name(), 1)
    sweep = Sweep(dice, plugin, seeds=1)
    write(tmp_path / f"{sibling}.py", "BONUS = 20")
    with pytest.raises(InputError, match=f"{sibling}.py was changed during the sweep"):
        sweep.run(out)
    assert not out.exists()


SCRIPT = """
from pathlib import Path
from ecs_game.sweep import Measure, Sweep

def doubled(world):
    world.declare(Measure("double", lambda world: 2 * world.seed))

if {condition}:
    results = Sweep(Path({scene!r}), *[{plugins}], seeds=3).run(processes=1)
    print(results.done, results.tallies[0].mean("double"))
"""


@pytest.mark.parametrize(
    ("condition", "plugins", "expected"),
    [
        ("True", "", "3 None"),
        ("__name__ == '__main__'", "doubled", "3 2.0"),
        ("True", "doubled", 'put that under `if __name__ == "__main__":`'),
    ],
)
def test_a_script_needs_a_guard_only_if_it_holds_a_plugin(dice, condition, plugins, expected):
    text = SCRIPT.format(condition=condition, plugins=plugins, scene=str(dice))
    script = write(dice.with_name("script.py"), text)
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)
    assert expected in (done.stdout or done.stderr.splitlines()[-1])


def test_a_plugin_that_no_worker_could_import_is_played_here_unless_workers_are_asked_for(dice):
    sweep = Sweep(dice, lambda world: None, seeds=1)
    assert sweep.run().done == 1
    with pytest.raises(InputError, match=r"cannot import <lambda>.*processes=0"):
        sweep.run(processes=1)


def test_a_python_demo_and_a_named_plugin_are_found_by_the_workers():
    sweep = Sweep("flocking", "poison", seeds=1, ticks=0)
    assert list(sweep.run().rows()) == list(sweep.run(processes=0).rows())
