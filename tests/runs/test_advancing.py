"""A run may take many ticks at one call, and still stops wherever single steps would."""

import pytest

from ecs_game import World, compiled
from ecs_game.components import Outcome, Position, SaveSlot, SlotSaved, TickLimit
from ecs_game.runs import Run


@pytest.fixture(autouse=True)
def always(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")


@compiled
def creep(world):
    for _, at in world.query(Position):
        at.x += 1


@compiled
def finish(world):
    if world.ticks == 40:
        world[Outcome] = Outcome("red", "victory")


@compiled
def keep(world):
    if world.ticks == 20:
        world.send(SaveSlot("half"))
    for _ in world.read(SlotSaved):
        world.get(1, Position).y = world.ticks


def world_of(*systems, kind=World):
    (world := kind()).spawn(Position())
    for system in creep, *systems:
        world.add_system(system)
    return world


def calls_to_finish(run):
    calls = 0
    while not run.over:
        run.advance(1000)
        calls += 1
    return calls


@pytest.mark.parametrize(("limit", "ticks", "end"), [(99, 99, 41), (30, 99, 30), (99, 25, 25)])
def test_it_stops_at_an_outcome_a_limit_or_the_last_tick(limit, ticks, end):
    (world := world_of(finish))[TickLimit] = TickLimit(limit)
    assert calls_to_finish(Run(world, ticks)) < 5
    assert world.ticks == world.get(1, Position).x == end


def test_a_slot_is_saved_and_answered_at_the_same_ticks(tmp_path):
    calls_to_finish(Run(world := world_of(keep), 50, slots=tmp_path))
    assert world.get(1, Position).y == 21
    assert len(list(tmp_path.glob("*.save"))) == 1


def test_a_subclass_of_world_still_sees_each_tick():
    class Counted(World):
        seen = 0

        def tick(self, n=1):
            self.seen += n
            super().tick(n)

    calls_to_finish(Run(world := world_of(kind=Counted), 50))
    assert world.seen == 50
