import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import Camera, Position, Velocity
from ecs_game.drawing import Backdrop, Look, Sheet
from ecs_game.view import Pane
from tests.drawing.art import BLUE, CORNERS, GREEN, RED, WHITE


@pytest.fixture
def window(opengl):
    import pyglet

    window = pyglet.window.Window(200, 100, visible=False)
    yield window
    window.close()


def pixels_of(window):
    from pyglet import gl

    pixels = np.empty((100, 200, 4), np.uint8)
    gl.glReadPixels(0, 0, 200, 100, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    return lambda x, y: tuple(pixels[y, x, :3].tolist())


@pytest.mark.parametrize("backdrop", [True, False])
def test_a_pane_shares_a_window_with_pyglets_own_drawing(window, backdrop):
    import pyglet

    def draw(world, canvas):
        canvas.images(Sheet(CORNERS, crisp=True), 5, 5, 4, flip_x=True)
        canvas.button("go", 0, 0, 20, 20, "")

    world = World()
    world.spawn(Camera(5, 5, height=10))
    world.declare(Backdrop("black", grid=False))
    world.declare(Look(draw))
    pane = Pane(window, world, box=(100, 0, 100, 100), backdrop=backdrop)
    image = pyglet.image.SolidColorImagePattern((*GREEN, 255)).create_image(10, 10)
    sprite = pyglet.sprite.Sprite(image, 95, 80)
    pyglet.gl.glClearColor(0, 0, 1, 1)
    for _ in range(2):
        window.clear()
        pane.draw()
        sprite.draw()
    at = pixels_of(window)
    assert [at(160, 60), at(140, 40), at(97, 85), at(103, 85)] == [RED, WHITE, GREEN, GREEN]
    assert (at(50, 50), at(190, 90)) == (BLUE, (0, 0, 0) if backdrop else BLUE)
    assert (pane.to_world(160, 60), pane.to_window(6, 6)) == ((6, 6), (160, 60))
    assert (pane.button_at(110, 10), pane.button_at(10, 10)) == ("go", None)
    pane.close()


def test_a_pane_runs_its_world_at_its_own_pace_and_follows_its_camera(window):
    world = World("motion", hz=8)
    world.spawn(Position(), Velocity(8, 0), Camera())
    pane = Pane(window, world)
    pane.advance(3 / 16)
    pane.draw()
    assert (world.ticks, pane.to_world(100, 50)) == (1, (0.5, 0))
