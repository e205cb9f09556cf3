"""What the window does with keys, the mouse and passing time. It knows nothing of pyglet."""

from fractions import Fraction

from ecs_game import Measure
from ecs_game.drawing.marks import Marks
from ecs_game.view.debugger import commands, panels
from ecs_game.view.debugger.chart import Chart
from ecs_game.view.debugger.commands import Command
from ecs_game.view.debugger.notices import Notice, draw_notice
from ecs_game.view.debugger.status import draw_game_banner, status_marks
from ecs_game.view.exploring.exploration import Exploration
from ecs_game.view.exploring.panel import SliderPanel
from ecs_game.view.input.interactive import InteractiveStage
from ecs_game.view.input.mouse import Mouse
from ecs_game.view.input.player import Player
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.frame import Frame
from ecs_game.view.sound.mixer import Mixer

_PANS = {Command.LEFT: (1, 0), Command.RIGHT: (-1, 0), Command.UP: (0, -1), Command.DOWN: (0, 1)}
_ZOOMS = {Command.ZOOM_IN: 1, Command.ZOOM_OUT: -1}
_SCRUBS = {Command.REWIND: -1, Command.FORWARD: 1}
_PAN_PIXELS, _ZOOM_FACTOR, _SCRUB_SPEED = 700, 6.0, 3
"""Each for a second that its key is held."""
_TAP_SECONDS = 0.05
"""What a press counts for at once, so that a tap between two frames is not lost."""
_STATUS_SECONDS = 0.25
_REWRITING_SECONDS, _REWRITING_FRAMES = (0.2, 0.6), 12
"""Between two frames of a rewrite's progress: within these, as long as so many take to draw."""


