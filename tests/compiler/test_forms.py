"""Every row of the table of fast forms gives what the general path does, on awkward values."""

import copy
import functools
import itertools
import warnings

import numpy as np
import pytest

from ecs_game import compiled
from ecs_game.core.compiler.builtins import table
from ecs_game.core.compiler.calling import compiling
from ecs_game.core.compiler.calling.variants import Variant, type_met
from ecs_game.core.compiler.program import Caller
from tests.compiler.cases import GROUPS, SORTS
from tests.compiler.forms import meadow
from tests.compiler.props import Blow
from tests.compiler.writing import module_of

HEAD = """\
import bisect, heapq, itertools, math, operator as op
import numpy as np
from ecs_game.core.compiler import lanes, marks, semantics
from tests.compiler.cases import *
from tests.compiler.forms import *
from tests.compiler.props import Blow
"""
PAIRS = [(name, pair) for name, group in GROUPS.items() for pair in group.sorts.split("; ")]


def expressions_of(group):
    return [
        each for line in group.expressions.strip().splitlines() for each in line.strip().split("; ")
    ]


def batch_of(group, sorts, folder):
    """One function that gives any of the expressions, as text. Text tells 1 from 1.0."""
    helpers, ways = "", ""
    for index, each in enumerate(expressions_of(group)):
        if group.is_plain:
            helpers += f"def helper_{index}(a, b): return ({each},)\n"
            each = f"helper_{index}(a, b)"
        ways += f"    if which == {index}: return repr(({each},))\n"
    text = f"{HEAD}{helpers}def batch(world, which, a, b):\n{ways}"
    batch = compiled(module_of(folder / "batch.py", text).batch)
    # One program is to take every value of a sort, as it would once it had met them all.
    for place, sort in enumerate(sorts.split(), 2):
        for value in SORTS[sort][1:] if sort in ("mixed", "odd", "texts") else ():
            batch.__compiled__.system.lessons.see((None, "argument", place), type_met(value))
    return batch


def soften(world, blow):
    blow.force /= 2
    return blow.force > 1


def in_a_tick(work):
    """Changes are queued only while a system runs."""
    world = meadow()
    world.intercept(Blow, soften)
    world.add_system(work)
    world.tick()
    return world


def copied(value):
    if isinstance(value, np.ndarray) and not value.flags.writeable:
        return value
    if isinstance(value, np.ndarray) and value.base is not None:
        base = value.base.copy()
        offset = value.ctypes.data - value.base.ctypes.data if value.size else 0
        return np.ndarray(value.shape, value.dtype, base, offset, value.strides)
    # Two nans are two objects. Machine code cannot tell whether they are one.
    return value * 1 if type(value) is float else copy.deepcopy(value)


def results(batch, count, values, mode, patch):
    found = []

    def work(world):
        for pair, which in itertools.product(values, range(count)):
            given = list(map(copied, pair))
            try:
                result = batch(world, which, *given)
            except Exception as error:
                result = repr(error)
            found.append((result, [e.tolist() if isinstance(e, np.ndarray) else e for e in given]))

    patch.setenv("ECS_GAME_COMPILE", mode)
    with warnings.catch_warnings(action="error"):
        return found, in_a_tick(work).digest()


def _in_words(value):
    """A nan's place in a set goes by its address, in Python too."""
    if type(value) is set and any(each != each for each in value):
        return str(sorted(map(repr, value)))
    if type(value) in (list, tuple):
        return f"{type(value).__name__}({', '.join(map(_in_words, value))})"
    return repr(value)


@pytest.mark.parametrize(("name", "sorts"), PAIRS)
def test_a_fast_form_agrees_with_python(tmp_path, monkeypatch, name, sorts):
    # Or a form whose guard fails a few times would not be tried on the remaining values.
    monkeypatch.setattr(Variant, "learn", lambda *_: None)
    expressions, batch = expressions_of(GROUPS[name]), batch_of(GROUPS[name], sorts, tmp_path)
    values = list(itertools.product(*[SORTS[each] for each in sorts.split()]))
    (right, digest), (found, fast_digest) = (
        results(batch, len(expressions), values, mode, monkeypatch) for mode in ("never", "always")
    )
    cases = itertools.product(values, expressions)
    wrong = {
        expression: f"{pair}: {one}, not {other}"
        for (pair, expression), one, other in zip(cases, found, right, strict=True)
        if _in_words(one) != _in_words(other)
    }
    if wrong:
        pytest.fail("\n".join(f"{k} of {v}" for k, v in wrong.items()))
    assert digest == fast_digest
    assert batch.__compiled__.system.programs


def test_the_cases_take_every_row(tmp_path, monkeypatch):
    untaken = {}

    def watched(row):
        @functools.wraps(row.lower)
        def lower(*arguments, **named):
            if made := row.lower(*arguments, **named):
                untaken.pop(row, None)
            return made

        return row._replace(lower=lower)

    for function, rows in table.FORMS.items():
        untaken |= {row: f"{row.lower.__module__}.{row.lower.__name__}" for row in rows}
        monkeypatch.setitem(table.FORMS, function, list(map(watched, rows)))
    # That one always raises, and so gives nothing.
    untaken = {key: name for key, name in untaken.items() if not name.endswith("no_item")}
    world = in_a_tick(lambda world: None)
    for index, (name, sorts) in enumerate(PAIRS):
        if sorts in ("odd odd", "texts texts"):
            continue  # These are slow to specialise, and mostly Python's.
        (folder := tmp_path / str(index)).mkdir()
        variant = batch_of(GROUPS[name], sorts, folder).__compiled__.system
        examples = [SORTS[each][0] for each in sorts.split()]
        caller = Caller(world, world._state, world._setup, (world, 0, *examples))
        compiling.program_for(variant, caller)
    assert not untaken, f"no case takes {sorted(untaken.values())}"
