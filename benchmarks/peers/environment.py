"""The virtual environment that holds the peers, and the engine too: one Python, one NumPy."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / ".venv-peers"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

PEERS = {
    "esper": "esper==3.9",
    "xecs": "xecs==0.9.0",
    "microecs": "microecs==0.8.7",
    "keelpy": "keelpy==0.8.5",
    "ambr": "ambr==0.5.2",
}
_SUITS_EVERY_PEER = (3, 12)
"""microecs needs 3.12 or later, and xecs has no wheel for anything later."""


def prepare(python: str | None, peers: list[str]) -> dict[str, str]:
    """Install whatever is lacking. Returns the reason for each peer that cannot be installed."""
    if python or not PYTHON.exists():
        print(f"Making {FOLDER.name} ...", file=sys.stderr)
        subprocess.run([python or _best_python(), "-m", "venv", "--clear", FOLDER], check=True)
    if problem := install("psutil", "--editable", str(ROOT)):
        raise SystemExit(f"cannot install the engine in {FOLDER.name}: {problem}")
    problems = {name: install(PEERS[name]) for name in peers}
    return {name: f"cannot be installed: {why}" for name, why in problems.items() if why}


def python_version() -> str:
    return subprocess.check_output([PYTHON, "--version"], text=True).strip()


def install(*arguments: str) -> str | None:
    record = FOLDER / "installed.txt"
    done, line = record.read_text() if record.exists() else "", " ".join(arguments)
    if line in done.splitlines():
        return None
    print(f"Installing {line} ...", file=sys.stderr)
    pip = subprocess.run(
        [PYTHON, "-m", "pip", "install", "--quiet", *arguments], capture_output=True, text=True
    )
    if pip.returncode:
        errors = [each for each in pip.stderr.splitlines() if each.lower().startswith("error")]
        return errors[-1] if errors else f"pip exited with {pip.returncode}"
    record.write_text(f"{done}{line}\n")
    return None


def _best_python() -> str:
    check = f"import sys; sys.exit(sys.version_info[:2] != {_SUITS_EVERY_PEER})"
    for python in _pythons():
        if not subprocess.run([python, "-c", check], capture_output=True).returncode:
            return python
    return sys.executable


def _pythons() -> Iterator[str]:
    version = ".".join(map(str, _SUITS_EVERY_PEER))
    yield sys.executable
    if on_path := shutil.which(f"python{version}"):
        yield on_path
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from map(str, sorted(pyenv.glob(f"versions/{version}.*/bin/python")))
