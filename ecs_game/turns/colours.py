"""The colour of each seat, the same in the window and on the page."""

from collections.abc import Sequence

from ecs_game.drawing.colours import palette_for

NOBODYS = "#8fa38f"


def seat_colours(seats: Sequence[str]) -> dict[str | None, str]:
    """A seat looks like a faction of its name, as it does in the view's banner."""
    return dict(palette_for(frozenset(seats)).items())
