"""What people reach for first needs no Python, and slow is never secret."""

import textwrap
import warnings
from collections import Counter
from dataclasses import dataclass, field

import pytest
from typer.testing import CliRunner

from ecs_game import CompileError, compiled, explain
from ecs_game.cli.app import make_app
from ecs_game.components import Keys
from ecs_game.core.compiler.calling import binding
from tests.compiler.forms import Crown, Spot, meadow, outcome
from tests.compiler.props import Blow, Notes
from tests.compiler.writing import in_a_loop

BEFORE = """
import enum, heapq, itertools
from ecs_game.components import Keys
from tests.compiler.cases import Tile, Way
from tests.compiler.props import Notes
@dataclass(frozen=True)
class Breed:
    speed: float
    foods: tuple[str, ...]
BREEDS = {"ada": Breed(1.5, ("hay",)), "bo": Breed(2.0, ()), "": Breed(0.5, ("oats", "hay"))}
MAP, SOLID = [[x * y % 3 for x in range(100)] for y in range(100)], {(1, 2), (3, 4)}
"""
IDIOMS = {
    "dicts": """
        ranks = {name: len(name) for name in beast.tags}
        ranks[beast.name] = ranks.get(beast.name, 0) + 1
        more = ranks.copy()
        more.update({"bo": 4})
        spot.x = sum((more | ranks).values()) + len(max(more, key=more.get))
        groups = {}
        for other, mark in world.query(Mark):
            groups.setdefault(mark.level % 2, []).append(other)
        spot.y = sum(len(each) for each in groups.values())
        rows = [{0: 1}, {1: 2}]
        for row in rows:
            row[entity] = 3
        spot.y += len(rows[0]) + dict(zip((1, 2), (3, 4)))[2]
    """,
    "sets": """
        seen = {(entity, 1), (2, 2)}
        seen.add((beast.age, 1))
        near = {n % 4 for n in range(entity)}
        near |= {9}
        spot.x = len(seen) + len(near & {1, 2}) + sum(near - {0}) + max(near) + ({1} <= near)
    """,
    "lists": """
        cells = [[0] * 3 for _ in range(2)]
        cells[1][entity % 3] = 5
        cells.append([1, 2, 3])
        flat = [each for row in cells for each in row][::2]
        flat.sort(key=lambda each: -each)
        first, *rest = flat
        spot.x = first + len(rest) + tuple(each + 1 for each in rest)[entity % 2]
        heap = [(0, 0)]
        for dx, dy in itertools.product((-1, 0, 1), repeat=2):
            heapq.heappush(heap, (dx * spot.x, dy))
        spot.y = heapq.heappop(heap)[0]
    """,
    "a loop in an unrolled loop": """
        for step in (1, 2.5):
            for _ in range(entity):
                spot.x += step
    """,
    "functions": """
        def gap(other):
            return abs(other - spot.x)
        spot.y = min([1.0, 4.0], key=gap) + sorted((3, 1), key=lambda n: n % 3)[0]
        spot.x = next((mark.level for _, mark in world.query(Mark) if mark.level > 3), -1)
        [(_, only)] = world.query(Crown)
        beast.age = len(world.rows(Spot))
    """,
    "constant tables": """
        breed = BREEDS[beast.name]
        spot.x = breed.speed + ("hay" in breed.foods) + MAP[entity][beast.age]
        beast.awake = (entity, beast.age) in SOLID
    """,
    "a resource's containers": """
        notes = world[Notes]
        notes.stock[beast.name] = notes.stock.setdefault(beast.name, 0) + notes.stock.pop("bo", 1)
        notes.history.append(spot.x)
        spot.y = notes.history.pop(0)
    """,
    "random numbers": """
        rng, order = world.rng, [1, 2, 3]
        rng.shuffle(order)
        dx, dy = rng.choice([(0, 1), (1, 0)])
        spot.x = rng.choice(order) + rng.standard_normal() + rng.exponential(2) + dx - dy
        beast.mood = rng.choice(list(Mood), p=[0.5, 0.25, 0.25])
        dx, spot.y = rng.normal(0, 1, 2)
        beast.age = rng.poisson(3) + rng.binomial(5, 0.5)
    """,
    "numbers and arrays": """
        weather = world[Weather]
        weather.counts[:] = 0
        weather.counts[1:].fill(Tile.WATER + entity)
        weather.heights[entity % 3] = spot.x, spot.y, 1, math.gcd(entity, 6)
        ways = Way.UP | Way.DOWN if beast.awake else Way.UP
        beast.awake = weather.counts[2] == Tile.WATER or Way.DOWN in ways
        spot.x = math.dist((spot.x, 1), (2, 3)) + math.isclose(spot.y, 1) + round(spot.y / 3, 2)
        spot.y = np.exp(spot.y / 9) + np.sqrt(entity)
    """,
    "the engine": """
        spot.x += "left" in world[Keys]
        world.add(entity, Mark(), seconds=0.02)
        if not world.children(entity):
            world.spawn(Mark(), ChildOf(entity))
    """,
}


