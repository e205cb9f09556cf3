import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ecs_game import World, batch, compiled, component, explain
from ecs_game.components import Bounds, Dead, Health, Position
from ecs_game.neighbours import Nearby, nearby as module
from ecs_game.neighbours.nearby import _Circle
from tests.neighbours.test_against_brute_force import LAYOUTS, clumps, one_point, uniform

WIDTH, HEIGHT = 64.0, 40.0
LARGE = 4500


def placed(x, y):
    world = World()
    world[Bounds] = Bounds(WIDTH, HEIGHT)
    return world, world.spawn_many(len(x), batch(Position, x=x, y=y))


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("count", [1, 32, 300, LARGE])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_it_gives_what_looking_at_everyone_gives(layout, count, wrap):
    rng = np.random.default_rng(count)
    points = np.array(layout(rng, count))
    world, ids = placed(*points)
    nearby, size = Nearby(world, wrap=wrap), np.array([[WIDTH], [HEIGHT]])
    for radius in [0, 1, 3, 19.9, 25, 500, math.inf][: 3 if count == LARGE and wrap else 7]:
        for point in points[:, rng.integers(count)], rng.integers(-70, 70, 2):
            gaps = abs(points % size - point[:, None] % size if wrap else points - point[:, None])
            squared = (np.minimum(gaps, size - gaps) ** 2 if wrap else gaps**2).sum(axis=0)
            near = squared <= radius * radius
            assert nearby.within(*point, radius) == ids[near].tolist()
            ranked = ids[near][squared[near].argsort(kind="stable")].tolist()
            assert nearby.nearest(*point, radius) == ranked[:1]
            assert nearby.nearest(*point, radius, k=7) == ranked[:7]


@component
class Probe:
    x: float
    y: float
    radius: float
    within: int = 0
    nearest: int = 0


def checksum(ids):
    total = 0
    for each in ids:
        total = (total * 31 + each) % 1_000_000_007
    return total


def probe(world):
    nearby = Nearby(world, wrap=world.ticks > 0, without=[Dead])
    for _, each in world.query(Probe):
        each.within = checksum(nearby.within(each.x, each.y, each.radius))
        each.nearest = checksum(nearby.nearest(each.x, each.y, each.radius, k=5))


compiled_probe = compiled(probe, strict=True)


