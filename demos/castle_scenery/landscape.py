"""All that stands still. It is drawn once for a map, and those marks serve for every frame."""

import functools

import numpy as np

from ecs_game import World
from ecs_game.components import Terrain
from ecs_game.demos.castle_scenery.buildings import Mason
from ecs_game.demos.castle_scenery.ground import paint_ground
from ecs_game.demos.castle_scenery.plan import Kind, Plan
from ecs_game.drawing import Canvas, Layer, Sheet


def draw_landscape(world: World, canvas: Canvas) -> None:
    if Terrain not in world:
        return
    ground, bridges, buildings = _landscape(Plan.of(world[Terrain]))
    field = world[Terrain].bounds
    canvas.images(ground, field.width / 2, field.height / 2, field.width)
    bridges.draw(canvas)
    canvas.layer = Layer.UNITS + 2
    buildings.draw(canvas)


@functools.lru_cache(maxsize=1)
def _landscape(plan: Plan) -> tuple[Sheet, Mason, Mason]:
    bridges, buildings = Mason(), Mason()
    for block in plan.blocks(Kind.BRIDGE):
        bridges.bridge(*block, across=_leads_east(plan, *block))
    buildings.walls(plan.cells(Kind.WALL), plan.cell)
    for block in plan.blocks(Kind.HOUSE):
        buildings.house(*block)
    for block in plan.blocks(Kind.KEEP):
        buildings.keep(*block)
    for x, y, width, _ in plan.blocks(Kind.TOWER):
        buildings.tower(x + width / 2, y + width / 2, width * 0.58)
    for y, x in (np.argwhere(plan.cells(Kind.TREE))[::-1] + 0.5) * plan.cell:
        buildings.tree(x, y)
    return Sheet(paint_ground(plan)), bridges, buildings


def _leads_east(plan: Plan, x: float, y: float, width: float, height: float) -> bool:
    return not plan.cells(Kind.WATER)[int((y + height / 2) / plan.cell), int(x / plan.cell) - 1]
