"""Moving, flocking, a sweep and the start of `castle`, each against a release.

Each run is a new process, and the two sides take turns. Both use one Python and one NumPy.
"""

import argparse
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import environment

FIRST, SECOND = "2c24634", "5a51113"


class Engine(NamedTuple):
    """One version of the code, with caches of its own."""

    python: Path
    source: Path
    folder: Path

    def run(self, *arguments: object) -> str:
        settings = {
            "PYTHONPATH": str(self.source),
            "PYTHONPYCACHEPREFIX": str(self.folder / "code"),
            "PYTHONDONTWRITEBYTECODE": "",
            "NUMBA_CACHE_DIR": str(self.folder / "numba"),
        }
        command = list(map(str, [self.python, *arguments]))
        done = subprocess.run(
            command, cwd=self.folder, env=os.environ | settings, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{' '.join(command)} has failed on {self.source}:\n{done.stderr}")
        return done.stdout

    def seconds(self, command: str) -> float:
        start = time.perf_counter()
        self.run("-m", "ecs_game", *command.split())
        return time.perf_counter() - start

    def forget_machine_code(self) -> None:
        """Python's own bytecode stays, as pip would have made it."""
        shutil.rmtree(self.folder / "numba", ignore_errors=True)
        for file in self.folder.rglob("*.compiled"):
            file.unlink()


def tick_of(workload: str) -> Callable[[Engine], float]:
    return lambda engine: float(engine.run(Path(__file__).with_name("ticking.py"), workload))


def sweep(engine: Engine, runs: int = 300) -> float:
    (engine.folder / "rows.csv").unlink(missing_ok=True)
    return engine.seconds(f"sweep skirmish --seeds {runs} --out rows.csv")


def castle(engine: Engine) -> float:
    return engine.seconds("run castle --headless --ticks 300")


def cold_castle(engine: Engine) -> float:
    engine.forget_machine_code()
    return castle(engine)


class Race(NamedTuple):
    title: str
    commit: str
    measure: Callable[[Engine], float]
    prepare: Callable[[Engine], object] | None = None
    """Fills the caches that the measure takes for granted."""


RACES = {
    "move": Race("the built-in move at 100,000, ms a tick", FIRST, tick_of("move")),
    "flocking": Race("flocking at 100,000, ms a tick", FIRST, tick_of("flocking")),
    "sweep": Race("300 skirmishes in a sweep, s", SECOND, sweep, lambda each: sweep(each, 60)),
    "cold": Race("castle to tick 300, cold cache, s", SECOND, cold_castle, castle),
    "warm": Race("castle to tick 300, warm cache, s", SECOND, castle, castle),
}


def python_with_numba() -> Path:
    """The releases need it."""
    if importlib.util.find_spec("numba"):
        return Path(sys.executable)
    environment.prepare(None, [])
    if problem := environment.install("numba"):
        sys.exit(f"cannot install Numba, which the releases need: {problem}")
    return environment.PYTHON


def checked_out(commit: str, folder: Path) -> Path:
    if not (source := folder / commit).exists():
        for command in (
            ["clone", "--shared", "--no-checkout", "--quiet", environment.ROOT, source],
            ["-C", source, "checkout", "--quiet", commit],
        ):
            if subprocess.run(["git", *map(str, command)]).returncode:
                sys.exit(f"cannot check out {commit}; this needs a clone with the whole history")
    return source


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.releases", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=RACES, default=list(RACES))
    parser.add_argument("--rounds", type=int, default=1)
    options, python = parser.parse_args(), python_with_numba()
    print(f"{'':42}{'release':>8}{'then':>9}{'now':>9}  times as fast")
    with tempfile.TemporaryDirectory() as name:
        for race in map(RACES.__getitem__, options.only):
            sources = checked_out(race.commit, Path(name)), environment.ROOT
            folders = Path(name, f"{race.commit}-work"), Path(name, "work")
            engines = [Engine(python, *pair) for pair in zip(sources, folders, strict=True)]
            for engine in engines:
                engine.folder.mkdir(exist_ok=True)
                if race.prepare:
                    race.prepare(engine)
            times = [list(map(race.measure, engines)) for _ in range(options.rounds)]
            then, now = map(statistics.median, zip(*times, strict=True))
            print(
                f"{race.title:42}{race.commit:>8}{then:9.3f}{now:9.3f}{then / now:7.2f}", flush=True
            )


if __name__ == "__main__":
    main()
