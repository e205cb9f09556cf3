"""Whole ticks in machine code give what ticks in Python give, and Python then sees all of it."""

import gc
import sys
import weakref
from dataclasses import dataclass

import pytest

from ecs_game import ChildOf, MissingError, StaleViewError, World, compiled, explain
from ecs_game.components import Screens
from ecs_game.core import many_worlds
from ecs_game.core.compiler.calling import ticking
from ecs_game.core.storage import memory
from ecs_game.grids import Grid
from ecs_game.systems.screens import entering, leaving, on_screen
from tests.compiler.forms import Beast, Crown, Cry, Mark, Mood, Spot, Weather, agreed


@dataclass
class Tally:
    cries: int = 0


@compiled(strict=True)
def breed(world):
    for entity, beast in world.query(Beast):
        beast.age += 1
        if beast.age % 5 == 0:
            world.spawn(Beast(name=beast.name, mood=Mood.ANGRY), Spot(world.rng.random()))
            world.send(Cry(entity, beast.age, beast.name))
        if beast.age == 9:
            world.despawn(entity)


@compiled(strict=True)
def mark(world):
    for cry in world.read(Cry):
        world[Tally].cries += 1
        if cry.source in world:
            world.add(cry.source, Mark(world[Tally].cries))


@compiled(strict=True)
def unmark(world):
    for entity, beast in world.query(Beast, having=[Mark]):
        if beast.age == 7:
            world.remove(entity, Mark)


def herd(count=6):
    furnish(world := World(), count)
    return world


def furnish(world, count):
    world[Tally] = Tally()
    for age in range(count):
        world.spawn(Beast(age=age % 5, name="ab"[age % 2]))
    for system in breed, mark, unmark:
        world.add_system(system)


