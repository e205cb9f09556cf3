"""Against a real Dask scheduler and workers, started here on loopback."""

import contextlib
import ctypes
import importlib
import json
import os
import pickle
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from ecs_game import InputError
from ecs_game.sweep import Sweep
from ecs_game.sweep.workers import cluster, connection, remote
from ecs_game.sweep.workers.playing import Task
from tests.commands import ecs_game, ecs_game_process
from tests.sweep.helpers import (
    has_ended,
    lines_of,
    plugin_with_sibling,
    started,
    unused_module_name,
    wait_until,
    write,
)

distributed = pytest.importorskip("distributed")

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class Cluster:
    def __init__(self, folder, stack):
        if os.name == "nt" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
            pytest.skip("Dask waits for the steps of Windows' coarse clock, which Wine lacks")
        self.folder, self._stack, self.workers = folder, stack, []
        file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, **env):
        arguments = self.address, "--no-nanny", "--nthreads", 1, "--local-directory", self.folder
        self.workers.append(self._start("worker", *arguments, **env))
        return self.workers[-1]

    def kill_worker_of(self, player):
        """Its child must end with it."""
        parent = player.ppid()
        (worker,) = (each for each in self.workers if each.pid == parent)
        worker.kill()
        worker.wait()
        wait_until(lambda: has_ended(player), seconds=20)

    def settle(self):
        """Wait until the scheduler knows of just the workers that are alive."""
        alive = sum(worker.poll() is None for worker in self.workers)
        with distributed.Client(self.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == alive)

    def _start(self, role, *arguments, **env):
        # With no deaths allowed, Dask gives up at once on every task that a dead worker held.
        env = os.environ | {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"} | env
        options = {"cwd": self.folder, "env": env, "stderr": subprocess.DEVNULL}
        process = started(f"distributed.cli.dask_{role}", *arguments, *LOOPBACK, **options)
        return self._stack.enter_context(process)


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        yield Cluster(tmp_path_factory.mktemp("cluster"), stack)


@pytest.fixture
def dask(shared_cluster):
    """With two workers, whatever an earlier test did to them."""
    while sum(worker.poll() is None for worker in shared_cluster.workers) < 2:
        shared_cluster.add_worker()
    shared_cluster.settle()
    return shared_cluster


def hidden(folder):
    """Move a folder away, so that a worker has only what it is sent."""
    folder.rename(folder.with_name(f"{folder.name}-hidden"))


def test_one_process_the_pool_and_dask_give_identical_rows(dask, tmp_path):
    plugin = plugin_with_sibling(tmp_path / "mine", unused_module_name(), 1)
    vary = {"prefabs.archer.Weapon.damage": [10, 90]}
    sweep = Sweep("skirmish", plugin, seeds=3, vary=vary, set={"hz": 5})
    alone = sweep.run("alone.csv", processes=0)
    pool = sweep.run("pool.csv", processes=2)
    hidden(plugin.parent)
    sent = sweep.run("dask.csv", scheduler=dask.address)
    assert lines_of(alone.path) == lines_of(pool.path) == lines_of(sent.path)
    assert alone.table() == pool.table() == sent.table()
    assert [tally.wins for tally in sent.tallies] == [{"red": 3}, {"blue": 3}]
    assert len({row.measures["luck"] for row in sent.rows()}) == 6
    assert not [child for each in dask.workers for child in children_of(each)]


def children_of(worker):
    return psutil.Process(worker.pid).children() if worker.poll() is None else []


def test_two_sweeps_at_once_keep_their_own_files_of_the_same_name(dask, dice, tmp_path):
    sibling = unused_module_name()
    write(dask.folder / f"{sibling}.py", "BONUS = 'the worker has its own'")
    plugins = [plugin_with_sibling(tmp_path / f"v{n}", sibling, n) for n in (1, 2)]
    sweeps = [Sweep(dice, plugin, seeds=8) for plugin in plugins]
    for folder in (dice.parent, *(plugin.parent for plugin in plugins)):
        hidden(folder)
    with ThreadPoolExecutor(2) as threads:
        both = list(threads.map(lambda sweep: sweep.run(scheduler=dask.address), sweeps))
    assert [[row.measures["bonus"] for row in each.rows()] for each in both] == [[1] * 8, [2] * 8]


def test_a_plugin_imported_from_a_local_package_is_shipped(dask, dice, tmp_path, monkeypatch):
    package = tmp_path / "mine" / unused_module_name()
    write(package / "__init__.py", "")
    write(package / "numbers.py", "ANSWER = 42")
    write(
        package / "rules.py",
        """
        from ecs_game.sweep import Measure
        from .numbers import ANSWER

        def plugin(world):
            world.declare(Measure("answer", lambda world: ANSWER))
        """,
    )
    monkeypatch.syspath_prepend(package.parent)
    sweep = Sweep(dice, importlib.import_module(f"{package.name}.rules"), seeds=1)
    hidden(package.parent)
    assert sweep.run(scheduler=dask.address).tallies[0].mean("answer") == 42


def test_a_worker_with_other_rules_under_the_same_version_is_refused(dask):
    job = Sweep("skirmish", seeds=1)._job(shipped=True)
    job = replace(job, installed=job.installed | {"ecs_game.systems.combat": "0" * 8})
    with pytest.raises(InputError, match=r"its copy of ecs_game\.systems\.combat"):
        next(cluster.play_on_cluster(job, iter([Task(0, 0, {})]), dask.address))


def test_a_worker_with_another_engine_version_is_a_clear_error(dask, dice, tmp_path, out):
    write(tmp_path / "old" / "ecs_game" / "__init__.py", "__version__ = '0.0.1'")
    old = dask.add_worker(PYTHONPATH=str(tmp_path / "old"))
    try:
        dask.settle()
        result = ecs_game("sweep", dice, "--seeds", 4, "--scheduler", dask.address, "--out", out)
    finally:
        old.kill()
        old.wait()
    assert result.exit_code == 2 and not out.exists()
    assert "tcp://127.0.0.1:" in result.stderr and "has ecs-game 0.0.1" in result.stderr


def test_killing_a_dask_worker_half_way_loses_and_repeats_no_row(dask, dice, gate, out, tmp_path):
    sweep = Sweep(dice, seeds=20, set={"gate": gate.folder})
    with gate.when_reached(dask.kill_worker_of):
        assert sweep.run(out, scheduler=dask.address).errors == 0
    assert lines_of(out) == lines_of(sweep.run(tmp_path / "calm.csv", processes=0).path)


def test_a_run_whose_dask_workers_keep_dying_becomes_an_error_row(dask, dice, gate):
    def kill_both(player):
        (gate.folder / "waiting").unlink()
        dask.kill_worker_of(player)
        dask.kill_worker_of(gate.waiting_process())

    sweep = Sweep(dice, seeds=range(10, 11), set={"gate": gate.folder})
    with gate.when_reached(kill_both):
        (row,) = sweep.run(scheduler=dask.address).rows()
    assert row.error == "the run killed every Dask worker that tried it"


def test_no_workers_and_a_lost_scheduler_are_clear_errors(dice, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_BETWEEN_COUNTS", 0.05)
    with contextlib.ExitStack() as stack:
        empty, sweep = Cluster(tmp_path, stack), Sweep(dice, seeds=1)
        with monkeypatch.context() as patch, pytest.raises(InputError, match="has no workers"):
            patch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0.1)
            sweep.run(scheduler=empty.address)

        def tasks():
            yield Task(0, 0, {})
            empty.scheduler.kill()

        monkeypatch.setattr(connection, "_SECONDS_TO_CONNECT", 1)
        monkeypatch.setattr(cluster._Cluster, "_count_threads", lambda self: 1)
        with pytest.raises(InputError, match="lost the Dask scheduler"):
            next(cluster.play_on_cluster(sweep._job(shipped=True), tasks(), empty.address))


@pytest.mark.parametrize("listening", [False, True])
def test_an_unreachable_scheduler_is_a_clear_error(dice, out, monkeypatch, listening):
    monkeypatch.setattr(connection, "_SECONDS_TO_GREET", 0.3)
    monkeypatch.setattr(connection, "_SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        if listening:
            reserved.listen()
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        result = ecs_game("sweep", dice, "--seeds", 1, "--scheduler", address, "--out", out)
    assert result.exit_code == 2 and not out.exists()
    assert f"cannot reach a Dask scheduler at {address}" in result.stderr


@pytest.mark.parametrize("address", ["", "8786", "nosuch://127.0.0.1:0", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused_before_any_connection(dice, address, monkeypatch):
    monkeypatch.setattr(distributed, "Client", None)
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        Sweep(dice, seeds=1).run(scheduler=address)


def test_a_connection_that_cannot_be_set_up_is_one_line(dice):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{reserved.getsockname()[1]}"
        done = ecs_game_process("sweep", dice, "--seeds", 1, "--scheduler", address)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_the_processes_of_a_command_that_has_vanished_end_when_idle(dice, gate, monkeypatch):
    monkeypatch.setattr(remote, "_IDLE_SECONDS", 0.05)
    job = Sweep(dice, seeds=1, set={"gate": gate.folder})._job(shipped=True)
    players = []
    with gate.when_reached(players.append):
        answer = remote.play("token", pickle.dumps(job), pickle.dumps(Task(10, 0, {})))
    assert pickle.loads(answer).ended == "victory"
    wait_until(lambda: has_ended(players[0]), seconds=20)
