"""After `warm_up`, no tick compiles. Each case is a new process, in which nothing is compiled."""

import os
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from ecs_game import World, compiled
from ecs_game.components import Outcome, Position
from ecs_game.core.compiler import marks
from ecs_game.neighbours import Nearby

START = """
from dataclasses import dataclass

import numpy as np

from ecs_game import World, paths
from ecs_game.components import Position
from ecs_game.core.compiler.calling import recalling
from ecs_game.grids import Grid
from ecs_game.networks import Network

world, cost = World(), np.ones((300, 300))
cost[:200, 150] = np.inf
"""
END = """
world.warm_up()
compiled, make = [], recalling.recalled_or_compiled
recalling.recalled_or_compiled = lambda *given: compiled.append(given[0].place) or make(*given)
world.tick(4)
assert not compiled, compiled
"""
CASES = {
    "a resource that comes later": """
from ecs_game import compiled as compile_it

@dataclass
class Way:
    flow: paths.FlowField

@compile_it
def march(world):
    if world.ticks:
        flow = world[Way].flow
        for _, at in world.query(Position):
            at.y = flow.distance(int(at.x), 0)

def find(world):
    world[Way] = Way(paths.FlowField(cost, [(1, 1)]))

world.spawn_many(3000, Position(5, 5))
world.add_system(march)
world.add_system(find)
""",
    "searches": """
def search(world):
    assert paths.FlowField(cost, [(1, 1)]).path(299, 0)
    assert paths.field_of_view(cost, (5, 5), 30.5)[5, 30]
    cells = np.arange(20_000)
    assert paths.Router(cost).straight(cells, cells + 1).any()
    assert paths.Router(cost).towards_any(cells, [0]).max() > 0

world.add_system(search)
""",
    "an index in a plain system": """
from ecs_game.neighbours import Nearby

def ask(world):
    assert Nearby(world).nearest(0, 0, 9) == [1]

world.spawn_many(20_000, Position(5, 5))
world.add_system(ask)
""",
    "holders": """
class Friends(Network):
    pass

@dataclass
class Town:
    streets: Grid

def churn(world):
    if len(ids := world.entities(world.rows())):
        world[Town].streets.scatter(world.rng, ids)
        world[Friends].link_many(ids[1:], ids[:-1])
        world.despawn(ids[::2])

world[Town], world[Friends] = Town(Grid(300, 300)), Friends()
world.add_system(churn)
world.spawn_many(60_000, Position())
""",
}


@pytest.mark.parametrize("case", CASES)
def test_it_compiles_the_loops_of_the_libraries_that_a_world_uses(case, tmp_path):
    (script := tmp_path / "script.py").write_text(START + CASES[case] + END)
    settings = {**os.environ, "ECS_GAME_COMPILE": "auto"}
    done = subprocess.run([sys.executable, script], env=settings, capture_output=True, text=True)
    assert not done.returncode, done.stderr


def test_an_index_that_machine_code_makes_by_itself_is_not_rehearsed(monkeypatch):
    @compiled
    def ask(world):
        Nearby(world).within(0, 0, 1)

    rehearsed, world = [], World()
    monkeypatch.setitem(marks.REHEARSALS, Nearby, rehearsed.append)
    world.add_system(ask)
    world.warm_up()
    assert not rehearsed
    world.add_system(lambda world: Nearby(world), name="plain")
    world.warm_up()
    assert rehearsed == [Nearby]


def test_a_second_world_is_warmed_with_the_first_ones_code_if_that_fits(monkeypatch):
    @dataclass
    class Wind:
        speed: float

    @compiled(strict=True)
    def blow(world):
        for _, at in world.query(Position):
            at.x += world[Wind].speed
        if world.ticks == 1:
            world[Outcome] = Outcome(None, "blown")

    def warmed(speed):
        world = World()
        world[Wind] = Wind(speed)
        world.spawn(Position(0, 0))
        world.add_system(blow)
        world.warm_up()
        return world, len(blow.__compiled__.system.programs)

    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    assert [warmed(speed)[1] for speed in (0.5, 1.5, np.float32(2))] == [1, 1, 2]
    world, count = warmed(1.5)
    world.tick(2)
    assert (world.get(1, Position).x, world[Outcome].reason, count) == (3.0, "blown", 2)


def test_no_later_turn_of_a_small_roguelike_compiles():
    turns = """
def turn():
    paths.FlowField(cave := np.ones((30, 48)), [(20, 15)])
    paths.field_of_view(cave, (20, 15), 8)
    assert all(paths.line_of_sight(cave, (20, 15), (x, 8)) for x in range(48))

turn()
recalling.recalled_or_compiled = lambda *given: print(given[0].place)
for _ in range(300):
    turn()
"""
    unset = {name: value for name, value in os.environ.items() if name != "ECS_GAME_COMPILE"}
    assert not subprocess.check_output([sys.executable, "-c", START + turns], env=unset)
