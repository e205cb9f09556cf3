"""The widget that `explore` gives. It needs the extra `notebook`."""

import asyncio
import atexit
import functools
import html
import io
import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from fractions import Fraction
from typing import Any

import ipywidgets as widgets
import numpy as np

from ecs_game import World
from ecs_game.runs import Run
from ecs_game.view.debugger.status import frame_with_status
from ecs_game.view.exploring.dials import Dial
from ecs_game.view.exploring.exploration import Exploration
from ecs_game.view.playback.playback import SPEEDS, Playback
from ecs_game.view.rendering.camera import Camera
from ecs_game.view.rendering.frame import Frame, compose
from ecs_game.view.rendering.surface import Surface

_CHART_WIDTH = 300
_FRAME_SECONDS, _REST_SECONDS, _REWRITING_SECONDS = 1 / 15, 0.01, 0.2


class Explorer(widgets.VBox):  # type: ignore[misc]
    """The kernel sets the pace. A timer in the browser would queue up frames for a slow model."""

    def __init__(self, world: World, size: tuple[int, int]) -> None:
        playback = Playback(Run(world))
        playback.paused = True
        self._exploration = exploration = Exploration(playback, self._frame_field)
        self._size, self._thread = size, threading.current_thread()
        self._frame_field(playback)
        try:
            self._loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:
            self._loop = None
        self._timer: asyncio.TimerHandle | None = None
        self._last_turn = 0.0
        self._writer: threading.Thread | None = None
        """Set while the model's values go into the controls, which must not send them back."""

        self._play = self._button("Play", self._play_or_pause)
        self._speed = widgets.Dropdown(
            options=[(f"speed {Fraction(each)}x", each) for each in SPEEDS],
            value=1,
            layout={"width": "120px"},
        )
        self._on_change(self._speed, lambda speed: setattr(exploration.playback, "speed", speed))
        self._actions = [
            self._play,
            self._button("Step", lambda: exploration.playback.step()),
            self._button("Restart", exploration.restart),
            self._button("New seed", exploration.new_seed),
            self._button("As if it had always been so", exploration.rewrite),
            self._button("Give the command", self._show_command),
        ]
        self._bar = widgets.FloatProgress(min=0, max=1, layout={"width": "200px"})
        self._reached = widgets.Label()
        self._progress = _row(self._bar, self._reached, self._button("Cancel", exploration.cancel))
        self._panel = widgets.VBox()
        self._controls: dict[str, Any] = {}
        self._shapes: list[object] | None = None
        self._picture, self._chart = (
            widgets.Image(format="png", layout={"object_fit": "contain", "margin": "0"})
            for _ in range(2)
        )
        self._note = widgets.HTML()
        self._news = ""
        buttons = _row(*self._actions[:2], self._speed, *self._actions[2:])
        pictures = _row(self._picture, self._chart)
        super().__init__([buttons, self._progress, self._note, _row(self._panel, pictures)])
        self._show()

    @property
    def world(self) -> World:
        """The one that is shown. Starting again makes another."""
        return self._exploration.playback.world

    @property
    def command(self) -> str:
        """What starts a run with the present values and seed."""
        exploration = self._exploration
        if not (command := exploration.command()):
            raise exploration.playback.refusal or RuntimeError()
        return command

    def close(self) -> None:
        if timer := getattr(self, "_timer", None):
            timer.cancel()
        super().close()

    def _button(self, text: str, action: Callable[[], object]) -> Any:
        button = widgets.Button(description=text, layout={"width": "auto", "min_width": "70px"})
        button.on_click(lambda _: self._act(action))
        return button

    def _on_change(self, control: Any, action: Callable[[Any], object]) -> None:
        def changed(change: Any) -> None:
            if self._writer is not threading.current_thread():
                self._act(lambda: action(change.new))

        control.observe(changed, "value")

    def _act(self, action: Callable[[], object]) -> None:
        # JupyterLab sends a widget's messages to a thread of their own, and OpenGL keeps to one.
        if self._loop and threading.current_thread() is not self._thread:
            self._loop.call_soon_threadsafe(self._act, action)
            return
        self._news = ""
        self._turn(action)

    def _turn(self, action: Callable[[], object] | None = None) -> None:
        """Do what was asked, or else let time pass. Then show how things stand."""
        exploration, began = self._exploration, time.perf_counter()
        try:
            if action:
                action()
            else:
                self._timer = None
                if not exploration.rewriting:
                    exploration.playback.advance(began - self._last_turn)
                self._last_turn = began
            exploration.work(_REWRITING_SECONDS if self._loop else math.inf)
            self._show(pictures=not exploration.rewriting)
        except Exception as error:  # A callback's traceback would only go to the notebook's log.
            exploration.playback.recover()
            exploration.playback.refusal = error
            self._show(pictures=False)
        if self._loop and not self._timer:
            if exploration.rewriting:
                self._timer = self._loop.call_later(_REST_SECONDS, self._turn)
            elif not exploration.playback.stopped:
                self._last_turn = began
                rest = max(began + _FRAME_SECONDS - time.perf_counter(), _REST_SECONDS)
                self._timer = self._loop.call_later(rest, self._turn)

    def _play_or_pause(self) -> None:
        playback = self._exploration.playback
        playback.paused, playback.refusal = not playback.stopped, None

    def _show_command(self) -> None:
        self._news = self._exploration.command()

    def _set(self, key: str, value: Any) -> None:
        for dial in self._exploration.dials if self._exploration.is_free else ():
            if dial.key == key:
                self._exploration.set(dial, value if dial.choices else dial.nearest(value))

    def _frame_field(self, playback: Playback) -> None:
        self._camera = Camera.opening(playback.world, *self._size)

    def _show(self, pictures: bool = True) -> None:
        exploration = self._exploration
        playback, rewrite = exploration.playback, exploration.rewriting
        self._play.description = "Play" if playback.stopped else "Pause"
        self._progress.layout.display = "flex" if rewrite else "none"
        if rewrite:
            self._bar.value = rewrite.share
            self._reached.value = f"Playing again: {rewrite.tick:,} of {rewrite.until:,}"
        note = (
            f"<code>{html.escape(self._news)}</code>" if self._news else f"seed {self.world.seed}"
        )
        if problem := exploration.problem:
            note = f'<b role="alert" style="color: #d73a49">{html.escape(problem)}</b>'
        self._note.value = note
        self._show_dials(exploration.dials)
        for control in (*self._actions, *self._controls.values()):
            control.disabled = bool(rewrite)
        if pictures:
            self._picture.value = _png(frame_with_status(self.world, self._camera))
            frame = compose(World(), Camera(0, 0, 1, _CHART_WIDTH, self._size[1]))
            exploration.chart.fill(frame.canvas.screen, playback.stopped)
            self._chart.value = _png(frame)

    def _show_dials(self, dials: list[Dial]) -> None:
        shapes: list[object] = [(d.key, d.choices, d.low, d.high, d.step) for d in dials]
        if shapes != self._shapes:
            self._shapes, self._controls = shapes, {dial.key: _control(dial) for dial in dials}
            rows = []
            for index, dial in enumerate(dials):
                if not index or dial.is_parameter != dials[index - 1].is_parameter:
                    heading = "Starts the run again" if dial.is_parameter else "Changes at once"
                    rows.append(widgets.HTML(f"<b>{heading}</b>"))
                rows.append(self._controls[dial.key])
                self._on_change(rows[-1], functools.partial(self._set, dial.key))
            self._panel.children = rows
        self._writer = threading.current_thread()
        try:
            for dial in dials:
                _put(self._controls[dial.key], dial)
        finally:
            self._writer = None


