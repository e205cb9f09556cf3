"""The colours of seats and moves, the same in the window and on the page."""

from collections.abc import Sequence

from ecs_game.drawing.colours import palette_for

NOBODYS = "#8fa38f"
_LOSS, _GAIN, _IDLE = "#ffb02e", "#4fdc8b", "#8793a6"


def seat_colours(seats: Sequence[str]) -> dict[str | None, str]:
    """A seat looks like a faction of its name, as it does in the view's banner."""
    return dict(palette_for(frozenset(seats)).items())


def change_colour(change: float) -> str:
    return _GAIN if change > 0 else _LOSS if change < 0 else _IDLE
