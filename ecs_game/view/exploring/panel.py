"""The window's panel of sliders. Points are in pixels from the lower left corner."""

import functools
import math
import textwrap
import time
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from ecs_game.drawing import Canvas, Slider
from ecs_game.view.debugger.notices import FAULT, NEWS
from ecs_game.view.debugger.panels import ACCENT, BRIGHT, DIM, PANEL, TEXT_SIZE, TIMELINE_HEIGHT
from ecs_game.view.exploring.dials import Dial
from ecs_game.view.exploring.exploration import Exploration
from ecs_game.view.exploring.rewriting import Rewrite
from ecs_game.view.rendering.camera import STATUS_HEIGHT
from ecs_game.view.rendering.lettering import shortened, width_of

WIDTH, MARGIN = 248, 14
_PADDING, _GAP = 12, 6
_INNER = WIDTH - 2 * _PADDING
_HEADING, _ROW, _BUTTON, _LINE = 24, 42, 28, 16
_SMALL, _MOST_LINES = 11, 10
_LATE_SECONDS = 1.5
_TRACK, _FACE, _HOVERED = "#39424f", "#232c3a", "#34425a"
_KEYS = {"r": "play the past again under the sliders' values", "s": "the sliders"}


class _Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height


class SliderPanel:
    def __init__(self, exploration: Exploration) -> None:
        self._exploration = exploration
        self._wanted = True
        self._scrolled = 0
        self._news = ""
        self._progress_seen = -math.inf
        self.to_copy = ""
        """What the window is to put on the clipboard."""
        # These three are as the last frame drew them.
        self._whole: _Box | None = None
        self._tracks: list[tuple[_Box, str]] = []
        self._buttons: list[tuple[_Box, Callable[[], object]]] = []
        self._pointer: tuple[float, float] | None = None
        self._dragged: tuple[_Box, str] | None = None
        self._pending: dict[str, Any] = {}
        """A parameter waits for the end of its drag."""
        self._pressed: tuple[_Box, Callable[[], object]] | None = None

    @property
    def exists(self) -> bool:
        return bool(self._exploration.playback.world.declared(Slider))

    @property
    def room(self) -> int:
        """What it takes of the window's right side."""
        return WIDTH + MARGIN if self._whole else 0

    def help(self, claimed: Collection[str]) -> list[tuple[str, str]]:
        keys = _KEYS.items() if self.exists else ()
        return [(_spelt_key(key, claimed), text) for key, text in keys]

    def press_key(self, key: str, is_ours: bool) -> bool:
        """Whether it took the key. One that the scene has claimed is ours only with Ctrl."""
        exploration = self._exploration
        # An Esc that comes just too late to cancel must not close the window.
        is_late = time.monotonic() - self._progress_seen < _LATE_SECONDS
        if key == "escape" and (exploration.rewriting or is_late):
            self._progress_seen = -math.inf
            exploration.cancel()
        elif not (is_ours and key in _KEYS and self.exists):
            return False
        elif key == "s":
            self._wanted = not self._wanted
        elif exploration.is_free:
            self._wanted, self._news = True, ""
            self.let_go()
            exploration.rewrite()
        return True

    def covers(self, x: float, y: float) -> bool:
        return bool(self._whole and self._whole.holds(x, y))

    def press(self, x: float, y: float, button: str) -> bool:
        if not self.covers(x, y):
            return False
        if button == "left":
            self._news = ""
            self._pressed = next((each for each in self._buttons if each[0].holds(x, y)), None)
            self._dragged = next((each for each in self._tracks if each[0].holds(x, y)), None)
            self.move(x, y)
        return True

    def move(self, x: float, y: float) -> bool:
        if not self._dragged:
            return False
        box, key = self._dragged
        if dial := self._dial(key):
            value = dial.at((x - box.x - _PADDING) / _INNER)
            if dial.is_parameter:
                self._pending = {key: value}
            else:
                self._exploration.set(dial, value)
        return True

    def release(self, x: float, y: float, button: str) -> None:
        if button == "left":
            pending, pressed = self._pending, self._pressed
            self.let_go()
            for key, value in pending.items():
                self._set(key, value)
            if pressed and pressed[0].holds(x, y):
                pressed[1]()

    def let_go(self) -> None:
        self._dragged, self._pending, self._pressed = None, {}, None

    def scroll(self, clicks: float) -> None:
        self._scrolled += -1 if clicks > 0 else clicks < 0

    def hide(self) -> None:
        """Call for each frame that does not draw it."""
        self._whole, self._tracks, self._buttons = None, [], []

    def draw(
        self, screen: Canvas, pointer: tuple[float, float] | None, claimed: Collection[str]
    ) -> None:
        self.hide()
        exploration, self._pointer = self._exploration, pointer
        if not (self._wanted and self.exists):
            return
        dials, problem = exploration.dials, exploration.problem
        lines = _wrapped(problem or self._news)
        has_buttons = exploration.playback.run.interactive
        foot = has_buttons * 3 * (_BUTTON + _GAP) + _LINE * (len(lines) + 1) + _PADDING
        top: float = screen.height - MARGIN
        room = top - STATUS_HEIGHT - TIMELINE_HEIGHT - _GAP - foot - 2 * _HEADING - _GAP
        fit = max(int(room // _ROW), 1)
        self._scrolled = min(max(self._scrolled, 0), max(len(dials) - fit, 0))
        shown = dials[self._scrolled :][:fit]
        headings = len({dial.is_parameter for dial in shown})
        height = _GAP + headings * _HEADING + len(shown) * _ROW + foot
        self._whole = whole = _Box(screen.width - MARGIN - WIDTH, top - height, WIDTH, height)
        screen.rectangles(*whole, PANEL, rounding=8)

        left, y = whole.x + _PADDING, top - _GAP
        for index, dial in enumerate(shown):
            if not index or dial.is_parameter != shown[index - 1].is_parameter:
                heading = "Starts the run again" if dial.is_parameter else "Changes at once"
                screen.text(
                    heading, left, y - _HEADING / 2, _SMALL, ACCENT, align="left", bold=True
                )
                y -= _HEADING
            y -= _ROW
            self._draw_dial(screen, dial, _Box(whole.x, y, WIDTH, _ROW))
        if exploration.rewriting:
            self._draw_progress(screen, exploration.rewriting, left, y)
        elif has_buttons:
            self._draw_buttons(screen, left, y, _spelt_key("r", claimed))
        y -= has_buttons * 3 * (_BUTTON + _GAP) + _GAP + _LINE / 2
        screen.text(f"seed {exploration.playback.world.seed}", left, y, _SMALL, DIM, align="left")
        if hidden := len(dials) - len(shown):
            screen.text(f"scroll for {hidden} more", left + _INNER, y, _SMALL, DIM, align="right")
        places = [y - _LINE * (number + 1) for number in range(len(lines))]
        screen.text(lines, left, places, _SMALL, FAULT if problem else NEWS, align="left")

    def _draw_dial(self, screen: Canvas, dial: Dial, box: _Box) -> None:
        left, right, is_free = box.x + _PADDING, box.x + WIDTH - _PADDING, self._exploration.is_free
        value = self._pending.get(dial.key, dial.value)
        upper, lower = box.y + 33, box.y + 14
        if dial.is_switch:
            middle = box.y + _ROW / 2
            self._draw_name(screen, dial, left, middle, 44)
            screen.rectangles(
                right - 36, middle - 9, 36, 18, ACCENT if value else _TRACK, rounding=9
            )
            screen.shapes(right - (9 if value else 27), middle, 7, BRIGHT)
            self._buttons += [(box, lambda: self._set(dial.key, not value))] * is_free
        elif dial.choices:
            self._draw_name(screen, dial, left, upper, 0)
            place = dial.choices.index(value) if value in dial.choices else 0
            for x, width, text, step in (
                (left, 26, "<", -1),
                (left + 28, _INNER - 56, _spelt(value), 1),
                (right - 26, 26, ">", 1),
            ):
                choice = dial.choices[(place + step) % len(dial.choices)]
                choose = functools.partial(self._set, dial.key, choice) if is_free else None
                self._draw_button(screen, _Box(x, lower - 10, width, 20), text, choose)
        else:
            text, knob = _spelt(value), left + _INNER * dial.share_of(value)
            self._draw_name(screen, dial, left, upper, width_of(text, TEXT_SIZE) + _GAP)
            screen.text(text, right, upper, TEXT_SIZE, BRIGHT, align="right")
            screen.lines(left, lower, [right, knob], lower, [_TRACK, ACCENT], width=4)
            screen.shapes(knob, lower, 7, BRIGHT if is_free else DIM)
            self._tracks += [(box._replace(y=lower - 12, height=24), dial.key)] * is_free

    def _draw_name(self, screen: Canvas, dial: Dial, x: float, y: float, taken: float) -> None:
        name = shortened(dial.key, TEXT_SIZE, _INNER - taken)
        screen.text(name, x, y, TEXT_SIZE, DIM, align="left")

    def _draw_buttons(self, screen: Canvas, left: float, top: float, key: str) -> None:
        exploration, half = self._exploration, (_INNER - _GAP) / 2
        for row, x, width, text, action in (
            (1, left, _INNER, f"As if it had always been so ({key})", exploration.rewrite),
            (2, left, half, "Restart", exploration.restart),
            (2, left + half + _GAP, half, "New seed", exploration.new_seed),
            (3, left, _INNER, "Copy as a command", self._give_command),
        ):
            box = _Box(x, top - row * (_BUTTON + _GAP), width, _BUTTON)
            self._draw_button(screen, box, text, action)

    def _draw_progress(self, screen: Canvas, rewrite: Rewrite, left: float, top: float) -> None:
        self._progress_seen = time.monotonic()
        text = f"Playing again: {rewrite.tick:,} of {rewrite.until:,}"
        screen.text(shortened(text, 12, _INNER), left, top - 22, 12, BRIGHT, align="left")
        ends = [left + _INNER, left + _INNER * rewrite.share]
        screen.lines(left, top - 48, ends, top - 48, [_TRACK, NEWS], width=8)
        box = _Box(left, top - 3 * (_BUTTON + _GAP), _INNER, _BUTTON)
        self._draw_button(screen, box, "Cancel (Esc)", self._exploration.cancel)

    def _draw_button(
        self, screen: Canvas, box: _Box, text: str, action: Callable[[], object] | None
    ) -> None:
        is_hovered = action and self._pointer and box.holds(*self._pointer)
        screen.rectangles(*box, _HOVERED if is_hovered else _FACE, rounding=5)
        middle = box.x + box.width / 2, box.y + box.height / 2
        screen.text(shortened(text, 12, box.width), *middle, 12, BRIGHT if action else DIM)
        if action:
            self._buttons.append((box, action))

    def _dial(self, key: str) -> Dial | None:
        return next((dial for dial in self._exploration.dials if dial.key == key), None)

    def _set(self, key: str, value: Any) -> None:
        if dial := self._dial(key):
            self._exploration.set(dial, value)

    def _give_command(self) -> None:
        if command := self._exploration.command():
            print(command, flush=True)
            self.to_copy, self._news = command, f"Copied, and printed: {command}"


def _spelt(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.10g}"
    return f"{value:,}" if isinstance(value, int) else "none" if value is None else str(value)


def _spelt_key(key: str, claimed: Collection[str]) -> str:
    return f"Ctrl+{key.upper()}" if key in claimed else key.upper()


def _wrapped(text: str) -> list[str]:
    letters = int(_INNER / width_of("n", _SMALL))
    lines = textwrap.wrap(text[:2000], letters, max_lines=_MOST_LINES, break_on_hyphens=False)
    return [shortened(line, _SMALL, _INNER + _GAP) for line in lines]
