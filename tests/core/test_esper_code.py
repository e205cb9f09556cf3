"""Unchanged esper code, run against a world."""

import gc
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from ecs_game import MissingError, World, batch, component
from ecs_game.components import Damage, Dead, Died, Health, Position, Velocity
from tests.core.kinds import Flag, Mover, Note, Point, ids, in_a_system


@pytest.fixture
def world():
    return World(hz=10)


def processor(function):
    return type("Custom", (esper.Processor,), {"process": function})()


def test_a_processor_gets_dt_only_if_it_takes_it(world):
    calls = []
    world.add_processor(processor(lambda self: calls.append("nothing")))
    world.add_processor(processor(lambda self, dt: calls.append(dt)))
    world.add_processor(processor(lambda self, *args, **kwargs: calls.append(args)))
    world.tick()
    assert calls == ["nothing", 0.1, (0.1,)]


def test_a_higher_priority_runs_earlier(world):
    calls = []
    for priority in (0, 5, 2):
        world.add_processor(processor(lambda self: calls.append(self.priority)), priority)
    world.tick()
    assert calls == [5, 2, 0]


@pytest.mark.parametrize("wrong", [esper.Processor, Note(), processor(lambda self, a, b: None)])
def test_what_cannot_be_run_as_a_processor_is_refused(world, wrong):
    with pytest.raises(TypeError, match="process"):
        world.add_processor(wrong)
    assert not world.systems


def test_a_processor_refused_inside_a_block_is_not_kept(world):
    with pytest.raises(TypeError, match="with a process method"), world.esper():
        esper.add_processor(Note())
    with world.esper():
        esper.process()
    assert not world.systems


def test_a_processor_is_removed_by_its_name(world):
    world.add_processor(custom := processor(lambda self: None))
    world.remove_system("Custom")
    with world.esper():
        assert esper.get_processor(type(custom)) is None
    assert not world.systems


def test_a_processor_sees_bulk_spawned_built_ins_and_writes_their_columns(world):
    def fall(self, dt):
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            position.y += velocity.y * dt

    world.add_processor(processor(fall))
    world.spawn_many(2, Position(), batch(Velocity, y=[10, 20]))
    world.tick()
    world.spawn_many(1, Position(), Velocity(0, 30))
    world.tick()
    assert world.column(Position.y).tolist() == [2, 4, 3]


def test_built_in_systems_see_what_esper_code_creates_changes_and_deletes(world):
    world.use("combat")
    deaths = world.record(Died)
    drained, deleted, stripped = world.spawn_many(3, Health(10)).tolist()

    def meddle(self):
        world.send(Damage(esper.create_entity(Health(5)), 5))
        for entity in (drained, deleted, stripped):
            esper.component_for_entity(entity, Health).current = 0
        esper.delete_entity(deleted)
        esper.remove_component(stripped, Health)

    world.add_processor(processor(meddle))
    world.tick()
    assert deaths == [Died(drained), Died(4)]
    world.remove_system("Custom")
    with world.esper():
        assert sorted(ids(esper.get_component(Dead))) == [drained, 4]


def test_an_instance_given_to_esper_stays_live(world):
    with world.esper():
        entity = esper.create_entity(point := Point(1))
        point.x = 2
    point.y = 3
    world.column(Point.x)[0] += 10
    assert point == Point(12, 3)
    assert world.get(entity, Point) is point


@pytest.mark.parametrize("value", [Point, Flag])
def test_one_instance_given_in_two_blocks_of_a_system_makes_two_entities(world, value):
    def create_twice(world, instance):
        for _ in range(2):
            with world.esper():
                esper.create_entity(instance)

    in_a_system(world, lambda world: create_twice(world, value()))
    (_, one), (_, other) = world.query(value)
    assert one is not other


@pytest.mark.parametrize("value", [Point(4), Note(4)])
def test_a_component_can_be_moved_or_put_back(world, value):
    one, other, kind = world.spawn(value), world.spawn(), type(value)
    with world.esper():
        esper.add_component(one, held := esper.remove_component(one, kind))
    assert world.get(one, kind) is held
    with world.esper():
        esper.add_component(other, esper.remove_component(one, kind))
    assert list(world.query(kind)) == [(other, kind(4))]


