import numpy as np
import pytest

from ecs_game import ChildOf, MissingError, World, batch
from ecs_game.grids import Grid
from tests.core.kinds import Note, Point, in_a_system


@pytest.fixture
def world():
    """1 has 2 and 3, 3 has 4, and 5 is alone."""
    world = World()
    world.spawn(Point())
    world.spawn_many(2, ChildOf(1))
    world.spawn(ChildOf(3), Note())
    world.spawn()
    return world


def test_children_are_listed_oldest_first_and_follow_add_and_remove(world):
    world.add(5, ChildOf(1))
    world.add(2, ChildOf(3))
    world.remove(4, ChildOf)
    assert [world.children(each) for each in world] == [[3, 5], [], [2], [], []]


def test_descendants_go_at_the_same_moment_as_their_ancestor(world):
    def fell(world):
        world.despawn(1)
        world.spawn(ChildOf(4))

    world.add_system(fell, name="fell")
    world.add_system(lambda world: seen.append(list(world)), after="fell")
    seen = []
    world.tick()
    assert seen == [[5]]


def test_a_child_handed_on_in_the_same_system_survives(world):
    in_a_system(world, lambda world: (world.despawn(1), world.add(4, ChildOf(5))))
    assert (list(world), world.children(5)) == ([4, 5], [4])


def test_a_chain_may_be_deeper_than_the_call_stack():
    world = World()
    links = world.spawn_many(5000)
    world.add(links[1:], batch(ChildOf, parent=links[:-1]))
    world.despawn(1)
    assert len(world) == 0


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda w: w.add(5, ChildOf(5)), ValueError, "entity 5 its own ancestor: 5 -> 5"),
        (lambda w: w.add(1, Note(), ChildOf(4)), ValueError, "1 -> 4 -> 3 -> 1"),
        (lambda w: w.add([2, 5], batch(ChildOf, parent=[5, 2])), ValueError, "own ancestor"),
        (lambda w: w.spawn(ChildOf(6)), MissingError, "entity 6 .* no entity has had that id"),
        (lambda w: w.spawn_many(2, batch(ChildOf, parent=[1, 0])), MissingError, "entity 0"),
        (lambda w: w.children(9), MissingError, "entity 9"),
        (lambda w: setattr(w.get(2, ChildOf), "parent", 5), AttributeError, "use world.add"),
        (lambda w: w.column(ChildOf.parent).fill(5), ValueError, "read-only"),
    ],
)
def test_a_cycle_or_a_bad_parent_raises_and_changes_nothing(world, change, error, message):
    before = world.digest()
    with pytest.raises(error, match=message):
        change(world)
    assert world.digest() == before
    assert world.spawn() == 6


def test_a_cycle_among_queued_changes_is_refused_at_the_call(world):
    def adopt(world):
        world.add(5, ChildOf(newborn := world.spawn(ChildOf(4))))
        with pytest.raises(ValueError, match=f"1 -> 5 -> {newborn} -> 4 -> 3 -> 1"):
            world.add(1, ChildOf(5))

    in_a_system(world, adopt)


def test_a_saved_family_is_still_a_family(world, tmp_path):
    world.register(Note, Point)
    world.save(tmp_path / "a.save")
    loaded = World.load(tmp_path / "a.save", Note, Point)
    loaded.despawn(np.array([3]))
    assert (list(loaded), loaded.children(1)) == ([1, 2, 5], [2])


def test_a_child_leaves_its_grid_with_its_parent(world):
    world[Grid] = Grid(2, 2)
    world[Grid].move(4, 1, 1)
    world.restore(world.snapshot())
    world.despawn(1)
    assert world[Grid].is_empty(1, 1)


def test_a_large_family_is_listed_in_order_and_without_those_that_have_left():
    world = World()
    parent, other = world.spawn(), world.spawn()
    children = world.spawn_many(100, ChildOf(parent)).tolist()
    world.despawn(children[0])
    world.remove(children[1], ChildOf)
    world.add(children[2], ChildOf(other))
    world.add(other, ChildOf(parent))
    assert world.children(parent) == [other, *children[3:]]
