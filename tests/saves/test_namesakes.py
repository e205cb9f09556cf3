"""Plugins of one name are told apart by their folders, whatever the order of use."""

import sys
import warnings

import pytest

from ecs_game import InputError, World
from ecs_game.components import Position
from ecs_game.sweep.planning.sources import Sources
from tests.saves.files import edit

RULES = """
from ecs_game.components import Position

def shift(world):
    for _, at in world.query(Position):
        at.x = at.x * {factor} + world.rng.random()

def halve(world):
    for _, at in world.query(Position):
        at.x /= 2

def plugin(world):
    world.add_system(halve, after="rules.shift")
    world.add_system(shift)
    {more}
"""
DRAW = "world.rng.random({factor})"


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])

    def write(more="", folder="game"):
        paths = [tmp_path / folder / side / "rules.py" for side in ("east", "north", "south")]
        for factor, path in enumerate(paths, 2):
            path.parent.mkdir(parents=True)
            path.write_text(RULES.format(factor=factor, more=more.format(factor=factor)))
        return paths

    yield write
    sys.modules.pop("rules", None)


def one_by_one(*plugins):
    world = World()
    for plugin in plugins:
        world.use(plugin)
    return world


def through_others(*plugins):
    return World(*(lambda world, each=each: world.use(each) for each in plugins))


def played(world):
    world.spawn(Position(1, 0))
    world.tick(3)
    return world


@pytest.mark.parametrize("make", [World, one_by_one, through_others])
def test_every_order_of_use_gives_one_result(files, make):
    east, north, south = files()
    orders = (east, north, south), (south, north, east), (north, south, east), (south, east, north)
    assert len({played(make(*order)).digest() for order in orders}) == 1


def test_each_orders_its_systems_by_its_own_names(files):
    names = [system.name for system in World(*files()[:2]).systems]
    assert names == ["rules.shift", "rules.halve", "rules#2.shift", "rules#2.halve"]


def test_draws_during_set_up_are_alike_too_or_else_warned_of(files):
    paths = files(DRAW)
    assert World(*paths).digest() == World(*paths[::-1]).digest()
    with pytest.warns(UserWarning, match="two plugins are named rules"):
        one_by_one(paths[1], paths[0])


@pytest.mark.parametrize("ticks_between", [0, 2])
def test_a_fork_or_a_save_finds_each_in_any_order_and_after_a_move(files, path, ticks_between):
    east, north, south = files()
    world = World(south)
    world.spawn(Position(1, 0))
    world.tick(ticks_between)
    world.use(north)
    world.use(east)
    played(world).save(path)
    (fork := world.fork()).tick(3)
    world.tick(3)
    assert fork.digest() == world.digest()
    for given in (east, north, south), (north, south, east), files(folder="moved"):
        (loaded := World.load(path, *given)).tick(3)
        assert loaded.digest() == world.digest()


def test_the_one_that_is_missing_is_named_by_its_folder(files, path):
    _, north, south = files()
    played(World(north, south)).save(path)
    with pytest.raises(InputError, match=r"needs the plugin rules from north/rules\.py"):
        World.load(path, south)


def test_a_save_that_does_not_say_where_they_are_from_takes_them_in_the_order_given(files, path):
    _, north, south = files()
    (world := World(south)).tick()
    world.use(north)
    played(world).save(path)
    edit(path, "world.json", lambda saved: [p.pop("origin") for p in saved["setup"]["plugins"]])
    with warnings.catch_warnings(action="error"):
        loaded = World.load(path, south, north)
    assert played(loaded).digest() == played(world).digest()


def test_the_copies_on_a_cluster_are_numbered_as_the_files_are(files, tmp_path):
    _, north, south = files()
    sources = Sources()
    keys = [sources.add_file(each) for each in (south, north)]
    sources.unpack(tmp_path / "worker")
    copies = [sources.copy_of(folder, tmp_path / "worker") / name for folder, name in keys]
    assert played(World(*copies)).digest() == played(World(south, north)).digest()
