"""Objects that are linked, shared, deep or large go through snapshot, digest, save and verify."""

import functools
import itertools
import json
import tracemalloc

import numpy as np
import pytest

from ecs_game import InputError, World
from ecs_game.runs import Replay, Run
from ecs_game.testing import assert_deterministic
from ecs_game.verify.differences import first_difference
from ecs_game.verify.pictures import Painter
from tests.saves import graphs
from tests.saves.files import edit, members_of
from tests.saves.graphs import Holder, Square, Thing, matched, random_graph


def world_of(first, *others):
    world = World(graphs)
    world[Holder] = first
    for each in others:
        world.spawn(each)
    return world


def roots_of(world):
    return [world[Holder], *(each for _, each in world.query(Holder))]


def picture(world):
    return Painter(world).picture()


@pytest.mark.parametrize("seeds", [range(start, start + 25) for start in range(0, 100, 25)])
def test_a_random_graph_comes_through_a_snapshot_and_a_save_as_it_was(reloaded, seeds):
    for seed in seeds:
        roots, records = random_graph(seed)
        world, restored = world_of(*roots), World(graphs)
        digest, pictured = world.digest(), picture(world)
        restored.restore(world.snapshot())
        twin = world_of(*random_graph(seed)[0])
        for other in restored, reloaded(world, graphs), twin:
            pairs = matched(roots, roots_of(other))
            assert (other.digest(), picture(other)) == (digest, pictured), seed
        for record in [each for each in records if id(each) in pairs][-3:]:
            held, record.held = record.held, "changed"
            assert world.digest() != digest, seed
            assert first_difference(picture(world), pictured), seed
            record.held = held
        assert world.digest() == digest


def board(side, kind=Thing, container=list):
    at = {(x, y): kind(x * side + y) for x in range(side) for y in range(side)}
    for (x, y), cell in at.items():
        steps = (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)
        cell.held = container(at[step] for step in steps if step in at)
    return list(at.values())


@pytest.mark.parametrize(
    ("side", "kind", "container"),
    [(100, Thing, list), (35, Thing, tuple), (35, Thing, set), (35, Square, frozenset)],
)
def test_a_linked_board_has_no_limit_of_depth(reloaded, side, kind, container):
    world = world_of(Holder(board(side, kind, container)[0]))
    digest = world.digest()
    world.restore(world.snapshot())
    loaded = reloaded(world, graphs)
    assert loaded.digest() == digest
    corner = loaded[Holder].held
    assert sorted(cell.tag for cell in corner.held) == [1, side]
    assert all(corner in cell.held for cell in corner.held)


@pytest.mark.parametrize("wrap", [lambda a: [a], lambda a: (a,), lambda a: (a, a), Holder])
def test_a_value_may_be_deep_or_double_at_every_level(reloaded, wrap):
    world = world_of(Holder(functools.reduce(lambda inner, _: wrap(inner), range(2000), [])))
    digest = world.digest()
    world.restore(world.snapshot())
    assert reloaded(world, graphs).digest() == digest
    assert picture(world) and world.snapshot().nbytes < 2_000_000


def test_the_digest_tells_which_cell_of_a_featureless_ring_is_meant():
    ring = [Thing(0) for _ in range(50)]
    for cell, following in zip(ring, [*ring[1:], ring[0]], strict=True):
        cell.held = following
    assert len({world_of(Holder(ring[0]), Holder(cell)).digest() for cell in ring}) == 50


def test_the_digest_tells_how_cells_that_only_sets_hold_are_linked():
    def digest(*links):
        cells = [Thing(tag, set()) for tag in range(4)]
        for one, other in links:
            cells[one].held.add(cells[other])
            cells[other].held.add(cells[one])
        return world_of(Holder(set(cells))).digest()

    assert digest((0, 1), (2, 3)) == digest((3, 2), (0, 1)) != digest((0, 2), (1, 3))


def test_a_constant_that_entities_share_is_no_difference_after_a_rewind():
    stats = {"speed": [1, 2], "map": np.zeros(99)}

    def make_world():
        world = World(graphs)
        world.add_system(lambda world: world.spawn(Holder(stats)))
        return world

    assert_deterministic(make_world, ticks=3)
    straight, rewound = make_world(), make_world()
    for _ in range(3):
        straight.tick(), rewound.tick(), rewound.restore(rewound.snapshot())
    assert straight.digest() == rewound.digest()


@pytest.mark.parametrize("large", [np.ones(62_500), bytes(500_000), "a" * 500_000], ids=type)
def test_a_large_value_that_500_entities_share_is_dealt_with_once(path, large):
    world = world_of(*(Holder(large) for _ in range(500)))
    tracemalloc.start()
    world.digest(), world.save(path), picture(world), World.load(path, graphs)
    nbytes, peak = world.snapshot().nbytes, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert 500_000 < nbytes < 700_000
    assert peak < 10_000_000


def test_verify_shows_the_cell_of_a_linked_board_that_differs():
    calls = itertools.count(7777)

    def make_world():
        world = world_of(Holder(board(12)))
        world.add_system(lambda world: setattr(world[Holder].held[100], "tag", next(calls)))
        return world

    with pytest.raises(AssertionError, match=r"(?s)resource Holder\.held\n.*tag=7777.*tag=7778"):
        assert_deterministic(make_world, ticks=2)


def test_verify_sees_an_attribute_that_is_not_a_field():
    calls = itertools.count()

    def make_world():
        world = world_of(Holder(0), Holder(1))
        world.add_system(lambda world: setattr(world.get(1, Holder), "luck", next(calls)))
        return world

    with pytest.raises(AssertionError, match=r"entity 1, Holder\.luck\n"):
        assert_deterministic(make_world, ticks=2)


@pytest.mark.parametrize(
    ("shared", "cause"),
    [
        ([{"tuple": [{"ref": 0}]}], "made from itself"),
        ([{"ref": 0}], "no known kind"),
        (
            [
                {"set": [{"ref": 1}]},
                *({"tuple": [{"ref": n + 2}]} for n in range(200)),
                {"set": []},
            ],
            "nested at most 100 deep",
        ),
    ],
)
def test_references_that_no_world_could_have_are_refused(path, shared, cause):
    world_of(Holder(0)).save(path)
    edit(path, "world.json", lambda state: state.update(shared=shared))
    edit(path, "world.json", lambda s: s["resources"]["Holder"]["fields"].update(held={"ref": 0}))
    with pytest.raises(InputError, match=cause):
        World.load(path, graphs)


@pytest.mark.parametrize(("step", "matches"), [(1, True), (2, False)])
def test_a_format_1_run_is_compared_by_its_values_and_not_its_digests(path, step, matches):
    def plugin(world):
        world.use(graphs)
        world[Holder] = Holder(np.zeros(99))
        world.add_system(lambda world: np.add(held := world[Holder].held, steps[0], out=held))

    steps, run = [1], Run(World(plugin), logged=True)
    for _ in range(61):
        run.step()
    run.save(path)
    edit(path, "save.json", lambda header: header.update(version=1))
    assert len(json.loads(members_of(path)["run.json"])["digests"]) == 2
    edit(path, "run.json", lambda log: log.update(digests=[[60, "other"]], last_digest="other"))
    steps[0], replay = step, Replay(path, plugin, graphs)
    while not replay.over:
        replay.step()
    assert (replay.finished, replay.world.ticks) == (matches, 61)
