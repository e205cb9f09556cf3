import pytest

from ecs_game import InputError
from ecs_game.view.rendering.display import prepare_pyglet
from tests.programs import lacking


@pytest.fixture(scope="session")
def opengl():
    """For tests that draw pixels without opening a window."""
    try:
        prepare_pyglet(window=False)
    except InputError as error:
        lacking(f"OpenGL ({error})")
