"""A new package's first `pytest`, with nothing compiled yet, against its second."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3


def seconds(folder: Path, *arguments: str) -> float:
    caches = {"PYTHONPYCACHEPREFIX": f"{folder.parent}/code", "PYTHONDONTWRITEBYTECODE": ""}
    environment = os.environ | caches
    start = time.perf_counter()
    command = [sys.executable, "-m", *arguments]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def forget_machine_code(root: Path) -> None:
    """Python's own bytecode stays, as pip would have made it."""
    for file in root.rglob("*.compiled"):
        file.unlink()


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        root, firsts, later = Path(name), [], []
        subprocess.run(
            [sys.executable, "-m", "ecs_game", "new", "trolls"],
            cwd=root,
            check=True,
            capture_output=True,
        )
        seconds(root / "trolls", "pytest")
        for _ in range(ROUNDS):
            forget_machine_code(root)
            firsts.append(seconds(root / "trolls", "pytest"))
            later.append(seconds(root / "trolls", "pytest"))
    first, second = statistics.median(firsts), statistics.median(later)
    print(f"first {first:.2f} s, second {second:.2f} s: {first / second:.2f} times as long")


if __name__ == "__main__":
    main()
