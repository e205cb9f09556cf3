import itertools
import math

import pytest

from ecs_game import ChildOf, World
from ecs_game.components import Bounds, Dead, Offset, Position, Velocity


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


@pytest.mark.parametrize("oldest", ["parent", "child"])
def test_children_are_carried_to_any_depth_within_the_tick(oldest):
    world = World("motion", hz=1)
    world[Bounds] = Bounds(10, 10, "wrap")
    ids = world.spawn_many(4, Position(9, 1)).tolist()
    line = ids if oldest == "parent" else ids[::-1]
    world.add(line[0], Velocity(3, 0))
    for parent, child in itertools.pairwise(line):
        world.add(child, ChildOf(parent), Offset(1, 2))
    world.tick()
    assert [world.get(each, Position) for each in line] == [
        Position(2 + depth, 1 + 2 * depth) for depth in range(4)
    ]


def test_a_child_stays_without_an_offset_or_a_placed_parent():
    world = World("motion")
    world.spawn(Position(5, 5), ChildOf(world.spawn(Position(5, 5), Velocity(0, 9))))
    world.spawn(Position(5, 5), ChildOf(world.spawn()), Offset(1, 1))
    world.tick()
    assert [place for _, place, _ in world.query(Position, ChildOf)] == [Position(5, 5)] * 2


def test_a_nan_that_was_written_to_a_column_stops_nobody_else():
    world = World("motion", hz=1)
    world[Bounds] = Bounds(10, 10, "wrap")
    world.spawn_many(2, Position(1, 1), Velocity(1, 0))
    world.column(Position.x)[0] = math.nan
    world.tick()
    assert world.column(Position.x).tolist() == pytest.approx([math.nan, 2], nan_ok=True)
