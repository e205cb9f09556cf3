"""A layer of whole numbers casts as NumPy does, and warns at the line that loses a fraction."""

import copy
import pickle
import sys
import warnings
from dataclasses import dataclass

import numpy as np
import pytest

from ecs_game import World, compiled, explain
from ecs_game.grids import Grid

PROGRAM = """
import numpy as np
from ecs_game import compiled
from ecs_game.grids import Grid

@compiled
def write(world):
    grid = world[Grid]
    held, half = grid["a"], world.ticks + 0.5
    for y in range(2):
        {}
"""
LINE = 11

LOSSES = [
    'grid["a"][y, 1] += half',
    "held[y, 0] = 2.5",
    "held[y, 0] *= 1.5",
    "held[y][1] /= 2",
    "held[y, 0] = np.float32(half)",
    "held[y, 0] = half if y else 7",
    "held[:, 1:] = half",
    "held[y] = half, 2",
    "held[y] = held[y] * half",
    "held[held > 2] = half",
    "held.fill(half)",
    "held[y].fill(half)",
    "held.T[0, y] = half",
    "held.ravel()[y] = half",
    "held[y].put(0, half)",
    "np.put(held, [0], [half])",
    "np.add.at(held, ([0, 0], [1, 1]), half)",
    "np.putmask(held, held > 2, half)",
    "np.place(held[y], held[y] > 2, [half])",
    "np.fill_diagonal(held, val=half)",
]
NO_LOSSES = [
    "held[y, 0] += 1",
    "held[y, 0] *= 2.0",
    "held[y, 0] = int(half)",
    "held[y] = np.floor(held[y] * half)",
    "held.fill(half * 2)",
    "held[y, 0] = type(held[y]) is type(held)",
    "np.add.at(held, (y, 0), 2.0)",
    'grid["a"] -= 1',
    "held.astype(float)[y, 0] = half",
    "(held + 1)[y, 0] = half",
    "np.asarray(held)[y, 0] = half",
]


def played(line, tmp_path, layer=None):
    (file := tmp_path / "model.py").write_text(PROGRAM.format(line))
    exec(compile(file.read_text(), file, "exec"), names := {"__name__": "model"})
    world = World()
    world[Grid] = grid = Grid(2, 2)
    grid.add_layer("a", 3)
    if layer is not None:
        grid.layers["a"] = layer
    world.add_system(names["write"])
    with warnings.catch_warnings(record=True, action="always") as caught:
        world.tick(2)
    return grid["a"].tolist(), {(each.filename, each.lineno) for each in caught}


@pytest.fixture(params=["never", "always"])
def mode(request, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", request.param)
    return request.param


@pytest.mark.parametrize("line", LOSSES + NO_LOSSES)
def test_it_gives_what_numpy_does_and_warns_of_a_loss(line, mode, tmp_path, monkeypatch):
    values, places = played(line, tmp_path)
    assert places == ({(str(tmp_path / "model.py"), LINE)} if line in LOSSES else set())
    monkeypatch.setenv("ECS_GAME_COMPILE", "never")
    assert played(line, tmp_path, np.full((2, 2), 3)) == (values, set())


def scented(start=8):
    world = World(sys.modules[__name__])
    world[Grid] = Grid(40, 40)
    world[Grid].add_layer("scent", start)
    return world


def plugin(world):
    pass


def fading():
    @compiled(strict=True)
    def fade(world):
        scent = world[Grid]["scent"]
        for y in range(40):
            for x in range(40):
                scent[y, x] *= 0.9

    return fade


@pytest.mark.parametrize("start", [8, np.uint8(8), True])
def test_as_an_error_it_stops_every_attempt(start, mode):
    fade = fading()
    for _ in range(5):
        (world := scented(start)).add_system(fade)
        with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="fraction"):
            world.tick()


def test_a_loop_that_keeps_dropping_fractions_warns_once_and_stays_machine_code(mode):
    (world := scented()).add_system(fade := fading())
    with warnings.catch_warnings(record=True, action="default") as caught:
        world.tick(6)
    assert len(caught) == 1 and (world[Grid]["scent"] == 2).all()
    assert not explain(world) and not fade.__compiled__.system.lessons.failures


@dataclass
class Trail:
    scent: np.ndarray


def restored(world, tmp_path):
    world.restore(world.snapshot())
    return world


def loaded(world, tmp_path):
    world.save(tmp_path / "grid.save")
    return World.load(tmp_path / "grid.save", sys.modules[__name__])


@pytest.mark.parametrize("then", [lambda world, _: world.fork(), restored, loaded])
def test_it_still_warns_and_is_still_shared_in_a_copy_of_the_world(then, tmp_path):
    world = scented()
    world[Trail] = Trail(world[Grid]["scent"])
    world = then(world, tmp_path)
    assert world[Trail].scent is world[Grid]["scent"]
    with pytest.warns(UserWarning, match="holds int64"):
        world[Trail].scent[0, 0] = 0.5


def test_a_plain_array_has_the_same_digest_and_loads_as_a_layer(tmp_path):
    world = scented()
    digest = world.digest()
    world[Grid].layers["scent"] = np.full((40, 40), 8)
    assert world.digest() == digest
    with pytest.warns(UserWarning, match="holds int64"):
        loaded(world, tmp_path)[Grid]["scent"][0, 0] = 0.5


def test_in_all_else_it_is_an_array():
    layer = same = Grid(2, 1).add_layer("a", [[1, 2]])
    layer += 1
    assert layer is same and repr(layer) == "array([[2, 3]])"
    assert (type(layer.sum()), type(layer * 2), layer.mean()) == (np.int64, np.ndarray, 2.5)
    assert np.divmod(layer, 2, out=(None, layer))[1] is layer
    assert np.ma.masked_equal(layer, 0).min() == 1
    assert pickle.loads(pickle.dumps(layer)).tolist() == copy.deepcopy(layer).tolist() == [[0, 1]]
    with pytest.raises(TypeError, match="Cannot cast"):
        layer *= 1.5
