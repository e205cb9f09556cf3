import collections
import itertools

import numpy as np
import pytest

from ecs_game import MissingError, World, compiled
from ecs_game.components import Position
from ecs_game.grids import Grid


def cells_of(grid):
    return list(itertools.product(range(grid.width), range(grid.height)))


def populated(count, *size, **options):
    world = World()
    grid = world[Grid] = Grid(*size, **options)
    ids = world.spawn_many(count)
    grid.scatter(world.rng, ids)
    return world, grid, ids.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_a_dict_of_lists_through_moves_removals_and_growth(seed):
    rng, grid = np.random.default_rng(seed), Grid(30, 20, wrap=True)
    model, place = collections.defaultdict(list), {}

    def put(entity, cell):
        if entity in place:
            model[place.pop(entity)].remove(entity)
        if cell:
            place[entity] = cell
            model[cell].insert(0, entity)

    for step in range(3000):
        # Ids 64 apart, so that they share buckets.
        entity, x, y = int(rng.integers(1, 700)) * 64, *rng.integers(-40, 40, 2).tolist()
        if step % 400 == 399:
            ids = rng.permutation(np.arange(1, 700))[: rng.choice([1, 300])] * 64
            xs = rng.integers(0, 30, len(ids))
            grid.move_many(ids, xs, 3)
            for each, column in zip(ids.tolist(), xs.tolist(), strict=True):
                put(each, (column, 3))
        elif rng.random() < 0.25:
            grid.remove(entity)
            put(entity, None)
        else:
            cell = grid.random_empty(rng) if rng.random() < 0.2 else None
            assert not model[cell]
            grid.move(entity, *(cell or (x, y)))
            put(entity, cell or (x % 30, y % 20))
    assert all(grid.at(*cell) == model[cell] for cell in cells_of(grid))
    assert all(grid.counts()[y, x] == len(model[x, y]) for x, y in cells_of(grid))
    assert grid.entities().tolist() == sorted(place)
    assert list(zip(*grid.cells_of(list(place)), strict=True)) == list(place.values())
    assert [grid.cell_of(entity) for entity in place] == list(place.values())


@pytest.mark.parametrize(("wrap", "single"), [(False, True), (True, False), (True, True)])
@pytest.mark.parametrize("diamond", [False, True])
@pytest.mark.parametrize("radius", [0, 1, 2, 9])
def test_a_neighbourhood_has_each_cell_within_the_radius_once(wrap, single, diamond, radius):
    world, grid, _ = populated(22, 6, 5, wrap=wrap, single=single)

    def distance(one, other):
        gaps = np.abs(np.subtract(one, other))
        gaps = np.minimum(gaps, (6, 5) - gaps) if wrap else gaps
        return gaps.sum() if diamond else gaps.max()

    for cell in (0, 0), (3, 2), (5, 1):
        near = [other for other in cells_of(grid) if 0 < distance(cell, other) <= radius]
        around = grid.neighbourhood(*cell, radius, diamond)
        assert sorted(around) == near
        assert sorted(grid.neighbourhood(*cell, radius, diamond, True)) == sorted([*near, cell])
        assert grid.neighbours(*cell, radius, diamond) == [e for c in around for e in grid.at(*c)]
        drawn = {grid.random_neighbour(world.rng, *cell, radius, diamond) for _ in range(300)}
        assert drawn == set(near or [cell])


def test_draws_are_uniform():
    world, grid, _ = populated(96, 10, 10, single=True)
    empties = collections.Counter(grid.random_empty(world.rng) for _ in range(2000))
    corner = collections.Counter(grid.random_neighbour(world.rng, 0, 0) for _ in range(1500))
    assert (len(empties), len(corner)) == (4, 3)
    assert all(430 < count < 570 for count in (*empties.values(), *corner.values()))


def test_a_single_cell_refuses_a_second_occupant_and_nothing_moves():
    world, grid, ids = populated(4, 2, 2, single=True)
    before = world.digest()
    with pytest.raises(ValueError, match="is taken"):
        grid.move(ids[0], *grid.cell_of(ids[1]))
    with pytest.raises(ValueError, match="is taken"):
        grid.move_many(ids[:1], *grid.cells_of(ids[1:2]))
    with pytest.raises(ValueError, match=r"\(0, 0\) is taken"):
        grid.move_many(ids, 0, 0)
    with pytest.raises(ValueError, match="1 entities do not fit in 0 empty"):
        grid.scatter(world.rng, [9])
    assert world.digest() == before
    with pytest.raises(ValueError, match="no empty cell"):
        grid.random_empty(world.rng)
    places = [grid.cell_of(entity) for entity in ids]
    grid.move_many(ids[::-1], *grid.cells_of(ids))
    assert [grid.cell_of(entity) for entity in ids] == places[::-1]


