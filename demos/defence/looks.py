"""Drawing what no Sprite does: shots, lightning, health bars and words."""

import numpy as np

from ecs_game import World
from ecs_game.components import Health, Position, Sprite, Stunned, Timer
from ecs_game.demos.defence.effects import BITS, Bolt, Words
from ecs_game.demos.defence.things import Foe, Hero, Shot
from ecs_game.drawing import Canvas

THINGS = "art/things.json"
INK = "#241c2b"
_LOBS = {"arrow": 0.12, "ball": 0.35}
"""How high each flies, for a metre of its way."""


def sprite(animation: str, tick: int) -> Sprite:
    return Sprite(THINGS, animation, width=3, by_y=True, started=tick)


def draw_shots(world: World, canvas: Canvas) -> None:
    """The rules move a shot along the ground. It is drawn on an arc, from the top of its tower."""
    shots = world.table(Shot, Position)
    x, y, flown = shots["Position.x"], shots["Position.y"], shots["Shot.flown"]
    dx, dy, kinds = shots["Shot.to_x"] - x, shots["Shot.to_y"] - y, list(shots["Shot.kind"])
    left, lob = np.hypot(dx, dy) + 1e-9, 4 * np.array([_LOBS.get(kind, 0) for kind in kinds])
    share = flown / (flown + left)
    height = 0.8 - 0.5 * share + lob * share * left
    angle = np.arctan2(dy / left + lob * (1 - 2 * share), dx / left)
    canvas.shapes(x, y, 0.09, INK, opacity=0.25)
    canvas.images(BITS, x, y + height, 0.85, animation=kinds, angle=angle)


def draw_bolts(world: World, canvas: Canvas) -> None:
    for entity, bolt, timer in world.query(Bolt, Timer):
        x, y = np.linspace((bolt.x, bolt.y), (bolt.to_x, bolt.to_y), 7).T
        jolts = np.random.default_rng([entity, world.ticks // 2]).uniform(-0.17, 0.17, (2, 5))
        x[1:-1], y[1:-1] = x[1:-1] + jolts[0], y[1:-1] + jolts[1]
        for colour, width in (("#c07cffa0", 0.2), ("white", 0.06)):
            fading = 1 - 0.7 * timer.progress
            canvas.lines(x[:-1], y[:-1], x[1:], y[1:], colour, width=width, opacity=fading)


def draw_labels(world: World, canvas: Canvas) -> None:
    x, y = world.column(Position.x), world.column(Position.y)
    current, maximum = world.column(Health.current), world.column(Health.maximum)
    top = y + np.where(world.mask(Foe), world.column(Foe.height), 1)
    for kind, colour in ((Foe, "#f0564a"), (Hero, "#a5dd5a")):
        rows = (world.mask(kind) & (current < maximum)).nonzero()[0]
        width = 0.7 * np.maximum(top[rows] - y[rows], 0.7)
        left, share = x[rows] - width / 2, current[rows] / maximum[rows]
        canvas.rectangles(left - 0.04, top[rows] - 0.04, width + 0.08, 0.17, INK)
        canvas.rectangles(left, top[rows], width * share, 0.09, colour)
    rows = world.rows(Foe, Stunned)
    sway = 0.2 * np.sin(8 * canvas.tick / canvas.hz)
    canvas.images(BITS, x[rows] + sway, top[rows] + 0.3, 0.6, animation="star")
    for _, words, at, timer in world.query(Words, Position, Timer):
        up, fading = at.y + 0.7 + 0.6 * timer.progress, min(3 * (1 - timer.progress), 1)
        across, colours = [at.x + 0.03, at.x], [INK, words.colour]
        canvas.text(words.text, across, [up - 0.03, up], 0.34, colours, bold=True, opacity=fading)
