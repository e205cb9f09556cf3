"""What the mouse does, from a button going down to its coming up."""

import math
from dataclasses import dataclass
from typing import Literal

from ecs_game.components import BoxSelected, Clicked, MouseMoved, MousePressed, MouseReleased
from ecs_game.drawing import Canvas
from ecs_game.drawing.clicks import ClickFilter
from ecs_game.view.debugger import panels
from ecs_game.view.debugger.inspector import entity_at
from ecs_game.view.input.interactive import InteractiveStage
from ecs_game.view.rendering.camera import STATUS_HEIGHT

_CLICK_PIXELS, _BOX_PIXELS = 4, 8
"""A drag no longer than the first is a click, and so is a box no larger than the second."""

Target = Literal["timeline", "button", "box", "world", "camera"]


@dataclass
class _Grab:
    target: Target
    button: str
    start: tuple[float, float]
    """In the world, which may move under the pointer."""
    name: str = ""
    dragged: float = 0.0


class Mouse:
    def __init__(self, viewer: InteractiveStage) -> None:
        self._viewer = viewer
        self._grab: _Grab | None = None
        self._told: tuple[float, float] | None = None
        self.clicks = ClickFilter()
        self.sought: int | None = None
        """The tick dragged to on the timeline. It is sought once a frame, not at every move."""

    def let_go(self) -> None:
        self._grab = None

    def press(self, x: float, y: float, button: str, ctrl: bool) -> None:
        viewer, held = self._viewer, self._grab
        if held and held.target in ("button", "box") and held.button != button:
            return
        viewer.pointer = (x, y)
        self._grab = grab = _Grab(self._target(x, y, button, ctrl), button, self._at(x, y))
        if grab.target == "timeline":
            self.move(x, y, 0, 0)
        elif grab.target == "button":
            grab.name = self._name_at(x, y)
        elif grab.target == "world" and (
            button != "left" or self.clicks.admits(viewer.world, (x, y), grab.start)
        ):
            viewer.playback.send(MousePressed(*grab.start, button))

    def move(self, x: float, y: float, dx: float, dy: float) -> None:
        viewer, grab = self._viewer, self._grab
        viewer.pointer = (x, y)
        if grab and grab.target == "timeline":
            history = viewer.playback.history
            self.sought = panels.tick_on_timeline(
                x, viewer.camera.width, history.first, history.last
            )
        elif grab and grab.target == "camera":
            grab.dragged += math.hypot(dx, dy)
            if viewer.pannable:
                viewer.camera = viewer.camera.panned(dx, dy)
        else:
            self._told = None
            self.tell_place()

    def tell_place(self) -> None:
        """Let the world know where the pointer is in it, if that has changed."""
        viewer = self._viewer
        if viewer.pointer and viewer.mouse_claimed and self._at(*viewer.pointer) != self._told:
            self._told = self._at(*viewer.pointer)
            viewer.playback.send(MouseMoved(*self._told))

    def release(self, x: float, y: float, button: str) -> None:
        viewer, grab, point = self._viewer, self._grab, self._at(x, y)
        if grab and grab.button == button:
            self._grab = None
            if grab.target == "camera" and grab.dragged <= _CLICK_PIXELS and button == "left":
                if viewer.debugging:
                    viewer.selected = entity_at(viewer.world, *point, viewer.camera.scale)
            elif grab.target == "button":
                if button == "left" and grab.name and grab.name == self._name_at(x, y):
                    viewer.playback.send(Clicked(grab.name))
            elif grab.target == "box" and self._is_box(grab, x, y):
                (left, right), (bottom, top) = map(sorted, zip(grab.start, point, strict=True))
                viewer.playback.send(BoxSelected(left, bottom, right, top))
            elif grab.target == "box":
                # Only now is it known to be a click.
                viewer.playback.send(MousePressed(*grab.start, button))
        # Dropped on the way, unless the world was given the press.
        viewer.playback.send(MouseReleased(*point, button))

    def draw_box(self, screen: Canvas) -> None:
        grab, pointer = self._grab, self._viewer.pointer
        if grab and pointer and grab.target == "box" and self._is_box(grab, *pointer):
            panels.draw_box(screen, self._viewer.camera.to_screen(*grab.start), pointer)

    def _target(self, x: float, y: float, button: str, ctrl: bool) -> Target:
        viewer = self._viewer
        if viewer.showing_timeline and 0 <= y - STATUS_HEIGHT <= panels.TIMELINE_HEIGHT:
            return "timeline"
        if ctrl or (button == "middle" and viewer.game and viewer.game.pan):
            return "camera"
        if viewer.playback.run.interactive and viewer.canvas.button_at(x, y):
            return "button"
        if button == "left" and any(controls.select for controls in viewer.controls):
            return "box"
        return "world" if viewer.mouse_claimed else "camera"

    def _is_box(self, grab: _Grab, x: float, y: float) -> bool:
        return math.dist(self._viewer.camera.to_screen(*grab.start), (x, y)) > _BOX_PIXELS

    def _name_at(self, x: float, y: float) -> str:
        button = self._viewer.canvas.button_at(x, y)
        return button.name if button and button.enabled else ""

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return self._viewer.camera.to_world(x, y)
