"""The standard models come out as they do in Mesa. The benchmark checks it at full size."""

import dataclasses

import numpy as np
import pytest

from benchmarks.models.boids import Bird
from benchmarks.models.cases import (
    UNLIKELY,
    OnEngine,
    OnMesa,
    boids_at,
    compare,
    schelling_at,
    wolves_at,
)
from ecs_game.components import Position


@pytest.mark.parametrize(
    ("case", "other_rule"),
    [
        (wolves_at(10, 40, 10, steps=10), {"regrowth": 5}),
        (schelling_at(12, 100, 1, 3, steps=3), {"alike": 4}),
        (boids_at(10, 5, 5, steps=50), {"sight": 0.5}),
    ],
    ids=["wolves", "schelling", "boids"],
)
def test_outcomes_agree_over_many_seeds_and_another_rule_would_not(case, other_rule):
    theirs = case.sample(OnMesa, range(25))

    def least_p(case):
        return min(p for _, _, p in compare(case.sample(OnEngine, range(60)), theirs).values())

    wrong = dataclasses.replace(case, settings=case.settings | other_rule)
    assert least_p(wrong) < UNLIKELY <= least_p(case)


def test_from_one_start_and_in_one_order_birds_fly_to_the_same_places():
    settings = {"size": 12, "birds": 25, "sight": 4}
    world, model = OnEngine("boids", 0, settings).world, OnMesa("boids", 0, settings).model
    birds, twin = dict(zip(world, model.agents, strict=True)), world.fork()
    for entity, heading, place in world.query(Bird, Position):
        birds[entity].position = place.x, place.y
        birds[entity].heading = np.array([heading.x, heading.y])

    def fly_in_mesa(world):
        for entity, _, _ in world.query(Bird, Position, shuffle=True):
            birds[entity].step()

    twin.replace_system("boids.fly", fly_in_mesa)
    twin.tick(5), world.tick(5)
    for entity, place in world.query(Position):
        assert birds[entity].position == pytest.approx([place.x, place.y])
