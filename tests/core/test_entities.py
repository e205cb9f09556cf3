import copy
import dataclasses
from dataclasses import dataclass

import numpy as np
import pytest

from ecs_game import MissingError, StaleViewError, World, batch, component
from tests.core.kinds import Bag, Flag, Label, Mover, Note, Ping, Point, ids, in_a_system


@pytest.fixture
def world():
    return World()


def test_spawning_copies_column_values_and_keeps_plain_objects(world):
    point, note = Point(1, 2), Note(3)
    entity = world.spawn(point, note)
    point.x = 9
    assert world.get(entity, Point) == Point(1, 2)
    assert world.get(entity, Note) is note
    assert world.components(entity) == [note, Point(1, 2)]


def test_len_membership_and_iteration_follow_the_entities(world):
    one, two, three = (world.spawn() for _ in range(3))
    world.despawn(two)
    assert (len(world), list(world)) == (2, [one, three])
    assert np.int64(one) in world
    assert not any(item in world for item in (two, 0, -1, 10**30, True, "1", None))


def test_an_empty_world_is_true():
    assert World()


def test_in_bulk_a_component_is_one_value_for_all_or_a_batch(world):
    made = world.spawn_many(3, batch(Point, x=[1, 2, 3], y=7), Label("same"))
    assert list(world.query(Point, Label)) == [
        (entity, Point(x, 7), Label("same")) for entity, x in zip(made, (1, 2, 3), strict=True)
    ]


def test_in_bulk_each_entity_gets_its_own_plain_object(world):
    one, two = world.spawn_many(2, Bag(["rope"]), Note(1))
    world.get(one, Bag).items.append("axe")
    world.get(one, Note).value = 2
    assert world.components(two) == [Bag(["rope"]), Note(1)]


def test_bulk_work_makes_no_objects_until_one_is_asked_for(world):
    made = world.spawn_many(1000, Point())
    world.add(made, Flag())
    world.restore(world.snapshot())
    assert not world._state.context.entities
    world.get(made[5], Point)
    assert list(world._state.context.entities) == [made[5]]


def test_ids_are_never_reused(world):
    first = world.spawn_many(100)
    world.despawn(first)
    assert world.spawn() == first[-1] + 1


def test_old_survivors_are_found_among_far_newer_ids(world):
    old = world.spawn_many(30, batch(Point, x=np.arange(30)))
    world.despawn(old[::2])
    for _ in range(5):
        world.despawn(world.spawn_many(5000))
    new = world.spawn(Point(99))
    world.despawn(old[1])
    world.despawn(old[3:26])
    rows = world.rows_of([*old, new, new - 1, new + 1, 0, -(2**63), 2**63 - 1])
    assert world.column(Point.x)[rows[rows >= 0]].tolist() == [27, 29, 99]
    assert [entity for entity in range(new + 9) if entity in world] == [old[27], old[29], new]


def test_despawning_twice_does_nothing(world):
    one, two = world.spawn(), world.spawn()
    world.despawn(one)
    world.despawn(one)
    world.despawn([one, one])
    assert list(world) == [two]


@pytest.mark.parametrize("never", [0, -1, 99, [1, 99], [0, 1]])
def test_despawning_an_id_that_never_was_raises(world, never):
    world.spawn()
    with pytest.raises(MissingError, match="no entity has had that id"):
        world.despawn(never)
    assert len(world) == 1


def test_a_stale_id_raises_and_has_nothing(world):
    entity = world.spawn(Point())
    world.despawn(entity)
    world.spawn(Point())
    for call in (world.get, world.remove, lambda entity, kind: world.add(entity, kind())):
        with pytest.raises(MissingError, match="was despawned"):
            call(entity, Point)
    assert world.has(entity, Point) is False


def test_a_missing_component_is_named_with_those_present(world):
    entity = world.spawn(Point(), Note())
    with pytest.raises(KeyError, match="entity 1 has no Label; it has Note, Point"):
        world.get(entity, Label)


def test_adding_replaces_and_an_earlier_view_shows_the_new_value(world):
    entity = world.spawn(Point(1), Note(1))
    view = world.get(entity, Point)
    world.add(entity, Point(2), Note(2))
    assert (view.x, world.get(entity, Note).value) == (2, 2)


def test_adding_a_batch_of_live_columns_swaps_them(world):
    made = world.spawn_many(2, batch(Point, x=[1, 2], y=[3, 4]))
    world.add(made, batch(Point, x=world.column(Point.y), y=world.column(Point.x)))
    assert [point for _, point in world.query(Point)] == [Point(3, 1), Point(4, 2)]


def test_a_required_component_is_brought_only_where_it_is_lacking(world):
    placed, bare = world.spawn(Point(5)), world.spawn()
    world.add([placed, bare], Mover())
    assert [point.x for _, point in world.query(Point)] == [5, 0]
    assert world.has(world.spawn(Mover()), Point)


def test_a_requirement_without_a_default_must_be_given_or_present(world):
    @dataclass
    class Name:
        text: str

    @component(requires=[Name])
    class Hero:
        pass

    with pytest.raises(TypeError, match="Hero requires Name"):
        world.spawn(Hero())
    named = world.spawn(Name("Ada"))
    world.add(named, Hero())
    assert ids(world.query(Hero, Name)) == [named]


