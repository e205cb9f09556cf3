"""A program is taken from disk only where compiling would give the same one."""

import enum
import gc
import importlib.util
import subprocess
import sys
import traceback
import types
import weakref

import pytest

HEAD = """\
import collections.abc, dataclasses, enum, math, typing
import numpy as np
from ecs_game import Convert, Limits, World, compiled, component

@component
class Tank:
    level: float = 0.0
"""
TAIL = """
@compiled
def fill(world):
    for _, tank in world.query(Tank):
        {}

def play():
    world = World()
    tank = world.spawn(Tank())
    world.add_system(fill)
    globals().get("prepare", id)(world)
    world.tick()
    return world.get(tank, Tank).level
"""


@pytest.fixture(autouse=True)
def beside_the_source(monkeypatch):
    monkeypatch.setattr(sys, "pycache_prefix", None)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Run a file afresh, as a new process would. No text of it tells what `N` is."""

    def start(setting, line, n, mode="always"):
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        (path := tmp_path / "tanks.py").write_text(text := HEAD + setting + TAIL.format(line))
        spec = importlib.util.spec_from_file_location("tanks", path)
        monkeypatch.setitem(sys.modules, "tanks", module := importlib.util.module_from_spec(spec))
        module.N = n
        exec(compile(text, path, "exec"), vars(module))
        try:
            result = module.play()
        except Exception as error:
            lines = [
                f.lineno for f in traceback.extract_tb(error.__traceback__) if f.name == "fill"
            ]
            result = repr(error), lines
        return result, [each.is_recalled for each in module.fill.__compiled__.system.programs]

    return start


DIFFERENCES = {
    "a number": ("RATE = 1.5 * N", "tank.level = RATE"),
    "the sign of a zero": ("ZERO = [0.0, -0.0][N - 1]", "tank.level = math.copysign(1, ZERO)"),
    "an item of a tuple": ("RATES = (1, (2, N))", "tank.level = RATES[1][1]"),
    "an item of a frozenset": ("SOME = (frozenset({'a', N}),)", "tank.level = int(1 in SOME[0])"),
    "a cell": ("def by(n): return lambda: n\nrate = by(N)", "tank.level = rate()"),
    "a default": ("def rate(n=N): return n", "tank.level = rate()"),
    "a keyword's default": ("def rate(*, n=N): return n", "tank.level = rate()"),
    "which helper": ("def a(): return 1\ndef b(): return 2\nf = [a, b][N - 1]", "tank.level = f()"),
    "which built-in": ("f = [math.floor, math.ceil][N - 1]", "tank.level = f(tank.level + 0.5)"),
    "which ufunc": ("f = [np.floor, np.ceil][N - 1]", "tank.level = f(tank.level + 0.5)"),
    "whether a helper is compiled": (
        "def big(x): return x * 2**62 * 2 // 2**62\nif N == 2: big = compiled(big)",
        "tank.level = big(len(world))",
    ),
    "a member's value": ("class Mood(enum.Enum): CALM = N", "tank.level = Mood.CALM.value"),
    "the members": ("Mood = enum.Enum('Mood', ['A', 'B'][:N])", "for _ in Mood: tank.level += 1"),
    "a field's default": (
        "@dataclasses.dataclass\nclass Dose: size: int = N",
        "tank.level = Dose().size",
    ),
    "a field's factory": (
        "@dataclasses.dataclass\n"
        "class Dose: size: object = dataclasses.field(default_factory=[int, bool][N - 1])",
        "tank.level = int(Dose().size is False)",
    ),
    "whether it is frozen": (
        "@dataclasses.dataclass(frozen=N == 2)\nclass Dose: size: int = 0",
        "dose = Dose(); dose.size = 3; tank.level = dose.size",
    ),
    "a named tuple's order": (
        "Pair = collections.namedtuple('Pair', ['a b', 'b a'][N - 1])",
        "tank.level = Pair(1, 2).a",
    ),
    "a limit": (
        "@component\nclass Tank: level: typing.Annotated[float, Limits(at_most=5 / N)] = 0.0",
        "tank.level += 4",
    ),
    "a column's type": (
        "@component\nclass Tank: level: [float, int][N - 1] = 0",
        "tank.level += 0.5",
    ),
    "what a class requires": (
        "@component(requires=[Tank][: N - 1])\nclass Lid: pass",
        "world.spawn(Lid())\ndef prepare(world): world.add_system(count)\n"
        "def count(world): world.get(1, Tank).level = world.count(Tank)",
    ),
    "a base class": (
        "class Base: pass\n@dataclasses.dataclass\nclass Dose(*[Base][: N - 1]): pass",
        "tank.level = int(isinstance(Dose(), Base))",
    ),
    "a special method": (
        "class Rule:\n    if N == 2: __bool__ = lambda self: False\nRULE = Rule()",
        "tank.level = 1 if RULE else 2",
    ),
    "how a resource is written to": (
        "@dataclasses.dataclass\nclass Rate:\n    n: int = 0\n"
        "    if N == 2: __setattr__ = lambda self, k, v: vars(self).update({k: 2 * v})\n"
        "def prepare(world): world[Rate] = Rate()",
        "world[Rate].n = 3; tank.level = world[Rate].n",
    ),
    "the type of a resource's field": (
        "@dataclasses.dataclass\nclass Rate: n: object\n"
        "def prepare(world): world[Rate] = Rate([3, 3.5][N - 1])",
        "tank.level = world[Rate].n",
    ),
    "whether two names are one class": (
        "def kind(): return type('Kind', (), {})\nA = kind(); B = [A, kind()][N - 1]",
        "tank.level = int(A is B)",
    ),
    "an interceptor": (
        "@component\nclass Pour:\n    size: int = 0\n    refusal: str = ''\n"
        "@compiled\ndef add(world, pour): pour.size += 1\n"
        "@compiled\ndef take(world, pour): pour.size -= 1\n"
        "def prepare(world): world.intercept(Pour, [add, take][N - 1], name='valve')",
        "tank.level = world.propose(Pour()).size",
    ),
}


@pytest.mark.parametrize(("setting", "line"), DIFFERENCES.values(), ids=DIFFERENCES)
def test_a_difference_that_no_source_shows_is_seen(start, setting, line):
    right = [start(setting, line, n, "never")[0] for n in (1, 2)]
    assert right[0] != right[1]
    assert start(setting, line, 1) == (right[0], [False])
    assert start(setting, line, 2) == (right[1], [False])
    assert start(setting, line, 1) == (right[0], [True])


UNCHECKABLE = {
    "what a Convert reads": (
        "@component\nclass Tank: level: typing.Annotated[str, Convert(lambda t: t * N)] = ''",
        "tank.level = 'a'",
    ),
    "what an item's Convert reads": (
        "@component\n"
        "class Tank: level: tuple[typing.Annotated[int, Convert(lambda n: n * N)], ...] = ()",
        "tank.level = (1, 2)",
    ),
    "what an enum makes of a stranger": (
        "class Mood(enum.Enum):\n    A, B = 1, 2\n"
        "    _missing_ = classmethod(lambda kind, value: kind(N))\n"
        "@component\nclass Tank: level: Mood = Mood.A",
        "tank.level = 'other'",
    ),
    "the order of a set that is joined": (
        "SOME = (frozenset('abc'),)",
        "tank.level = int(''.join(SOME[0]) == 'abc')",
    ),
    "the order of a set that becomes a tuple": (
        "SOME = (frozenset([[0, 8], [8, 0]][N - 1]),)\n"
        "@component\nclass Tank: level: tuple[int, ...] = ()",
        "tank.level = SOME[0]",
    ),
    "who has registered a class": (
        "@dataclasses.dataclass\nclass Dose: pass\n"
        "if N == 2: collections.abc.Sequence.register(Dose)",
        "tank.level = int(isinstance(Dose(), collections.abc.Sequence))",
    ),
    "a slow line": ("ITEMS = [N]", "tank.level = max(map(np.cbrt, ITEMS))"),
}


@pytest.mark.parametrize(("setting", "line"), UNCHECKABLE.values(), ids=UNCHECKABLE)
def test_a_program_that_cannot_be_checked_is_made_each_time(start, setting, line):
    for n in 1, 1, 2:
        right = repr((start(setting, line, n, "never")[0], [False]))
        assert repr(start(setting, line, n)) == right


def test_an_edit_is_seen_in_a_module_named_as_one_of_pythons(start, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wave", wave := types.ModuleType("wave"))
    wave.__file__ = str(tmp_path / "wave.py")
    for n, is_recalled in (1, False), (2, False), (2, True):
        wave.Size = enum.Enum("Size", {"BIG": n}, module="wave")
        assert start("from wave import Size", "tank.level = Size.BIG.value", 1) == (
            n,
            [is_recalled],
        )


def test_a_recalled_program_does_not_keep_what_a_class_once_had(start):
    setting = (
        "@dataclasses.dataclass\nclass Game: n: int = 3\n"
        "def prepare(world): world[Game], Game.current = Game(), world"
    )
    for is_recalled in False, True:
        assert start(setting, "tank.level = world[Game].n", 1) == (3, [is_recalled])
        game = sys.modules["tanks"].Game
        world, game.current = weakref.ref(game.current), None
        gc.collect()
        assert world() is None


def test_a_recalled_program_raises_from_the_right_line_through_its_helpers(start):
    setting = "def share(x):\n    parts = [x, x]\n    return sum(1 / each for each in parts)\n"
    line = "tank.level = share(tank.level)"
    right = start(setting, line, 1, "never")[0]
    assert right[0].startswith("ZeroDivisionError")
    assert [start(setting, line, 1) for _ in range(2)] == [(right, [False]), (right, [True])]


def test_a_recalled_program_learns_from_its_first_wrong_guess(start):
    setting = (
        "ITEMS = [1]\n"
        "def prepare(world):\n"
        "    world.tick()\n"
        "    ITEMS[0] = [1, 0.5][N - 1]\n"
        "    world.tick(2)\n"
        "    assert not fill.__compiled__.system.lessons.failures\n"
        "    world.tick(7)\n"
    )
    line = "tank.level += ITEMS[0]"
    assert start(setting, line, 1) == (11, [False])
    assert start(setting, line, 1) == (11, [True])
    assert start(setting, line, 2) == (6, [False])


SCENES = """
import sys
from ecs_game import load_scene
for name in "castle", "wolves", "flocking":
    world = load_scene(name)
    world.tick(2)
    print(world.digest())
print("ecs_game.core.compiler.frontend.specialising" in sys.modules)
"""


def test_a_second_start_of_the_demos_needs_no_front_end(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    first, second = (subprocess.check_output([sys.executable, "-c", SCENES]).split() for _ in "12")
    assert second == [*first[:-1], b"False"]
