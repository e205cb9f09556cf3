"""The standard boids in Mesa."""

import numpy as np
from mesa import Model
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

COHERE, MATCH, SEPARATE, TOO_CLOSE, SPEED = 0.03, 0.05, 0.015, 1.0, 1.0


class Bird(ContinuousSpaceAgent):
    def __init__(self, model, position, heading, sight):
        super().__init__(model.space, model)
        self.position = position
        self.heading = heading / np.linalg.norm(heading)
        self.sight = sight

    def step(self):
        others, distances = self.get_neighbors_in_radius(radius=self.sight)
        if others:
            offsets = self.space.calculate_difference_vector(self.position, agents=others)
            cohere = COHERE * offsets.sum(axis=0)
            separate = SEPARATE * offsets[distances < TOO_CLOSE].sum(axis=0)
            match = MATCH * np.asarray([other.heading for other in others]).sum(axis=0)
            self.heading += (cohere - separate + match) / len(others)
            self.heading /= np.linalg.norm(self.heading)
        self.position += SPEED * self.heading


class Boids(Model):
    def __init__(self, seed, size, birds, sight):
        super().__init__(rng=seed)
        sides = [[0, size], [0, size]]
        self.space = ContinuousSpace(sides, torus=True, random=self.random, n_agents=birds)
        positions = self.rng.uniform(0, size, (birds, 2))
        Bird.create_agents(self, birds, positions, self.rng.uniform(-1, 1, (birds, 2)), sight)

    def step(self):
        self.agents.shuffle_do("step")

    def measures(self):
        return {
            "alignment": np.linalg.norm(np.mean([bird.heading for bird in self.agents], axis=0))
        }
