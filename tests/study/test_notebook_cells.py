"""A notebook's cells, run here by `exec`. test_notebooks.py has a real kernel."""

import gc
import linecache
import sys
import types
import weakref

import pytest

from ecs_game import InputError

MODEL = """
from dataclasses import dataclass
from ecs_game import Measure, World, component
from ecs_game.drawing import Look

@component
class Agent:
    wealth: int = 0

def earn(world):
    for _, agent in world.query(Agent):
        agent.wealth += 1

def plugin(world):
    world.add_system(earn)
    world.declare(Measure("total", lambda world: int(world.column(Agent.wealth).sum())))
"""
COMPILED = MODEL.replace("def earn", "@compiled\ndef earn").replace("World, ", "World, compiled, ")
START = "world = World(plugin); world.spawn_many(3, Agent()); world.tick(2)"
WEALTH = "world.table(Agent)['Agent.wealth'].tolist()"


class Notebook:
    def __init__(self, module):
        self.names = vars(module)

    def run(self, *cells):
        for cell in cells:
            name = f"<cell {len(linecache.cache)}>"
            linecache.cache[name] = len(cell), None, cell.splitlines(keepends=True), name
            exec(compile(cell, name, "exec"), self.names)

    def __call__(self, expression):
        return eval(expression, self.names)


@pytest.fixture
def notebook(monkeypatch):
    module = types.ModuleType("notebook")
    monkeypatch.setitem(sys.modules, "notebook", module)
    return Notebook(module)


@pytest.mark.parametrize("then", ["", "world.use(plugin)"])
def test_running_the_cell_again_replaces_the_plugin_and_moves_the_entities(notebook, then):
    edited = MODEL.replace("+= 1", "+= agent.wage").replace("= 0\n", "= 0\n    wage: int = 10\n")
    notebook.run(MODEL, START, "series = world.collect()", edited, then, "world.tick()")
    assert notebook(WEALTH) == [12] * 3
    assert notebook("[system.name for system in world.systems]") == ["notebook.earn"]
    assert notebook("series") == {"tick": [2, 3], "total": [6, 36]}


def test_the_same_cell_again_changes_no_digest_now_or_later(notebook):
    random = MODEL.replace("+= 1", "+= int(world.rng.integers(99))")
    notebook.run(random, START, "future = world.fork(); future.tick(3); digest = future.digest()")
    notebook.run(random, "world.use(plugin); world.tick(3)")
    assert notebook("world.digest() == digest")


def test_a_lost_field_is_refused_at_every_tick_and_mending_it_loses_nothing(notebook):
    notebook.run(MODEL, START, MODEL.replace("wealth", "money"))
    for call in "world.use(plugin)", "world.tick()", "world.tick()":
        with pytest.raises(InputError, match=r"holds Agent\.wealth, but the class no longer has"):
            notebook.run(call)
    notebook.run(MODEL, "world.tick()")
    assert notebook(WEALTH) == [3] * 3


def test_a_plugin_that_raises_leaves_the_world_with_its_old_set_up(notebook):
    notebook.run(MODEL, START, "digest = world.digest()", "def plugin(world): world.spawn(); 1 / 0")
    with pytest.raises(ZeroDivisionError):
        notebook.run("world.use(plugin)")
    assert notebook("world.digest() == digest and len(world.systems) == 1")


@pytest.mark.parametrize("giving", ["world.use(plugin)", "world.add_system(earn)"])
def test_a_function_alone_waits_to_be_given_and_the_world_says_so_once(notebook, recwarn, giving):
    notebook.run(MODEL, START, "def earn(world): world.column(Agent.wealth)[:] = 50")
    notebook.run("world.tick(); world.tick()")
    assert [str(each.message)[:38] for each in recwarn] == [
        "this world still runs the earlier earn"
    ]
    assert notebook(WEALTH) == [4] * 3
    notebook.run(giving, "world.tick()")
    assert notebook(f"{WEALTH}, len(world.systems)") == ([50] * 3, 1)


