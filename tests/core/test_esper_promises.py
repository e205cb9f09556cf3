"""Inside a world, each of esper's functions does what esper documents, or refuses by name."""

import gc

import esper
import numpy as np
import pytest

from ecs_game import Phase, World
from tests.core.kinds import Note, Point


@pytest.fixture
def world():
    return World()


def processor(name, function):
    return type(name, (esper.Processor,), {"process": lambda self: function()})()


def slay():
    for entity, _ in esper.get_component(Note):
        esper.delete_entity(entity)


def test_a_deleted_entity_can_be_read_until_the_last_processor_has_run(world):
    seen = []

    def look():
        seen.append((esper.entity_exists(1), esper.try_component(1, Note)))

    world.spawn(Note(9), Point())
    for priority, function in enumerate([look, look, slay, look]):
        world.add_processor(processor(f"P{priority}", function), priority)
    world.add_system(lambda world: seen.append(len(world)), Phase.MOVE)
    world.tick(2)
    assert seen[:4] == [(True, Note(9)), (False, Note(9)), (False, Note(9)), 0]
    assert seen[4:] == [(False, None)] * 3 + [0]


def test_a_deletion_does_not_wait_for_a_processor_that_is_paused(world):
    world.spawn(Note())
    world.add_processor(processor("Slay", slay), 1)
    world.add_processor(processor("Paused", print))
    world.run_when("Paused", lambda world: False)
    world.tick()
    assert len(world) == 0


def test_a_restore_forgets_the_deletions_of_a_tick_that_failed(world):
    world.spawn(Note())
    before = world.snapshot()
    world.add_processor(processor("Slay", slay), 1)
    world.add_processor(processor("Fail", lambda: 1 / 0))
    with pytest.raises(ZeroDivisionError):
        world.tick()
    world.restore(before)
    with world.esper():
        assert esper.entity_exists(1)
        esper.delete_entity(1)
    assert len(world) == 0


def test_deleting_an_id_that_was_never_given_out_is_a_key_error(world):
    with world.esper(), pytest.raises(KeyError, match="no entity has had that id"):
        esper.delete_entity(99)


@pytest.mark.parametrize("value", [np.array([3.0, 4.0]), [1], 5, "north"], ids=type)
def test_any_object_can_be_added_under_an_alias(world, value):
    with world.esper():
        esper.add_component(boat := esper.create_entity(), value, type_alias=Note)
    digest = world.digest()
    world.restore(world.snapshot())
    assert np.array_equal(world.get(boat, Note), value) and world.digest() == digest


def test_entities_may_have_the_same_number_under_an_alias(world):
    with world.esper():
        for _ in range(2):
            esper.add_component(esper.create_entity(), 5, type_alias=Note)
    assert list(world.query(Note)) == [(1, 5), (2, 5)]


def test_a_processor_with_several_arguments_is_run_by_esper_process_alone(world):
    calls = []

    class Draw(esper.Processor):
        def process(self, screen, *, scale):
            calls.append((screen, scale))

    with pytest.warns(UserWarning, match=r"Draw.*tick\(\) does not run it"), world.esper():
        esper.add_processor(Draw())
    world.tick()
    with world.esper():
        esper.process("screen", scale=2)
        esper.remove_processor(Draw)
        esper.process()
    assert calls == [("screen", 2)]


def test_a_block_may_visit_another_context_but_not_end_in_it(world):
    with world.esper():
        home = esper.current_world
        esper.switch_world("cellar")
        esper.create_entity(Note())
        esper.switch_world(home)
    with pytest.raises(RuntimeError, match=r"switch_world\('cellar'\)"), world.esper():
        esper.switch_world("cellar")
    esper.delete_world("cellar")
    with pytest.warns(UserWarning, match=r"switch_world\('attic'\)"), world.esper():
        esper.switch_world("attic")
    esper.delete_world("attic")
    assert len(world) == 0


class Ear(esper.Processor):
    heard = 0

    def hear(self):
        self.heard += 1

    def process(self):
        pass


def test_the_event_registry_is_a_mapping_of_the_living_handlers(world):
    first, second = Ear(), Ear()
    with world.esper():
        assert esper.event_registry == {}
        esper.set_handler("ring", first.hear)
        esper.set_handler("knock", second.hear)
        assert {name: len(each) for name, each in esper.event_registry.items()} == {
            "ring": 1,
            "knock": 1,
        }
        del second
        gc.collect()
        assert list(esper.event_registry) == ["ring"] and "knock" not in esper.event_registry
        esper.event_registry.clear()
        esper.dispatch_event("ring")
    assert first.heard == 0


@pytest.mark.parametrize("inside", [False, True])
def test_a_bound_method_can_be_removed(world, inside):
    ears = Ear(), Ear()
    if not inside:
        esper.set_handler("ring", ears[0].hear)
    with world.esper():
        for ear in ears[not inside :]:
            esper.set_handler("ring", ear.hear)
        esper.remove_handler("ring", ears[0].hear)
        esper.dispatch_event("ring")
    assert [ear.heard for ear in ears] == [0, 1]


def test_a_processor_added_inside_a_block_hears_that_world_alone(world):
    esper.set_handler("ring", (ear := Ear()).hear)
    with world.esper():
        esper.add_processor(ear)
    for each in (world, World()):
        with each.esper():
            esper.dispatch_event("ring")
    assert ear.heard == 1
