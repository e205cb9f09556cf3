"""Set up a .venv beside this file, and run something in it. Needs only Python 3.11 or later.

python3 make.py demo [SCENE] [OPTIONS]   watch the battle, or another scene
python3 make.py test [PYTEST OPTIONS]    run the tests
python3 make.py quick [PYTEST OPTIONS]   run those that take under a minute, for use while working
python3 make.py lint                     run ruff, mypy and import-linter
python3 make.py bench [NAME [OPTIONS]]   run every benchmark, or one
python3 make.py platforms [PART]         compare with Windows and ARM64, both emulated (slow)
python3 make.py builds                   build three games, and play them (slow)
python3 make.py oldest                   check the demos on the oldest libraries that are allowed
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
BENCHMARKS = [
    "systems",
    "loops",
    "sugarscape",
    "melee",
    "ticks",
    "threads",
    "learning",
    "releases",
    "first_run",
    "growth",
    "heaps",
    "peers",
    "models",
    "networks",
    "queries",
    "changes",
    "frames",
    "stalls",
    "sprites",
    "machines",
    "maps",
    "sight",
    "saves",
    "objects",
    "shipping",
    "sweeps",
    "endurance",
    "series",
    "reloads",
    "rewriting",
]
# Paths under tests/. Together they stay under a minute.
QUICK = """battle core drawing grids machines paths runs saves scenes systems
    docs/test_links.py docs/test_reference.py docs/test_rules.py
    exploring/test_declaring.py exploring/test_panel.py
    released/test_second_play.py view/test_game.py view/test_input.py view/test_playback.py
    view/test_viewer.py"""
NOT_QUICK = "runs/test_commands.py saves/test_bad_files.py saves/test_demos.py saves/test_graphs.py"


def run(*command: object, cwd: Path = ROOT) -> None:
    """Run a command with the environment's programs first on PATH, and stop if it fails."""
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    # Ctrl-C reaches the command too. It may have files to finish, so it is waited for.
    interrupts = []
    usual = signal.signal(signal.SIGINT, lambda *_: interrupts.append(True))
    status = subprocess.call(list(map(str, command)), cwd=cwd, env={**os.environ, "PATH": path})
    signal.signal(signal.SIGINT, usual)
    if status or interrupts:
        sys.exit(128 - status if status < 0 else status or 130)


def usable() -> bool:
    """False for an environment that is missing, half made, or has lost its interpreter."""
    try:
        return subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0
    except OSError:
        return False


def prepare(extras: str) -> None:
    """Install the project, unless that was done for this folder and this pyproject.toml."""
    state = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "installed.txt"
    if not usable():
        print(f"Making {VENV} ...", file=sys.stderr, flush=True)
        run(sys.executable, "-m", "venv", "--clear", VENV)
    elif stamp.exists() and stamp.read_text() in (state + extras, state + "[dev]"):
        return
    print("Installing the engine and its libraries. This takes a minute ...", file=sys.stderr)
    run(PYTHON, "-m", "pip", "install", "-qq", "--disable-pip-version-check", f"-e.{extras}")
    stamp.write_text(state + extras)


def demo(arguments: list[str]) -> None:
    prepare("")
    scene = [] if arguments and not arguments[0].startswith("-") else ["battle"]
    run(PYTHON, "-m", "ecs_game", "run", *scene, *arguments, cwd=Path.cwd())


def test(arguments: list[str]) -> None:
    prepare("[dev]")
    run(PYTHON, "-m", "pytest", *(arguments or ["-n", "auto", "--dist", "worksteal"]))


def quick(arguments: list[str]) -> None:
    paths = [f"tests/{path}" for path in QUICK.split()]
    ignored = [f"--ignore=tests/{path}" for path in NOT_QUICK.split()]
    test(["-n", "auto", "--dist", "worksteal", *paths, *ignored, *arguments])


def lint(arguments: list[str]) -> None:
    prepare("[dev]")
    run(PYTHON, "-m", "ruff", "check", *arguments)
    run(PYTHON, "-m", "ruff", "format", "--check")
    run(PYTHON, "-m", "mypy", "--strict")
    run(PROGRAMS / "lint-imports")


def bench(arguments: list[str]) -> None:
    if arguments and arguments[0] not in BENCHMARKS:
        fail(f"no benchmark named {arguments[0]}; choose from {', '.join(BENCHMARKS)}")
    prepare("[dev]")
    for name in arguments[:1] or BENCHMARKS:
        print(f"\n== {name}", flush=True)
        run(PYTHON, "-m", f"benchmarks.{name}", *arguments[1:])


def platforms(arguments: list[str]) -> None:
    prepare("[dev]")
    run(PYTHON, "-m", "tests.platforms", *arguments)


def builds(arguments: list[str]) -> None:
    test(["-n", "3", "tests/shipping/slow_builds.py", *arguments])


def oldest(arguments: list[str]) -> None:
    prepare("[dev]")
    run(PYTHON, "-m", "tests.platforms.oldest", *arguments)


def fail(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(2)


def main() -> None:
    tasks = {
        task.__name__: task for task in (demo, test, quick, lint, bench, platforms, builds, oldest)
    }
    if sys.version_info < (3, 11):  # noqa: UP036 (this is what an older Python runs)
        fail(f"This needs Python 3.11 or later, not {sys.version.split()[0]}.")
    name = sys.argv[1] if sys.argv[1:] else "--help"
    if name in ("-h", "--help"):
        print(__doc__)
    elif name not in tasks:
        fail(f"There is no task named {name}.\n\n{__doc__}")
    else:
        try:
            tasks[name](sys.argv[2:])
        except KeyboardInterrupt:
            sys.exit(130)


if __name__ == "__main__":
    main()