def furnished():
    world = meadow()
    world[Notes], world[Keys] = Notes(), Keys()
    world.spawn(Crown())
    return world


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_needs_no_python(tmp_path, monkeypatch, name):
    system, _ = in_a_loop(tmp_path, textwrap.dedent(IDIOMS[name]).strip(), BEFORE)
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    (world := furnished()).add_system(fast := compiled(strict=True)(system))
    world.tick(3)
    assert not fast.__compiled__.system.lessons.failures
    assert world.digest() == outcome(system, "never", furnished)


@dataclass
class Tally:
    words: Counter = field(default_factory=Counter)


def counting(world):
    for entity, spot in world.query(Spot):
        spot.x += 1
        world[Tally].words.update([entity])


SLOW_LINE = counting.__code__.co_firstlineno + 3


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world = meadow()
    world[Tally] = Tally()
    return world


def test_strict_names_the_line_and_what_it_needs(world):
    with pytest.raises(CompileError, match=rf"(?s)line {SLOW_LINE}: .*strict.*Counter.update"):
        world.add_system(compiled(strict=True)(counting))
    assert not world.systems


def test_strict_allows_raising_and_printing(world, capsys):
    @compiled(strict=True)
    def checking(world):
        for entity, spot in world.query(Spot):
            print(f"{entity} is at {spot.x:.0f}", [entity])
            if spot.x > 99:
                raise ValueError(f"{entity} has strayed".upper())

    world.add_system(checking)
    world.tick()
    assert capsys.readouterr().out.startswith("2 is at -4 [2]\n")


def test_strict_warns_of_a_line_that_only_a_later_resource_shows_to_be_slow(world):
    del world[Tally]
    world.add_system(compiled(strict=True)(counting))
    world[Tally] = Tally()
    with pytest.warns(UserWarning, match="strict, and this line needs Python") as caught:
        world.tick(3)
    assert [(each.filename, each.lineno) for each in caught] == [(__file__, SLOW_LINE)]


def test_explain_lists_the_slow_lines_of_systems_and_interceptors(world):
    @compiled
    def shouting(world, blow):
        blow.refusal = hex(blow.target)

    world.add_system(compiled(counting), name="tally")
    world.add_system(lambda world: None, name="plain")
    world.intercept(Blow, shouting)
    system, interceptor = explain(world)
    assert system[:3] == ("tally", __file__, SLOW_LINE)
    assert "Counter.update" in system.reason
    assert "shouting" in interceptor.system and "hex(int)" in interceptor.reason


def test_a_hot_line_is_warned_of_once_at_the_users_line(world):
    world.spawn_many(25_000, Spot())
    world.add_system(compiled(counting))
    with warnings.catch_warnings(record=True, action="always") as caught:
        world.tick(1)
        assert not caught
        world.tick(6)
    assert [(each.filename, each.lineno) for each in caught] == [(__file__, SLOW_LINE)]
    assert "has called Python" in str(caught[0].message)


def test_a_line_that_is_slow_a_few_times_a_tick_is_not_warned_of(world, monkeypatch):
    monkeypatch.setattr(binding, "_HOT_CALLS", 100)
    world.add_system(compiled(counting))
    with warnings.catch_warnings(action="error"):
        world.tick(50)
    assert world[Tally].words.total() > 100


SCENE = """
from ecs_game import compiled
@compiled
def chatty(world):
    for entity in world:
        hex(entity)
def idle(world): pass
def scene(world):
    world.add_system(chatty)
    world.add_system(idle)
"""


def test_the_command_lists_slow_lines_and_plain_systems(tmp_path):
    (path := tmp_path / "talk.py").write_text(SCENE)
    said = CliRunner().invoke(make_app(), ["explain", str(path)]).output.splitlines()
    assert said[0] == "Lines that need Python:"
    assert "talk.py:6" in said[1] and "chatty" in said[1] and "hex(int)" in said[1]
    assert said[2] == "Not compiled:" and any(line.endswith("idle") for line in said[3:])
    listing = CliRunner().invoke(make_app(), ["explain", str(path), "--ir"]).output
    assert "function body -> object" in listing and "call python.PyObject_Vectorcall" in listing
