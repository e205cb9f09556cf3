"""Speed, agreement and lines of code beside Mesa, and how wolves grows to a million agents.

Set-up is timed and compiling is not. It exits with 1 if the two sides' outcomes disagree.
"""

import argparse
import ast
import inspect
import math
import os
import platform
import statistics
import sys
from time import perf_counter

import mesa

from benchmarks.models.cases import CASES, MODELS, UNLIKELY, OnEngine, OnMesa, compare, wolves_at

TARGETS = dict(zip(CASES, [28, 23, 49, 45, 218, 165], strict=True))
"""Ark.jl's published ratios over Mesa 3.2."""
SEEDS = dict(zip(CASES, [40, 5, 40, 5, 15, 5], strict=True))
"""Mesa's runs. The engine makes several for each."""
RUNS_FOR_EACH = 5
MOST_GROWTH = 12


def race(name, seeds):
    """In turns, so that a busy moment on the machine does not fall on one side alone."""
    case, ours, theirs = CASES[name], [], []
    case.run(OnEngine, 0)
    for seed in range(seeds):
        theirs += case.sample(OnMesa, [seed])
        ours += case.sample(OnEngine, range(seed * RUNS_FOR_EACH, (seed + 1) * RUNS_FOR_EACH))
    fast, slow = (1000 * statistics.median(run.seconds for run in runs) for runs in (ours, theirs))
    print(
        f"{name}: Mesa {slow:,.0f} ms, engine {fast:.1f} ms, "
        f"{slow / fast:.0f} times as fast (target {TARGETS[name]})"
    )
    print(f"  {f'means of {len(ours)} and {len(theirs)} seeds':28}{'engine':>10}{'Mesa':>10}     p")
    found = compare(ours, theirs)
    for outcome, (one, other, p) in found.items():
        verdict = "" if p >= UNLIKELY else "  DISAGREE"
        print(f"  {outcome:28}{one:10.4g}{other:10.4g}{p:6.2f}{verdict}", flush=True)
    return all(p >= UNLIKELY for _, _, p in found.values())


def lines_of(module):
    """Lines of code, without imports, docstrings, comments and `draw`, which Mesa's side lacks."""
    source, left_out = inspect.getsource(module), set()
    for node in ast.walk(ast.parse(source)):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_look = isinstance(node, ast.FunctionDef) and node.name == "draw"
        if is_text or is_look or isinstance(node, ast.Import | ast.ImportFrom):
            left_out.update(range(node.lineno, node.end_lineno + 1))
    lines = [line.strip() for n, line in enumerate(source.splitlines(), 1) if n not in left_out]
    return sum(1 for line in lines if line and not line.startswith("#"))


def step_of_wolves(agents):
    """Milliseconds a step and the mean population, at the density to which the large case comes."""
    # They grow by half in the steps that are timed.
    start = agents * 2 // 3
    case = wolves_at(round(math.sqrt(start / 0.4)), start * 2 // 5, start * 3 // 5)
    run = OnEngine(case.model, 0, case.settings)
    run.advance(2)
    began, population = perf_counter(), []
    for _ in range(10):
        population.append(len(run.world))
        run.advance(1)
    return 100 * (perf_counter() - began), statistics.mean(population)


def growth():
    costs = []
    for agents in 10_000, 100_000, 1_000_000:
        cost, population = step_of_wolves(agents)
        costs.append(cost)
        print(f"wolves with {population:,.0f} agents on average: {cost:.1f} ms a step")
    print(f"growth to a million: {costs[2] / costs[1]:.1f} times (target {MOST_GROWTH} at most)")


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.models", description=__doc__)
    parser.add_argument("--only", choices=[*MODELS, "small", "large", "growth"], default="")
    parser.add_argument("--seeds", type=int, help="Mesa's runs of each case, 2 or more")
    options = parser.parse_args()
    if options.seeds is not None and options.seeds < 2:
        parser.error("--seeds must be 2 or more")
    os.environ["ECS_GAME_COMPILE"] = "always"
    print(f"Mesa {mesa.__version__}, Python {platform.python_version()}")
    agreed = [race(name, options.seeds or SEEDS[name]) for name in CASES if options.only in name]
    for name, (ours, theirs) in MODELS.items():
        print(f"{name}: {lines_of(ours)} lines, and {lines_of(inspect.getmodule(theirs))} in Mesa")
    if options.only in ("", "growth"):
        growth()
    sys.exit(not all(agreed))


if __name__ == "__main__":
    main()
