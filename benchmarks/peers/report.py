"""Runs each library in processes of its own, checks that they agree, and prints the table."""

import argparse
import json
import math
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

from benchmarks.peers import environment

ENGINE, C_LOOP = "engine", "c"
TITLES = {
    "spawn": "spawn into a new world (ms)",
    "move": "move (ms a tick)",
    "churn": "replace 1%, then move (ms a tick)",
    "tag": "move a tag to another 10%, then hurt those (ms a tick)",
    "memory": "resident memory (bytes an entity)",
    "churned_memory": "resident memory after the churn (bytes an entity)",
}
_TOLERANCE = {"float64": 1e-9, "float32": 1e-5}


@dataclass
class Entry:
    """One library's results on one workload."""

    floats: str = ""
    samples: list[float] = field(default_factory=list)
    totals: list[float] = field(default_factory=list)
    excuse: str = ""

    @property
    def median(self) -> float:
        return statistics.median(self.samples)


Table = dict[str, dict[str, Entry]]
"""By workload, then by library."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 1 if the engine fails, or if a library computes something else."""
    options = _parser().parse_args(arguments)
    peers = [name for name in options.libraries if name != C_LOOP]
    missing = environment.prepare(options.python, peers)
    libraries = [ENGINE, *options.libraries]
    table: Table = {
        workload: {name: Entry(excuse=missing.get(name, "")) for name in libraries}
        for workload in options.workloads
    }
    timed = [workload for workload in table if "memory" not in workload]
    # Round by round, so that a busy moment on the machine does not fall on one library alone.
    for number in range(1, options.rounds + 1):
        print(f"Round {number} of {options.rounds} ...", file=sys.stderr)
        for name in libraries:
            _run(table, name, options.entities, timed)
    for workload in table.keys() - timed:
        for name in libraries:
            _run(table, name, options.entities, [workload])

    print(f"{options.entities:,} entities of four components, {environment.python_version()}")
    print(
        "Medians. The ratio is the library's figure over the engine's: above 1, the engine leads."
    )
    problems = []
    for workload, entries in table.items():
        _print(workload, entries)
        problems += [f"{workload}: {problem}" for problem in disagreements(entries)]
    if problems:
        raise SystemExit("\n".join(["", *problems]))
    print("\nEvery library ended each workload with the engine's count, positions and health.")


def disagreements(entries: dict[str, Entry]) -> list[str]:
    """What is wrong with a workload's results, if anything."""
    expected = entries[ENGINE].totals
    if not expected:
        return [f"the engine {entries[ENGINE].excuse}"]
    return [
        f"{name} computed {entry.totals}, but the engine {expected}"
        for name, entry in entries.items()
        if entry.totals
        and not all(
            math.isclose(got, wanted, rel_tol=_TOLERANCE[entry.floats])
            for got, wanted in zip(entry.totals, expected, strict=True)
        )
    ]


def _run(table: Table, name: str, count: int, workloads: list[str]) -> None:
    if not (workloads := [each for each in workloads if not table[each][name].excuse]):
        return
    program = [str(environment.PYTHON), "-m", "benchmarks.peers.workloads"]
    command = [*program, name, str(count), *workloads]
    done = subprocess.run(command, cwd=environment.ROOT, capture_output=True, text=True)
    if done.returncode:
        last_line = done.stderr.strip().rpartition("\n")[2]
        for workload in workloads:
            table[workload][name] = Entry(excuse=f"failed: {last_line}")
        return
    output = json.loads(done.stdout.splitlines()[-1])
    for workload, result in output["results"].items():
        entry = table[workload][name]
        if isinstance(result, str):
            entry.excuse = result
        else:
            entry.floats, entry.totals = output["floats"], result["totals"]
            entry.samples += result["samples"]


def _print(workload: str, entries: dict[str, Entry]) -> None:
    print(f"\n{TITLES[workload]}")
    ours = entries[ENGINE]
    for name, entry in entries.items():
        if name == C_LOOP and workload != "move":
            continue
        label = f"  {'C loop' if name == C_LOOP else name:<10}"
        if entry.excuse:
            print(f"{label}{entry.excuse}")
            continue
        figure = f"{entry.median:.0f}" if "memory" in workload else f"{entry.median * 1e3:.3f}"
        ratio = f"{entry.median / ours.median:9.2f}" if ours.samples and ours.median > 0 else ""
        print(f"{label}{entry.floats}{figure:>11}{ratio}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m benchmarks.peers", description=__doc__)
    libraries = [*environment.PEERS, C_LOOP]
    parser.add_argument("--entities", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=3, choices=range(1, 100), metavar="N")
    parser.add_argument("--libraries", nargs="*", choices=libraries, default=libraries)
    parser.add_argument("--workloads", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--python", help="make the peers' environment anew, with this Python")
    return parser
