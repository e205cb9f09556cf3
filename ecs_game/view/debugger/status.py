"""What every picture says about its run: the status line, and a banner once the scene has ended."""

import numpy as np

from ecs_game import World
from ecs_game.components import Outcome
from ecs_game.core.tooling import spare_randomness
from ecs_game.drawing import Canvas, Status, faction_colour
from ecs_game.drawing.marks import Marks
from ecs_game.runs import outcome_of, survivors
from ecs_game.runs.summary import is_model, scene_of
from ecs_game.view.debugger.panels import BRIGHT, DIM, PANEL, TEXT_SIZE
from ecs_game.view.rendering.camera import STATUS_HEIGHT, Camera, game_window_of
from ecs_game.view.rendering.frame import Frame, compose
from ecs_game.view.rendering.lettering import shortened, width_of

_MIDDLE = STATUS_HEIGHT / 2 - 1
_GAP = 20
_MOST_FACTIONS = 6


def frame_with_status(world: World, camera: Camera) -> Frame:
    frame = compose(world, camera)
    if game_window_of(world):
        draw_game_banner(world, frame.canvas.screen)
    else:
        frame.canvas.screen.marks += status_marks(world, camera)
    return frame


def draw_game_banner(world: World, screen: Canvas) -> None:
    """All that the view adds to the picture of a game."""
    if (game := game_window_of(world)) and game.banner and (outcome := outcome_of(world)):
        _draw_banner(world, screen, outcome)


def status_marks(world: World, camera: Camera, pace: str = "", hint: str = "") -> list[Marks]:
    """`pace` follows the tick, and `hint` stands at the far right."""
    screen = camera.canvas().screen
    screen.rectangles(0, 0, screen.width, STATUS_HEIGHT, "#0a0d12")
    minutes, seconds = divmod(int(world.ticks / world.hz), 60)
    title = shortened(scene_of(world).title, TEXT_SIZE, screen.width / 5, bold=True)
    left = _write(screen, title, 14, BRIGHT, bold=True)
    clock = "" if is_model(world) else f"{minutes}:{seconds:02}   "
    left = _write(screen, f"{clock}tick {world.ticks:,}", left, DIM)
    left = _write(screen, pace, left, DIM)
    right = screen.width - 14.0
    if hint and right - width_of(hint, TEXT_SIZE) > left:
        screen.text(hint, right, _MIDDLE, TEXT_SIZE, DIM, align="right")
        right -= width_of(hint, TEXT_SIZE) + _GAP
    if declared := world.declared(Status):
        with spare_randomness(world):
            text = "    ".join(str(status.text(world)) for status in declared)
        _write_up_to(screen, shortened(text, TEXT_SIZE, right - left), right)
    else:
        _draw_survivors(world, screen, left, right)
    if outcome := outcome_of(world):
        _draw_banner(world, screen, outcome)
    return screen.marks


def _write(screen: Canvas, text: str, left: float, colour: str, bold: bool = False) -> float:
    if not text:
        return left
    screen.text(text, left, _MIDDLE, TEXT_SIZE, colour, align="left", bold=bold)
    return left + width_of(text, TEXT_SIZE, bold) + _GAP


def _write_up_to(screen: Canvas, text: str, right: float) -> None:
    screen.text(text, right, _MIDDLE, TEXT_SIZE, BRIGHT, align="right")


def _draw_survivors(world: World, screen: Canvas, left: float, right: float) -> None:
    alive = survivors(world)
    if not alive:
        count = f"{len(world):,} {'entity' if len(world) == 1 else 'entities'}"
        _write_up_to(screen, shortened(count, TEXT_SIZE, right - left), right)
        return
    largest = sorted(alive, key=lambda name: -alive[name])[:_MOST_FACTIONS]
    labels = {name: f"{shortened(name, TEXT_SIZE, 120)} {alive[name]:,}" for name in largest}
    widths = {name: width_of(label, TEXT_SIZE) + 14 + _GAP for name, label in labels.items()}
    # As many as fit, leaving room to count the rest.
    while largest and sum(map(widths.__getitem__, largest)) > right - left - (
        80 if len(largest) < len(alive) else -_GAP
    ):
        largest.pop()
    if others := len(alive) - len(largest):
        if largest:
            _write_up_to(screen, f"+{others:,} more", right)
        right -= width_of(f"+{others:,} more", TEXT_SIZE) + _GAP
    largest.sort()
    colours = [faction_colour(world, name) for name in largest]
    sizes = np.array([widths[name] for name in largest])
    starts = right + _GAP - sizes[::-1].cumsum()[::-1]
    screen.shapes(starts + 4, _MIDDLE, 4.5, colours)
    texts = [labels[name] for name in largest]
    screen.text(texts, starts + 14, _MIDDLE, TEXT_SIZE, BRIGHT, align="left")

    # The balance of power, along the status line's upper edge.
    shares = np.array([alive[name] for name in largest]) / max(sum(alive.values()), 1)
    lengths = shares * screen.width
    screen.rectangles(lengths.cumsum() - lengths, STATUS_HEIGHT - 2, lengths, 2, colours)


def _draw_banner(world: World, screen: Canvas, outcome: Outcome) -> None:
    reason = outcome.reason.replace("_", " ")
    if outcome.winner is None:
        headline, colour = reason[:1].upper() + reason[1:], BRIGHT
        detail = f"{'' if is_model(world) else 'no winner '}after {world.ticks:,} ticks"
    else:
        name = shortened(outcome.winner, 30, screen.width / 2, bold=True)
        headline, colour = f"Victory for {name}", faction_colour(world, outcome.winner)
        detail = f"after {world.ticks:,} ticks"
    headline = shortened(headline, 30, screen.width - 80, bold=True)
    width = max(width_of(headline, 30, bold=True), width_of(detail, TEXT_SIZE)) + 64
    x, y = screen.width / 2, screen.height - 68
    screen.rectangles(x - width / 2, y - 44, width, 88, PANEL, rounding=10)
    screen.text(headline, x, y + 11, 30, colour, bold=True)
    screen.text(detail, x, y - 22, TEXT_SIZE, DIM)
