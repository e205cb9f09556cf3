import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Dead, Heading, MovementState, StateChanged, Switches, Timer
from ecs_game.machines import Machine, always, when
from ecs_game.machines.bits import bits_of, packed, rows_in
from tests.machines.lamps import BRIGHT, DIM, OFF, Lamp, Light, lights, world_with

up, down = when(Lamp.up), when(Lamp.down)
LADDER = [(OFF, up, DIM), (DIM, up, BRIGHT)]


def test_an_entity_makes_at_most_one_transition_a_tick():
    world = world_with(LADDER)
    lamp, changes = world.spawn(Lamp(up=True)), world.record(StateChanged)
    world.tick()
    assert changes == [StateChanged(lamp, OFF, DIM)]
    world.tick(5)
    assert changes[1:] == [StateChanged(lamp, DIM, BRIGHT)]


def test_the_first_guard_that_holds_wins():
    world = world_with([(OFF, up, DIM), (OFF, down, BRIGHT)])
    for lamp in Lamp(up=True, down=True), Lamp(down=True), Lamp():
        world.spawn(lamp)
    world.tick()
    assert lights(world) == [DIM, BRIGHT, OFF]


def test_a_transition_to_the_same_state_holds_it_there_in_silence():
    world = world_with([(OFF, down, OFF), *LADDER], on_exit={OFF: pytest.fail})
    world.spawn(Lamp(up=True, down=True))
    changes = world.record(StateChanged)
    world.tick()
    assert (lights(world), changes) == ([OFF], [])


def test_behaviours_run_in_order_on_just_their_rows():
    log = []

    def noting(word):
        return lambda world, rows: log.append((word, rows.tolist(), lights(world)[1]))

    words = {"during": OFF, "on_exit": OFF, "on_enter": DIM}
    behaviours = {word: {state: noting(word), BRIGHT: pytest.fail} for word, state in words.items()}
    world = world_with(LADDER, **behaviours)
    for lamp in Lamp(), Lamp(up=True), Lamp(DIM):
        world.spawn(lamp)
    world.tick()
    assert log == [("during", [0, 1], OFF), ("on_exit", [1], OFF), ("on_enter", [1], DIM)]


def test_guards_see_what_during_did_but_not_each_others_transitions():
    def push(world, rows):
        world.column(Lamp.up)[rows] = True

    alone = when(lambda world, rows: lights(world).count(DIM) == 1)
    world = world_with([(OFF, up, DIM), (DIM, alone, BRIGHT)], during={OFF: push})
    world.spawn(Lamp()), world.spawn(Lamp(DIM))
    world.tick()
    assert lights(world) == [DIM, BRIGHT]


def test_a_state_that_a_behaviour_writes_is_not_overruled_by_the_old_states_guards():
    def jump(world, rows):
        world.column(Lamp.light)[rows] = BRIGHT

    world = world_with(LADDER, during={OFF: jump})
    world.spawn(Lamp(up=True))
    world.tick()
    assert lights(world) == [BRIGHT]


def test_a_timer_started_on_entry_can_end_the_state():
    def wind(world, rows):
        world.add(world.entities(rows), Timer(0.5))

    rung = when(Timer.progress) >= 1
    world = world_with([(OFF, always, DIM), (DIM, rung, BRIGHT)], on_enter={DIM: wind})
    world.use("timers")
    world.spawn(Lamp())
    assert world.run_until(lambda world: lights(world) == [BRIGHT], 100) == 1 + 30


def test_the_despawned_and_the_excluded_are_left_alone():
    world = world_with(LADDER, without=[Dead])
    world.despawn(world.spawn(Lamp(up=True)))
    world.spawn(Lamp(up=True), Dead())
    lamp, changes = world.spawn(Lamp(up=True)), world.record(StateChanged)
    world.tick()
    assert changes == [StateChanged(lamp, OFF, DIM)]


def test_so_are_those_that_lack_what_they_must_have():
    world = world_with(LADDER, having=[Dead])
    world.spawn(Lamp(up=True))
    lamp, changes = world.spawn(Lamp(up=True), Dead()), world.record(StateChanged)
    world.tick()
    assert changes == [StateChanged(lamp, OFF, DIM)]


def lamps(world):
    world.use("movement")
    Machine(Lamp.light, LADDER).add_to(world)


def test_two_machines_share_an_entity_and_survive_a_restore_and_a_save(tmp_path):
    world = World(lamps)
    both = world.spawn(Lamp(up=True), MovementState(), Switches(a=True))
    world.tick()
    snapshot = world.snapshot()
    world.save(tmp_path / "lamps.save")
    loaded = World.load(tmp_path / "lamps.save", lamps)
    changes = loaded.read(StateChanged)
    assert [(each.entity, type(each.new)) for each in changes] == [(both, Light), (both, Heading)]
    world.tick(9)
    world.restore(snapshot)
    world.tick(3), loaded.tick(3)
    assert world.digest() == loaded.digest()
    assert lights(loaded) == [BRIGHT]


@pytest.mark.parametrize("size", [0, 1, 9, 8192, 8193, 8256, 10_007])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
def test_sets_of_bits_keep_exactly_their_rows(size, share):
    mask = np.random.default_rng(size).random(size) < share
    rows = rows_in(bits := packed(mask))
    assert np.array_equal(rows, mask.nonzero()[0])
    world = World()
    world.spawn_many(len(mask))
    assert np.array_equal(bits_of(rows, world), bits)
