"""When machine code takes over, how it is stopped, and what it holds on to."""

import gc
import signal
import sys
import time
import traceback
import tracemalloc
import weakref

import numpy as np
import pytest

from ecs_game import World, compiled
from ecs_game.core.compiler.llvm import machine_code
from tests.compiler.forms import Cry, Mark, Spot, Weather, agreed, meadow
from tests.compiler.props import Box, Notes, opaque
from tests.compiler.writing import HEAD, module_of


@pytest.fixture
def always(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")


def drift(world):
    for _, spot in world.query(Spot):
        spot.x += 1


def test_the_change_comes_after_a_count_of_work_whatever_the_clock_says(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "auto")

    def ticks_as_python(count, pause):
        world = World()
        world.spawn_many(count, Spot())
        world.add_system(system := compiled(drift))
        world.add_system(lambda world: time.sleep(pause * (world.ticks == 1)))
        world.run_until(lambda world: system.__compiled__.system.programs, 1000)
        assert world.get(1, Spot).x == world.ticks
        return world.ticks - 1

    assert 3 < ticks_as_python(1000, 0) == ticks_as_python(1000, 0.1) < ticks_as_python(500, 0)
    assert ticks_as_python(5000, 0) == 0


def test_in_a_small_world_a_long_function_does_more_work_before_it_is_compiled(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("ECS_GAME_COMPILE", "auto")
    text = HEAD + "@compiled\ndef run(world):\n    for _, spot in world.query(Spot):\n"
    text += "        spot.x += 1\n" * 100

    def turns_as_python(count):
        (world := World()).spawn_many(count, Spot())
        world.add_system(system := module_of(tmp_path / f"long_{count}.py", text).run)
        return count * world.run_until(lambda world: system.__compiled__.system.programs, 1000)

    assert turns_as_python(100) > 2 * turns_as_python(200)


def test_warm_up_leaves_nothing_to_compile_and_changes_nothing(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "auto")
    (world := meadow()).add_system(system := compiled(drift))
    before = world.digest()
    world.warm_up()
    assert world.digest() == before
    monkeypatch.setattr(machine_code, "_compile", None)
    world.tick(3)
    variant = system.__compiled__.system
    assert (len(variant.programs), variant.work, world.get(2, Spot).x) == (1, 0, -1.5)


def test_a_subclass_of_world_sees_the_calls_that_it_overrides():
    class Audited(World):
        def spawn(self, *components):
            calls.append("spawn")
            return super().spawn(*components, Mark(len(calls)))

        def send(self, event):
            calls.append("send")
            World.send(self, event)

        def despawn(self, entity):
            if entity % 2:
                World.despawn(self, entity)

    def make():
        calls.clear()
        world = Audited()
        world.spawn_many(4, Spot())
        return world

    def system(world):
        for entity, _ in world.query(Spot):
            world.send(Cry(world.spawn(Spot())))
            world.despawn(entity)

    calls = []
    assert isinstance(agreed(system, make, ticks=2), str)
    assert calls == ["spawn", "send"] * 10


# Ctrl-C

ENDLESS = {
    "while": "while n: n = n % 7 + 1",
    "range": "for i in range(n << 60): n = (n + i) % 7",
    "lists": "x = [0.5] * 9999\nfor a in x:\n for b in x:\n  for c in x: n = n * a + b * c",
    "a generator": "n = sum(i % 2 for i in range(n << 60))",
    "queries": "for _ in world:\n for _ in world:\n  for _, s in world.query(Spot): s.x += n",
    "a plain helper": "spin(n)",
    "sorting": "items = [i * 7919 % 1009 for i in range(20_000)]\nwhile n: sorted(items)",
    "filling": "while n: LARGE.fill(n)",
    "long calls of C": "while n: sorted(BLOBS)",
    "an endless iterator": "for i in itertools.count(n): n = i * n % 7",
    "recursion": "n = fibonacci(90 * n)",
    "a function of arrays": "churn(LARGE, n)",
}
HELPERS = """
import itertools
LARGE, BLOBS = np.zeros(500_000), bytes(range(256)) * 400
def spin(n):
    while n: n = n % 7 + 1
@compiled
def fibonacci(n): return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
@compiled
def churn(values, n):
    while n: values[n] += 1
"""


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer that signals")
@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_any_loop_within_a_fifth_of_a_second(tmp_path, always, name):
    body = ENDLESS[name].replace("\n", "\n  ")
    text = f"{HEAD}{HELPERS}@compiled\ndef run(world, n):\n if n:\n  {body}\n return n\n"
    module = module_of(tmp_path / "endless.py", text)
    (world := World()).spawn_many(3000, Spot())
    module.run(world, 0), module.fibonacci(3)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        start = time.process_time()  # Not the wall's time, which other programs' turns stretch.
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            module.run(world, 1)
        assert time.process_time() - start < 0.05 + 0.2
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert not module.run.__compiled__.system.work


# References

TOKEN = Box()


@opaque
def passed_on(*given):
    return given[-1]


@compiled
def juggle(world, count, divisor):
    notes, held, total = world[Notes], None, 0.0
    for index in range(count):
        pair = passed_on((TOKEN, [index + 1000, f"{index}"]))
        held = pair[0] if index % 3 else held
        notes.last = {"token": held, "both": (pair, TOKEN)}
        notes.kept.append(pair)
        total += len(tuple(each + 0.5 for each in range(index % 4))) + len(notes.kept.pop())
        try:
            total += passed_on(index) / divisor
        except TypeError:
            total += 1
    notes.last = None
    return held, total


@pytest.mark.filterwarnings("ignore:juggle is @compiled")
def test_no_reference_is_leaked_or_lost(always):
    (world := World())[Notes] = Notes()
    juggle(world, 10, 1)
    gc.collect()
    before = sys.getrefcount(TOKEN)
    for _ in range(20):
        assert juggle(world, 10, 1)[0] is TOKEN
        assert juggle(world, 10, None)[1] == 43
        with pytest.raises(ZeroDivisionError):
            juggle(world, 10, 0)
    world[Notes].last = None
    gc.collect()
    assert sys.getrefcount(TOKEN) == before


@pytest.mark.filterwarnings("ignore:juggle is @compiled")
def test_memory_is_flat_even_within_one_call(always):
    (world := World())[Notes] = Notes()
    for _ in range(5):
        juggle(world, 10, 1)
    tracemalloc.start()
    try:
        juggle(world, 40_000, 1)
        assert tracemalloc.get_traced_memory()[1] < 600_000  # Python keeps some spare tuples.
    finally:
        tracemalloc.stop()


def test_machine_code_keeps_no_world_or_resource_alive(always):
    @compiled
    def rain(world):
        for _, spot in world.query(Spot):
            world[Weather].rain += spot.x + world[Weather].heights[0, 1]

    (world := meadow()).add_system(rain)
    world.tick(3)
    held = weakref.ref(world), weakref.ref(world[Weather]), weakref.ref(world[Weather].heights)
    del world
    gc.collect()
    assert [each() for each in held] == [None] * 3


# Tracebacks


def fragile(number):
    return int("x" * number)


def indirect(spot):
    return [1, 2][int(spot.x)]


@pytest.mark.parametrize("fault", ["fragile", "indirect", "lambda", "handler"])
def test_a_traceback_has_the_users_frames_and_none_of_the_compilers(always, fault):
    def system(world):
        for entity, spot in world.query(Spot):
            if fault == "fragile":
                fragile(entity)
            elif fault == "indirect":
                indirect(spot)
            elif fault == "lambda":
                min((1, 2), key=lambda n: n / (entity - 3))
            try:
                spot.x /= entity - 2
            except ZeroDivisionError as error:
                raise KeyError(entity) from error

    def frames(system):
        (world := meadow()).add_system(system)
        with pytest.raises((ValueError, LookupError, ArithmeticError)) as caught:
            world.tick(3)
        found = traceback.extract_tb(caught.tb)
        first = next(index for index, each in enumerate(found) if each.name == "system")
        return repr(caught.value.__cause__), [(e.filename, e.name, e.lineno) for e in found[first:]]

    assert frames(compiled(system)) == frames(system)


# Recursion


@compiled
def quicksort(values, low, high):
    if low >= high:
        return 0
    pivot, end = values[high], low
    for index in range(low, high):
        if values[index] < pivot:
            values[index], values[end] = values[end], values[index]
            end += 1
    values[high], values[end] = values[end], pivot
    return 1 + max(quicksort(values, low, end - 1), quicksort(values, end + 1, high))


@compiled
def pairwise(values):
    half = len(values) // 2
    return pairwise(values[:half]) + pairwise(values[half:]) if half else values[0]


@compiled
def flood(cells, x):
    cells[x] = 1
    return 0 if cells[x + 1] else flood(cells, x + 1) + 0.5


def test_a_function_of_arrays_calls_itself_in_machine_code(always):
    values = np.random.default_rng(0).random(500)
    for function in quicksort, pairwise:
        ours, theirs = values.copy(), values.copy()
        given = (0, 499) if function is quicksort else ()
        found = function(ours, *given)
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ECS_GAME_COMPILE", "never")
            assert (function(theirs, *given), theirs.tolist()) == (found, ours.tolist())
        programs = [p for each in function.__compiled__.variants.values() for p in each.programs]
        assert [each.python_lines for each in programs] == [{}]


def test_deep_recursion_works_and_an_error_in_it_is_raised(always):
    assert flood(cells := np.arange(3001) // 3000, 0) == 2999 / 2
    assert cells.all()
    with pytest.raises(IndexError, match="index 3000 is out of bounds"):
        flood(np.zeros(3000, int), 0)
    with pytest.raises(RecursionError):
        flood(np.zeros(100_000, int), 0)


def test_a_first_call_that_may_be_long_is_compiled(monkeypatch):
    @compiled
    def escape(size, turns):
        return sum(x * y % turns for x in range(size) for y in range(size) for _ in range(turns))

    monkeypatch.setenv("ECS_GAME_COMPILE", "auto")
    assert (escape(3, 2), escape.__compiled__.system.programs) == (2, [])
    assert escape(100, 2) == 5000 and escape.__compiled__.system.programs