BAD_CALLS = {
    "class for instance": (lambda w: w.spawn(Note(), Point), TypeError, r"instance: Point\(...\)"),
    "builtin value": (lambda w: w.spawn(Note(), 3), TypeError, "not a int"),
    "event as component": (lambda w: w.spawn(Ping(1)), TypeError, "world.send"),
    "class twice": (lambda w: w.spawn(Point(), Point()), ValueError, "given twice"),
    "excluded pair": (lambda w: w.spawn(Mover(), Flag()), ValueError, "both Mover and Flag"),
    "excluded by the new": (lambda w: w.add([1, 2], Mover()), ValueError, "both"),
    "excluded by the old": (lambda w: w.add(3, Label(), Flag()), ValueError, "both"),
    "shared instance": (lambda w: w.add(2, w.get(1, Note)), TypeError, "another entity"),
    "batch for one": (lambda w: w.spawn(batch(Point, x=[1])), TypeError, "spawn_many"),
    "short batch": (lambda w: w.spawn_many(3, batch(Point, x=[1, 2])), ValueError, "2 values"),
    "no count": (lambda w: w.spawn_many(Point()), TypeError, "number of entities first"),
    "negative count": (lambda w: w.spawn_many(-1), ValueError, "from 0 to"),
    "too many": (lambda w: w.spawn_many(5_000_000, Bag()), ValueError, "at most 5,000,000"),
    "one id missing": (lambda w: w.add([1, 9], Label()), MissingError, "entity 9"),
    "one lacks it": (lambda w: w.remove([2, 1], Flag), MissingError, "entity 1 has no Flag"),
    "instance for class": (lambda w: w.remove(1, Note()), TypeError, "expected a class"),
    "float id": (lambda w: w.despawn(1.0), TypeError, "entity id"),
    "mask for ids": (lambda w: w.despawn(w.mask(Point)), TypeError, "array of bool"),
    "instance in query": (lambda w: w.query(Point()), TypeError, "expected a class"),
    "class for field": (lambda w: w.column(Point), TypeError, "such as Position.x"),
}


@pytest.mark.parametrize("inside", [False, True], ids=["outside", "in a system"])
@pytest.mark.parametrize("case", BAD_CALLS)
def test_a_call_that_raises_has_changed_nothing(case, inside):
    call, error, message = BAD_CALLS[case]

    def attempt(world):
        with pytest.raises(error, match=message):
            call(world)

    digests = []
    for action in (attempt, lambda world: None):
        world = World()
        world.spawn(Note()), world.spawn(Flag()), world.spawn(Mover())
        in_a_system(world, action) if inside else action(world)
        digests.append(world.digest())
    assert digests[0] == digests[1]


def test_a_view_reads_and_writes_its_row(world):
    entity = world.spawn(Point(1, 2))
    view = world.get(entity, Point)
    view.x += 1
    world.column(Point.y)[0] = 5
    assert (world.column(Point.x)[0], view.y) == (2, 5)
    assert isinstance(view, Point)
    assert repr(view) == "Point(x=2.0, y=5.0)"


@pytest.mark.parametrize("detach", [copy.copy, copy.deepcopy, dataclasses.replace])
def test_a_copy_of_a_view_is_an_ordinary_value(world, detach):
    entity = world.spawn(Point(1, 2))
    value = detach(world.get(entity, Point))
    world.despawn(entity)
    assert type(value) is Point
    assert value == Point(1, 2)


def test_views_follow_their_entities_as_rows_grow_and_close_up(world):
    before = world.spawn_many(100, Point())
    view = world.get(world.spawn(Point(7)), Point)
    world.despawn(before)
    world.spawn_many(1000, Point(1))
    view.y = 8
    assert view == Point(7, 8)
    assert (world.column(Point.x)[0], world.column(Point.y)[0]) == (7, 8)


@pytest.mark.parametrize(
    "change",
    [
        lambda world: world.despawn(1),
        lambda world: world.despawn(np.arange(1, 50)),
        lambda world: (world.remove(1, Point), world.add(1, Point())),
        lambda world: world.remove([1, 2], Point),
        lambda world: world.restore(world.snapshot()),
    ],
)
def test_a_stale_view_raises_and_never_reads_another_entity(world, change):
    world.spawn_many(60, Point(), Label())
    view = world.get(1, Point)
    change(world)
    with pytest.raises(StaleViewError, match="Point is stale"):
        _ = view.x
    with pytest.raises(StaleViewError):
        view.x = 1.0
    assert not world.column(Point.x).any()


def test_rows_and_ids_convert_both_ways(world):
    made = world.spawn_many(4, Point())
    world.despawn(made[1])
    rows = world.rows_of(made)
    assert (rows < 0).tolist() == [False, True, False, False]
    assert world.entities(rows).tolist() == [1, 0, 3, 4]
    assert world.entities(world.mask(Point)).tolist() == [1, 3, 4]


def test_an_empty_world_has_empty_columns_and_no_rows(world):
    assert len(world.column(Point.x)) == len(world.rows(Point)) == len(world.entities([])) == 0
    assert world.rows_of([1]).tolist() == [-1]
    assert world.entities([-1]).tolist() == [0]
    assert world.has([1], Point).tolist() == [False]


def test_rows_and_masks_are_shared_and_so_read_only(world):
    world.spawn(Point())
    for shared in (world.rows(Point), world.mask(Point)):
        with pytest.raises(ValueError, match="read-only"):
            shared[0] = 0
