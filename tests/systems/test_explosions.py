import pytest

from ecs_game import World
from ecs_game.components import Damage, Explode, Health, Position, Splat, Timer


def test_each_death_at_a_position_leaves_a_splat_there():
    world = World("combat", "explosions")
    for victim in world.spawn(Health(1), Position(3, 4)), world.spawn(Health(1)):
        world.send(Damage(victim, 1))
    world.tick()
    [(_, place, _, timer)] = world.query(Position, Splat, Timer)
    assert (place, timer.seconds) == (Position(3, 4), 2)


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_overlapping_splats_each_last_exactly_two_seconds(hz):
    world, seen = World("explosions", hz=hz), {}
    for tick in range(4 * hz):
        if tick in (0, hz // 2):
            world.send(Explode(1, 1, 3))
        world.tick()
        for entity, _ in world.query(Splat):
            seen.setdefault(entity, []).append(tick)
    assert [(ticks[0], len(ticks)) for ticks in seen.values()] == [(0, 2 * hz), (hz // 2, 2 * hz)]
    assert len(world) == 0


def test_splats_are_turned_at_random_and_keep_their_scale():
    world = World("explosions")
    world.send(Explode(0, 0, 2)), world.send(Explode(0, 0))
    world.tick()
    (_, one), (_, other) = world.query(Splat)
    assert (one.scale, other.scale) == (2, 1)
    assert one.angle != other.angle
