"""What cannot be compiled is refused by `add_system`, with its place, the cause and the mend."""

import functools

import pytest

from ecs_game import CompileError, World, compiled
from ecs_game.components import Blow
from tests.compiler.forms import Beast, meadow
from tests.compiler.writing import in_a_loop

BEFORE = """
@dataclass
class Plain:
    value: int = 0
@dataclass(frozen=True)
class Law:
    speed: float = 1.0
LAW, NAMES, SEEN = Law(), {1: "a", 2: 2.5}, set()
def helper(x): return x
@compiled
def twice(x): return 2 * x
@compiled
def again(n): return n and again(n - 1)
"""

# The line that is refused ends with `#`, if it is not the first.
REFUSED = {
    "try:\n    pass\nexcept KeyError:\n    pass": "try is not supported; test first",
    "with open('f'):\n    pass": "with is not supported; move this part",
    "seen = {}": "a dict cannot be made; keep the values in a component",
    "seen = {1, entity}": "a set cannot be made; use a tuple or a list",
    "def inner(): pass": "a function cannot be defined inside it; define it outside",
    "x = min(world, key=lambda other: -other)": "in place of key=, compare tuples",
    "class Inner: pass": "a class cannot be defined inside it",
    "import os": "it cannot import; import at the top",
    "global COUNT": "would not be saved or rewound; keep the value in a resource",
    "yield entity": "yield is not supported; return a list",
    "del beast": "del is not supported; use world.remove",
    "match beast:\n    case Beast(): pass #": "a case can match only values",
    "beast.name = f'no {entity}'": "text cannot be built",
    "beast.name += 's'": "text cannot be built",
    "twice(*[1])": "* takes a tuple, not a list; name each value",
    "x, *y = 1, 2": "* can only spread a tuple over a call's arguments; name each value",
    "twice(**NAMES)": "** is not supported; name each argument",
    "x = 1j": "complex values are not supported",
    "x = 2**70 + entity": "does not fit in 64 bits; use a float",
    # Components and the world
    "world.get(entity, Plain)": "Plain is a plain dataclass; declare it with @component",
    "world.add(entity, Plain())": "Plain is a plain dataclass; declare it with @component",
    "world.read(Plain)": "Plain is a plain dataclass; declare it with @event",
    "beast.enrgy = 1": "Beast has no field enrgy; did you mean energy?",
    "world.add(entity, Mark)": "the class Mark was given; pass an instance: Mark(...)",
    "world.add(entity, Cry(1))": "Cry is an event; pass it to world.send",
    "for cry in world.read(Cry): cry.loudness = 2": "cannot be changed; make a new one",
    "world.get(entity, beast)": "a class such as Health is needed here",
    "world.despawn((1, 2))": "one entity at a time; write a loop",
    "world.column(Spot.x)": "world.column is for whole arrays; loop over world.query",
    "world.snapshot()": "world.snapshot is not supported; use it in a system without @compiled",
    "world.sned(Cry(1))": "the world has no sned; did you mean send?",
    "world.has(entity)": "has() cannot be compiled with these arguments",
    "x = 'ada' in world": "`in world` takes an entity or a resource's class",
    "world.propose(Mark())": "refusal",
    # Resources and constants
    "world[Weather] = None": "a resource cannot be replaced here; change its attributes",
    "world[Weather].rian = 1": "has no rian; did you mean rain?",
    "world[Weather].heights = 1": "only numbers and names can be assigned",
    "LAW.speed = 2": "Law is frozen",
    "x = NAMES[entity]": "the dict's values must all be numbers, or names",
    "SEEN.add(entity)": "add is not supported; use it in a system without @compiled",
    "x = speed": "speed is not defined; define it before the system is added",
    # Calls
    "helper(1)": "helper is a plain function; decorate it with @compiled",
    "spot.x = random.random()": "draw from world.rng, so that a run repeats",
    "spot.x = np.sum(world[Weather].counts)": "sum is not supported",
    "spot.x = world.rng.choice([1, 2])": "draw with random, uniform, normal or integers",
    "spot.x = twice(1, 2)": "twice() too many positional arguments",
    "spot.x = np.sqrt(2)": "NumPy's functions are not supported; use math",
    "x = [0.0] * 4": "cannot be joined or repeated; use append, or a comprehension",
    "x = entity(1)": "cannot be called",
    "x = beast.name.upper()": "upper is not supported on",
    "x = max(beast.age, 1, key=abs)": "max() cannot be compiled with these arguments",
    # Values
    "x = beast if beast.awake else 1": "the result",
    "x = 1\nif beast.awake: x = spot\nprint(x) #": "x is ",
    "x = [1, spot]": "a list cannot hold both",
    "x = (1, spot)[entity]": "items are not alike, so each needs a fixed index",
    "a, b = 1, 2, 3": "there are 3 values here, and 2 names for them",
    "for found in world.query(Spot): found.x = 1": "unpack it, as in `for entity, health in",
    "for found in world.query(Spot): x = found.x": "unpack it, as in `for entity, health in",
    "a, b = entity": "only a tuple can be unpacked",
    "x = range(spot.x)": "a whole number is needed here, not a float; use int()",
    "x = spot + 1": "a number is needed here",
    "for x in entity: pass": "a loop cannot go over",
    "x = zip(range(2), range(3))": "an iterator cannot be kept; loop over it where it is made",
    "x = world[Weather].counts * 2": "arithmetic takes numbers, not arrays; write a loop",
    "world[Weather].counts[1:] = 0": "a slice cannot be assigned; write a loop",
    "x = world[Weather].counts[::2]": "a slice cannot have a step",
    "x = world[Weather].counts[1, 2]": "cannot take 2 indices",
    "x = world[Weather].counts.sum()": "; write a loop",
}


