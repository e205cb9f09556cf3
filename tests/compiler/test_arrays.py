"""Functions of arrays call each other, and what is kept on disk is never stale."""

import importlib.util
import itertools
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from ecs_game import compiled
from ecs_game.core.compiler.calling.compiling import optimise, program_for
from ecs_game.core.compiler.calling.variants import Variant
from ecs_game.core.compiler.llvm import machine_code
from ecs_game.core.compiler.program import Caller
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.rules import compiled_when_busy

TUNING = """
from enum import IntEnum
import numpy as np
from ecs_game import compiled

BITE, SCALE, TABLE = 1, 10, np.array([100])

class Size(IntEnum):
    LARGE = 1000

@compiled
def bonus(extra=10_000):
    return extra + 100_000
"""
LOOPS = """
import tuning
from ecs_game import compiled
from tuning import BITE, TABLE, Size

@compiled
def total(n):
    for _ in range(1):
        return n + BITE + tuning.SCALE + TABLE[0] + Size.LARGE.value + tuning.bonus()
"""
TOTAL = 111_111


@pytest.fixture(autouse=True)
def always(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    monkeypatch.delenv("PYTHONPYCACHEPREFIX", raising=False)
    monkeypatch.setattr(sys, "pycache_prefix", None)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import both files afresh, as a new process would."""

    def imported(name, text, file):
        (path := tmp_path / file).write_text(text)
        module = importlib.util.module_from_spec(importlib.util.spec_from_file_location(name, path))
        monkeypatch.setitem(sys.modules, name, module)
        exec(compile(text, path, "exec"), vars(module))
        return module

    def start(tuning=TUNING, name="loops"):
        tuning = imported("tuning", tuning, "tuning.py")
        return SimpleNamespace(tuning=tuning, total=imported(name, LOOPS, "loops.py").total)

    return start


def result_and_wait(function):
    machine_code.shared()
    with (
        mock.patch.object(machine_code, "_LOADED", {}),
        mock.patch.object(machine_code, "_compile", wraps=machine_code._compile) as compiling,
    ):
        return function(0), compiling.called


def test_the_second_start_does_not_compile(start):
    assert result_and_wait(start().total) == (TOTAL, True)
    assert result_and_wait(start().total) == (TOTAL, False)


def test_an_edit_to_anything_that_it_refers_to_is_seen(start):
    start().total(0)
    for old in "1,", "10,", "100]", "1000\n", "10_000", "100_000":
        change = int(old.strip(",]\n"))
        assert start(TUNING.replace(old, "2" + old[1:])).total(0) == TOTAL + change


def test_a_constant_set_while_running_does_not_reach_later_starts(start):
    tuning = TUNING.replace("extra + 100_000", "extra + 10_000 * SCALE")
    first = start(tuning)
    first.tuning.bonus()
    first.tuning.SCALE = 20
    first.total(0)
    assert start(tuning).total(0) == TOTAL
    assert start(tuning.replace("1, 10,", "1, 20,")).total(0) == TOTAL + 100_010


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:900] + data[:899:-1]])
def test_a_damaged_file_is_compiled_again_and_mended(start, tmp_path, damage):
    result_and_wait(start().total)
    for file in tmp_path.rglob("*.compiled"):
        file.write_bytes(damage(file.read_bytes()))
    assert result_and_wait(start().total) == (TOTAL, True)
    assert result_and_wait(start().total) == (TOTAL, False)


def test_a_file_that_comes_under_another_module_name_still_runs(start):
    start(name="before_the_move").total(0)
    del sys.modules["before_the_move"]
    assert start(name="after_the_move").total(0) == TOTAL


def test_two_processes_may_compile_at_once(start, tmp_path):
    start()
    command = [sys.executable, "-c", "import loops; print(loops.total(0))"]
    both = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(each.communicate()[0]) for each in both] == [TOTAL, TOTAL]
    assert result_and_wait(start().total) == (TOTAL, False)


@pytest.mark.filterwarnings("ignore:.*source cannot be read")
def test_a_notebook_cell_may_be_run_again_with_another_body():
    names = {"compiled": compiled}
    for step in 1, 2:
        exec(f"@compiled\ndef inner(n): return n + {step}", names)
        exec("@compiled\ndef outer(n): return inner(n) + outer(n - 1) if n else 0", names)
        assert names["outer"](2) == 3 + 2 * step


def test_closures_of_one_function_keep_their_own_values():
    def adder(step):
        return compiled(lambda n: n + step)

    assert [adder(step)(0) for step in (1, 2, 1, 2)] == [1, 2, 1, 2]


def test_the_older_name_gives_pythons_own_powers():
    def cubes(values):
        return np.array([value**3 for value in values])

    values = np.random.default_rng(0).random(200)
    assert compiled_when_busy(cubes)(values).tolist() == [each**3 for each in values.tolist()]


@pytest.mark.parametrize("mode", ["never", "always"])
def test_a_function_of_arrays_divides_by_zero_and_wraps_uint64_as_numpy_does(mode, monkeypatch):
    @compiled
    def mix(values, state):
        for index in range(len(values)):
            values[index] = (index - 1) / values[index]
            state[0] ^= state[0] << np.uint64(31)

    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    mix(values := np.zeros(3), state := np.array([2**40 + 1], np.uint64))
    expected = 2**40 + 1
    for _ in range(3):
        expected ^= (expected << 31) % 2**64
    assert (str(values.tolist()), state.item()) == ("[-inf, nan, inf]", expected)


@pytest.mark.parametrize(("mode", "is_compiled"), [("auto", [False, True]), ("never", [False] * 2)])
def test_it_is_compiled_once_it_has_had_enough_items(mode, is_compiled, monkeypatch):
    @compiled
    def count(totals, items):
        for item in items:
            totals[item] += 1

    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    totals, found = np.zeros(2, np.int64), []
    for size in 10, 100_000:
        count(totals, np.arange(size) % 2)
        found.append(any(each.programs for each in count.__compiled__.variants.values()))
    assert (totals.tolist(), found) == ([50_005] * 2, is_compiled)


def blur(source, target, first, last, shift):
    carried = 0.5
    for index in range(first, last):
        if source[index] > 0.9:
            carried += 1 / (source[index] - 2)
        target[index + shift] = source[index - 1] + source[last - index] * carried
    return carried


def scale(source, target, first, last, shift):
    for index in range(first, last):
        target[index] += source[index + shift] * 0.3


@pytest.mark.parametrize("function", [blur, scale])
def test_a_loop_without_its_range_checks_does_what_it_would_with_them(function, monkeypatch):
    def outcome(function, is_aliased, *numbers):
        source = np.random.default_rng(0).random(40_000 if numbers[1] > 100 else 60)
        source[50] = 2
        target = source if is_aliased else np.zeros(len(source))
        try:
            with np.errstate(all="ignore"):
                result = float(function(source, target, *numbers) or 0)
        except IndexError as error:
            result = str(error)
        return result, target.tobytes()

    monkeypatch.setattr(Variant, "learn", lambda *_: None)
    fast = compiled(function)
    for given in itertools.product(
        [False, True], [-20, 0, 1], [-1, 9, 59, 70], [-30, -1, 0, 1, 30]
    ):
        assert outcome(fast, *given) == outcome(function, *given), given
    assert outcome(fast, True, 1, 39_000, 1) == outcome(function, True, 1, 39_000, 1)
    caller = Caller(None, None, None, (np.zeros(1), np.zeros(1), 0, 0, 0))
    program = program_for(fast.__compiled__.variants[Dialect.ARRAYS], caller)
    optimise(program)
    assert program.functions[0].wants_vectors
