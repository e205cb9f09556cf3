"""The demos and the compiler, on the oldest version of each library that pyproject.toml allows."""

import os
import re
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]
HOME = ROOT / ".venv-oldest"
EXTRAS = ["web"]
_TESTS = ["tests/platforms/test_golden.py", "tests/maths", "tests/web/test_limits.py"]


def pins(project):
    extras = (project["optional-dependencies"][name] for name in EXTRAS)
    floors = (
        re.match(r"([\w.-]+)>=([\d.]+)", each) for each in sum(extras, project["dependencies"])
    )
    return [f"{floor[1]}=={floor[2]}" for floor in floors if floor]


def main():
    wanted = pins(tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"])
    print("Installing", *wanted, flush=True)
    python = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        venv.create(HOME, clear=True)
    pip = sys.executable, "-m", "pip", "--python", python, "install", "-qq", "--no-compile"
    status = subprocess.call([*pip, "--only-binary=llvmlite,numpy", "-e", ROOT, "pytest", *wanted])
    # All must be compiled anew for these versions, so it may as well be for the plainest CPU.
    plain = {"ECS_GAME_CPU": "generic", "PYTHONPYCACHEPREFIX": str(HOME / "cache")}
    command = python, "-m", "pytest", "-q", *(sys.argv[1:] or _TESTS)
    return status or subprocess.call(command, cwd=ROOT, env=os.environ | plain)


if __name__ == "__main__":
    sys.exit(main())