@pytest.mark.parametrize("count", [0, 300, 1500])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_machine_code_builds_and_searches_it_with_no_python(layout, count, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    points, found = np.array(layout(np.random.default_rng(count), count + 1)), []
    for system in probe, compiled_probe:
        world, ids = placed(*points)
        world.add(ids[0], Dead())
        world.column(Position.x)[1:2] = math.nan
        for radius in 0, 1, 6, 25, 1e300:
            world.spawn(Probe(*points[:, -1], radius)), world.spawn(Probe(-3, 41, radius))
        world.add_system(system)
        for _ in range(2):
            world.tick()
            found.append([(each.within, each.nearest) for _, each in world.query(Probe)])
    assert found[:2] == found[2:]
    state = compiled_probe.__compiled__.system
    assert not (explain(world) or state.lessons.failures or state.programs[0].python_lines)


def test_it_holds_those_with_the_kinds_where_they_stood():
    world = World()
    world.spawn(Position()), world.spawn(Health()), world.spawn(Position(), Health(), Dead())
    wanted = world.spawn(Position(1, 0), Health())
    nearby = Nearby(world, Health, without=[Dead])
    world.get(wanted, Position).x = 99
    assert nearby.within(0, 0, 1) == nearby.nearest(0, 0, 1, k=5) == [wanted]


def test_an_empty_index_finds_nobody():
    nearby = Nearby(placed([], [])[0], wrap=True)
    assert nearby.within(0, 0, math.inf) == nearby.nearest(0, 0, math.inf) == []


@pytest.mark.parametrize("wrap", [False, True])
@pytest.mark.parametrize("count", [40, LARGE])
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_position_that_is_not_finite_is_near_to_nothing(bad, count, wrap):
    world, ids = placed(np.arange(count), np.zeros(count))
    world.column(Position.x)[::2] = bad
    nearby = Nearby(world, wrap=wrap)
    assert nearby.within(0, 0, math.inf) == ids[1::2].tolist()
    assert nearby.nearest(1, 0, math.inf) == [ids[1]]
    assert nearby.within(bad, 0, math.inf) == nearby.nearest(0, bad, math.inf) == []


def test_an_offset_goes_the_short_way_round_only_if_the_index_wraps():
    world, _ = placed([], [])
    assert Nearby(world, wrap=True).offset(63, 1, 1, 38) == (2, -3)
    assert Nearby(world, wrap=True).offset(1, 1, 3 + 5 * WIDTH, 2) == (2, 1)
    assert Nearby(world).offset(63, 1, 1, 38) == (-62, 37)


@pytest.mark.parametrize("radius", [-1, math.nan])
def test_a_bad_radius_or_count_is_named(radius):
    nearby = Nearby(World())
    for search in nearby.within, nearby.nearest:
        with pytest.raises(ValueError, match="radius must be 0 or more"):
            search(0, 0, radius)
    with pytest.raises(ValueError, match="k must be 0 or more"):
        nearby.nearest(0, 0, 1, k=-1)


@pytest.mark.parametrize("layout", [uniform, clumps, one_point])
def test_a_search_looks_at_few_of_a_large_world(layout, monkeypatch):
    points = np.array(layout(np.random.default_rng(0), 50_000))
    nearby, looks = Nearby(placed(*points)[0]), []
    rank, gather = _Circle.rank, module.gather_within
    monkeypatch.setattr(_Circle, "rank", lambda *given: looks.append(1) or rank(*given))
    monkeypatch.setattr(
        module, "gather_within", lambda *g: looks.extend(range(*g[2])) or gather(*g)
    )
    assert len(nearby.nearest(*points[:, 9], math.inf, k=3)) == 3
    assert len(nearby.nearest(-1e4, 1e4, math.inf)) == 1
    nearby.within(points[0, 9] + 0.02, points[1, 9], 0.01)
    assert 0 < len(looks) < 400


def test_a_question_that_the_grid_can_answer_grows_no_tree():
    nearby = Nearby(placed(*uniform(np.random.default_rng(0), LARGE))[0])
    assert len(nearby.nearest(30, 20, math.inf, k=5)) == 5
    assert not nearby._index.nodes


def test_having_narrows_the_index():
    world, (_, hurt) = placed([1.0, 2.0], [1.0, 1.0])
    world.add(hurt, Health(5))
    assert Nearby(world, having=[Health]).within(1, 1, 5) == [hurt]


class Sensor(Nearby):
    def count(self):
        return len(self.within(0, 0, 9))


KEPT = []


@compiled
def keep(world):
    nearby = Nearby(world)
    KEPT.append((nearby, nearby.within(0, 0, 1), Sensor(world).count()))


@compiled
def overreach(world):
    for _, here in world.query(Position):
        Nearby(world, wrap=here.x > 0).within(here.x, here.y, -here.x)


@pytest.mark.usefixtures("either_way")
def test_a_compiled_system_may_keep_one_or_subclass_it_and_gets_its_errors():
    world, ids = placed([0.0, 5.0], [0.0, 0.0])
    world.add_system(keep)
    world.tick(2)
    nearby, near, count = KEPT[-1]
    assert (type(nearby), near, count) == (Nearby, [ids[0]], 2)
    assert nearby.nearest(9, 0, 9, k=2) == [ids[1], ids[0]]
    world.add_system(overreach)
    with pytest.raises(ValueError, match="radius must be 0 or more"):
        world.tick()


def test_a_plain_system_that_keeps_asking_soon_has_its_tree_grown_in_machine_code():
    code = """if True:
        from benchmarks.scenes import melee
        from ecs_game.neighbours import nearby
        world = melee(10_000)
        for _ in range(3):
            nearby.Nearby(world).nearest(-1e4, 0, 1e9)
        print(len(nearby._tree_of.__compiled__.system.programs))
    """
    env, root = os.environ | {"ECS_GAME_COMPILE": "auto"}, Path(__file__).parents[2]
    assert int(subprocess.check_output([sys.executable, "-c", code], env=env, cwd=root)) == 1