def test_mistakes_are_named():
    grid = Grid(3, 2)
    with pytest.raises(IndexError, match=r"\(-1, 0\) is outside the grid of 3 by 2"):
        grid.move(1, -1, 0)
    with pytest.raises(IndexError, match=r"\(0, 2\) is outside"):
        grid.move_many([1, 2], 0, [1, 2])
    with pytest.raises(MissingError, match="entity 1 is not on the grid"):
        grid.cells_of([1])
    with pytest.raises(ValueError, match="entity 1 is given twice"):
        grid.move_many([1, 1], 0, 0)
    with pytest.raises(ValueError, match=r"\(2, 3\), not \(3, 2\)"):
        grid.add_layer("grass", np.zeros((3, 2)))
    with pytest.raises(ValueError, match="whole number"):
        Grid(2.5, 2)
    with pytest.raises(ValueError, match="at most 100,000,000 cells"):
        Grid(10**6, 10**6)


@compiled
def graze(world):
    for _ in world.query(Position):
        world[Grid]["gras"][0, 0] = 1


@compiled
def stand(world):
    for entity, at in world.query(Position):
        world[Grid].move(entity, at.x, 0)


@pytest.mark.parametrize("mode", ["never", "always"])
@pytest.mark.parametrize(
    ("system", "error", "message"),
    [
        (graze, KeyError, "no layer gras; make it with grid.add_layer"),
        (stand, TypeError, r"whole numbers, not \(1.5, 0\); use int"),
    ],
)
def test_a_systems_mistakes_are_named(system, error, message, mode, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    world = World()
    world[Grid] = Grid(3, 2)
    world.spawn(Position(1.5, 0))
    world.add_system(system)
    with pytest.raises(error, match=message):
        world.tick()


@pytest.mark.parametrize("count", [1, 400])
def test_the_despawned_leave_the_grid_with_the_world(count):
    world, grid, ids = populated(count + 2, 30, 30)
    start = world.snapshot()
    world.despawn(ids[-1])
    assert ids[-1] not in grid

    def cull(world):
        world.despawn(ids[:count])
        assert ids[0] in world[Grid]

    world.restore(start)
    world.add_system(cull)
    world.tick()
    assert world[Grid].entities().tolist() == ids[count:]
    assert world[Grid].counts().sum() == sum(len(world[Grid].at(*c)) for c in cells_of(grid)) == 2


def test_it_is_state(tmp_path):
    world, grid, ids = populated(20, 6, 6, single=True)
    grid.add_layer("grass", 3)
    grid["grass"] -= 1

    def shuffle(world):
        for entity in ids:
            world[Grid].move(entity, *world[Grid].random_empty(world.rng))
        return world.digest()

    first, snapshot = shuffle(world), world.snapshot()
    world.save(tmp_path / "grid.save")
    loaded = World.load(tmp_path / "grid.save")
    second = shuffle(world)
    world.restore(snapshot)
    assert first != second == shuffle(world) == shuffle(loaded)
    assert loaded[Grid]["grass"].tolist() == [[2] * 6] * 6


@pytest.mark.parametrize("count", [5, 12, 16])
def test_those_on_a_single_grid_can_be_scattered_again(count):
    world, grid, ids = populated(count, 4, 4, single=True)
    before, stays = grid.cells_of(ids), grid.cell_of(ids[0])
    grid.scatter(world.rng, ids[1:])
    assert (grid.counts().max(), grid.counts().sum(), grid.cell_of(ids[0])) == (1, count, stays)
    assert not np.array_equal(grid.cells_of(ids), before)


@pytest.mark.parametrize(
    ("start", "values", "loss"),
    [
        (1, 0.9, "0.9 becomes 0"),
        (1, [[2.0, 2.5]], "2.5 becomes 2"),
        (False, 0.5, "0.5 becomes True"),
        (np.uint8(1), np.array(300), "300 becomes 44"),
    ],
)
def test_values_that_a_layer_cannot_hold_are_not_lost_in_silence(start, values, loss, recwarn):
    grid = Grid(2, 1)
    grid.add_layer("scent", start)
    with pytest.warns(UserWarning, match=f"the layer scent holds .*, so {loss}"):
        grid["scent"] = values
    with pytest.warns(UserWarning, match="0.5 becomes 0"):
        grid.add_layer("wear", 0.5, int)
    grid["scent"] = np.array([[3.0, 0.0]])
    grid["wear"] += 1
    assert not recwarn
