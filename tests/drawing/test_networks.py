"""The standard look of a network."""

import sys

import networkx as nx
import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Appearance, Bounds, Position
from ecs_game.drawing import Lines, Look, Shapes, node_places, paint
from ecs_game.drawing.network_layout import MOST_LAID_OUT
from ecs_game.networks import Network


def holding(graph):
    world = World()
    world[Network] = Network.from_networkx(graph, world.spawn_many(len(graph)))
    return world


def points(world):
    return np.column_stack(node_places(world)[1:])


@pytest.mark.parametrize(("directed", "count"), [(False, 1), (True, 3)])
def test_a_link_joins_two_positions_and_has_a_head_if_it_is_directed(directed, count):
    world = World()
    world[Network] = Network(directed)
    world[Network].link(world.spawn(Position(1, 2)), world.spawn(Position(9, 2)))
    canvas = paint(world)
    lines = canvas.drawn(Lines)
    assert (lines.x[0], lines.y[0], lines.to_x[0], lines.to_y[0]) == (1, 2, 9, 2)
    assert len(lines.x) == count and (lines.x[1:] > 8).all() and (lines.to_x[1:] < 8.5).all()
    assert canvas.drawn(Shapes).x.tolist() == [1, 9]


def test_nodes_with_no_position_are_laid_out_near_their_neighbours_and_inside_the_bounds():
    world = holding(nx.relabel_nodes(nx.barbell_graph(8, 2), lambda node: node * 7 % 18))
    world[Bounds] = Bounds(30, 20)
    world.add(1, Appearance(colour="red"))
    before, canvas = world.digest(), paint(world)
    lines, shapes, places = canvas.drawn(Lines), canvas.drawn(Shapes), points(world)
    apart = np.linalg.norm(places[:, None] - places, axis=2).mean()
    assert np.hypot(lines.to_x - lines.x, lines.to_y - lines.y).mean() < apart / 2
    assert len(np.unique(places, axis=0)) == len(shapes.x) == 18
    assert ((places > 0) & (places < (30, 20))).all()
    assert shapes.colour[0].tolist() == [255, 0, 0, 255] != shapes.colour[1].tolist()
    assert world.digest() == before


def test_a_small_change_moves_nobody_and_a_newcomer_appears_by_its_neighbour():
    world = holding(nx.cycle_graph(30))
    before = points(world)
    world[Network].link(world.spawn(), 5)
    after = points(world)
    assert np.array_equal(after[:30], before)
    assert np.linalg.norm(after[30] - after[4]) < 2.5
    world[Network].link_many(1, np.arange(2, 31))
    assert not np.array_equal(points(world), after)


@pytest.mark.parametrize("count", [0, 1, 2, 3, MOST_LAID_OUT + 1])
def test_any_number_of_nodes_get_places_of_their_own(count):
    shapes = paint(holding(nx.empty_graph(count))).drawn(Shapes)
    assert len(set(zip(shapes.x, shapes.y, strict=True))) == count
    assert np.isfinite(shapes.x).all()


def test_a_look_can_replace_it():
    world = holding(nx.path_graph(3))
    world.declare(Look(lambda world, canvas: None, replaces=[Network]))
    assert paint(world).marks == []


def test_without_networkx_the_nodes_are_still_drawn_and_the_command_is_given(monkeypatch):
    world = holding(nx.path_graph(5))
    monkeypatch.setitem(sys.modules, "networkx", None)
    with pytest.warns(UserWarning, match=r"on a spiral.*pip install .*\[networks\]"):
        assert len(paint(world).drawn(Shapes).x) == 5