def test_requirements_are_brought_unless_the_entity_has_them(world):
    @dataclass
    class Name:
        text: str

    @component(requires=[Name, Point])
    class Hero:
        pass

    entity = world.spawn(Name("Ada"))
    with world.esper():
        esper.add_component(entity, Hero())
    assert world.components(entity) == [Hero(), Name("Ada"), Point()]


@pytest.mark.parametrize("fault", [lambda: 1 / 0, lambda: esper.create_entity(Mover(), Flag())])
def test_a_block_that_fails_makes_no_structural_change(world, fault):
    one, other = world.spawn(Point(), Note(1)), world.spawn(Note(2))
    with pytest.raises((ZeroDivisionError, ValueError)), world.esper():
        esper.create_entity(Note(3))
        esper.remove_component(one, Point)
        esper.add_component(one, Note(9))
        esper.delete_entity(other, immediate=True)
        list(world.query(Note))
        fault()
    assert list(world.query(Note)) == [(one, Note(1)), (other, Note(2))]
    with world.esper():
        assert esper.get_components(Point, Note) == [(one, (Point(), Note(1)))]


def test_a_plain_component_can_have_a_type_alias_and_a_column_one_cannot(world):
    @dataclass
    class Memo(Note):
        pass

    entity = world.spawn()
    with world.esper():
        esper.add_component(entity, Memo(1), type_alias=Note)
    world.restore(world.snapshot())
    assert list(world.query(Note)) == [(entity, Memo(1))]
    with pytest.raises(TypeError, match="type_alias"), world.esper():
        esper.add_component(entity, Point(), type_alias=Note)


def test_the_worlds_own_calls_inside_a_block_do_not_bring_back_the_deleted(world):
    made = world.spawn_many(3, Point())
    with world.esper():
        esper.delete_entity(made[0], immediate=True)
        esper.remove_component(made[1], Point)
        assert ids(world.query(Point)) == [3]
        with pytest.raises(MissingError):
            world.get(made[0], Point)
    assert (list(world), ids(world.query(Point))) == ([2, 3], [3])


def test_a_plugin_can_be_used_inside_a_block_that_has_deleted_something(world):
    entity = world.spawn(Note())
    with world.esper():
        esper.delete_entity(entity, immediate=True)
        world.use("timers")
    assert (len(world), world.plugins) == (0, ("timers",))


def test_esper_takes_the_numpy_ids_that_spawn_many_gives(world):
    made = world.spawn_many(2, Point())
    assert isinstance(made[0], np.integer)
    with world.esper():
        esper.add_component(made[0], Note())
        esper.delete_entity(made[1])
    assert list(world.query(Point, Note)) == [(1, Point(), Note())]


def test_blocks_of_two_worlds_nest(world):
    other = World()
    with world.esper(), other.esper():
        with world.esper():
            esper.create_entity(Note(1))
        esper.create_entity(Note(2))
    assert [list(each.query(Note)) for each in (world, other)] == [[(1, Note(1))], [(1, Note(2))]]


def test_a_block_cannot_tick(world):
    with pytest.raises(RuntimeError, match=r"inside with world\.esper"), world.esper():
        world.tick()


class Bell(esper.Processor):
    def __init__(self):
        self.heard = 0
        esper.set_handler("ring", self.hear)

    def hear(self):
        self.heard += 1

    def process(self):
        esper.dispatch_event("ring")


def test_a_processors_handlers_hear_its_own_world_alone(world):
    other, bells = World(), [Bell(), Bell()]
    world.add_processor(bells[0])
    other.add_processor(bells[1])
    world.tick(2)
    other.tick()
    assert [bell.heard for bell in bells] == [2, 1]


def test_a_handler_set_outside_any_world_hears_them_all_until_removed(world):
    heard = []

    def hear():
        heard.append(esper.current_world)

    esper.set_handler("ring", hear)
    for each in (world, World(), world):
        with each.esper():
            esper.dispatch_event("ring")
            if len(heard) == 2:
                esper.remove_handler("ring", hear)
    assert len(heard) == len(set(heard)) == 2
    assert "ring" not in esper.event_registry


@pytest.mark.filterwarnings("error")
def test_handlers_run_in_the_order_set_and_can_die_between_blocks(world):
    heard = []
    handlers = [lambda number=number: heard.append(number) for number in range(20)]
    with world.esper():
        for handler in handlers * 2:
            esper.set_handler("ring", handler)
    del handlers[0]
    gc.collect()
    with world.esper():
        esper.dispatch_event("ring")
    assert heard == list(range(1, 20))
