"""The `movement` plugin.

movement_table.json has every transition, recorded by running the SceneStatePhaser3Example game.
"""

import json
from pathlib import Path

import pytest

from benchmarks import machines as benchmark
from ecs_game import World
from ecs_game.components import (
    Bounds,
    Dead,
    Edge,
    Heading,
    MovementState,
    Position,
    StateChanged,
    Switches,
)

TABLE = json.loads((Path(__file__).parent / "movement_table.json").read_text())
STEPS = {"NO": (0, 0), "R": (2, 0), "L": (-2, 0), "U": (0, 2), "D": (0, -2)}


def switches(on):
    return Switches(*(name in on for name in "abcd"))


def spawn_row(world, row):
    return world.spawn(Switches(*(row[name] for name in "abcd")), MovementState(row["state"]))


def test_the_table_has_every_state_with_every_setting_of_the_switches():
    assert len({tuple(row[key] for key in ("state", *"abcd")) for row in TABLE}) == 80


def test_each_row_of_the_table_holds_and_the_move_comes_before_the_change():
    for row in TABLE:
        world = World("movement")
        walker, changes = spawn_row(world, row), world.record(StateChanged)
        world.tick()
        assert world.get(walker, MovementState).state == row["next"], row
        assert world.get(walker, Position) == Position(*STEPS[row["state"]]), row
        change = StateChanged(walker, Heading(row["state"]), Heading(row["next"]))
        assert changes == [change] * (row["next"] != row["state"]), row


@pytest.mark.parametrize("copies", [1, 61])
def test_all_rows_hold_at_once(copies):
    world = World("movement")
    walkers = [spawn_row(world, row) for row in TABLE * copies]
    world.tick()
    states = [world.get(walker, MovementState).state for walker in walkers]
    assert states == [row["next"] for row in TABLE] * copies


def test_it_starts_still_with_every_switch_off():
    world = World("movement")
    walker = world.spawn(MovementState())
    world.tick(10)
    assert world.components(walker) == [MovementState(Heading.NO), Position(0, 0), switches("")]


@pytest.mark.parametrize("hz", [30, 60, 144])
def test_it_walks_120_units_a_second(hz):
    world = World("movement", hz=hz)
    walker = world.spawn(MovementState("U"))
    world.tick(hz)
    assert world.get(walker, Position).y == pytest.approx(120)


@pytest.mark.parametrize(
    ("state", "keep_going", "edge", "way_back", "axis"),
    [
        ("R", "a", (800, 300), ["ad"], "x"),
        ("L", "a", (0, 300), ["c", "c"], "x"),
        ("U", "", (400, 600), ["c", "d", "b"], "y"),
        ("D", "", (400, 0), ["a", "d"], "y"),
    ],
)
def test_it_stops_at_each_edge_and_leaves_it_again(state, keep_going, edge, way_back, axis):
    world = World("movement")
    world[Bounds] = Bounds(800, 600, Edge.STOP)
    walker = world.spawn(Position(400, 300), switches(keep_going), MovementState(state))
    world.tick(250)
    place = world.get(walker, Position)
    assert (place.x, place.y) == edge
    for on in way_back:
        world.add(walker, switches(on))
        world.tick()
    world.tick(10)
    assert abs(getattr(place, axis) - edge["xy".index(axis)]) == 20


@pytest.mark.parametrize(("edge", "x"), [(Edge.WRAP, 799), (Edge.OPEN, 0)])
def test_only_bounds_that_wrap_let_it_past(edge, x):
    world = World("movement")
    world[Bounds] = Bounds(800, 600, edge)
    walker = world.spawn(Position(1, 5), MovementState("L"))
    world.tick()
    assert world.get(walker, Position) == Position(x, 5)


def test_the_dead_neither_walk_nor_change_state():
    world = World("movement")
    walker = world.spawn(MovementState("R"), switches("b"), Dead())
    world.tick()
    assert (world.get(walker, Position).x, world.get(walker, MovementState).state) == (0, "R")


def test_the_benchmarks_baseline_computes_the_same():
    assert benchmark.measure(5000, rounds=1, share=0.5).changes > 100


def test_the_benchmark_notices_when_its_sides_differ(monkeypatch):
    monkeypatch.setattr(benchmark, "SPEED", 121.0)
    with pytest.raises(AssertionError, match="differ"):
        benchmark.measure(10, rounds=1, share=0.5)
