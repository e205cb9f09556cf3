"""The models at the sizes of JuliaDynamics/ABMFrameworksComparison, and one run on either side."""

from dataclasses import dataclass

from benchmarks.models import boids
from benchmarks.models.mesa_boids import Boids
from benchmarks.models.mesa_schelling import Schelling
from benchmarks.models.mesa_wolves import Wolves
from ecs_game import Measure, World
from ecs_game.demos import schelling, wolves

MODELS = {"wolves": (wolves, Wolves), "schelling": (schelling, Schelling), "boids": (boids, Boids)}


@dataclass(frozen=True)
class Case:
    model: str
    steps: int
    settings: dict

    def on_engine(self, seed):
        """Build the model, run it, and return its measures."""
        module, world = MODELS[self.model][0], World(seed=seed)
        world.use(module)
        module.scene(world, **self.settings)
        world.tick(self.steps)
        return {measure.name: measure.read(world) for measure in world.declared(Measure)}

    def on_mesa(self, seed):
        model = MODELS[self.model][1](seed, **self.settings)
        for _ in range(self.steps):
            model.step()
        return model.measures()


def _wolves(*values):
    names = "size", "sheep", "wolves", "sheep_births", "wolf_births", "regrowth"
    return Case("wolves", 100, dict(zip(names, values, strict=True)))


CASES = {
    "wolves, small": _wolves(25, 60, 40, 0.2, 0.1, 20),
    "wolves, large": _wolves(100, 1000, 500, 0.4, 0.2, 10),
    "schelling, small": Case(
        "schelling", 20, {"size": 40, "residents": 1000, "radius": 1, "alike": 3}
    ),
    "schelling, large": Case(
        "schelling", 20, {"size": 100, "residents": 8000, "radius": 2, "alike": 8}
    ),
    "boids, small": Case("boids", 100, {"size": 100, "birds": 200, "sight": 5}),
    "boids, large": Case("boids", 100, {"size": 150, "birds": 400, "sight": 15}),
}
