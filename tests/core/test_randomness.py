"""`world.rng` scales NumPy's standard draws by itself, so that every CPU rounds them alike."""

import platform
import sys

import numpy as np
import pytest

from ecs_game import World

ARGUMENTS = [
    (),
    (10, 40),
    (np.float64(0.1), np.int64(7)),
    (0.1, 0.7, 500),
    (0.1, 0.7, ()),
    (3, 3),
    (0, 0),
    (0.3, (7.7, 9.1), (250, 2)),
    ([[0.1], [0.2]], [1.3, 2.9, 0.2]),
    (np.float32(0.1), np.arange(1, 9, dtype=np.float32)),
    (0, 1, 0),
    ([], 1),
]


def twins():
    ours = World(seed=3).rng
    numpys = np.random.Generator(np.random.PCG64())
    numpys.bit_generator.state = ours.bit_generator.state
    return ours, numpys


@pytest.mark.parametrize("size", [None, 300])
def test_a_draw_is_multiplied_and_then_added_to_with_two_roundings(size):
    ours, numpys = twins()
    for _ in range(300):
        assert np.array_equal(ours.uniform(10, 40, size), 10 + 30 * numpys.random(size))
        assert np.array_equal(ours.normal(10, 3, size), 10 + 3 * numpys.standard_normal(size))


@pytest.mark.skipif(
    (sys.platform, platform.machine()) == ("darwin", "arm64"), reason="NumPy rounds once there"
)
@pytest.mark.parametrize("name", ["uniform", "normal"])
@pytest.mark.parametrize("arguments", ARGUMENTS)
def test_the_draws_are_numpys_to_the_last_bit(name, arguments):
    ours, numpys = twins()
    for _ in range(20):
        found, expected = getattr(ours, name)(*arguments), getattr(numpys, name)(*arguments)
        assert (type(found), np.shape(found)) == (type(expected), np.shape(expected))
        assert np.asarray(found).tobytes() == np.asarray(expected).tobytes()
    assert ours.bit_generator.state == numpys.bit_generator.state


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("uniform", (2, 1), ValueError),
        ("uniform", ([0, 2], 1), ValueError),
        ("uniform", (0, np.inf), OverflowError),
        ("uniform", (0, np.nan, 3), OverflowError),
        ("uniform", ([0, 0], 1, 3), ValueError),
        ("normal", (0, -1), ValueError),
        ("normal", (0, [1, -1]), ValueError),
        ("normal", (0, 1, -1), ValueError),
    ],
)
def test_what_numpy_refuses_is_refused_and_draws_nothing(name, arguments, error):
    ours, numpys = twins()
    for rng in ours, numpys:
        with pytest.raises(error):
            getattr(rng, name)(*arguments)
    assert ours.bit_generator.state == numpys.bit_generator.state
