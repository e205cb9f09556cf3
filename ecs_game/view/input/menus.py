"""Working a menu's buttons without the mouse."""

from ecs_game.drawing import Canvas
from ecs_game.drawing.buttons import Button, MenuButton

WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, 1), "down": (0, -1)}
_RING, _RING_GAP = 3, 4
"""Pixels."""


class Menu:
    """The last frame's menu buttons, and which has the focus. The world knows nothing of that."""

    def __init__(self) -> None:
        self.focus: Button | None = None
        self._buttons: list[Button] = []

    def follow(self, canvas: Canvas) -> None:
        """Take a new frame's buttons. A new menu starts at the first that was drawn."""
        offered = [b for b in canvas.buttons if isinstance(b, MenuButton) and b.enabled and b.name]
        buttons: list[Button] = [
            each for each in offered if canvas.button_at(*_middle(each)) is each
        ]
        names, known = ({each.name for each in menu} for menu in (buttons, self._buttons))
        chosen = self.focus.name if self.focus and self.focus is not self._buttons[0] else None
        # The same menu may gain a button, or lose one.
        kept = [b for b in buttons if b.name == chosen and (names <= known or known <= names)]
        self.focus, self._buttons = next(iter(kept or buttons), None), buttons

    def point_at(self, x: float, y: float) -> None:
        self.focus = next((each for each in self._buttons if each.covers(x, y)), self.focus)

    def move(self, way: str) -> None:
        """To the nearest button that way, or from the last round to the first."""
        if not (focus := self.focus):
            return
        (across, up), (x, y) = WAYS[way], _middle(focus)
        places = {}
        for button in self._buttons:
            dx, dy = _middle(button)[0] - x, _middle(button)[1] - y
            ahead, aside = dx * across + dy * up, abs(dx * up - dy * across)
            breadth = button.height + focus.height if across else button.width + focus.width
            if abs(ahead) >= 1:
                # Those in line come first, and one behind is reached by going round.
                places[button] = (aside >= breadth / 2, ahead < 0, ahead + 2 * aside)
        self.focus = min(places, key=places.__getitem__, default=focus)

    def draw_ring(self, screen: Canvas) -> None:
        if button := self.focus:
            left, right = button.x - _RING_GAP, button.x + button.width + _RING_GAP
            low, high = button.y - _RING_GAP, button.y + button.height + _RING_GAP
            x, y = [left, right, right, left], [low, low, high, high]
            screen.lines(x, y, x[1:] + x[:1], y[1:] + y[:1], "#f2f5f9", width=_RING)


def _middle(button: Button) -> tuple[float, float]:
    return button.x + button.width / 2, button.y + button.height / 2
