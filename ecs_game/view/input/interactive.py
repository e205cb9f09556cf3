"""Who gets the user's input just now: the game or the debugger."""

from ecs_game.drawing import Controls, GameWindow
from ecs_game.view.input.menus import Menu
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.camera import game_window_of
from ecs_game.view.sound.mixer import Mixer
from ecs_game.view.stage import Stage


class InteractiveStage(Stage):
    def __init__(
        self, playback: Playback, width: int, height: int, mixer: Mixer | None = None
    ) -> None:
        super().__init__(playback, width, height, mixer)
        self.selected: int | None = None
        """The entity in the inspector."""
        self.menu = Menu()
        self._debugger_open = not playback.run.interactive

    @property
    def game(self) -> GameWindow | None:
        return game_window_of(self.world)

    @property
    def debugging(self) -> bool:
        """Whether the status line and the view's commands are there, as always outside a game."""
        return self._debugger_open or not self.game

    @property
    def pannable(self) -> bool:
        return self.debugging or bool(self.game and self.game.pan)

    @property
    def showing_timeline(self) -> bool:
        return self.debugging and self.playback.stopped

    @property
    def controls(self) -> list[Controls]:
        run = self.playback.run
        return self.world.declared(Controls) if run.interactive and not run.over else []

    @property
    def mouse_claimed(self) -> bool:
        return any(controls.mouse or controls.select for controls in self.controls)
