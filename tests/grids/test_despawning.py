"""A grid never holds an entity that is gone, wherever in the world the grid is kept."""

import copy
import sys
from dataclasses import dataclass, field

import pytest

from ecs_game import World, compiled, component
from ecs_game.grids import Grid


@component
class Ant:
    pass


@dataclass
class Dungeon:
    floors: dict = field(default_factory=dict)


@dataclass
class Ship:
    deck: Grid


class Cellar(Grid):
    pass


def plugin(world):
    pass


def as_a_resource(world, grid):
    world[Grid] = grid
    return lambda world: world[Grid]


def under_another_class(world, grid):
    world[Cellar] = Cellar(grid.width, grid.height)
    return lambda world: world[Cellar]


def in_a_resource(world, grid):
    world[Dungeon] = Dungeon({1: [grid]})
    return lambda world: world[Dungeon].floors[1][0]


def put_into_a_resource_later(world, grid):
    world[Dungeon] = Dungeon()
    world.tick()
    world[Dungeon].floors[1] = grid
    return lambda world: world[Dungeon].floors[1]


def in_a_component(world, grid):
    ship = world.spawn(Ship(grid))
    return lambda world: world.get(ship, Ship).deck


PLACES = [as_a_resource, under_another_class, in_a_resource]
PLACES += [put_into_a_resource_later, in_a_component]


def restored(world, tmp_path):
    world.restore(world.snapshot())
    return world


def loaded(world, tmp_path):
    world.save(tmp_path / "grid.save")
    return World.load(tmp_path / "grid.save", sys.modules[__name__])


@pytest.mark.parametrize("keep", PLACES)
@pytest.mark.parametrize("then", [lambda w, _: w, lambda w, _: w.fork(), restored, loaded])
def test_the_despawned_leave_it_at_once(keep, then, tmp_path):
    first = World(sys.modules[__name__])
    grid_of = keep(first, Grid(3, 3))
    ants = first.spawn_many(3, Ant()).tolist()
    grid_of(first).move_many(ants, 1, 1)
    world = then(first, tmp_path)
    world.despawn(ants[0])
    assert grid_of(world).at(1, 1) == [ants[2], ants[1]]
    world.add_system(lambda world: world.despawn(ants[1]))
    world.tick()
    assert grid_of(world).at(1, 1) == [ants[2]]
    assert world is first or len(grid_of(first).at(1, 1)) == 3


def test_a_grid_that_a_system_makes_is_followed_from_that_system_on():
    world, seen = World(), []
    world[Dungeon] = Dungeon()

    def dig(world):
        world[Dungeon].floors[1] = grid = Grid(2, 2)
        grid.move(ant := world.spawn(Ant()), 0, 0)
        world.despawn(ant)

    world.add_system(dig)
    world.add_system(lambda world: seen.append(world[Dungeon].floors[1].at(0, 0)), after=dig)
    world.tick(2)
    assert seen == [[], []]


def test_a_despawn_in_another_world_leaves_it_alone():
    ours, theirs = World(), World()
    grid = in_a_component(ours, Grid(2, 2))(ours)
    grid.move(ant := ours.spawn(), 0, 0)
    theirs.despawn(theirs.spawn_many(5))
    assert grid.at(0, 0) == [ant]
    ours.despawn(ant)
    assert grid.at(0, 0) == []


@pytest.mark.parametrize("keep", PLACES)
def test_one_that_is_gone_is_not_placed(keep):
    world = World()
    grid = keep(world, Grid(2, 2, single=True))(world)
    world.tick()
    world.despawn(gone := world.spawn())
    grid.move(gone, 0, 0)
    grid.move_many([gone, stays := world.spawn()], [0, 1], 1)
    grid.scatter(world.rng, [gone])
    if keep is put_into_a_resource_later:
        world.tick()  # The world's first chance to learn of the grid.
    assert (grid.entities().tolist(), grid.cell_of(stays)) == ([stays], (1, 1))


