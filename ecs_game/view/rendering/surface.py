"""A pyglet window, shown or hidden, and the GPU state that belongs to it."""

from typing import Self

from PIL import Image

from ecs_game.view.rendering.desktop import keeping_signals, size_that_fits
from ecs_game.view.rendering.display import prepare_pyglet
from ecs_game.view.rendering.frame import Frame

SIZE = (1280, 800)
_SMALLEST = (480, 320)


class Surface:
    """A context manager, since a window that is never closed can crash the interpreter's exit."""

    def __init__(self, caption: str | None = None, size: tuple[int, int] = SIZE) -> None:
        """Without a caption it stays hidden, and needs no display."""
        prepare_pyglet(window=caption is not None)
        with keeping_signals():
            import pyglet.display
            import pyglet.window

            from ecs_game.view.rendering.gpu import Gpu

            if caption is None:
                size = (16, 16)
            else:
                size = size_that_fits(size, pyglet.display.get_display().get_default_screen())
            self.window: pyglet.window.BaseWindow = pyglet.window.Window(
                *size, caption=caption, resizable=True, visible=False
            )
        # pyglet's loop would show a frame in which nothing was drawn.
        self.window.draw = lambda dt: None
        if caption is not None:
            self.window.set_minimum_size(*map(min, size, _SMALLEST))
        try:
            self._gpu = Gpu()
        except BaseException:
            self.window.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.window.switch_to()
        self.window.close()

    def draw(self, frame: Frame) -> None:
        """Draw what the next `window.flip()` shows."""
        self.window.switch_to()
        width, height = self.window.get_framebuffer_size()
        self._gpu.draw(frame, (max(width, 1), max(height, 1)))
        self._gpu.present()

    def picture(self, frame: Frame) -> Image.Image:
        self.window.switch_to()
        self._gpu.draw(frame, (frame.camera.width, frame.camera.height))
        return self._gpu.picture()
