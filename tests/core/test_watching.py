import pytest

from ecs_game import Phase, World
from tests.core.kinds import Flag, Point, in_a_system


@pytest.fixture
def world():
    world = World()
    world.spawn(Flag())
    world.watch(Flag)
    return world


def test_each_system_hears_once_of_each_gain_and_loss(world):
    heard = []

    def listen(world):
        heard.append((world.added(Flag), world.removed(Flag)))

    def change(world):
        world.spawn(Flag())
        world.despawn(1)

    world.add_system(listen, Phase.INPUT, name="early")
    world.add_system(change, when=lambda world: world.ticks == 0)
    world.add_system(listen, Phase.CLEANUP, name="late")
    world.tick(3)
    assert heard == [([], []), ([2], [1]), ([2], [1])] + [([], [])] * 3


def test_only_the_outcome_of_a_system_counts_and_the_oldest_comes_first(world):
    world.spawn_many(3)

    def change(world):
        world.add(1, Flag())
        for entity in 4, 3, 2:
            world.add(entity, Flag())
        world.remove(3, Flag)
        world.despawn(world.spawn(Flag()))

    in_a_system(world, change)
    assert (world.added(Flag), world.removed(Flag)) == ([2, 4], [])


def test_an_unwatched_class_is_refused_with_the_mend(world):
    with pytest.raises(ValueError, match=r"call world.watch\(Point\)"):
        world.added(Point)


def test_going_back_keeps_a_watch_but_a_failed_plugin_leaves_none():
    def broken(world):
        world.watch(Point)
        world.spawn(Point())
        raise OSError

    world = World()
    start = world.snapshot()
    world.watch(Flag)
    world.restore(start)
    with pytest.raises(OSError, match="broken"):
        world.use(broken)
    world.spawn(Flag())
    assert world.added(Flag) == [1]
    with pytest.raises(ValueError, match="not watched"):
        world.added(Point)


def test_a_watch_set_outside_any_plugin_is_saved(world, tmp_path):
    world.register(Flag)
    world.save(tmp_path / "a.save")
    loaded = World.load(tmp_path / "a.save", Flag)
    loaded.despawn(1)
    assert loaded.removed(Flag) == [1]
