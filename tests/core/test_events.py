import numpy as np
import pytest

from ecs_game import Phase, World, batch
from tests.core.kinds import Ping, Shout, in_a_system


@pytest.fixture
def world():
    return World()


def listener(world, kind=Ping, phase=Phase.UPDATE):
    """What a new system reads on each tick."""
    heard = []
    world.add_system(lambda world: heard.append(world.read(kind)), phase)
    return heard


@pytest.mark.parametrize("event", [Ping(1), Shout("hey")])
def test_every_system_reads_each_event_once(world, event):
    early, late = listener(world, type(event), Phase.INPUT), listener(world, type(event))
    world.add_system(lambda world: world.ticks or world.send(event), Phase.INPUT)
    world.tick(3)
    assert early == [[], [event], []]
    assert late == [[event], [], []]


def test_singles_and_batches_are_read_in_the_order_sent(world):
    heard = listener(world)
    world.send(Ping(1, "a"))
    world.send(batch(Ping, number=[2, 3], text="b"))
    world.send(Ping(4, "c"))
    pings = in_a_system(world, lambda world: world.read_batch(Ping))
    assert (pings.number.tolist(), pings.text.tolist()) == ([1, 2, 3, 4], list("abbc"))
    assert heard == [list(pings)]


def test_read_and_read_batch_share_a_cursor(world):
    world.send(Ping(1))
    counts = in_a_system(world, lambda w: [len(w.read_batch(Ping)), len(w.read(Ping))])
    assert counts == [1, 0]


def test_an_event_expires_at_the_end_of_the_tick_after_it_was_sent(world):
    in_a_system(world, lambda world: world.send(Ping(1)))
    world.send(Ping(2))
    assert world.read(Ping) == world.read(Ping) == [Ping(1), Ping(2)]
    world.tick()
    assert world.read(Ping) == []


def test_a_system_that_reads_seldom_misses_only_what_has_expired(world):
    heard = []
    world.add_system(lambda world: world.send(Ping(world.ticks)))
    world.add_system(lambda world: world.ticks % 3 or heard.append(world.read_batch(Ping)))
    world.tick(7)
    assert [each.number.tolist() for each in heard] == [[0], [2, 3], [5, 6]]


def test_nothing_to_read_is_an_empty_batch_with_typed_arrays(world):
    world.send(batch(Ping, number=[]))
    nothing = world.read_batch(Ping)
    assert not nothing
    assert nothing.number.dtype == np.int64


def test_neither_sender_nor_reader_can_alter_a_sent_batch(world):
    numbers = np.array([1, 2])
    world.send(batch(Ping, number=numbers))
    numbers[:] = 0
    with pytest.raises(ValueError, match="read-only"):
        world.read_batch(Ping).number[:] = 0
    assert world.read(Ping) == [Ping(1), Ping(2)]


def test_record_collects_every_event_from_now_on(world):
    world.send(Ping(0))
    pings = world.record(Ping)
    world.send(Shout("not a ping"))
    world.add_system(lambda world: world.send(batch(Ping, number=[world.ticks + 1])))
    world.tick(4)
    assert pings == [Ping(1), Ping(2), Ping(3), Ping(4)]


def test_asking_for_plain_events_as_a_batch_loses_none(world):
    def read(world):
        with pytest.raises(TypeError, match="@event"):
            world.read_batch(Shout)
        return world.read(Shout)

    world.send(Shout("hey"))
    assert in_a_system(world, read) == [Shout("hey")]


@pytest.mark.parametrize("call", [World.read, World.read_batch, World.record])
def test_events_are_asked_for_by_class(world, call):
    with pytest.raises(TypeError, match="expected a class"):
        call(world, Ping(1))


@pytest.mark.parametrize("wrong", [Ping, "ping", None])
def test_only_instances_can_be_sent(world, wrong):
    with pytest.raises(TypeError, match="an event"):
        world.send(wrong)
