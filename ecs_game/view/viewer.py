"""What the window does with keys, the mouse and passing time. It knows nothing of pyglet."""

import math
from fractions import Fraction

from ecs_game.components import KeyPressed, KeyReleased, MouseMoved, MousePressed, MouseReleased
from ecs_game.drawing import Controls
from ecs_game.drawing.marks import Marks
from ecs_game.view import commands, panels
from ecs_game.view.camera import STATUS_HEIGHT, Camera
from ecs_game.view.commands import Command
from ecs_game.view.frame import Frame, compose
from ecs_game.view.inspector import entity_at
from ecs_game.view.playback import Playback
from ecs_game.view.status import status_marks

_PANS = {Command.LEFT: (1, 0), Command.RIGHT: (-1, 0), Command.UP: (0, -1), Command.DOWN: (0, 1)}
_ZOOMS = {Command.ZOOM_IN: 1, Command.ZOOM_OUT: -1}
_SCRUBS = {Command.REWIND: -1, Command.FORWARD: 1}
_PAN_PIXELS, _ZOOM_FACTOR, _SCRUB_SPEED = 700, 6.0, 3
"""Each for a second that its key is held."""
_TAP_SECONDS = 0.05
"""What a press counts for at once, so that a tap between two frames is not lost."""
_CLICK_PIXELS = 4
_STATUS_SECONDS = 0.25


class Viewer:
    """Points are in pixels from the window's lower left corner."""

    def __init__(self, playback: Playback, width: int, height: int) -> None:
        self.playback, self.world = playback, playback.world
        self.camera = Camera.framing(self.world, width, height)
        self.selected: int | None = None
        self.showing_help = self.showing_timings = self.closed = False
        self.drawing_seconds = 0.0
        self._framed = self.camera
        self._held: dict[str, Command] = {}
        self._grabbed: str | None = None
        """What the mouse button went down on: "world", "timeline" or "camera"."""
        self._dragged = 0.0
        self._sought: int | None = None
        self._status: list[Marks] = []
        self._status_tick = 0

    @property
    def finished(self) -> bool:
        """A scene that ends stays up to be looked at. A run cut short by --ticks does not."""
        return self.closed or self.playback.run.spent

    @property
    def gliding(self) -> bool:
        """Whether a held key is changing the picture."""
        return bool(self._held)

    def press_key(self, key: str, ctrl: bool = False) -> None:
        command = commands.BY_KEY.get(key)
        if command and (ctrl or key not in self._claimed_keys):
            self._obey(command, key)
        elif not ctrl:
            self.playback.send(KeyPressed(key))

    def release_key(self, key: str) -> None:
        if self._held.pop(key, None) is None:
            self.playback.send(KeyReleased(key))

    def lose_focus(self) -> None:
        """The releases will go to another window."""
        self._held.clear()
        self.playback.release_all()

    def press_button(self, x: float, y: float, button: str, ctrl: bool = False) -> None:
        if self._stopped and 0 <= y - STATUS_HEIGHT <= panels.TIMELINE_HEIGHT:
            self._grabbed = "timeline"
            self.move_pointer(x, y, 0, 0)
        elif self._mouse_claimed and not ctrl:
            self._grabbed = "world"
            self.playback.send(MousePressed(*self.camera.to_world(x, y), button))
        else:
            self._grabbed, self._dragged = "camera", 0.0

    def move_pointer(self, x: float, y: float, dx: float, dy: float) -> None:
        if self._grabbed == "timeline":
            # Sought once a frame, however many moves come in.
            history = self.playback.history
            self._sought = panels.tick_on_timeline(
                x, self.camera.width, history.first, history.last
            )
        elif self._grabbed == "camera":
            self._dragged += math.hypot(dx, dy)
            self.camera = self.camera.panned(dx, dy)
        elif self._mouse_claimed:
            self.playback.send(MouseMoved(*self.camera.to_world(x, y)))

    def release_button(self, x: float, y: float, button: str) -> None:
        point = self.camera.to_world(x, y)
        if self._grabbed == "camera" and self._dragged <= _CLICK_PIXELS and button == "left":
            self.selected = entity_at(self.world, *point, self.camera.scale)
        self._grabbed = None
        self.playback.send(MouseReleased(*point, button))

    def scroll(self, x: float, y: float, clicks: float) -> None:
        self.camera = self.camera.zoomed(1.2 ** min(max(clicks, -10), 10), x, y)

    def resize(self, width: int, height: int) -> None:
        if width > 0 and height > 0:
            untouched = self.camera == self._framed
            self.camera = self.camera.resized(width, height)
            if untouched:
                self._fit()

    def update(self, seconds: float) -> None:
        """Let this much real time pass."""
        for command in self._held.values():
            self._hold(command, min(seconds, 0.25))
        if self._sought is not None:
            self.playback.seek(self._sought)
            self._sought = None
        self.playback.advance(seconds)

    def frame(self) -> Frame:
        playback, world = self.playback, self.world
        frame = compose(world, self.camera)
        screen, history = frame.canvas.screen, playback.history
        screen.marks += self._status_line()
        if self._stopped:
            panels.draw_timeline(screen, history.first, world.ticks, history.last, history.problem)
        if self.selected is not None:
            panels.draw_inspector(screen, self.camera, world, self.selected)
        if self.showing_timings:
            panels.draw_timings(screen, playback.timings.seconds(), self.drawing_seconds)
        if self.showing_help:
            own = commands.scene_help(world) if playback.run.interactive else []
            view = commands.view_help(self._claimed_keys, self._mouse_claimed)
            panels.draw_help(screen, {"This scene": own, "The view": view})
        return frame

    @property
    def _stopped(self) -> bool:
        return self.playback.paused or self.playback.run.over

    @property
    def _controls(self) -> list[Controls]:
        run = self.playback.run
        return self.world.declared(Controls) if run.interactive and not run.over else []

    @property
    def _claimed_keys(self) -> set[str]:
        return {key for controls in self._controls for key in controls.keys}

    @property
    def _mouse_claimed(self) -> bool:
        return any(controls.mouse for controls in self._controls)

    def _status_line(self) -> list[Marks]:
        """Renewed a few times a second while running: faster could not be read."""
        age = self.world.ticks - self._status_tick
        if self._stopped or not (self._status and 0 < age < self.playback.rate * _STATUS_SECONDS):
            hint = f"{commands.key_for(Command.HELP, self._claimed_keys)} for help"
            self._status = status_marks(self.world, self.camera, self._pace(), hint)
            self._status_tick = self.world.ticks
        return self._status

    def _pace(self) -> str:
        playback = self.playback
        speed = "" if playback.speed == 1 else f"   speed {Fraction(playback.speed)}x"
        if playback.run.over:
            return "ended"
        return ("paused" if playback.paused else f"{playback.rate:,.0f} ticks/s") + speed

    def _fit(self) -> None:
        self.camera = Camera.framing(self.world, self.camera.width, self.camera.height)
        self._framed = self.camera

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
                self._fit()
            case Command.TIMINGS:
                self.showing_timings = not self.showing_timings
            case Command.HELP:
                self.showing_help = not self.showing_help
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