@pytest.fixture(autouse=True)
def by_default(monkeypatch):
    monkeypatch.delenv("ECS_GAME_COMPILE", raising=False)


def refusal(system):
    world = meadow()
    with pytest.raises(CompileError) as caught:
        world.add_system(compiled(system))
    assert not world.systems
    return str(caught.value)


@pytest.mark.parametrize("body", REFUSED)
def test_a_refusal_gives_the_file_the_line_the_cause_and_the_mend(tmp_path, body):
    system, first = in_a_loop(tmp_path, body, BEFORE)
    lines = body.splitlines()
    place = next((n for n, line in enumerate(lines) if line.endswith("#")), 0)
    where, _, shown = refusal(system).partition("\n")
    assert where.startswith(f"{tmp_path / 'written.py'}, line {first + place}: cannot compile ")
    assert REFUSED[body] in where
    assert shown.strip() == lines[place].strip()


def test_a_refusal_in_a_helper_names_its_caller_too(tmp_path):
    system, first = in_a_loop(tmp_path, "again(entity)", BEFORE)
    message = refusal(system)
    assert "cannot compile again: again calls itself; use a loop" in message
    assert message.endswith(f"called from {tmp_path / 'written.py'}, line {first}")


def test_zip_cannot_take_a_query():
    def system(world):
        for _ in zip(world.query(Beast), range(3), strict=False):
            pass

    assert "zip cannot take a query; use enumerate" in refusal(system)


def test_a_function_needs_a_def_whose_source_can_be_read():
    assert "it is a lambda; write it with def" in refusal(lambda world: None)
    exec("def typed(world): pass", names := {})
    assert "its source cannot be read; put it in a file" in refusal(names["typed"])


def test_a_system_cannot_be_async_or_have_a_decorator_inside():
    async def waits(world):
        pass

    def plain(world):
        pass

    with pytest.raises((CompileError, TypeError), match="async"):
        World().add_system(compiled(waits))

    @functools.wraps(plain)
    def wrapped(world):
        plain(world)

    assert "has another decorator; @compiled must be alone" in refusal(wrapped)


def test_an_interceptor_is_refused_as_it_is_added():
    @compiled
    def soften(world, blow):
        blow.amont *= 0.5

    with pytest.raises(CompileError, match="Blow has no field amont; did you mean amount"):
        World().intercept(Blow, soften)


def test_never_runs_what_cannot_be_compiled_so_that_it_can_be_debugged(monkeypatch):
    seen = []

    @compiled
    def system(world):
        seen.append({entity: beast.age for entity, beast in world.query(Beast)})

    monkeypatch.setenv("ECS_GAME_COMPILE", "never")
    world = meadow()
    world.add_system(system)
    world.tick()
    assert seen == [{entity: beast.age for entity, beast in world.query(Beast)}]