class Viewer(InteractiveStage):
    def __init__(
        self, playback: Playback, width: int, height: int, mixer: Mixer | None = None
    ) -> None:
        super().__init__(playback, width, height, mixer)
        self.showing_help = self.showing_timings = self.closed = False
        self.full_screen = bool(self.game and self.game.full_screen)
        self.drawing_seconds = 0.0
        self.notice: Notice | None = None
        self.exploration = Exploration(playback, self.show)
        self.sliders = SliderPanel(self.exploration)
        self._has_news = False
        self._chart_wanted: bool | None = None
        self._mouse = Mouse(self)
        self._player = Player(self)
        self._key_was_taken = self._repeated = False
        self._held: dict[str, Command] = {}
        self._status: list[Marks] = []
        self._status_tick = 0

    @property
    def chart(self) -> Chart:
        return self.exploration.chart

    @property
    def finished(self) -> bool:
        """A scene that ends stays up to be looked at. A run cut short by --ticks does not."""
        return self.closed or self.playback.quit or self.playback.run.spent

    @property
    def gliding(self) -> bool:
        """Whether the picture changes even without a tick."""
        return bool(self._held or self.playback.behind or self._repeated or self._has_news)

    @property
    def showing_chart(self) -> bool:
        """Until the user says otherwise, it is there for a world that declares measures."""
        wanted = self._chart_wanted
        return bool(self.world.declared(Measure)) if wanted is None else wanted

    def show(self, playback: Playback) -> None:
        super().show(playback)
        self.selected, self._status = None, []

    def press_key(self, key: str, ctrl: bool = False) -> None:
        self._key_was_taken = True
        if self.debugging and self.sliders.press_key(key, ctrl or key not in self._claimed_keys):
            return
        if (game := self.game) and key == game.debugger:
            self.show_debugger(not self._debugger_open)
        elif not ctrl and self._player.work_menu(key):
            return
        elif command := self._command_on(key, ctrl):
            self._obey(command, key)
        elif not ctrl:
            self._key_was_taken = False
            self._player.press_key(key)

    def release_key(self, key: str) -> None:
        self._key_was_taken = False
        if self._held.pop(key, None) is None:
            self._player.release_key(key)

    def type_text(self, text: str) -> None:
        """It follows the press of its key, and goes only where that went."""
        if not self._key_was_taken:
            self._player.type_text(text)

    def use_gamepad(self, event: object) -> None:
        self._player.use_gamepad(event)

    def show_debugger(self, wanted: bool) -> None:
        """Shutting it puts back whatever the player has no key to put back."""
        self._debugger_open = wanted
        if not wanted:
            self.selected, self.showing_help, self.showing_timings = None, False, False
            self.playback.paused, self.playback.speed = False, 1
            self._held.clear()
            if not self.pannable:
                self.fit()

    def lose_focus(self) -> None:
        """The releases will go to another window."""
        self._held.clear()
        self._key_was_taken = False
        self._mouse.let_go()
        self.sliders.let_go()
        self._player.release_all()
        self.playback.release_all()

    def press_button(self, x: float, y: float, button: str, ctrl: bool = False) -> None:
        if not self.sliders.press(x, y, button):
            self._mouse.press(x, y, button, ctrl)

    def move_pointer(self, x: float, y: float, dx: float, dy: float) -> None:
        self.menu.point_at(x, y)
        if not self.sliders.move(x, y):
            self._mouse.move(x, y, dx, dy)

    def release_button(self, x: float, y: float, button: str) -> None:
        self.sliders.release(x, y, button)
        self._mouse.release(x, y, button)

    def lose_pointer(self) -> None:
        self.pointer = None

    def scroll(self, x: float, y: float, clicks: float) -> None:
        if self.sliders.covers(x, y):
            self.sliders.scroll(clicks)
        elif self.pannable:
            self.camera = self.camera.zoomed(1.2 ** min(max(clicks, -10), 10), x, y)

    def update(self, seconds: float) -> None:
        """Let this much real time pass."""
        self._mouse.clicks.wait(seconds)
        for command in self._held.values():
            self._hold(command, min(seconds, 0.25))
        if self._mouse.sought is not None:
            self.playback.seek(self._mouse.sought)
            self._mouse.sought = None
        if self.directed:
            self._mouse.tell_place()
        self._repeated = self._player.update(min(seconds, 0.25))
        if self.exploration.rewriting:
            least, most = _REWRITING_SECONDS
            self.exploration.work(min(max(_REWRITING_FRAMES * self.drawing_seconds, least), most))
            self._has_news = True
        else:
            refusal = self.playback.refusal
            self.playback.advance(seconds)
            self._has_news = self.playback.refusal is not refusal

    def frame(self) -> Frame:
        playback, world, frame = self.playback, self.world, super().frame()
        screen, history = frame.canvas.screen, playback.history
        self.menu.follow(frame.canvas)
        if playback.run.interactive:
            self.menu.draw_ring(screen)
        self._mouse.draw_box(screen)
        if not self.debugging:
            self.sliders.hide()
            draw_game_banner(world, screen)
            return self.with_notice(frame)
        screen.marks += self._status_line()
        if self.showing_timeline:
            panels.draw_timeline(screen, history.first, world.ticks, history.last, history.problem)
        if self.showing_chart:
            self.chart.draw(screen, playback.stopped)
        self.sliders.draw(screen, self.pointer, self._claimed_keys)
        if self.selected is not None:
            panels.draw_inspector(screen, self.camera, world, self.selected, self.sliders.room)
        if self.showing_timings:
            panels.draw_timings(screen, playback.timings.seconds(), self.drawing_seconds)
        if self.showing_help:
            own = commands.scene_help(world) if playback.run.interactive else []
            view = commands.view_help(self._claimed_keys, self.mouse_claimed)
            view += self.sliders.help(self._claimed_keys)
            panels.draw_help(screen, {"This scene": own, "The view": view})
        return self.with_notice(frame)

    def with_notice(self, frame: Frame) -> Frame:
        if self.notice:
            draw_notice(frame.canvas.screen, self.notice)
        return frame

    @property
    def _claimed_keys(self) -> set[str]:
        return {key for controls in self.controls for key in controls.keys}

    @property
    def _playing_behind_debugger(self) -> bool:
        return bool(self.game and self._debugger_open and self.playback.run.interactive)

    def _command_on(self, key: str, ctrl: bool) -> Command | None:
        if ctrl and (command := commands.BY_KEY.get(f"ctrl+{key}")):
            return command
        if key in self._claimed_keys and not ctrl:
            return None
        if key == "f11" and self.game:
            return Command.FULL_SCREEN
        command = commands.BY_KEY.get(key)
        if self.debugging:
            return command
        if command is Command.QUIT:
            # A game that has ended hears no keys, and may fill the screen.
            return command if self.playback.run.over else None
        moves = command in _PANS or command in _ZOOMS or (command is Command.FIT and ctrl)
        return command if moves and self.pannable else None

    def _status_line(self) -> list[Marks]:
        """Renewed a few times a second while running: faster could not be read."""
        age = self.world.ticks - self._status_tick
        is_still = self.playback.stopped or self.exploration.rewriting
        if is_still or not (self._status and 0 < age < self.playback.rate * _STATUS_SECONDS):
            hint = f"{commands.key_for(Command.HELP, self._claimed_keys)} for help"
            self._status = status_marks(self.world, self.camera, self._pace(), hint)
            self._status_tick = self.world.ticks
        return self._status

    def _pace(self) -> str:
        playback = self.playback
        speed = "" if playback.speed == 1 else f"   speed {Fraction(playback.speed)}x"
        if self.exploration.rewriting:
            return "playing again"
        if playback.run.over:
            return "ended"
        return ("paused" if playback.paused else f"{playback.rate:,.0f} ticks/s") + speed

    def _obey(self, command: Command, key: str) -> None:
        playback = self.playback
        match command:
            case Command.PAUSE:
                playback.paused = not playback.paused
            case Command.STEP:
                playback.step()
            case Command.BACK:
                playback.seek(self.world.ticks - 1)
            case Command.EARLIEST:
                playback.seek(playback.history.first)
            case Command.LATEST:
                playback.seek(playback.history.last)
            case Command.SLOWER | Command.FASTER:
                playback.change_speed(1 if command is Command.FASTER else -1)
            case Command.FIT:
                self.fit()
            case Command.TIMINGS:
                self.showing_timings = not self.showing_timings
            case Command.CHART:
                self._chart_wanted = not self.showing_chart
            case Command.HELP:
                self.showing_help = not self.showing_help
            case Command.MUTE:
                if self.mixer:
                    self.mixer.muted = not self.mixer.muted
            case Command.FULL_SCREEN:
                self.full_screen = not self.full_screen
            case Command.QUIT if key == "escape" and self._playing_behind_debugger:
                self.show_debugger(False)
            case Command.QUIT:
                self.closed = True
            case _:
                self._held[key] = command
                self._hold(command, _TAP_SECONDS)

    def _hold(self, command: Command, seconds: float) -> None:
        camera = self.camera
        if command in _PANS:
            across, up = _PANS[command]
            self.camera = camera.panned(across * _PAN_PIXELS * seconds, up * _PAN_PIXELS * seconds)
        elif command in _ZOOMS:
            factor = _ZOOM_FACTOR ** (_ZOOMS[command] * seconds)
            self.camera = camera.zoomed(factor, camera.width / 2, camera.height / 2)
        else:
            ticks = max(round(seconds * _SCRUB_SPEED * self.playback.speed * self.world.hz), 1)
            self.playback.seek(self.world.ticks + _SCRUBS[command] * ticks)
