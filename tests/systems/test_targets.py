import math
import random

import pytest

from ecs_game import World
from ecs_game.alliances import allies
from ecs_game.components import (
    Activity,
    Dead,
    FactionMember,
    Fighter,
    Healer,
    Health,
    Hold,
    Position,
    Spared,
)
from ecs_game.rules import alive


def scuffle(seed):
    """Coarse places and healths, so that there are many ties."""
    draw, world = random.Random(seed), World("tactics")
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
        # It holds its ground, as no step could be worked out from a nan.
        world.add(entity, Hold(), *[extra for chance, extra in extras if draw.random() < chance])
        if draw.random() < 0.1:
            world.column(Position.x)[-1] = draw.choice([math.nan, math.inf, 1e200])
    return world


def best_for(world, entity):
    """The rule, by trying everybody."""
    here, sight = world.get(entity, Position), world.get(entity, Fighter).sight
    heals = world.has(entity, Healer) and world.get(entity, Healer).amount > 0
    patients, enemies = [], []
    for other, health, there in world.query(Health, Position):
        if other != entity and alive(world, other) and math.isfinite(here.x + there.x):
            squared = (there.x - here.x) * (there.x - here.x) + (there.y - here.y) ** 2
            if not allies(world, entity, other):
                if world.has(other, Fighter) and not world.has(other, Spared):
                    enemies.append((squared, other))
            elif heals and health.current < health.maximum and squared <= sight * sight:
                patients.append((health.current / health.maximum, squared, other))
    return min(patients or enemies or [[None]])[-1]


@pytest.mark.parametrize("form", ["never", "always"], indirect=True)
def test_a_fighter_goes_for_the_most_hurt_patient_or_else_the_nearest_enemy():
    for seed in range(150):
        world = scuffle(seed)
        wanted = {e: best_for(world, e) for e, _ in world.query(Fighter) if alive(world, e)}
        world.tick()
        assert {e: world.get(e, Activity).target for e in wanted} == wanted, seed
