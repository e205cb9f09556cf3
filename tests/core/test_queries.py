import pytest

from ecs_game import MissingError, World
from tests.core.kinds import Flag, Label, Note, Point, ids, in_a_system


@pytest.fixture
def world():
    world = World()
    for number in range(1, 6):
        world.spawn(Point(number), Note(number))
    return world


def test_a_query_yields_the_entity_and_its_components_in_the_order_asked(world):
    assert next(world.query(Note, Point)) == (1, Note(1), Point(1))


@pytest.mark.parametrize("without", [[Flag], (Flag,), {Flag}, Flag, iter([Flag])])
def test_without_leaves_entities_out(world, without):
    world.add([2, 4], Flag())
    assert ids(world.query(Point, without=without)) == [1, 3, 5]


def test_the_order_is_oldest_first_whenever_the_components_came(world):
    for entity in (4, 2, 5):
        world.add(entity, Label())
    assert ids(world.query(Label)) == [2, 4, 5]


def test_a_repeated_query_sees_a_replaced_object(world):
    list(world.query(Note))
    world.add(1, Note(9))
    assert next(world.query(Note)) == (1, Note(9))


def test_entities_that_stop_matching_before_their_turn_are_passed_over(world):
    seen = []
    for entity, note in world.query(Note, without=[Flag]):
        seen.append((entity, note.value))
        if entity == 1:
            world.despawn(2)
            world.remove(3, Note)
            world.add(4, Flag())
            world.add(5, Note(50))
    assert seen == [(1, 1), (5, 50)]


def test_entities_spawned_during_a_query_wait_for_the_next(world):
    assert len([world.spawn(Point()) for _ in world.query(Point)]) == 5


def test_nested_queries_both_survive_a_change(world):
    pairs = []
    for one, _ in world.query(Point):
        for other, _ in world.query(Point):
            if other > one:
                pairs.append((one, other))
                world.despawn(other)
    assert pairs == [(1, 2), (1, 3), (1, 4), (1, 5)]


def test_a_restore_ends_a_query(world):
    snapshot, items = world.snapshot(), world.query(Note)
    next(items)
    world.restore(snapshot)
    assert list(items) == []


def test_abandoned_queries_are_not_kept(world):
    for _ in range(100):
        next(world.query(Point))
    assert not world._state.entities.queries.walks


@pytest.mark.parametrize("inside", [False, True])
def test_a_shuffled_query_is_one_shuffle_of_the_matching_entities(inside):
    def made(action):
        world = World(seed=3)
        world.spawn_many(20, Point())
        world.add([4, 9], Flag())
        return in_a_system(world, action) if inside else action(world)

    def by_hand(world):
        order = ids(world.query(Point, without=[Flag]))
        world.rng.shuffle(order)
        return order, world.rng.random()

    def by_query(world):
        items = list(world.query(Point, without=[Flag], shuffle=True))
        assert all(point is world.get(entity, Point) for entity, point in items)
        return ids(items), world.rng.random()

    assert made(by_query) == made(by_hand)


def test_despawning_tells_what_the_running_system_has_despawned():
    world = World()
    eaten, spared, gone = world.spawn_many(3).tolist()
    world.despawn(gone)

    def eat(world):
        lamb, other = world.spawn(), world.spawn()
        world.despawn([eaten, lamb, gone])
        return [each for each in (eaten, spared, gone, lamb, other, 99) if world.despawning(each)]

    assert in_a_system(world, eat) == [eaten, 4]
    assert not world.despawning(eaten)


def test_having_narrows_a_query_and_is_not_yielded(world):
    world.add([2, 4, 5], Flag())
    world.add(5, Label())
    wishes = {"having": [Flag], "without": [Label]}
    assert list(world.query(Note, **wishes)) == [(2, Note(2)), (4, Note(4))]
    assert in_a_system(world, lambda world: list(world.query(**wishes))) == [(2,), (4,)]
    assert world.entities(world.rows(Note, **wishes)).tolist() == [2, 4]
    assert world.mask(having=Flag).tolist() == [False, True, False, True, True]
    table = world.table(Note, having=iter([Point, Label]))
    assert {name: each.tolist() for name, each in table.items()} == {
        "entity": [5],
        "Note.value": [5],
    }
    assert (world.count(Note, **wishes), world.count(Note), world.count()) == (2, 5, 5)


def test_a_query_passes_over_one_that_loses_what_it_must_have(world):
    world.add([1, 2, 3], Flag())
    found = []
    for entity, _ in world.query(Point, having=[Flag]):
        found.append(entity)
        if entity == 1:
            world.remove(2, Flag)
    assert found == [1, 3]


def test_single_gives_the_only_one_or_says_why_not(world):
    with pytest.raises(MissingError, match="no entity has Point and Flag but no Label"):
        world.single(Point, having=[Flag], without=[Label])
    with pytest.raises(ValueError, match="one entity with Point, but there are 5, such as 1 and 2"):
        world.single(Point)
    world.add(3, Flag())
    entity, point, note = world.single(Point, Note, having=iter([Flag]))
    point.x = 9
    assert (entity, note, world.get(3, Point).x) == (3, Note(3), 9)
