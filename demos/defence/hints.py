"""Drawing what would happen: the foes' way, a tower's range, and the tower about to be built."""

import math

import numpy as np

from ecs_game import World
from ecs_game.components import Position, Shape, Terrain, Weapon
from ecs_game.demos.defence.building import blueprint, objection, tower_at
from ecs_game.demos.defence.effects import BITS
from ecs_game.demos.defence.ground import Cell, flow_round, routes
from ecs_game.demos.defence.looks import THINGS
from ecs_game.demos.defence.things import Game, Hand, Hero, Screen, Way
from ecs_game.drawing import Canvas, Layer


def draw(world: World, canvas: Canvas) -> None:
    if Way not in world or world[Game].screen is not Screen.PLAYING:
        return
    hand, flow = world[Hand], world[Way].flow
    cell = canvas.pointer and (math.floor(canvas.pointer[0]), math.floor(canvas.pointer[1]))
    if cell and hand.tool and _draw_plan(world, canvas, cell):
        flow = flow_round(world, [cell])
    for route in filter(None, routes(world, flow)):
        _draw_route(canvas, route, 1 if hand.tool else 0.55)
    for tower in {hand.selected, tower_at(world, cell) if cell and not hand.tool else None}:
        if tower is not None and tower in world:
            at = world.get(tower, Position)
            canvas.rectangles(at.x - 0.56, at.y - 0.56, 1.12, 1.12, "#ffd84dc0", rounding=0.15)
            if world.has(tower, Weapon):
                _draw_range(canvas, at.x, at.y, world.get(tower, Weapon).range, "white")
    for _, hero, at in world.query(Hero, Position):
        canvas.shapes(at.x, at.y - 0.05, 0.45, "#ffd84d", shape=Shape.RING, opacity=0.7)
        if math.dist((at.x, at.y), (hero.post_x, hero.post_y)) > 0.7:
            canvas.images(BITS, hero.post_x + 0.2, hero.post_y + 0.2, 1, animation="flag")


def _draw_plan(world: World, canvas: Canvas, cell: Cell) -> bool:
    """Gives whether it can be built."""
    name, (x, y) = world[Hand].tool, world[Terrain].centre(*cell)
    allowed, weapon = not objection(world, name, cell), blueprint(world, name)[1]
    colour = "white" if allowed else "#ff5040"
    canvas.rectangles(*cell, 1, 1, colour, rounding=0.1, opacity=0.5)
    if weapon:
        _draw_range(canvas, x, y, weapon.range, colour)
    layer, canvas.layer = canvas.layer, Layer.EFFECTS
    canvas.images(THINGS, x, y, 3, colour, animation=f"{name} 1", opacity=0.75)
    canvas.layer = layer
    return allowed


def _draw_range(canvas: Canvas, x: float, y: float, radius: float, colour: str) -> None:
    angles = np.linspace(0, math.tau, 65)
    across, up = x + radius * np.cos(angles), y + radius * np.sin(angles)
    canvas.shapes(x, y, radius, colour, opacity=0.14)
    canvas.lines(across[:-1], up[:-1], across[1:], up[1:], colour, width=0.04, opacity=0.8)


def _draw_route(canvas: Canvas, route: list[Cell], opacity: float) -> None:
    """Dots that creep towards the keep."""
    steps = np.arange(canvas.tick / canvas.hz % 0.5, len(route) - 1, 0.5)
    x, y = (np.interp(steps, range(len(route)), along) + 0.5 for along in zip(*route, strict=True))
    canvas.shapes(x, y, 0.07, "#9c2c3a", opacity=opacity)
