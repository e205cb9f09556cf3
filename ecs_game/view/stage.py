"""A playing world as it is seen and heard: its camera, smooth movement and sound."""

import math
from contextlib import AbstractContextManager, nullcontext

from ecs_game.components import Bounds
from ecs_game.drawing import Canvas
from ecs_game.drawing.aiming import aim_of
from ecs_game.view.playback.playback import Playback
from ecs_game.view.rendering.camera import Camera, backdrop_of, game_window_of
from ecs_game.view.rendering.frame import Frame, compose
from ecs_game.view.sound.mixer import Mixer

_LONGEST_GLIDE = 0.25
"""Of the picture's longer side. A move of more than this in one tick is shown as a jump."""


class Stage:
    """Points are in pixels from the lower left corner."""

    def __init__(
        self, playback: Playback, width: int, height: int, mixer: Mixer | None = None
    ) -> None:
        self.playback, self.world, self.mixer = playback, playback.world, mixer
        self.camera = self._framed = Camera.opening(self.world, width, height)
        """`_framed` is where it would be if the user had not moved it."""
        self.pointer: tuple[float, float] | None = None
        self.canvas = Canvas()
        """That of the last frame, for its buttons."""
        self.directed = False
        """Whether the world's own Camera was in charge of the last frame."""
        self._shown_tick = float(self.world.ticks)

    def show(self, playback: Playback) -> None:
        """Another run of the same scene. The camera stays, unless the field has changed."""
        self.playback, self.world = playback, playback.world
        if Camera.opening(self.world, self.camera.width, self.camera.height) != self._framed:
            self.fit()

    def resize(self, width: int, height: int) -> None:
        if width > 0 and height > 0:
            untouched, before = self.camera == self._framed, self._framed.resized(width, height)
            self._framed = Camera.opening(self.world, width, height)
            self.camera = self.camera.resized(width, height)
            if untouched:
                self.camera = self._framed
            elif self.directed:
                self.camera = self.camera.carried(before, self._framed)

    def fit(self) -> None:
        self.camera = self._framed = Camera.opening(
            self.world, self.camera.width, self.camera.height
        )

    def frame(self) -> Frame:
        playback = self.playback
        behind, (sent, jumped) = playback.behind, playback.take_news()
        with self._smoothed(behind):
            self._follow(self.world.ticks - behind, jumped)
            frame = compose(self.world, self.camera, behind, self.pointer)
        self.canvas = frame.canvas
        if self.mixer:
            self.mixer.play(frame.canvas.sounds, sent, jumped, playback.stopped)
        return frame

    def _smoothed(self, behind: float) -> AbstractContextManager[None]:
        camera, trail = self.camera, self.playback.trail
        if not (behind and trail):
            return nullcontext()
        longest = _LONGEST_GLIDE * max(camera.width, camera.height) / camera.scale
        return trail.set_back(self.world, behind, longest)

    def _follow(self, tick: float, jumped: bool) -> None:
        """Go with the world's Camera, keeping whatever the user has panned and zoomed."""
        world, before = self.world, self._framed
        seconds, self._shown_tick = max(tick - self._shown_tick, 0) / world.hz, tick
        aim = aim_of(world, before.width, before.height)
        # A game's field changes with its level, and its player has no key to frame it again.
        fixed = game_window_of(world) and (Bounds in world or backdrop_of(world).area)
        if aim or self.directed or fixed:
            self._framed = Camera.opening(world, before.width, before.height)
            if aim and aim.lag and self.directed and not jumped:
                self._framed = before.towards(self._framed, 1 - math.exp(-seconds / aim.lag))
            self.camera = self.camera.carried(before, self._framed)
        self.directed = aim is not None
