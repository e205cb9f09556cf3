"""Each trap that esper 3.9 sets for its users, and that none of them reaches through `World`."""

import ast
import gc
import inspect
import threading

import esper
import pytest

from ecs_game import MissingError, World
from tests.core.kinds import Flag, Label, Note, Ping, Point, ids


@pytest.fixture
def world():
    return World()


def test_esper_still_lays_out_a_context_as_the_adapter_expects():
    tree = ast.parse(inspect.getsource(esper.switch_world))
    unpacked = next(
        node.targets[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Tuple)
    )
    assert ast.unparse(unpacked) == (
        "(_entity_count, _components, _entities, _dead_entities, _get_component_cache, "
        "_get_components_cache, _processors, _processors_dict, _cache_dirty, process_times, "
        "event_registry)"
    )


def test_two_threads_each_get_their_own_hundred_entities():
    worlds, start = [World(), World()], threading.Barrier(2)

    def fill(world):
        for _ in range(50):
            start.wait(timeout=30)
            world.spawn(Note())
            with world.esper():
                esper.create_entity(Note())

    threads = [threading.Thread(target=fill, args=[world]) for world in worlds]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [ids(world.query(Note)) for world in worlds] == [list(range(1, 101))] * 2


def test_the_callers_own_esper_context_is_put_back_untouched(world):
    previous = esper.current_world
    esper.switch_world("mine")
    try:
        mine = esper.create_entity(Note(7))
        world.spawn(Note())
        with pytest.raises(ZeroDivisionError), world.esper():
            esper.create_entity(Note(1 // 0))
        assert esper.current_world == "mine"
        assert esper.get_component(Note) == [(mine, Note(7))]
    finally:
        esper.switch_world(previous)
        esper.delete_world("mine")


def test_a_world_can_be_collected_while_another_runs_esper_code(world):
    dropped = World()
    dropped.spawn(Note())
    with world.esper():
        del dropped
        gc.collect()
        esper.create_entity(Note())
    assert len(world) == 1


def test_query_order_does_not_follow_set_history_even_after_a_restore(world):
    made = world.spawn_many(3000, Note()).tolist()
    kept = made[7::401]
    world.despawn(sorted(set(made) - set(kept)))
    for entity in reversed(kept):
        world.add(entity, Label())
    assert ids(world.query(Label, Note)) == kept
    world.restore(world.snapshot())
    assert ids(world.query(Label, Note)) == kept


def test_esper_and_the_world_draw_ids_from_one_counter(world):
    world.spawn_many(5)
    world.restore(world.snapshot())
    with world.esper():
        made = [esper.create_entity(), world.spawn(), esper.create_entity()]
        esper.clear_database()
        made.append(esper.create_entity())
    assert [*made, world.spawn()] == [6, 7, 8, 9, 10]


def test_a_change_drops_only_the_queries_that_it_concerns(world):
    world.spawn_many(100, Point())
    rows = world.rows(Point)
    world.add(1, Flag())
    world.despawn(world.spawn(Note()))
    with world.esper():
        esper.create_entity(Note())
    assert world.rows(Point) is rows


def test_a_deleted_entity_leaves_queries_without_waiting_for_process(world):
    world.spawn(Note()), world.spawn(Note())
    world.despawn(1)
    with world.esper():
        esper.delete_entity(2)
    assert ids(world.query(Note)) == []
    with world.esper():
        assert esper.get_component(Note) == []


def test_deleting_an_entity_that_is_gone_does_not_poison_later_ticks(world):
    world.spawn_many(3, Note())
    world.despawn(1)
    with world.esper():
        esper.delete_entity(1)
        esper.delete_entity(2)
        esper.delete_entity(2, immediate=True)
        esper.process()
    world.tick()
    assert list(world) == [3]


@pytest.mark.parametrize("components", [(), (Label(),)])
def test_adding_to_a_missing_entity_raises_and_corrupts_nothing(world, components):
    entity = world.spawn(*components)
    with pytest.raises(MissingError):
        world.add(99, Note())
    with world.esper():
        esper.delete_entity(entity, immediate=True)
        esper.delete_entity(fresh := esper.create_entity(*components), immediate=True)
        for missing in (99, entity, fresh):
            with pytest.raises(KeyError):
                esper.add_component(missing, Note())
    with world.esper():
        assert esper.get_component(Note) == []


@pytest.mark.parametrize("kind", [Note, Point])
def test_a_class_in_place_of_an_instance_is_a_type_error(world, kind):
    with pytest.raises(TypeError, match="pass an instance"):
        world.spawn(kind)
    with pytest.raises(TypeError, match="pass an instance"), world.esper():
        esper.create_entity(kind)
    assert len(world) == 0


def test_a_plain_instance_cannot_be_shared_by_two_entities(world):
    world.spawn(note := Note())
    with pytest.raises(TypeError, match="another entity"):
        world.spawn(note)
    with pytest.raises(TypeError, match="another entity"), world.esper():
        esper.create_entity(note)
    assert len(world) == 1


def test_two_entities_are_never_on_one_row(world):
    point = Point(1)
    with world.esper():
        first, _ = esper.create_entity(point), esper.create_entity(point)
    world.spawn(world.get(first, Point))
    with world.esper():
        esper.create_entity(esper.component_for_entity(first, Point))
    world.get(first, Point).x = 2
    assert [each.x for _, each in world.query(Point)] == [2, 1, 1, 1]


def test_lambdas_and_bound_methods_hear_events_in_order_and_can_be_removed(world):
    heard = []

    class Listener:
        def hear(self, world):
            heard.extend("method" for _ in world.read(Ping))

    listener = Listener()
    world.add_system(lambda world: heard.extend("lambda" for _ in world.read(Ping)))
    world.add_system(listener.hear)
    gc.collect()
    world.send(Ping(1))
    world.tick()
    world.remove_system(listener.hear)
    world.send(Ping(2))
    world.tick()
    assert heard == ["lambda", "method", "lambda"]


def test_a_processor_added_or_removed_mid_tick_skips_and_reruns_no_neighbour(world):
    ran = []

    class Logged(esper.Processor):
        def process(self):
            ran.append(type(self).__name__)

    class New(Logged):
        pass

    class Once(Logged):
        def process(self):
            super().process()
            esper.remove_processor(Once)
            esper.add_processor(New(), priority=9)

    world.add_processor(Once(), priority=1)
    world.add_processor(Logged())
    world.tick(2)
    assert ran == ["Once", "Logged", "New", "Logged"]
