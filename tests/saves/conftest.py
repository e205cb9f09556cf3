import pytest

from ecs_game import World


@pytest.fixture
def path(tmp_path):
    return tmp_path / "world.save"


@pytest.fixture
def reloaded(path):
    """`reloaded(world, *plugins)` is the world after a save and a load."""

    def through_a_file(world, *plugins):
        world.save(path)
        return World.load(path, *plugins)

    return through_a_file
