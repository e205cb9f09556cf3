"""The machine beside the field, drawn from its declaration, with the current state lit.

Points are complex numbers.
"""

from collections.abc import Mapping
from enum import Enum

import numpy as np

from ecs_game import World
from ecs_game.components import Heading, MovementState, Shape
from ecs_game.demos.switches.palette import DARK, DIM, FILL, LIT, TEXT
from ecs_game.drawing import Canvas
from ecs_game.machines import Machine, Transition

PLACES: Mapping[Enum, complex] = {
    Heading.NO: 1140 + 330j,
    Heading.R: 1400 + 330j,
    Heading.L: 880 + 330j,
    Heading.U: 1140 + 565j,
    Heading.D: 1140 + 130j,
}
RADIUS = 34

_BOWS: Mapping[tuple[Enum, Enum], float] = {
    (Heading.NO, Heading.R): 30,
    (Heading.R, Heading.NO): 30,
    (Heading.L, Heading.U): 30,
    (Heading.U, Heading.R): 30,
    (Heading.R, Heading.L): 300,
}
"""How far an arrow swings out to its left, to keep clear of the others."""
_LETTER = 17


def draw(world: World, canvas: Canvas) -> None:
    machine = next(each for each in world.declared(Machine) if each.field is MovementState.state)
    lit = set(world.column(MovementState.state)[world.rows(MovementState)].tolist())
    for state in machine.states:
        ways_out = [each for each in machine.transitions if each.source is state]
        for rank, way in enumerate(ways_out, 1):
            label = f"{rank}. {way.guard}" if len(ways_out) > 1 else str(way.guard)
            _draw_arrow(canvas, way, label, state in lit)
    for state, place in PLACES.items():
        fill, ink = (LIT, DARK) if state in lit else (FILL, TEXT)
        canvas.shapes(place.real, place.imag, RADIUS, fill)
        canvas.text(state.name, place.real, place.imag, 26, ink, bold=True)


def _draw_arrow(canvas: Canvas, way: Transition, label: str, lit: bool) -> None:
    start, end = PLACES[way.source], PLACES[way.target]
    leftwards = 1j * (end - start) / abs(end - start)
    angle = np.linspace(0, np.pi, 81)
    bow = _BOWS.get((way.source, way.target), 0) * leftwards
    path = start + (end - start) * (1 - np.cos(angle)) / 2 + bow * np.sin(angle)
    middle = path[len(path) // 2]
    path = path[(abs(path - start) > RADIUS + 3) & (abs(path - end) > RADIUS + 11)]
    colour, width = (LIT, 3) if lit else (DIM, 1.5)
    tails, heads, tip = path[:-1], path[1:], path[-1]
    canvas.lines(tails.real, tails.imag, heads.real, heads.imag, colour, width=width)
    pointing = float(np.angle(tip - path[-2]))
    canvas.shapes(tip.real, tip.imag, 10, colour, shape=Shape.TRIANGLE, angle=pointing)

    length = 0.48 * _LETTER * len(label) + 18
    canvas.rectangles(middle.real - length / 2, middle.imag - 14, length, 28, FILL, rounding=8)
    canvas.text(label, middle.real, middle.imag, _LETTER, LIT if lit else TEXT)
