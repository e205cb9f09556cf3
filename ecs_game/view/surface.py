"""A pyglet window, shown or hidden, and the GPU state that belongs to it."""

from typing import Self

from PIL import Image

from ecs_game.view.display import prepare_pyglet
from ecs_game.view.frame import Frame

SIZE = (1280, 800)


class Surface:
    """A context manager, since a window that is never closed can crash the interpreter's exit."""

    def __init__(self, caption: str | None = None) -> None:
        """Without a caption it stays hidden, and needs no display."""
        prepare_pyglet(window=caption is not None)
        import pyglet.window

        from ecs_game.view.gpu import Gpu

        size = (16, 16) if caption is None else SIZE
        self.window: pyglet.window.BaseWindow = pyglet.window.Window(
            *size, caption=caption, resizable=True, visible=False
        )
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
