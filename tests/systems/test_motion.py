import pytest

from ecs_game import World
from ecs_game.components import Bounds, Dead, Position, Velocity


def test_the_living_move_by_their_velocity():
    world = World("motion", hz=4)
    world.spawn(Position(1, 1), Velocity(4, -8))
    world.spawn(Position(1, 1), Velocity(4, -8), Dead())
    world.spawn(Position(1, 1))
    world.tick(2)
    assert [(p.x, p.y) for _, p in world.query(Position)] == [(3, -3), (1, 1), (1, 1)]


@pytest.mark.parametrize(
    ("edge", "expected"), [("open", (12, -2)), ("stop", (10, 0)), ("wrap", (2, 18))]
)
def test_the_bounds_say_what_happens_at_an_edge(edge, expected):
    world = World("motion", hz=1)
    world[Bounds] = Bounds(10, 20, edge)
    ball = world.spawn(Position(9, 1), Velocity(3, -3))
    world.tick()
    assert world.get(ball, Position) == Position(*expected)
