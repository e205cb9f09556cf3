import math
import random

import pytest

from ecs_game import World
from ecs_game.components import (
    Activity,
    Dead,
    FactionMember,
    Fighter,
    Healer,
    Health,
    Position,
    Spared,
)
from ecs_game.systems.tactics import few, targets


def scuffle(seed):
    """Coarse places and healths, so that there are many ties."""
    draw, world = random.Random(seed), World()
    for _ in range(draw.randrange(1, 25)):
        entity = world.spawn(Position(draw.randrange(5), draw.randrange(5)), Health(4))
        world.get(entity, Health).current = draw.randrange(5)
        extras = [
            (0.9, Fighter(sight=draw.choice([0, 1, 2, 50]))),
            (0.8, FactionMember(draw.sample(["red", "blue", "green"], draw.randrange(3)))),
            (0.3, Healer(draw.choice([0, 5]))),
            (0.1, Spared()),
            (0.05, Dead()),
        ]
        world.add(entity, *[extra for chance, extra in extras if draw.random() < chance])
        if draw.random() < 0.1:
            world.column(Position.x)[-1] = draw.choice([math.nan, math.inf, 1e200])
    return world


@pytest.mark.parametrize("form", ["never", "always"], indirect=True)
def test_a_small_battle_chooses_the_targets_that_the_searches_would():
    for seed in range(150):
        one, other = scuffle(seed), scuffle(seed)
        assert few.choose(one) == targets.choose(other)
        assert list(one.query(Activity)) == list(other.query(Activity)), seed
