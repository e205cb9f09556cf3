"""Wolves and sheep in Mesa. The grass is a layer, which is faster than an agent for each cell."""

from mesa import Model
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid


class Animal(CellAgent):
    def __init__(self, model, cell, energy, births):
        super().__init__(model)
        self.cell = cell
        self.energy = energy
        self.births = births

    def step(self):
        self.cell = self.cell.neighborhood.select_random_cell()
        self.energy -= 1
        self.feed()
        if self.energy < self.least_energy:
            self.remove()
        elif self.random.random() < self.births:
            self.energy /= 2
            type(self)(self.model, self.cell, self.energy, self.births)


class Sheep(Animal):
    meal, least_energy = 5, 1

    def feed(self):
        if self.cell.grown_at <= self.model.ticks:
            self.cell.grown_at = self.model.ticks + self.model.regrowth
            self.energy += self.meal


class Wolf(Animal):
    meal, least_energy = 13, 0

    def feed(self):
        prey = [agent for agent in self.cell.agents if isinstance(agent, Sheep)]
        if prey:
            self.random.choice(prey).remove()
            self.energy += self.meal


class Wolves(Model):
    def __init__(self, seed, size, sheep, wolves, sheep_births, wolf_births, regrowth):
        super().__init__(rng=seed)
        self.regrowth, self.ticks = regrowth, 0
        self.grid = OrthogonalMooreGrid((size, size), torus=True, random=self.random)
        self.grown_at = self.grid.create_property_layer("grown_at", 0, dtype=int).data
        eaten = self.rng.random((size, size)) < 0.5
        self.grown_at[:] = eaten * self.rng.integers(1, regrowth + 1, eaten.shape)
        for kind, count, births in (Sheep, sheep, sheep_births), (Wolf, wolves, wolf_births):
            cells = self.random.choices(self.grid.all_cells.cells, k=count)
            energy = self.rng.uniform(1, 2 * kind.meal, count).tolist()
            kind.create_agents(self, count, cells, energy, births)

    def step(self):
        self.agents_by_type[Sheep].shuffle_do("step")
        self.agents_by_type[Wolf].shuffle_do("step")
        self.ticks += 1

    def measures(self):
        return {
            "sheep": len(self.agents_by_type[Sheep]),
            "wolves": len(self.agents_by_type[Wolf]),
            "grass": (self.grown_at <= self.ticks).sum(),
        }
