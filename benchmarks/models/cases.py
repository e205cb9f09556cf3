"""The models at the sizes of JuliaDynamics/ABMFrameworksComparison, and runs on either side."""

import gc
from dataclasses import dataclass
from time import perf_counter
from typing import NamedTuple

import numpy as np
from scipy import stats

from benchmarks.models import boids
from benchmarks.models.mesa_boids import Boids
from benchmarks.models.mesa_schelling import Schelling
from benchmarks.models.mesa_wolves import Wolves
from ecs_game import Measure, World
from ecs_game.demos import schelling, wolves

MODELS = {"wolves": (wolves, Wolves), "schelling": (schelling, Schelling), "boids": (boids, Boids)}
UNLIKELY = 0.001
"""Samples disagree if equal means would put them so far apart less often than this."""


class OnEngine:
    def __init__(self, model, seed, settings):
        module, self.world = MODELS[model][0], World(seed=seed)
        self.world.use(module)
        module.scene(self.world, **settings)

    def advance(self, steps):
        self.world.tick(steps)

    def measures(self):
        return {each.name: each.read(self.world) for each in self.world.declared(Measure)}


class OnMesa:
    def __init__(self, model, seed, settings):
        self.model = MODELS[model][1](seed, **settings)

    def advance(self, steps):
        for _ in range(steps):
            self.model.step()

    def measures(self):
        return self.model.measures()


class Result(NamedTuple):
    seconds: float
    outcomes: dict


@dataclass(frozen=True)
class Case:
    model: str
    steps: int
    settings: dict

    def run(self, side, seed):
        """Build the model and run it. It is measured early too, since Schelling's soon settles."""
        early = max(self.steps // 10, 1)
        start = perf_counter()
        run = side(self.model, seed, self.settings)
        seconds, outcomes = perf_counter() - start, {}
        for step, stretch in (early, early), (self.steps, self.steps - early):
            start = perf_counter()
            run.advance(stretch)
            seconds += perf_counter() - start
            outcomes |= {f"{name} at step {step}": x for name, x in run.measures().items()}
        return Result(seconds, outcomes)

    def sample(self, side, seeds):
        gc.collect()
        return [self.run(side, seed) for seed in seeds]


def compare(ours, theirs):
    """For each outcome: the two means, and the p-value of Welch's test that they are one."""
    found = {}
    for name in ours[0].outcomes:
        one, other = (np.array([run.outcomes[name] for run in runs]) for runs in (ours, theirs))
        summaries = [(x.mean(), x.std(ddof=1), len(x)) for x in (one, other)]
        # Where a side never varied, as when all end happy, its spread is taken from both.
        pooled = np.concatenate([one, other]).std(ddof=1) or 1.0
        figures = [x for mean, spread, n in summaries for x in (mean, spread or pooled, n)]
        test = stats.ttest_ind_from_stats(*figures, equal_var=False)
        found[name] = one.mean(), other.mean(), test.pvalue
    return found


def wolves_at(size, sheep, wolves, sheep_births=0.4, wolf_births=0.2, regrowth=10, steps=100):
    rates = {"sheep_births": sheep_births, "wolf_births": wolf_births, "regrowth": regrowth}
    return Case("wolves", steps, {"size": size, "sheep": sheep, "wolves": wolves, **rates})


def schelling_at(size, residents, radius, alike, steps=20):
    settings = {"size": size, "residents": residents, "radius": radius, "alike": alike}
    return Case("schelling", steps, settings)


def boids_at(size, birds, sight, steps=100):
    return Case("boids", steps, {"size": size, "birds": birds, "sight": sight})


CASES = {
    "wolves, small": wolves_at(25, 60, 40, 0.2, 0.1, 20),
    "wolves, large": wolves_at(100, 1000, 500),
    "schelling, small": schelling_at(40, 1000, 1, 3),
    "schelling, large": schelling_at(100, 8000, 2, 8),
    "boids, small": boids_at(100, 200, 5),
    "boids, large": boids_at(150, 400, 15),
}
