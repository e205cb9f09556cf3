"""Whole ticks run in machine code, and grids and networks still hear of each despawn in time."""

from dataclasses import dataclass

import pytest

from ecs_game import World, compiled, component
from ecs_game.core.running.holders import Roster
from ecs_game.grids import Grid
from ecs_game.networks import Network


@component
class Mayfly:
    parent: int = 0


@dataclass
class Census:
    ghosts: int = 0
    births: int = 0


class Spare(Grid):
    pass


@compiled
def die(world):
    for entity, _ in world.query(Mayfly, shuffle=True):
        if world.rng.random() < 0.5:
            world.despawn(entity)


@compiled
def breed(world):
    grid, census = world[Grid], world[Census]
    for entity, _ in world.query(Mayfly):
        x, y = grid.cell_of(entity) if entity in grid else (0, 0)
        near = grid.at(x, y) + world[Network].neighbours(entity)
        census.ghosts += sum(other < entity and other not in world for other in near)
        grid.move(world.spawn(Mayfly(entity)), *grid.random_neighbour(world.rng, x, y))
        census.births += 1


@compiled
def haunt(world):
    for _, mayfly in world.query(Mayfly):
        if mayfly.parent and mayfly.parent not in world:
            world[Grid].move(mayfly.parent, 1, 1)


def swarm(count, *systems):
    world = World(seed=3)
    world[Grid], world[Network], world[Census] = Grid(40, 40), Network(), Census()
    ids = world.spawn_many(count, Mayfly())
    world[Grid].scatter(world.rng, ids)
    world[Network].link_many(ids[1:], ids[:-1])
    for system in die, breed, *systems:
        world.add_system(system)
    return world


def replace_grid(world):
    world[Grid] = Grid(40, 40)
    world[Grid].scatter(world.rng, world.entities(world.rows()))


def rewind(world):
    snapshot = world.snapshot()
    world.tick(2)
    world.restore(snapshot)


@pytest.mark.parametrize(
    ("count", "systems", "interlude"),
    [
        (200, [], len),
        (200, [haunt], len),
        (200, [], replace_grid),
        (200, [], rewind),
        (4500, [], len),
    ],
)
def test_it_plays_as_in_python(monkeypatch, count, systems, interlude):
    digests = set()
    for mode in "never", "always":
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        world = swarm(count, *systems)
        world.tick(3)
        interlude(world)
        world.tick(3)
        assert world[Census].ghosts == 0 < world[Census].births
        digests.add(world.digest())
    assert len(digests) == 1


def test_python_is_not_called_for_each_tick(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world, told, tell = swarm(300), [], Roster.__call__
    world.tick(5)
    monkeypatch.setattr(Roster, "__call__", lambda *given: told.append(tell(*given)))
    world.tick(40)
    assert len(world) > 50 and 0 < len(told) < 10


def test_a_subclass_that_listens_hears_in_each_tick(monkeypatch):
    class Listening(Network):
        def forget(self, entities):
            heard.append(world.ticks)
            super().forget(entities)

    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world, heard = swarm(300), []
    world[Listening] = Listening()
    world.tick(6)
    assert heard == list(range(6))


def test_a_grid_that_another_world_has_taken_hears_no_more(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world, other = swarm(300), World()
    world[Spare] = spare = Spare(5, 5)
    world.tick(4)
    other[Spare] = spare
    spare.scatter(other.rng, ids := other.spawn_many(2000))
    world.tick(4)
    assert spare.entities().tolist() == ids.tolist()
