"""A @compiled system must do what the plain one does."""

import collections
import enum
import functools
import math
import os
import subprocess
import sys
import textwrap
from dataclasses import InitVar, dataclass, field
from typing import Any
from unittest import mock

import numpy as np
import pytest

from ecs_game import World, compiled, component


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2

    def is_hostile(self):
        return self is Mood.ANGRY


class Tile(enum.IntEnum):
    GRASS = 0
    WATER = 1


class Status(enum.Flag):
    NONE = 0
    WET = 1


class Season(enum.StrEnum):
    WET = "wet"


@component
class Unit:
    x: float = 1.5
    n: int = 1
    ok: bool = True
    target: int | None = None
    mood: Mood | None = None
    status: Status = Status.NONE
    cell: tuple[int, int] = (1, 1)
    size: tuple[float, float] = (1.0, 1.0)


@component
class Offer:
    refusal: str = ""


@dataclass
class Notes:
    value: Any = 0


def outcome(system, mode, setup, between):
    """The error, the unit, the notes and the digest after two ticks."""
    with mock.patch.dict(os.environ, ECS_GAME_COMPILE=mode):
        world = World(seed=1)
        world[Notes] = Notes()
        world.spawn(Unit())
        setup(world)
        error = None
        try:
            world.add_system(system)
            world.tick()
            between(world)
            world.tick()
        except Exception as raised:
            error = f"{type(raised).__name__}: {raised}"
        return error, repr(world.get(1, Unit)), repr(world[Notes]), world.digest()


def nothing(world):
    pass


def same_as_plain(system, setup=nothing, between=nothing):
    expected = outcome(system, "never", setup, between)
    found = outcome(compiled(system), "always", setup, between)
    assert found == expected


def same_before_and_after_compiling(system, setup=nothing):
    """For the numeric exceptions, which hold alike in both phases."""
    expected = outcome(compiled(system), "never", setup, nothing)
    found = outcome(compiled(system), "always", setup, nothing)
    assert found == expected


def notes(make):
    return lambda world: world.__setitem__(Notes, Notes(make()))


def given(kind):
    return lambda world: world.__setitem__(kind, kind())


# Enums and text


def test_an_int_equals_an_int_enum_member():
    tiles = np.array([0, 1])

    def system(world):
        for _, unit in world.query(Unit):
            if tiles[1] == Tile.WATER:
                unit.x += 1

    same_as_plain(system)


def test_an_empty_flag_is_false():
    def system(world):
        for _, unit in world.query(Unit):
            if unit.status:
                unit.x += 1

    same_as_plain(system)


@pytest.mark.parametrize("wet", [np.random.default_rng(0).choice(["wet"]), Season.WET], ids=repr)
def test_text_of_a_subclass_equals_the_same_text(wet):
    def system(world):
        for _, unit in world.query(Unit):
            if world[Notes].value == "wet":
                unit.x += 1

    same_as_plain(system, notes(lambda: "dry"), notes(lambda: wet))


# Where two types meet, a value keeps its own.


def test_and_of_an_int_and_a_bool_can_be_a_bool():
    def system(world):
        for _, unit in world.query(Unit):
            unit.ok = unit.n and unit.x > 0

    same_as_plain(system)


def test_a_bool_stays_one_in_a_resource_that_held_an_int():
    def system(world):
        for _, unit in world.query(Unit):
            world[Notes].value = unit.x > 0

    same_as_plain(system)


def test_a_constant_list_equals_a_list():
    goal = [1, 2]

    def system(world):
        for _, unit in world.query(Unit):
            unit.ok = [unit.n, 2] == goal

    same_as_plain(system)


def test_a_new_component_is_checked_only_when_it_is_given():
    def system(world):
        for _, unit in world.query(Unit):
            new = Unit()
            new.n = unit.x * 3
            new.n = round(new.n)
            unit.n = new.n

    same_as_plain(system)


# Both phases of one @compiled function have the same numbers.


@dataclass
class Land:
    heights: np.ndarray = field(default_factory=lambda: np.array([10, 200], np.uint8))
    state: int = 12345

    def slope(self):
        return self.heights[0] - self.heights[1]

    def roll(self):
        self.state = (self.state * 6364136223846793005 + 1) % 2**32
        return self.state


