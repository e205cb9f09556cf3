"""A world in a pyglet window of the user's own."""

from typing import TYPE_CHECKING

from ecs_game import World
from ecs_game.runs import Run
from ecs_game.view.asset_check import check_files
from ecs_game.view.playback.history import History
from ecs_game.view.playback.playback import Playback
from ecs_game.view.sound.mixer import Mixer
from ecs_game.view.sound.speaker import PygletSpeaker
from ecs_game.view.stage import Stage

if TYPE_CHECKING:
    from pyglet.window import BaseWindow


class Pane:
    """Draws a world in your own pyglet window, with its looks, its Camera and its sounds.

    `box` is the left, bottom, width and height that it fills, by default the whole window. Without
    the `backdrop`, it draws over what is there. Points are the window's, as its events give them.
    """

    def __init__(
        self,
        window: "BaseWindow",
        world: World | Run,
        *,
        box: tuple[int, int, int, int] | None = None,
        backdrop: bool = True,
    ) -> None:
        from ecs_game.view.rendering.gpu import Gpu

        self.box, self.backdrop, self._window = box, backdrop, window
        run = world if isinstance(world, Run) else Run(world)
        run._use_players_slots()
        self._mixer = Mixer(PygletSpeaker())
        for clip in check_files(run.world):
            self._mixer.speaker.seconds(clip)
        playback = Playback(run, history=History(budget=0))
        self._stage = Stage(playback, *self._box[2:], self._mixer)
        window.switch_to()
        self._gpu = Gpu()

    def advance(self, seconds: float) -> None:
        """Run the ticks that fall due in this much time. Give it to `pyglet.clock.schedule`."""
        self._stage.playback.advance(seconds)

    def draw(self) -> None:
        """Draw the world. Call it from `on_draw`, before or after any drawing of your own."""
        window, stage, box = self._window, self._stage, self._box
        if box[2:] != (stage.camera.width, stage.camera.height):
            stage.resize(*box[2:])
        density = window.get_framebuffer_size()[0] / max(window.width, 1)
        left, bottom, width, height = (round(side * density) for side in box)
        self._gpu.draw_within(stage.frame(), (left, bottom), (width, height), self.backdrop)

    def to_world(self, x: float, y: float) -> tuple[float, float]:
        """The point of the world that is at this point of the window."""
        return self._stage.camera.to_world(x - self._box[0], y - self._box[1])

    def to_window(self, x: float, y: float) -> tuple[float, float]:
        """The point of the window that shows this point of the world."""
        across, up = self._stage.camera.to_screen(x, y)
        return across + self._box[0], up + self._box[1]

    def button_at(self, x: float, y: float) -> str | None:
        """The name of the enabled button that the last frame drew at this point, if any."""
        button = self._stage.canvas.button_at(x - self._box[0], y - self._box[1])
        return button.name if button and button.enabled else None

    def close(self) -> None:
        """Stop its sounds and free its share of the graphics card, if the window is to go on."""
        self._mixer.stop()
        if self._window.context:
            self._window.switch_to()
            self._gpu.free()

    @property
    def _box(self) -> tuple[int, int, int, int]:
        left, bottom, width, height = self.box or (0, 0, *self._window.get_size())
        return left, bottom, max(width, 1), max(height, 1)
