"""The wolves and Schelling demos, the boids of the benchmark, and flocking's digest."""

import numpy as np
import pytest

from benchmarks.models import boids
from ecs_game import InputError, World, load_scene
from ecs_game.components import Bounds, Edge, Position
from ecs_game.demos import flocking, schelling, wolves
from ecs_game.demos.schelling import Resident, Wishes
from ecs_game.demos.wolves import Rates, Sheep, Wolf
from ecs_game.drawing import Shapes, paint
from ecs_game.grids import Grid

SMALL = {
    wolves: {"size": 12, "sheep": 150, "wolves": 40},
    schelling: {"size": 12, "residents": 100},
    boids: {"size": 30, "birds": 40, "sight": 5},
    flocking: {"count": 30},
}


@pytest.mark.parametrize("model", SMALL, ids=lambda model: model.__name__)
def test_python_and_machine_code_give_one_digest(model, monkeypatch):
    digests = set()
    for mode in "never", "always":
        monkeypatch.setenv("ECS_GAME_COMPILE", mode)
        world = load_scene(model, set=SMALL[model])
        world.tick(12)
        digests.add(world.digest())
    assert len(digests) == 1


def test_a_system_is_compiled_though_its_resources_came_after_it(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "auto")
    world = load_scene("schelling")
    monkeypatch.setattr(schelling.settle.__compiled__.system, "python", None)
    world.tick(5)
    assert schelling.happy(world) > 0.8


def one_cell(*animals, grown_at=0, births=0):
    world = World()
    world.use(wolves)
    world[Rates], world[Grid] = Rates(births, births, 3), Grid(1, 1, wrap=True)
    world[Grid].add_layer("grown_at", grown_at)
    world[Grid].move_many([world.spawn(each) for each in animals], 0, 0)
    return world


def energies(world, kind):
    return sorted(animal.energy for _, animal in world.query(kind))


def test_grass_feeds_one_sheep_and_is_back_after_its_time():
    world = one_cell(Sheep(10), Sheep(10))
    series = world.collect(energy=lambda world: sum(energies(world, Sheep)))
    world.tick(4)
    assert series["energy"] == [20, 23, 21, 19, 22]


def test_a_sheep_feeds_one_wolf():
    world = one_cell(Sheep(10), Wolf(5), Wolf(5))
    world.tick()
    assert (energies(world, Sheep), energies(world, Wolf)) == ([], [4, 17])


def test_a_sheep_starves_under_one_and_a_wolf_under_none():
    for kind, least in (Sheep, 1), (Wolf, 0):
        world = one_cell(kind(least + 1), kind(least + 0.9), grown_at=9)
        world.tick()
        assert energies(world, kind) == [least]
        assert len(world[Grid].at(0, 0)) == 1


def test_a_parent_halves_its_energy_and_its_lamb_can_be_eaten_at_once():
    world = one_cell(Sheep(9), Wolf(2), grown_at=9, births=1)
    world.tick()
    assert (energies(world, Sheep), energies(world, Wolf)) == ([4], [7, 7])


def test_only_a_resident_with_too_few_of_its_own_group_moves():
    world = World()
    world.use(schelling)
    world[Wishes], world[Grid] = Wishes(radius=1, alike=1), Grid(4, 1, single=True)
    ids = [world.spawn(Resident(group)) for group in (0, 0, 1)]
    world[Grid].move_many(ids, [0, 1, 2], 0)
    world.tick()
    assert world[Grid].cells_of(ids)[0].tolist() == [0, 1, 3]
    assert schelling.happy(world) == 2 / 3


def test_a_town_needs_an_empty_cell():
    with pytest.raises(InputError, match="9 residents leave no empty cell"):
        load_scene("schelling", set={"size": 3, "residents": 9})


def test_a_bird_sees_one_that_has_just_flown_into_sight():
    turned = []
    for seed in range(6):
        world = World(seed=seed)
        world.use(boids)
        world[Bounds] = Bounds(100, 100, Edge.WRAP)
        watcher = world.spawn(boids.Bird(0, 1, sight=5), Position(2, 50))
        world.spawn(boids.Bird(1, 0, sight=0), Position(96.5, 50))
        world.tick()
        turned.append(world.get(watcher, boids.Bird).x)
    assert np.unique(turned) == pytest.approx([-0.085 / np.hypot(0.085, 1), 0])


@pytest.mark.parametrize("model", SMALL, ids=lambda model: model.__name__)
def test_every_agent_is_drawn_once(model):
    world = load_scene(model, set=SMALL[model])
    world.tick()
    assert len(paint(world).drawn(Shapes).x) == len(world)