@pytest.mark.filterwarnings("ignore:overflow")
def test_an_array_item_in_a_method_is_a_python_number_in_both_phases():
    def system(world):
        for _, unit in world.query(Unit):
            unit.n = int(world[Land].slope())

    same_before_and_after_compiling(system, given(Land))


def test_an_int_in_a_method_has_64_bits_in_both_phases():
    def system(world):
        for _, unit in world.query(Unit):
            unit.n = world[Land].roll()

    same_before_and_after_compiling(system, given(Land))


@pytest.mark.filterwarnings("ignore:overflow")
def test_the_sum_of_an_array_is_the_same_in_both_phases():
    stock = np.array([200, 200], np.uint8)

    def system(world):
        for _, unit in world.query(Unit):
            unit.n = sum(stock)

    same_before_and_after_compiling(system)


def test_a_numpy_constant_is_the_same_in_both_phases():
    gain = np.float32(0.1)

    def system(world):
        for _, unit in world.query(Unit):
            unit.x *= gain

    same_before_and_after_compiling(system)


# Python's order of evaluation


@compiled
def hit(unit):
    unit.n += 1
    return True


def test_any_of_a_list_works_out_the_whole_list():
    def system(world):
        for _, unit in world.query(Unit):
            unit.ok = any([hit(unit) for _ in range(3)])  # noqa: C419

    same_as_plain(system)


def test_a_case_that_does_not_match_binds_nothing():
    def system(world):
        for _, unit in world.query(Unit):
            found = 0
            match unit.n:
                case 7 as found:
                    pass
            unit.x = found

    same_as_plain(system)


def test_print_changes_the_list_that_it_pops():
    def system(world):
        for _, unit in world.query(Unit):
            stack = [1, 2]
            print(stack.pop())
            unit.n = len(stack)

    same_as_plain(system)


def test_raise_sees_a_variable_that_its_comprehension_also_names():
    def system(world):
        for entity, _ in world.query(Unit):
            raise ValueError(entity, [entity for entity in range(2)])  # noqa: C416

    same_as_plain(system)


# A resource is an object, not a copy.


def test_a_new_key_can_be_put_in_a_resources_dict():
    def system(world):
        for _, unit in world.query(Unit):
            world[Notes].value["seen"] = unit.n

    same_as_plain(system, notes(dict))


def test_code_that_never_runs_adds_no_key_to_a_defaultdict():
    def system(world):
        for _, unit in world.query(Unit):
            if unit.n > 99:
                world[Notes].value["big"] += 1

    same_as_plain(system, notes(lambda: collections.defaultdict(int)))


@dataclass
class Score:
    points: int = 0

    @functools.cached_property
    def first_seen(self):
        return self.points


@dataclass
class Capped:
    points: int = 0

    def __setattr__(self, name, value):
        object.__setattr__(self, name, min(value, 1))


def test_a_resources_setattr_acts_at_once():
    def system(world):
        for _, unit in world.query(Unit):
            world[Capped].points += 5
            unit.n = world[Capped].points

    same_as_plain(system, given(Capped))


def test_a_plain_interceptor_may_add_a_resource():
    def keep_score(world, offer):
        world[Score] = Score()

    def system(world):
        for _, unit in world.query(Unit):
            world.propose(Offer())
            unit.ok = Score in world

    same_as_plain(system, lambda world: world.intercept(Offer, keep_score))


# Constants that change, and constructors


def test_a_replaced_method_makes_new_code():
    @dataclass
    class Rules:
        def rate(self):
            return 1

    def doubled(self):
        return 2

    single = Rules.rate

    def setup(world):
        Rules.rate, world[Rules] = single, Rules()

    def system(world):
        for _, unit in world.query(Unit):
            unit.n += world[Rules].rate()

    same_as_plain(system, setup, lambda world: setattr(Rules, "rate", doubled))


def test_an_edit_inside_a_constant_tuple_makes_new_code():
    rates = ([1, 2], [3, 4])

    def system(world):
        for _, unit in world.query(Unit):
            low, _ = rates
            unit.n += low[0]

    def set_rate(number):
        return lambda world: rates[0].__setitem__(0, number)

    same_as_plain(system, set_rate(1), set_rate(5))


@component
class Doubled:
    level: int = 1

    def __init__(self, level=1):
        self.level = 2 * level


@component
class Scaled:
    scale: InitVar[int] = 1
    level: int = 1


