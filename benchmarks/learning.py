"""Agents' steps a second through `vector_env`: against MAgent2, on two threads, and in many worlds.

Each figure is from a new process, and all are taken by turns. MAgent2 is not one of the engine's
dependencies: pip install magent2
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks import squads
from ecs_game.learning import vector_env

FEW, MANY = 64, 1024


def ours(worlds: int, steps: int) -> dict[str, float]:
    """Every episode lasts `squads.STEPS`, and its reset takes one step more."""
    process, rng = psutil.Process(), np.random.default_rng(0)
    # So that compiling is neither timed nor weighed.
    warm = vector_env(squads, worlds=FEW)
    warm.reset(seed=0)
    for _ in range(squads.STEPS + 1):
        warm.step(warm.action_space.sample())
    actions = rng.integers(squads.STRIKE + 1, size=(steps, worlds * 2 * squads.SIDE), dtype=np.int8)
    before = process.memory_info().rss
    env = vector_env(squads, worlds=worlds)
    env.reset(seed=0)
    alive, acted, start = np.ones(env.num_envs, bool), 0, 0.0
    for step, each in enumerate([actions[0], *actions]):
        if step == 1:  # The first has bound the machine code to each world.
            acted, start = 0, time.perf_counter()
        acted += np.count_nonzero(alive)
        _, _, terminated, truncated, infos = env.step(each)
        alive = infos["alive"] & ~(terminated | truncated)
    taken = time.perf_counter() - start
    return {
        "rate": acted / taken,
        "microseconds": 1e6 * taken / steps / worlds,
        "megabytes": (process.memory_info().rss - before) / worlds / 1e6,
    }


def magent2(steps: int) -> dict[str, float]:
    from magent2.environments import battle_v4

    env = battle_v4.parallel_env(map_size=int(squads.SIZE), max_cycles=squads.STEPS)
    env.reset(seed=0)
    assert len(env.agents) == 2 * squads.SIDE
    choices = env.action_space(env.agents[0]).n
    actions = np.random.default_rng(0).integers(choices, size=(steps, len(env.agents))).tolist()
    acted, start = 0, time.perf_counter()
    for each in actions:
        acted += len(env.agents)
        env.step(dict(zip(env.agents, each, strict=False)))
        if not env.agents:
            env.reset()
    return {"rate": acted / (time.perf_counter() - start)}


def measure(call: str, threads: int) -> dict[str, float]:
    program = f"import json; from benchmarks import learning; print(json.dumps(learning.{call}))"
    output = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=Path(__file__).parents[1],
        env=os.environ | dict.fromkeys(("ECS_GAME_THREADS", "OMP_NUM_THREADS"), str(threads)),
    )
    found: dict[str, float] = json.loads(output.splitlines()[-1])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=3)
    given, episode = parser.parse_args(), squads.STEPS + 1
    calls = {
        "one": (f"ours({given.worlds}, {2 * episode})", 1),
        "two": (f"ours({given.worlds}, {2 * episode})", 2),
        "few": (f"ours({FEW}, {4 * episode})", 1),
        "many": (f"ours({MANY}, {episode})", 1),
    }
    if importlib.util.find_spec("magent2"):
        calls["peer"] = f"magent2({40 * episode})", 1
    rounds = [{name: measure(*call) for name, call in calls.items()} for _ in range(given.rounds)]

    def median(name: str, figure: str = "rate") -> float:
        return statistics.median(each[name][figure] for each in rounds)

    one, two = median("one"), median("two")
    print(f"Living agents' steps a second, 20 against 20 in {given.worlds} worlds, with resets")
    print(f"  one thread  {one:12,.0f}")
    print(f"  two threads {two:12,.0f}  {two / one:.2f} times one")
    if "peer" in calls:
        print(
            f"  MAgent2     {median('peer'):12,.0f}  one thread is {one / median('peer'):.2f} times"
        )
        print("  An agent sees 6 by 4 numbers here, and 13 by 13 by 5 in MAgent2's battle_v4.")
    else:
        print("  MAgent2 is left out; to compare with it: pip install magent2")
    few, many = median("few", "microseconds"), median("many", "microseconds")
    size = median("many", "megabytes")
    print(f"One world among {FEW}: {few:.1f} microseconds a step")
    print(f"  among {MANY:,}: {many:.1f}, which is {many / few:.2f} times, and {size:.2f} MB")


if __name__ == "__main__":
    main()
