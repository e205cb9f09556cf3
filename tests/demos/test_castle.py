import math

import numpy as np

from ecs_game import load_scene
from ecs_game.components import Barrier, Damaged, Fighter, Hold, Position, Terrain
from ecs_game.drawing import Images, Lines, paint
from ecs_game.paths import distances
from ecs_game.systems.factions import members

COURTYARD, KEEP_YARD, ROAD = (80, 36), (97, 36), (20, 36)


def is_open(world, cell):
    return distances(world[Terrain].cost, [ROAD])[cell[1], cell[0]] < math.inf


def test_archers_shoot_over_the_walls_until_a_gate_falls_and_the_army_pours_in():
    fewer = ["north_van", "north_wing", "south_van", "south_wing", "centre", "rear", "guards"]
    world = load_scene("castle", set={f"spawn.{name}.count": 10 for name in fewer} | {"hz": 10})
    archers = set(world.entities(world.rows(Hold)).tolist())
    gates, blows = len(world.rows(Barrier)), world.record(Damaged)
    world.tick()
    assert not is_open(world, COURTYARD)
    world.run_until(lambda world: len(world.rows(Barrier)) < gates, 400)
    assert any(blow.source in archers for blow in blows)
    world.run_until(lambda world: world.ticks % 10 == 0 and is_open(world, COURTYARD), 300)
    assert not is_open(world, KEEP_YARD)
    world.tick(80)
    x = world.column(Position.x)[world.rows_of(members(world, "red"))]
    assert np.count_nonzero(x > 142) > 100

    canvas = paint(world)
    assert canvas.drawn(Images).width.tolist() == [240]
    assert len(canvas.drawn(Lines)) > len(world.rows(Fighter))