@pytest.mark.parametrize("kind", [Doubled, Scaled])
def test_a_component_is_made_by_its_own_init(kind):
    def system(world):
        for _, unit in world.query(Unit):
            unit.n = kind(unit.n + 5).level

    same_as_plain(system)


# Edges of the built-in functions.


def test_a_range_up_to_maxsize_with_a_step_is_not_empty():
    def system(world):
        for _, unit in world.query(Unit):
            for number in range(0, sys.maxsize, 2):
                unit.n = number
                if number > 5:
                    break

    same_as_plain(system)


def test_nan_is_in_a_list_that_holds_it():
    def system(world):
        for _, unit in world.query(Unit):
            odd = unit.x * math.nan
            unit.ok = odd in [odd]

    same_as_plain(system)


def test_a_bool_is_no_entity():
    def system(world):
        for _, unit in world.query(Unit):
            unit.ok = world.has(unit.ok, Unit)

    same_as_plain(system)


# Hangs. Each runs in a process of its own, with limits in processor time.


SCRIPT = """\
import signal
from ecs_game import World, compiled, component
import llvmlite.binding
@component
class Unit:
    x: float = 0.0
TABLE = [float(number) for number in range(10_000)]
@compiled
def system(world):
{body}
world = World()
world.spawn_many(1000, Unit())
signal.setitimer(signal.ITIMER_PROF, 4)  # It ends the process.
world.add_system(system)
if {interrupted}:
    signal.signal(signal.SIGVTALRM, signal.default_int_handler)  # As Ctrl-C is handled.
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.7)
try:
    world.tick()
except KeyboardInterrupt:
    pass
print("ended")
"""


def run_script(folder, text):
    (path := folder / "script.py").write_text(text)
    environment = {**os.environ, "ECS_GAME_COMPILE": "always"}
    command = [sys.executable, str(path)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def ends_in_time(folder, body, interrupted=False):
    body = textwrap.indent(textwrap.dedent(body), "    ")
    done = run_script(folder, SCRIPT.format(body=body, interrupted=interrupted))
    assert (done.returncode, done.stdout, done.stderr) == (0, "ended\n", "")


posix = pytest.mark.skipif(os.name != "posix", reason="it needs setitimer or setrlimit")


@posix
def test_ctrl_c_stops_an_endless_loop_around_short_loops(tmp_path):
    body = """
    while True:
        for _, one in world.query(Unit):
            for _, other in world.query(Unit):
                one.x = (one.x + other.x + 1) % 7
    """
    ends_in_time(tmp_path, body, interrupted=True)


@posix
def test_a_constant_table_of_10000_numbers_compiles_soon(tmp_path):
    body = """
    for entity, unit in world.query(Unit):
        unit.x = TABLE[entity]
    """
    ends_in_time(tmp_path, body)


# Threads, and the cache.


RULES = """\
from ecs_game import compiled, component
@component
class Unit:
    n: int = 1
    def grow(self):
        self.n += 1
@compiled
def system(world):
    for _, unit in world.query(Unit):
        unit.grow()
"""


THREADS = """\
import os, runpy, threading, time
from ecs_game import World
os.environ["ECS_GAME_COMPILE"] = "auto"
def play(rules):
    world = World()
    world.spawn(rules["Unit"]())
    start.wait()
    world.add_system(rules["system"])
    world.tick()
start = threading.Barrier(4)
for attempt in range(4):  # The first only does the imports.
    if attempt:  # It is a race, so have the threads take turns at each call into C.
        threading.setprofile(lambda _, what, called: what == "c_call" and time.sleep(1e-6))
    rules = runpy.run_path(os.path.join(os.path.dirname(__file__), "rules.py"))
    threads = [threading.Thread(target=play, args=[rules]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
"""


def test_worlds_that_start_on_several_threads_print_no_traceback(tmp_path):
    (tmp_path / "rules.py").write_text(RULES)
    assert run_script(tmp_path, THREADS).stderr == ""


FULL_DISK = """\
import resource, signal, sys
from ecs_game import World, compiled
@compiled
def system(world):
    for entity in world:
        world.despawn(entity)
world = World()
world.add_system(system)
sys.pycache_prefix, sys.dont_write_bytecode = None, True
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
world.tick()
"""


@posix
def test_a_cache_file_that_cannot_be_written_leaves_nothing_behind(tmp_path):
    assert run_script(tmp_path, FULL_DISK).returncode == 0
    assert [each.name for each in tmp_path.glob("__pycache__/tmp*")] == []
