import hashlib
import itertools
import math
import os
import subprocess
import sys

import numpy as np
import pytest

from ecs_game import maths

COUNT = 4000
SPECIAL = [0.0, 5e-324, 1e-200, 0.5, 1.0, 2.0, 3.0, 2.0**53, 1e200, 1.7e308, math.inf]
SPECIAL += [-each for each in SPECIAL] + [math.nan]


def between(low, high):
    return lambda rng: low + (high - low) * rng.random(COUNT)


def sized(least, most, signs=(-1, 1)):
    """Spread evenly over the powers of two."""
    return lambda rng: np.ldexp(
        (1 + rng.random(COUNT)) * rng.choice(signs, COUNT), rng.integers(least, most, COUNT)
    )


def near_quarter_turns(rng):
    return rng.integers(1, 60_000_000, COUNT) * (math.pi / 2)


ANGLES = [between(-7, 7), between(-1e8, 1e8), sized(-60, 40), sized(0, 1023), near_quarter_turns]
CASES = [
    *((name, 1, [angles]) for name in ("sin", "cos") for angles in ANGLES),
    ("exp", 1, [between(-745, 709.7)]),
    ("exp", 1, [sized(-60, 3)]),
    ("log", 1, [sized(-1074, 1023, [1])]),
    ("log", 1, [between(0.7, 1.6)]),
    ("atan2", 2, [between(-1, 1)] * 2),
    ("atan2", 2, [sized(-1070, 1020)] * 2),
    ("hypot", 1, [between(-9, 9)] * 2),
    ("hypot", 1, [sized(-1070, 1020)] * 2),
    ("power", 1, [between(0, 100), between(-20, 20)]),
    ("power", 1, [between(0.9, 1.1), between(-6000, 6000)]),
    ("power", 1, [sized(-1000, 1000, [1]), between(-1, 1)]),
]


def arguments(makers):
    rng = np.random.default_rng(1)
    return [make(rng) for make in makers]


def one_by_one(function, columns):
    return np.array(list(map(function, *(column.tolist() for column in columns))))


@pytest.mark.parametrize(("name", "places", "makers"), CASES)
def test_it_is_within_a_last_place_or_two_of_math(name, places, makers):
    columns = arguments(makers)
    expected = one_by_one(math.pow if name == "power" else getattr(math, name), columns)
    error = abs(getattr(maths, name)(*columns) - expected) / np.spacing(abs(expected))
    assert error.max() <= places


@pytest.mark.parametrize(("name", "places", "makers"), CASES)
def test_numbers_and_arrays_give_the_same_bits(name, places, makers):
    columns, function = [column[:300] for column in arguments(makers)], getattr(maths, name)
    assert one_by_one(function, columns).tobytes() == function(*columns).tobytes()


@pytest.mark.filterwarnings("error", "ignore:overflow")
@pytest.mark.parametrize("name", ["sin", "cos", "exp", "log", "atan2", "hypot", "power"])
def test_zeros_infinities_and_nan_go_as_in_numpy(name):
    reference, function = getattr(np, name), getattr(maths, name)
    columns = np.array(list(itertools.product(SPECIAL, repeat=reference.nin))).T.copy()
    with np.errstate(all="ignore"):
        expected = reference(*columns)
    found = function(*columns)
    # Windows gives the least float for atan2(5e-324, 2), where 0 is nearer.
    np.testing.assert_allclose(found, expected, rtol=5e-16, atol=5e-324 * (os.name == "nt"))
    assert (np.signbit(found) == np.signbit(expected))[~np.isnan(expected)].all()
    assert one_by_one(function, columns).tobytes() == found.tobytes()


def test_results_that_a_float_can_hold_are_exact():
    for base, exponent in itertools.product(range(-12, 13), range(13)):
        assert maths.power(base, exponent) == base**exponent
    assert [maths.power(n * n, 0.5) for n in range(300)] == list(range(300))
    assert (maths.exp(0), maths.log(1), maths.cos(0), maths.hypot(3, 4)) == (1, 0, 1, 5)
    assert [maths.atan2(1, 1), maths.atan2(0, -1)] == [math.pi / 4, math.pi]


def test_any_array_of_numbers_is_worked_in_64_bits_and_keeps_its_shape():
    grid = np.array([[1, 2], [3, 10**9]])
    expected = [[maths.sin(each) for each in row] for row in grid.tolist()]
    assert maths.sin(grid).tolist() == maths.sin(grid.astype(np.float32)).tolist() == expected
    assert maths.sin(grid.T).T.tolist() == expected
    assert maths.power(2, grid[0]).tolist() == maths.hypot(grid[0] * 2, 0).tolist() == [2, 4]
    assert maths.sin(np.array(1e9)) == maths.sin(np.float32(1e9)) == expected[1][1]
    assert maths.exp(np.zeros(0)).shape == (0,)


def test_normal_draws_follow_the_bell_curve():
    draws = np.sort(maths.normal(np.random.default_rng(1), 3, 2, size=20_000))
    shares = [(1 + math.erf((draw - 3) / (2 * math.sqrt(2)))) / 2 for draw in draws]
    # Kolmogorov's bound, which a true sample passes 99 times in 100.
    assert abs(np.linspace(0, 1, len(draws)) - shares).max() < 1.63 / math.sqrt(len(draws))


def test_an_array_of_draws_holds_what_single_draws_give():
    rng = np.random.default_rng(2)
    singles = [maths.normal(rng, 1, 5) for _ in range(6)]
    assert maths.normal(np.random.default_rng(2), 1, 5, (2, 3)).ravel().tolist() == singles
    assert maths.normal(np.random.default_rng(2), np.ones(6), 5).tolist() == singles


@pytest.mark.parametrize("deviation", [-1, np.array([1, -1])])
def test_a_negative_deviation_is_refused(deviation):
    with pytest.raises(ValueError, match="must be 0 or more"):
        maths.normal(np.random.default_rng(), 0, deviation)


def test_the_bits_are_these_on_every_machine():
    results = [getattr(maths, name)(*arguments(makers)) for name, _, makers in CASES]
    results.append(maths.normal(np.random.default_rng(1), size=COUNT))
    assert hashlib.sha256(np.array(results, "<f8").tobytes()).hexdigest()[:16] == "58f3c9f638bfd862"


def test_it_needs_no_compiler():
    code = "import sys; from ecs_game import maths; maths.sin(1); print('llvmlite' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
