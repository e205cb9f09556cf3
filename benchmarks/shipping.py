"""The size of `defence` when built, and the time to its first frame against `ecs-game run`."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext
from pathlib import Path

from tests.xvfb import virtual_screen

ROUNDS = 7


def seconds(command: list[str], environment: dict[str, str]) -> float:
    """With one tick to play, it draws its first frame and leaves."""
    start = time.perf_counter()
    subprocess.run([*command, "--ticks", "1"], env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    has_screen = sys.platform != "linux" or "DISPLAY" in os.environ
    with (
        tempfile.TemporaryDirectory() as name,
        nullcontext() if has_screen else virtual_screen() as screen,
    ):
        root, engine = Path(name), [sys.executable, "-m", "ecs_game"]
        subprocess.run(
            [*engine, "build", "defence", "--out", name], check=True, capture_output=True
        )
        print(f"folder  {sum(f.lstat().st_size for f in root.rglob('*')) / 1e6:5.1f} MB")
        for kind in "zip", "xztar":
            archive = shutil.make_archive(str(root / "packed"), kind, root, "defence")
            print(f"{kind:7} {os.path.getsize(archive) / 1e6:5.1f} MB")
        environment = dict(screen.environment if screen else os.environ)
        environment |= {"ECS_GAME_CACHE": f"{name}/cache", "ECS_GAME_DATA": f"{name}/data"}
        environment |= {"PYTHONDONTWRITEBYTECODE": ""}
        commands = [str(root / "defence/defence")], [*engine, "run", "defence"]
        rounds = [[seconds(each, environment) for each in commands] for _ in range(ROUNDS + 1)]
    built, run = map(statistics.median, zip(*rounds[1:], strict=True))
    print(f"first start {rounds[0][0]:.2f} s")
    print(f"later starts {built:.2f} s, ecs-game run {run:.2f} s: {built / run:.2f} times as long")


if __name__ == "__main__":
    main()
