"""The score, lives and missiles in the window's corners, and the messages across the field."""

import math

import numpy as np

from ecs_game import World
from ecs_game.demos.asteroids import delays, missiles
from ecs_game.demos.asteroids.looks import HULL, POINTS, SAUCER, SHIP, glow
from ecs_game.demos.asteroids.things import CENTRE, FIELD, Game, Mode
from ecs_game.drawing import Canvas

_TEXT, _DIM = "#e6ebf5", "#7c889e"
_MARGIN = 36
_MOST_ICONS = 6
_HELP = ("Left, Right: turn", "Up: thrust", "Space: fire", "P: pause")


def draw(world: World, canvas: Canvas) -> None:
    for _, game in world.query(Game):
        _draw_corners(world, canvas.screen, game)
        _draw_message(world, canvas, game)


def status(world: World) -> str:
    return ", ".join(
        f"score {game.score:,}, wave {game.wave}, lives {game.lives}"
        for _, game in world.query(Game)
    )


def _draw_corners(world: World, screen: Canvas, game: Game) -> None:
    left, right, top = _MARGIN, screen.width - _MARGIN, screen.height - _MARGIN
    screen.text("SCORE", left, top, 14, _DIM, align="left")
    screen.text(f"{game.score:,}", left, top - 34, 42, _TEXT, align="left", bold=True)
    icons = range(min(game.lives, _MOST_ICONS))
    glow(screen, [complex(left + 11 + 32 * n, top - 92) + HULL * 0.6j for n in icons], SHIP)
    slots = np.arange(missiles.MOST)
    loaded = slots < missiles.MOST - len(missiles.in_flight(world, hostile=False))
    screen.shapes(left + 11 + 32 * slots, top - 130, 4, SHIP, opacity=np.where(loaded, 1, 0.18))

    screen.text(["WAVE", "BEST"], right, [top, top - 86], 14, _DIM, align="right")
    screen.text(str(game.wave), right, top - 34, 42, _TEXT, align="right", bold=True)
    screen.text(f"{game.best:,}", right, top - 113, 26, _TEXT, align="right", bold=True)
    screen.text(_HELP, left, 140 - 24 * np.arange(len(_HELP)), 15, _DIM, align="left")


def _draw_message(world: World, canvas: Canvas, game: Game) -> None:
    x, y = CENTRE.real, CENTRE.imag
    pulse = 0.75 + 0.25 * math.cos(4 * world.ticks * world.dt)
    if game.mode is Mode.OVER:
        canvas.rectangles(0, y - 130, FIELD, 270, "black", opacity=0.7)
        canvas.text("GAME OVER", x, y + 70, 96, SAUCER, bold=True)
        record = game.by_player and game.score == game.best > 0
        canvas.text(f"{game.score:,} points{', your best' * record}", x, y - 20, 36, POINTS)
        canvas.text("Press Enter to play", x, y - 90, 28, _TEXT, opacity=pulse)
        return
    if game.mode is Mode.DEMO:
        canvas.text("ASTEROIDS", x, 120, 56, SHIP, bold=True, opacity=0.85)
        canvas.text("Press Enter to play", x, 62, 26, _TEXT, opacity=pulse)
    if delays.progress(world, "ship") == 1:
        canvas.text("waiting for a clear field", x, y - 76, 20, _DIM)
    if (waited := delays.progress(world, "wave")) is not None:
        fading = math.sin(math.pi * waited) ** 0.5
        canvas.text(f"WAVE {game.wave + 1}", x, y + 220, 64, _TEXT, bold=True, opacity=fading)
