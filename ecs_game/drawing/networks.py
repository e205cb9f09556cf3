"""The standard look of a Network: its links, and those of its nodes that have no Position."""

import numpy as np

from ecs_game import Floats, Ints, World
from ecs_game.components import Appearance, Position
from ecs_game.core.tooling import any_has
from ecs_game.drawing.canvas import Canvas
from ecs_game.drawing.declarations import Layer, Look, replaced_in
from ecs_game.drawing.network_layout import networks_in, node_places

_LINK_COLOURS = ("#66758c", "#a5824f", "#5f9470", "#96699c")
_NODE_COLOUR, _RADIUS = "#c9d3e0", 0.5
_BARB = 0.45 * np.exp(0.45j)
"""One side of an arrow's head, from its tip, for an arrow that points along -x."""


def draw_networks(world: World, canvas: Canvas) -> None:
    replaced = replaced_in(world)
    networks = [each for each in networks_in(world) if not isinstance(each, tuple(replaced))]
    if not networks:
        return
    ids, x, y = node_places(world)
    for index, network in enumerate(networks):
        a, b, _ = network._unordered_links()
        one, other = ids.searchsorted(a), ids.searchsorted(b)
        colour = _LINK_COLOURS[index % len(_LINK_COLOURS)]
        canvas.lines(x[one], y[one], x[other], y[other], colour, width=0.06)
        if network.directed:
            _draw_heads(canvas, x[one] + 1j * y[one], x[other] + 1j * y[other], colour)
    canvas.layer = Layer.UNITS
    _draw_nodes(world, canvas, ids, x, y, replaced)


NETWORK_LOOK = Look(draw_networks, layer=Layer.UNITS - 1)


def _draw_heads(canvas: Canvas, starts: np.ndarray, ends: np.ndarray, colour: str) -> None:
    apart = starts != ends
    back = (starts - ends)[apart] / abs(starts - ends)[apart]
    tips = ends[apart] + _RADIUS * back
    for barb in _BARB, _BARB.conjugate():
        to = tips + barb * back
        canvas.lines(tips.real, tips.imag, to.real, to.imag, colour, width=0.1)


def _draw_nodes(
    world: World, canvas: Canvas, ids: Ints, x: Floats, y: Floats, replaced: list[type]
) -> None:
    """Those with a Position are drawn as any other entity is."""
    rows = world.rows_of(ids)
    shown = (rows >= 0) & np.append(world.mask(without=[Position, *replaced]), False)[rows]
    colours = np.full(len(ids), _NODE_COLOUR, object)
    if any_has(world, Appearance):
        own = world.column(Appearance.colour)[rows].decode()
        chosen = world.mask(Appearance)[rows] & (own != "")
        colours[chosen] = own[chosen]
    if shown.any():
        canvas.shapes(x[shown], y[shown], _RADIUS, colours[shown])