def test_those_that_went_before_the_grid_joined_the_world_leave_it():
    world, grid = World(), Grid(2, 2)
    grid.move_many(ants := world.spawn_many(2), 0, 0)
    world.despawn(ants[0])
    world[Grid] = grid
    assert grid.at(0, 0) == [ants[1]]


@compiled
def settle(world):
    for entity in world.added(Ant):
        world[Grid].move(entity, 0, 0)
    world[Grid].move(world.spawn(), 1, 1)


@pytest.mark.parametrize("mode", ["never", "always"])
def test_a_system_places_the_living_and_the_newborn_but_not_the_gone(mode, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    world = World()
    world[Grid] = grid = Grid(2, 2)
    world.watch(Ant)
    stays, gone = world.spawn(Ant()), world.spawn(Ant())
    world.despawn(gone)
    world.add_system(settle)
    world.tick()
    assert (grid.at(0, 0), grid.at(1, 1)) == ([stays], [gone + 1])


def test_a_copy_of_a_grid_takes_no_part_of_its_world():
    world = World()
    world[Grid] = Grid(2, 2)
    world[Grid].move(ant := world.spawn(), 0, 0)
    kept = copy.deepcopy(world[Grid])
    world.despawn(ant)
    assert (kept.at(0, 0), world[Grid].at(0, 0)) == ([ant], [])


# Outside the world's state


GLOBAL = {}


def count_global():
    return len(GLOBAL["grid"].at(0, 0))


def in_a_global(grid, seen):
    GLOBAL["grid"] = grid
    return lambda world: seen.append(count_global())


def in_a_closure(grid, seen):
    return lambda world: seen.append(len(grid.at(0, 0)))


def in_a_compiled_closure(grid, seen):
    @compiled
    def count(world):
        seen.append(len(grid.at(0, 0)))

    return count


@dataclass
class Watcher:
    grid: Grid
    seen: list

    def look(self, world):
        self.seen.append(len(self.grid.at(0, 0)))


def in_an_object(grid, seen):
    return Watcher(grid, seen).look


@compiled
def cull(world):
    for entity, _ in world.query(Ant):
        world.despawn(entity)
        break


@pytest.fixture
def no_global():
    yield
    GLOBAL.clear()


@pytest.mark.parametrize("mode", ["never", "always"])
@pytest.mark.parametrize("keep", [in_a_global, in_a_closure, in_a_compiled_closure, in_an_object])
def test_one_that_a_system_names_is_followed_in_world_after_world(
    keep, mode, monkeypatch, no_global
):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    grid, worlds = Grid(2, 2), []
    for _ in range(2):
        worlds.append(world := World())
        grid.move_many(ants := world.spawn_many(4, Ant()), 0, 0)
        world.add_system(cull)
        world.add_system(keep(grid, seen := []), after=cull)
        world.despawn(ants[0])
        assert len(grid.entities()) == 3
        world.tick(3)
        assert seen == [2, 1, 0]


def test_a_system_does_not_place_the_gone_on_a_grid_in_its_closure():
    world, grid = World(), Grid(2, 2)
    world.despawn(gone := world.spawn())
    world.add_system(lambda world: grid.move(gone, 0, 0))
    world.tick(2)
    assert grid.at(0, 0) == []


def test_other_worlds_that_name_it_leave_it_alone():
    world, grid = World(), Grid(2, 2)
    world.add_system(look := in_a_closure(grid, []))
    grid.move(first := world.spawn(Ant()), 0, 0)
    (later := World()).add_system(look)
    later.despawn(later.spawn())
    fork = world.fork()
    grid.move(second := world.spawn(), 0, 0)
    fork.despawn(first)
    fork.tick()
    assert grid.at(0, 0) == [second, first]


def test_a_fork_follows_its_own_copy():
    world, watcher = World(), Watcher(Grid(2, 2), [])
    world.add_system(watcher.look)
    watcher.grid.move(ant := world.spawn(), 0, 0)
    fork = world.fork()
    fork.despawn(ant)
    (copied,) = [each.function.__self__ for each in fork.systems]
    assert (copied.grid.at(0, 0), watcher.grid.at(0, 0)) == ([], [ant])