def _row(*children: Any) -> Any:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "flex-start"})


def _control(dial: Dial) -> Any:
    looks = {
        "description": dial.key,
        "style": {"description_width": "130px"},
        "layout": {"width": "360px"},
    }
    if dial.is_switch:
        return widgets.Checkbox(**looks)
    if dial.choices:
        return widgets.Dropdown(options=[(str(each), each) for each in dial.choices], **looks)
    looks |= {"min": dial.low, "max": dial.high, "step": dial.step}  # type: ignore[dict-item]
    if isinstance(dial.step, int):
        return widgets.IntSlider(continuous_update=False, **looks)
    texts = map(np.format_float_positional, (dial.low, dial.step))
    places = max(len(text.partition(".")[2]) for text in texts)
    return widgets.FloatSlider(continuous_update=False, readout_format=f".{places}f", **looks)


def _put(control: Any, dial: Dial) -> None:
    if dial.is_switch:
        control.value = bool(dial.value)
    elif dial.choices:
        control.value = dial.value if dial.value in dial.choices else None
    elif isinstance(dial.value, int | float) and math.isfinite(dial.value):
        # The widget would cut a value from outside its range, and show one that is not so.
        control.min, control.max = min(dial.low, dial.value), max(dial.high, dial.value)
        control.value = dial.value


@functools.cache
def _surface() -> Surface:
    """One for all, since a widget lives as long as its kernel, and each would hold a window."""
    stack = ExitStack()
    surface = stack.enter_context(Surface())
    atexit.register(stack.close)
    return surface


def _png(frame: Frame) -> bytes:
    _surface().picture(frame).convert("RGB").save(png := io.BytesIO(), "PNG", compress_level=1)
    return png.getvalue()
