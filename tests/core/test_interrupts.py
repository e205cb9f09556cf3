"""After Ctrl-C at any place, a world goes on exactly, or refuses until it is restored."""

import sys
from dataclasses import dataclass

import esper
import numpy as np
import pytest

from ecs_game import ChildOf, World, batch, compiled, component
from tests.core.kinds import Flag, Label, Mover, Note, Ping, Point

# Python drops an interrupt that comes while it is disposing of a generator.
pytestmark = pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")


class Interrupter:
    """Raises where Python would: as a function begins, or as one written in C returns."""

    def __init__(self, place=None):
        self.place, self.met = place, {}

    def __call__(self, frame, event, _):
        if event in ("call", "c_return") and frame.f_globals is not globals():
            caller = frame.f_back
            place = frame.f_code, frame.f_lasti, caller.f_code, caller.f_lasti
            self.met[place] = None
            if place == self.place:
                raise KeyboardInterrupt

    def during(self, action, world):
        """The interrupt, if there was one. Like a notebook, the caller keeps its traceback."""
        try:
            sys.setprofile(self)
            action(world)
        except KeyboardInterrupt as interrupt:
            return interrupt
        finally:
            sys.setprofile(None)


def future(world):
    """All that shows of a world, as objects too, a tick from now."""
    world.tick()
    seen = [(entity, world.components(entity), world.children(entity)) for entity in world]
    gone = [entity for entity in range(1, max(world) + 1) if entity not in world]
    for entity in gone[-8:]:
        with pytest.raises(KeyError):
            world.get(entity, Point)
    return world.digest(), repr(seen)


def interrupt_everywhere(world, action, prepare=lambda world: None):
    """Return how often the world went on, and how often it refused."""
    start, context = world.snapshot(), esper.current_world

    def go_back():
        world.restore(start)
        prepare(world)

    go_back()
    not_done = future(world)
    go_back()
    action(world)
    done = future(world)
    go_back()
    (survey := Interrupter()).during(action, world)
    went_on = refused = 0
    for place in survey.met:
        go_back()
        if not (interrupt := Interrupter(place).during(action, world)):
            continue
        assert esper.current_world == context, place
        try:
            found = future(world)
        except RuntimeError as error:
            assert "restore a snapshot first" in str(error), place
            refused += 1
            go_back()
            action(world)
            assert future(world) == done, place
        else:
            went_on += 1
            assert found in (not_done, done), place
        del interrupt
    return went_on, refused


@pytest.fixture
def world():
    world = World()
    for number in range(3):
        world.spawn(Point(number), Note(number))
    world.spawn_many(11, Point(), Label("old"))
    return world


def with_a_family(world):
    world.watch(Point)
    world.add([5, 6], ChildOf(1))


CHANGES = {
    "spawn": lambda world: world.spawn(Note(), Mover()),
    "spawn many": lambda world: world.spawn_many(4, batch(Point, x=np.arange(4)), Label("new")),
    "add": lambda world: world.add(1, Label("new"), Note(7), seconds=1),
    "add a view": lambda world: world.add(1, world.get(2, Point)),
    "add to many": lambda world: world.add([1, 2, 9], Flag(), Note(7), ChildOf(4)),
    "remove": lambda world: world.remove([1, 9], Point),
    "despawn": lambda world: world.despawn(1),
    "despawn many": lambda world: world.despawn([1, 2, 9]),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_structural_change_is_made_whole_or_not_at_all(world, name):
    if name.endswith("many"):
        with_a_family(world)
    assert min(interrupt_everywhere(world, CHANGES[name])) > 0


def test_so_is_a_spawn_of_classes_that_have_been_spawned_before(world):
    def practise(world):
        world.spawn(Point(), Note()), world.spawn(Point(), Note())

    assert min(interrupt_everywhere(world, lambda w: w.spawn(Point(), Note()), practise)) > 0


def test_so_is_a_despawn_that_closes_holes(world):
    many = world.spawn_many(100, Point())
    assert min(interrupt_everywhere(world, lambda world: world.despawn([1, *many]))) > 0


def test_a_query_never_spoils_a_world(world):
    world.add_system(lambda world: world.despawn(4) if world.ticks == 0 else None)
    went_on, refused = interrupt_everywhere(world, lambda world: list(world.query(Label)))
    assert (went_on > 0, refused) == (True, 0)


@component
class Offer:
    price: float
    refusal: str = ""


def haggle(world, offer):
    world.get(1, Point).y += world.rng.random()
    world.send(Ping(world.spawn(Flag())))


def test_a_preview_is_taken_back_or_the_world_refuses(world):
    world.intercept(Offer, haggle)
    went_on, refused = interrupt_everywhere(world, lambda world: world.preview(Offer(1)))
    assert went_on > 10 * refused


@dataclass
class Tally:
    pings: int = 0


@compiled
def breed(world: World) -> None:
    for ping in world.read(Ping):
        world[Tally].pings += ping.number
    for entity, point, _ in world.query(Point, Mover):
        point.x += world.rng.random()
        world.send(Ping(world.spawn(Mover())))
        world.despawn(entity)


def with_a_compiled_system(world):
    world[Tally] = Tally()
    world.spawn(Mover())
    world.add_system(breed)


def with_proposals(world):
    world.intercept(Offer, haggle)
    world.add_system(lambda world: (world.preview(Offer(1)), world.propose(Offer(1))))


class Breeder(esper.Processor):
    def process(self):
        entity, _ = esper.get_component(Note)[0]
        esper.delete_entity(entity)
        esper.create_entity(Note(), Point())


def with_esper(world):
    world.add_processor(Breeder())


def with_expiry(world):
    world.watch(Flag)
    world.add(1, Flag(), seconds=2 * world.dt)


@pytest.mark.parametrize(
    "plugin", [with_a_compiled_system, with_proposals, with_esper, with_expiry]
)
def test_a_tick_is_finished_or_the_world_refuses(world, plugin, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world.use(plugin)
    world.tick()
    assert interrupt_everywhere(world, World.tick)[1] > 10


def test_a_series_keeps_its_columns_even_and_its_draws_to_itself(world):
    world.add_system(lambda world: world.send(Ping(world.rng.integers(1000))))
    series = world.collect(size=len, luck=lambda world: world.rng.random())
    assert min(interrupt_everywhere(world, World.tick)) > 0
    assert len(series["tick"]) == len(series["size"]) == len(series["luck"])