def test_a_compiled_system_that_was_replaced_is_let_go_with_its_columns(notebook, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "never")
    notebook.run(COMPILED, START)
    old = weakref.ref(notebook("earn.__compiled__"))
    notebook.run(COMPILED, "world.use(plugin)", COMPILED, "world.use(plugin)", "world.tick()")
    gc.collect()
    assert (old(), notebook(WEALTH)) == (None, [3] * 3)


DIRECT = """
def spend(world):
    world.column(Agent.wealth)[:] -= {}

world.add_system(spend)
world.add_system(lambda world: world.spawn())
world.declare(Measure("size", lambda world: len(world) * {}))
"""


def test_systems_and_measures_added_directly_are_replaced_and_not_doubled(notebook):
    notebook.run(MODEL, START, DIRECT.format(1, 1), DIRECT.format(5, -1), "world.add_system(spend)")
    notebook.run("series = world.collect(); world.tick()")
    assert notebook(WEALTH) == [-2] * 3
    assert notebook("series['size']") == [-3, -4]


def test_functions_from_one_definition_are_still_different_plugins(notebook):
    loop = "for n in 1, 2:\n    def more(world, n=n): world.spawn_many(n)\n    world.use(more)"
    notebook.run(MODEL, START, loop)
    assert notebook("len(world), len(world.plugins)") == (6, 3)


def test_those_spawned_with_the_new_class_before_the_move_are_kept(notebook, recwarn):
    notebook.run(MODEL, START, MODEL + "world.spawn(Agent(40))", "world.tick()")
    assert notebook(WEALTH) == [3, 3, 3, 41]


def test_a_snapshot_from_before_is_moved_too(notebook):
    more = "@dataclass\nclass Bank:\n    rate: int = 2\n" + "def plugin(w): w[Bank] = Bank()"
    notebook.run(MODEL, START, "then = world.snapshot(); world.tick()")
    notebook.run(MODEL + more, "world.use(plugin)", MODEL + more, "world.use(plugin)")
    notebook.run("world.restore(then)")
    assert notebook(f"{WEALTH}, world[Bank].rate") == ([2] * 3, 2)


OBJECTS = """
import enum, random, esper
from dataclasses import dataclass
from ecs_game import World, event

class Mood(enum.Enum):
    CALM = 1

class Pet:
    def __init__(self):
        self.mood, self.age, self.luck = Mood.CALM, 0, random.Random(1)

@dataclass
class Diary:
    moods: dict

@event
class Barked:
    loudly: bool

class Ageing(esper.Processor):
    def __init__(self):
        self.calls = 0

    def process(self):
        self.calls += 1
        for _, pet in esper.get_component(Pet):
            pet.age = self.calls * {}
            world.send(Barked(True))
"""


def test_objects_that_no_save_could_hold_processors_and_records_come_along(notebook):
    start = "world = World(); world.add_processor(Ageing()); barks = world.record(Barked)"
    notebook.run(OBJECTS.replace("{}", "1"), start, "world[Diary] = Diary({Mood.CALM: 1})")
    notebook.run("world.spawn(Pet()); world.tick()", OBJECTS.replace("{}", "10"), "world.tick()")
    assert notebook("world.get(1, Pet).age, len(barks), len(world.systems)") == (20, 2, 1)
    assert notebook("world.get(1, Pet).mood is Mood.CALM and Mood.CALM in world[Diary].moods")


def test_a_new_requirement_is_met_and_a_deleted_resource_stays_deleted(notebook):
    menu = "@dataclass\nclass Menu: ...\ndef plugin(world): world[Menu] = Menu()\n"
    notebook.run(MODEL + menu, START, "del world[Menu]")
    needy = "@component\nclass Home: ...\n@component(requires=[Home])"
    notebook.run(MODEL.replace("@component", needy) + menu, "world.use(plugin)")
    assert notebook("Menu in world, len(world.rows(Home))") == (False, 3)
