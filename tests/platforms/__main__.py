"""`python3 make.py platforms`."""

import argparse
import os
import subprocess
import sys

from ecs_game.verify.plain_cpu import without_vector_features
from tests.platforms.emulators import ROOT, Arm, Windows, install_programs

_GOLDEN = "-m", "tests.platforms.golden", "--whole"
_ARITHMETIC = "tests/maths", "tests/compiler"
# These start Python again, and a program under QEMU cannot start another of its own kind.
_ONE_PROCESS = (
    "-k",
    "not (needs_no_compiler or without_any_compiler or cache_is_shared or second_start_of)",
)


def digests():
    """Each check's title, and its exit status."""
    plain = without_vector_features() | {"ECS_GAME_CPU": "generic"}
    for title, settings in ("Here", {}), ("Here, with vector features off", plain):
        print(f"\n== {title}", flush=True)
        command = sys.executable, *_GOLDEN
        yield f"digests: {title}", subprocess.call(command, cwd=ROOT, env=os.environ | settings)
    for emulator in Windows(), Arm():
        print(f"\n== {emulator.title}", flush=True)
        emulator.prepare()
        # Or a short demo would end before its systems were worth compiling.
        emulator.environment["ECS_GAME_COMPILE"] = "always"
        yield f"digests: {emulator.title}", emulator.python(*_GOLDEN)


def tests(emulator, arguments):
    print(f"\n== Tests on {emulator.title}", flush=True)
    emulator.prepare()
    yield f"tests: {emulator.title}", emulator.python("-m", "pytest", "-q", *arguments)


def main():
    parser = argparse.ArgumentParser("make.py platforms", description="By default, all the parts.")
    parser.add_argument("part", nargs="?", choices=["digests", "windows", "arm"])
    parser.add_argument("pytest", nargs=argparse.REMAINDER, help="for the tests of windows or arm")
    options = parser.parse_args()
    if options.part == "digests" and options.pytest:
        parser.error("digests takes no arguments")
    install_programs()
    parts = {
        "digests": digests(),
        "windows": tests(Windows(), options.pytest or ["-n", "auto", "--dist", "worksteal"]),
        "arm": tests(Arm(), [*_ONE_PROCESS, *(options.pytest or _ARITHMETIC)]),
    }
    results = [each for name in parts if options.part in (None, name) for each in parts[name]]
    print()
    for title, status in results:
        print("FAILED" if status else "passed", title)
    return 1 if any(status for _, status in results) else 0


if __name__ == "__main__":
    sys.exit(main())
