"""Running a scene in other processes, each with its own hash seed, and so its own order of sets."""

import json
import marshal
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ecs_game import World
from ecs_game.saves import load_world
from ecs_game.saves.recognising import is_save
from ecs_game.scenes import load_scene, parse_settings
from ecs_game.verify.differences import Difference
from ecs_game.verify.plain_cpu import without_vector_features
from ecs_game.verify.watching import Mismatch, Step, Trial, Watcher, compare

_CHILD = "ecs_game.verify.child"
_ADVICE = (
    "Look for a loop over a set of strings, and sort it; or for hash(), id(), the clock, or "
    "anything else that is read from outside the world."
)
_PLAIN_CPU = Trial(
    "with vector features off",
    "Another CPU would give another run. Look for sin, cos, exp, log or ** from math or NumPy, and "
    "use those of ecs_game.maths; or for complex numbers, or a product of matrices.",
    "Not portable",
)
_MOST_AT_ONCE = 8


@dataclass(frozen=True)
class Recipe:
    """How to make one world in any process, from what was typed on the command line."""

    scene: str
    plugins: list[str] = field(default_factory=list)
    files: list[bool] = field(default_factory=list)
    """For each plugin, whether it is a file and not a name."""
    seed: int | None = None
    settings: list[str] = field(default_factory=list)

    def make_world(self) -> World:
        pairs = zip(self.plugins, self.files, strict=True)
        plugins = [Path(plugin) if is_file else plugin for plugin, is_file in pairs]
        if is_save(self.scene):
            return load_world(self.scene, *plugins)
        return load_scene(self.scene, *plugins, seed=self.seed, set=parse_settings(self.settings))


def steps_of_tick(world: World, count: int) -> list[Step]:
    """The steps that lead to a new world's digest number `count`; 0 is the one at its start."""
    if not count:
        return [Watcher(world).look()]
    world.tick(count - 1)
    watcher = Watcher(world)
    return [watcher.look(), *watcher.tick()]


class Comparison(NamedTuple):
    """The earliest differences from the first run."""

    mismatch: Mismatch | None = None
    unportable: Mismatch | None = None
    """One that shows only with the CPU's vector features off."""


def compare_processes(
    recipe: Recipe,
    digests: Sequence[str],
    count: int,
    after_each: Callable[[int], object] = lambda done: None,
) -> Comparison:
    """Compare other processes with the first run, which gave these digests."""
    own = os.environ.get("PYTHONHASHSEED")
    hash_seeds = [seed for seed in range(1, count + 2) if str(seed) != own][:count]
    failures: list[tuple[Any, int]] = []
    on_a_plain_cpu: list[Any] = []

    def ask(hash_seed: int) -> None:
        # Once one has differed, the rest need only look for an earlier difference.
        wanted = digests[: min((answer[0] for answer, _ in failures), default=len(digests))]
        if not wanted:
            return
        request = json.dumps({"recipe": asdict(recipe), "digests": list(wanted)})
        settings = {"PYTHONHASHSEED": str(hash_seed)}
        # One has both changes. Only if it differs does it take a second run to tell them apart.
        if hash_seed == hash_seeds[0]:
            if not (answer := _ask(request, settings | without_vector_features())):
                return
            on_a_plain_cpu.append(answer)
        if answer := _ask(request, settings):
            failures.append((answer, hash_seed))

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE)) as pool:
        try:
            for done, _ in enumerate(pool.map(ask, hash_seeds), 1):
                after_each(done)
        finally:
            pool.shutdown(cancel_futures=True)
    if failures:
        answer, hash_seed = min(failures, key=lambda each: (each[0][0], each[1]))
        trial = Trial(f"another process, hash seed {hash_seed}", _ADVICE)
        return Comparison(_located(recipe, digests, answer, trial))
    if on_a_plain_cpu:
        return Comparison(unportable=_located(recipe, digests, on_a_plain_cpu[0], _PLAIN_CPU))
    return Comparison()


def _located(recipe: Recipe, digests: Sequence[str], answer: Any, trial: Trial) -> Mismatch:
    index, found, steps = answer
    world = recipe.make_world()
    tick = world.ticks + max(index - 1, 0)
    located = steps and compare(tick, steps_of_tick(world, index), [Step(*s) for s in steps], trial)
    return located or Mismatch(tick, None, Difference("the digest", digests[index], found), trial)


def _ask(request: str, settings: dict[str, str]) -> Any:
    """None if the process agrees; else which digest it did not, its own, and that tick's steps."""
    # It must find the same modules as this process, however this one was started.
    paths = os.pathsep.join(each or os.curdir for each in sys.path)
    environment = {**os.environ, **settings, "PYTHONPATH": paths}
    with tempfile.TemporaryDirectory(prefix="ecs-game-") as folder:
        answer = Path(folder, "answer")
        ended = subprocess.run(
            [sys.executable, "-P", "-m", _CHILD, str(answer)],
            input=request.encode(),
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        if ended.returncode == 0 and answer.exists():
            return marshal.loads(answer.read_bytes())
    last_words = ended.stderr.decode(errors="replace").strip().splitlines()[-3:]
    return 0, f"none: it exited with status {ended.returncode}: {' / '.join(last_words)}", []