@pytest.fixture(autouse=True)
def always(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")


def python_calls(action):
    calls = []
    sys.setprofile(
        lambda frame, what, _: calls.append(frame.f_code.co_name) if what == "call" else 0
    )
    try:
        action()
    finally:
        sys.setprofile(None)
    return calls


def test_spawns_despawns_and_events_need_no_python():
    world = herd()
    world.tick(20)
    assert len(python_calls(lambda: world.tick(200))) < 600  # Fewer than the systems run.


@compiled(strict=True)
def now_and_then(world):
    return world.ticks % 5 != 0


@compiled(strict=True)
def by_chance(world):
    return world.rng.random() < 0.8 or len(world.read(Cry))


@compiled(strict=True)
def never(world):
    return world.ticks < 0


@compiled(strict=True)
def crown(world):
    for entity, beast in world.query(Beast):
        if beast.age in (2, 3):
            world.add(entity, Crown(), Spot(), seconds=(entity % 4 + 1) / 60)
            world.add(world.spawn(Beast(age=8)), Spot(), seconds=0)
            world.add(entity, Spot(1.0), seconds=entity % 3 / 60)
        if beast.age == 4 and entity % 2:
            world.add(entity, Spot(2.0))


@compiled(strict=True)
def adopt(world):
    for entity, beast in world.query(Beast):
        children = world.children(entity)
        if beast.age == 1:
            world.spawn(ChildOf(world.spawn(ChildOf(entity), Mark(entity))))
            world.spawn(Spot())
        elif beast.age == 3 and children:
            world.add(world.children(children[0])[0], ChildOf(entity))
        elif beast.age == 5 and children:
            world.remove(children[0], ChildOf)
            world.despawn(children[0])
        beast.energy += sum(children) % 7
    for entity, _ in world.query(Spot, without=[Beast]):
        world.despawn(entity)


@compiled(strict=True)
def notice(world):
    tally = world[Tally]
    for entity in world.added(Mark) + world.removed(Mark) + world.removed(Beast):
        tally.cries = (3 * tally.cries + entity) % 1000
    tally.cries += len(world.added(Beast))


def with_conditions(world):
    for system in mark, unmark:
        world.run_when(system, by_chance)
        world.run_when(system, now_and_then)
    world.add_system(looking, when=never)


def with_screens(world):
    world[Screens] = Screens("level 1")
    world.use("screens")
    world.run_when(mark, on_screen("level *"))
    world.add_system(crying, when=entering("title"))
    world.add_system(looking, when=leaving("level *"))


def with_expiry(world):
    world.add_system(crown, before=mark, when=now_and_then)
    world.run_when("expiry", by_chance)
    world.add(2, Crown(), seconds=0.06)


def with_notices(world):
    world.watch(Mark)
    world.watch(Beast)
    world.add_system(notice, before=unmark)


def with_everything(world):
    for setup in with_conditions, with_expiry, with_notices:
        setup(world)
    world.add_system(adopt)
    for kind in Spot, ChildOf, Crown:
        world.watch(kind)


WITHOUT_PYTHON = {
    "conditions": with_conditions,
    "screens": with_screens,
    "expiry": with_expiry,
    "children": lambda world: world.add_system(adopt),
    "notices": with_notices,
    "everything": with_everything,
}


@pytest.mark.parametrize("setup", WITHOUT_PYTHON)
def test_a_tick_needs_no_python_for(setup):
    WITHOUT_PYTHON[setup](world := herd())
    world.tick(30)
    calls = [len(python_calls(lambda: world.tick(100))) for _ in range(3)]
    assert min(calls) < 100, calls  # The table or the index of its rows may grow in one.


@pytest.mark.parametrize("setup", WITHOUT_PYTHON)
def test_a_save_goes_on_as_python_would(setup, monkeypatch, tmp_path):
    def plugin(world):
        world.register(Tally, Beast, Cry, Crown, Mark, Mood, Spot)
        furnish(world, 40)
        WITHOUT_PYTHON[setup](world)
        world.watch(Beast)

    found = []
    for first, second in ("never", "always"), ("always", "never"):
        monkeypatch.setenv("ECS_GAME_COMPILE", first)
        (world := World(plugin)).tick(43)
        world.save(tmp_path / "save")
        monkeypatch.setenv("ECS_GAME_COMPILE", second)
        (loaded := World.load(tmp_path / "save", plugin)).tick(2)
        found.append((world.digest(), loaded.digest(), loaded.changed(Beast)))
    assert found[0] == found[1]


def digest_with_everything(mode, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    with_everything(world := herd(40))
    world.tick(60)
    return world.digest()


def test_a_large_table_keeps_its_side_columns_as_python_closes_its_holes(monkeypatch):
    expected = digest_with_everything("never", monkeypatch)
    monkeypatch.setattr(memory, "MANY_ROWS", 64)
    assert digest_with_everything("always", monkeypatch) == expected


def test_without_the_engines_source_python_calls_each_system(monkeypatch):
    expected = digest_with_everything("never", monkeypatch)
    monkeypatch.setattr(ticking, "tick_code", lambda: None)
    assert digest_with_everything("always", monkeypatch) == expected


def test_all_of_it_runs_on_threads_beside_other_worlds(monkeypatch):
    expected = digest_with_everything("never", monkeypatch)
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    monkeypatch.setenv("ECS_GAME_THREADS", "2")
    for world in (worlds := [herd(40) for _ in range(6)]):
        with_everything(world)
        world.remove_system(looking)
        world.tick(5)
    assert many_worlds.tick_all(worlds, 55) == []
    assert {(each.digest(), each._ticker._launched_at > 0) for each in worlds} == {(expected, True)}


def test_a_condition_that_raises_is_named():
    @compiled
    def vague(world):
        return world[Weather].counts if world.ticks == 5 else True

    (world := herd())[Weather] = Weather()
    world.run_when(mark, vague)
    with pytest.raises(ValueError, match="ambiguous") as caught:
        world.tick(9)
    assert caught.value.__notes__ == ["in the system mark:when:vague at tick 5"]


def test_an_entity_that_is_being_despawned_can_still_be_changed():
    def system(world):
        for entity, _ in world.query(Beast):
            world.despawn(entity)
            world.add(entity, Mark())
            world.remove(entity, Mark)

    assert isinstance(agreed(system), str)


def looking(world):
    for _, beast in world.query(Beast):
        beast.energy += len(world.read(Cry))


def crying(world):
    world.send(Cry(world.ticks, word="python"))


def adopting(world):
    beasts = [entity for entity, _ in world.query(Beast)]
    world.spawn(ChildOf(beasts[0]))
    world.add(beasts[-1], Spot(), seconds=0.05)


def penned(world):
    world[Grid] = Grid(3, 3)
    world[Grid].scatter(world.rng, list(world))


SETUPS = {
    **WITHOUT_PYTHON,
    "everything, and Python": lambda world: (with_everything(world), world.add_system(adopting)),
    "alone": lambda world: None,
    "a reader": lambda world: world.add_system(looking, after=breed, before=mark),
    "a sender": lambda world: world.add_system(crying, before=mark),
    "children and expiry": lambda world: world.add_system(adopting),
    "a watch": lambda world: world.watch(Mark),
    "a grid": penned,
    "a condition": lambda world: world.run_when(mark, lambda world: world.ticks % 3),
    "a condition that Python calls too": lambda world: (
        world.run_when(mark, by_chance),
        world.run_when(unmark, lambda world: not by_chance(world)),
    ),
    "objects": lambda world: [world.components(entity) for entity in world],
}


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("stride", [1, 37])
def test_it_is_the_world_that_python_would_have_made(setup, stride, monkeypatch):
    found = []
    for mode in "never", "always":
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        SETUPS[setup](world := herd(40))
        world.tick(stride)
        start, heard = world.snapshot(), world.record(Cry)
        for _ in range(111 // stride):
            world.tick(stride)
        seen = [world.digest(), repr([world.components(entity) for entity in world]), heard[:]]
        world.restore(start)
        world.tick(50)
        found.append([*seen, world.digest(), world.rows(Mark).tolist()])
    assert found[0] == found[1]


def test_a_view_goes_stale_when_machine_code_takes_its_component():
    world = herd(1)
    world.tick(6)
    beast, held = world.get(1, Beast), world.get(1, Mark)
    world.tick(2)
    assert beast.age == 8
    with pytest.raises(StaleViewError):
        held.level  # noqa: B018
    world.tick()
    with pytest.raises(StaleViewError):
        beast.age  # noqa: B018
    with pytest.raises(MissingError, match=r"despawned by \S*breed at tick 8"):
        world.get(1, Beast)


def test_an_error_names_its_system_and_its_tick():
    @compiled
    def failing(world):
        for _, beast in world.query(Beast):
            beast.energy = 1 / (40 - world.ticks)

    (world := herd()).add_system(failing, name="failing")
    with pytest.raises(ZeroDivisionError) as caught:
        world.tick(100)
    assert (caught.value.__notes__, world.ticks) == (["in the system failing at tick 40"], 40)


def test_a_change_between_two_calls_is_seen():
    world = herd()
    world.tick(10)
    world[Tally] = Tally(1000)
    world.tick(10)
    assert world[Tally].cries > 1000


def test_a_world_that_has_run_in_machine_code_is_freed_at_once():
    world = herd()
    world.tick(20)
    state = weakref.ref(world._state)
    gc.disable()
    try:
        del world
        assert state() is None
    finally:
        gc.enable()


def test_a_resource_that_a_system_replaces_keeps_its_fast_forms(monkeypatch):
    @compiled(strict=True)
    def renew(world):
        earlier = world[Tally]
        if world.ticks % 2:
            world[Tally] = Tally(earlier.cries * 2)
        earlier.cries += 1
        world[Tally].cries += 10

    def ending(mode):
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        (world := herd()).add_system(renew)
        world.tick(20)
        return world[Tally], explain(world)

    assert ending("always") == (ending("never")[0], [])
