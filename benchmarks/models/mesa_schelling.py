"""Schelling's segregation in Mesa."""

from mesa import Model
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid


class Resident(CellAgent):
    def __init__(self, model, cell, group):
        super().__init__(model)
        self.cell = cell
        self.group = group
        self.happy = False

    def step(self):
        neighbours = self.cell.get_neighborhood(radius=self.model.radius).agents
        alike = len([other for other in neighbours if other.group == self.group])
        self.happy = alike >= self.model.alike
        if not self.happy:
            self.cell = self.model.grid.select_random_empty_cell()


class Schelling(Model):
    def __init__(self, seed, size, residents, radius, alike):
        super().__init__(rng=seed)
        self.radius, self.alike = radius, alike
        self.grid = OrthogonalMooreGrid((size, size), capacity=1, random=self.random)
        cells = self.random.sample(self.grid.all_cells.cells, residents)
        Resident.create_agents(self, residents, cells, [n % 2 for n in range(residents)])

    def step(self):
        self.agents.shuffle_do("step")

    def measures(self):
        return {"happy": sum(agent.happy for agent in self.agents) / len(self.agents)}
