"""In machine code the functions give the bits that they give in Python."""

import itertools
import math

import numpy as np
import pytest

from ecs_game import World, compiled, component, maths


@component
class Sample:
    x: float
    y: float


class Results:
    def __init__(self, count):
        self.values = np.zeros((count + 1, 8))


@compiled
def work_out(world):
    values = world[Results].values
    for entity, given in world.query(Sample):
        values[entity, 0] = maths.sin(given.x)
        values[entity, 1] = maths.cos(given.x)
        values[entity, 2] = maths.exp(given.x)
        values[entity, 3] = maths.log(given.x)
        values[entity, 4] = maths.atan2(given.x, given.y)
        values[entity, 5] = maths.hypot(given.x, given.y)
        values[entity, 6] = maths.power(given.x, given.y)
        values[entity, 7] = maths.normal(world.rng, entity, 2)


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_compiled_system_gets_the_bits_of_arrays(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    edges = [0.0, -0.0, 5e-324, 1.0, -3.0, 1e9, -1e200, 1.7e308, math.pi]
    usual = np.random.default_rng(1).random((500, 2)) * 40 - 20
    x, y = np.array([*itertools.product(edges, edges), *usual]).T
    world, twin = World(), World()
    world[Results] = Results(len(x))
    for pair in zip(x, y, strict=True):
        world.spawn(Sample(*pair))
    world.add_system(work_out, name="work")
    draws = []
    ids = np.arange(1, len(x) + 1)
    twin.add_system(lambda world: draws.append(maths.normal(world.rng, ids, 2)), name="work")
    world.tick()
    twin.tick()

    assert work_out.__compiled__.system.programs
    expected = [function(x) for function in (maths.sin, maths.cos, maths.exp, maths.log)]
    expected += [function(x, y) for function in (maths.atan2, maths.hypot, maths.power)]
    assert world[Results].values[1:].T.tobytes() == np.array([*expected, *draws]).tobytes()
