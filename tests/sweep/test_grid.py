import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from ecs_game import InputError
from ecs_game.components import Edge
from ecs_game.scenes import parse_value
from ecs_game.sweep.planning.grid import Axis, Grid
from ecs_game.sweep.planning.values import spelt


@pytest.mark.parametrize(
    ("given", "texts"),
    [
        ("0.1:0.5:0.1", "0.1 0.2 0.3 0.4 0.5"),
        ("10:20:5", "10 15 20"),
        ("10:21:5", "10 15 20"),
        ("10:20:30", "10"),
        ("1:-1:-1", "1 0 -1"),
        ("-0.3:0.3:.3", "-0.3 0.0 0.3"),
        ("1e-3:3e-3:1e-3", "0.001 0.002 0.003"),
        ("3:3:1", "3"),
        ("2, 1.5,true,knight", "2 1.5 true knight"),
        (np.arange(2), "0 1"),
        ([Edge.WRAP, None], "wrap none"),
        ({"b", "c", "a"}, "a b c"),
    ],
)
def test_values_are_read_exactly(given, texts):
    assert Axis("key", given).texts == texts.split()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("1:5", "START:STOP:STEP"),
        ("1:5:0", "never lead"),
        ("5:1:1", "never lead"),
        ("0:1e999:1e998", "too large"),
        ("0:1:1e-300", "more than 100,000"),
        (itertools.count(), "more than 100,000"),
        ("", "missing"),
        ("1,,2", "missing"),
        ("1,2,", "missing"),
        ("1,2,1.0", "given twice"),
        ([], "no values"),
        (3, "list of values"),
        ([object()], "cannot be a sweep's setting"),
    ],
)
def test_bad_values_are_refused_with_their_key(given, cause):
    with pytest.raises(InputError, match=f"cannot vary speed: .*{cause}"):
        Axis("speed", given)


def test_a_grid_is_every_combination_and_finds_each_again():
    grid = Grid({"a": [1, 2], "b": "x,y,z", "c": "[1,2],[3,4]"})
    found = [tuple(grid.settings(n).values()) for n in range(len(grid))]
    assert found == list(itertools.product([1, 2], "xyz", [[1, 2], [3, 4]]))
    assert [grid.number_of(grid.texts(n)) for n in range(12)] == list(range(12))


def test_a_vast_grid_is_refused_without_being_built():
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="1,000,000,000,000,000,000,000 settings"):
            Grid(dict.fromkeys("abcdefg", range(1000)))
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()


texts = st.text(st.sampled_from(list("a1 .,;=+-@#'\"\\[]{}\n\t\x1b\u00e9\U000e0001")), max_size=6)
atoms = st.integers(-9, 9) | st.floats(allow_nan=False) | st.booleans() | texts
words = st.sampled_from(["true", "True", "inf", "nan", "a "])


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(words | st.recursive(atoms, lambda x: st.lists(x) | st.dictionaries(texts, x), max_leaves=4))
def test_a_cell_is_read_by_set_as_the_value_it_was_made_from(value):
    text = spelt(value)
    assert repr(parse_value(text)) == repr(value)
    assert text.isprintable() and ";" not in text
    assert text[0] not in "=+-@" or isinstance(value, int | float)
