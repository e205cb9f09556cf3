"""The benchmark's baseline is a second, independent writing of the rules. The two must agree."""

import numpy as np
import pytest

from benchmarks.plain_esper import Battle
from benchmarks.scenes import melee
from ecs_game import batch
from ecs_game.components import FactionMember, Healer, Health, Neutral, Outcome, Position


def play_both(world, ticks):
    with Battle(world) as battle:
        while world.ticks < ticks and not battle.over:
            world.tick(), battle.tick()
            battle.require_same_as(world)
            assert battle.over == (Outcome in world)


@pytest.mark.parametrize("seed", range(2))
def test_a_small_melee_is_the_same_on_every_tick_to_its_end(seed):
    world = melee(40, seed)
    play_both(world, 5000)
    assert Outcome in world


def test_so_is_a_larger_one_with_healers_props_stragglers_and_shared_factions():
    world, rng = melee(400), np.random.default_rng(1)
    ids = world.entities(world.rows())
    world.add(ids[::9], Healer(15, 0.7))
    world.add(ids[::11], FactionMember(["red", "green"]))
    world.add(ids[::13], FactionMember())
    world.column(Position.x)[::17] *= 5
    x, y = rng.uniform(0, 100, (2, 30))
    world.spawn_many(30, Health(100), Neutral(), batch(Position, x=x, y=y))
    play_both(world, 300)
    assert (world.column(Health.current)[world.rows(Neutral)] == 0).any()


def test_the_comparison_notices_a_difference():
    world = melee(40)
    with Battle(world) as battle:
        world.column(Position.x)[3] += 1e-9
        with pytest.raises(AssertionError, match="the units differ"):
            battle.require_same_as(world)
