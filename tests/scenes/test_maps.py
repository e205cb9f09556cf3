import math

import numpy as np
import pytest

from ecs_game import load_scene
from ecs_game.components import Bounds, FactionMember, Health, Position, Terrain
from tests.scenes.files import refusal, written

ROWS = "k...#\n..~~#\n.K..."
SCENE = f'''\
[map]
cell = 2
rows = """
{ROWS}
"""

[map.legend]
"~" = {{ cost = 3, colour = "steelblue" }}
k = {{ prefab = "knight" }}
K = {{ prefab = "knight", cost = 2, FactionMember = {{ factions = "blue" }} }}

[prefabs.knight]
Health = {{ maximum = 50 }}
Position = {{ x = 99 }}
'''


def edited(old, new):
    assert old in SCENE
    return SCENE.replace(old, new, 1)


def test_rows_give_the_ground_the_size_and_who_stands_where(tmp_path):
    world = load_scene(written(tmp_path, SCENE))
    assert world[Terrain].cost.tolist() == [
        [1, 2, 1, 1, 1],
        [1, 1, 3, 3, math.inf],
        [1, 1, 1, 1, math.inf],
    ]
    assert (world[Bounds], "terrain" in world.plugins) == (Bounds(10, 6), True)
    found = [
        (p.x, p.y, h.maximum, world.has(e, FactionMember))
        for e, p, h in world.query(Position, Health)
    ]
    assert found == [(1, 5, 50, False), (3, 1, 50, True)]


@pytest.mark.parametrize(
    "data",
    [
        edited(ROWS, "    k...#  \n\t..~~#\t\n  .K...\n\n  ").encode(),
        SCENE.replace("\n", "\r\n").encode("utf-16"),
        edited(f'"""\n{ROWS}\n"""', str(ROWS.split())).encode(),
        SCENE.replace("~", "\u26f0\ufe0f").encode(),
        f"size = [10, 6]\n{SCENE}".replace("cost", "Cost").encode(),
    ],
)
def test_rows_as_people_type_them_give_the_same_world(tmp_path, data):
    assert (
        load_scene(written(tmp_path, data)).digest()
        == load_scene(written(tmp_path, SCENE)).digest()
    )


def test_the_legend_is_laid_over_what_a_dot_and_a_hash_mean(tmp_path):
    def wall(entry):
        terrain = load_scene(written(tmp_path, SCENE), set={'map.legend."#"': entry})[Terrain]
        return terrain.cost[2, 4], terrain.blocks_shots[2, 4]

    assert wall({"colour": "grey"}) == wall({"cost": math.inf}) == (math.inf, True)
    assert wall({"blocks_shots": False}) == (math.inf, False)
    assert (wall({"cost": 2}), wall({"solid": False})) == ((2, False), (1, False))


def test_a_group_is_scattered_clear_of_walls_and_more_of_it_move_nobody(tmp_path):
    path = written(tmp_path, SCENE + "[spawn.crowd]\narea = [7, 1, 10, 6]\ncount = 30")
    few, many = (load_scene(path, set={"spawn.crowd.count": count}) for count in (30, 200))
    assert all(many[Terrain].cost_at(p.x, p.y) < math.inf for _, p in many.query(Position))
    assert np.array_equal(few.column(Position.x), many.column(Position.x)[:32])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("..~~#", "..~~", 'map.rows: row 2 has 4 cells, and most have 5: "..~~"'),
        ("..~~#", "..~x#", 'map.rows: row 2, column 4: "x" is not in the legend; add it to'),
        ("..~~#", ". ~~#", 'map.rows: row 2, column 2: " " is not in the legend; write "."'),
        (ROWS, "", "map.rows: is 0 by 0 cells"),
        pytest.param(
            ROWS, ("." * 2049 + "\n") * 2048, "map.rows: is 2,049 by 2,048 cells", id="big"
        ),
        ("cost = 3", "cost = 0", "map.legend.~.cost: must be at least 0.01"),
        ("cost = 3", "cots = 3", "map.legend.~.cots: no such key; did you mean cost?"),
        ("cost = 3", "cost = 3, solid = true", "map.legend.~.cost: would change nothing"),
        ("cost = 3", "blocks_shots = true", "map.legend.~.blocks_shots: only a wall can"),
        ("steelblue", "steelblu", "map.legend.~.colour: "),
        ('"knight" }', '"night" }', 'map.legend.k.prefab: no prefab named "night"; did you mean'),
        ("k = {", "kn = {", "map.legend.kn: a key of the legend is one character"),
        ("cell = 2", 'file = "a.tmx"', "map: needs either rows"),
        ("[map]", "size = [5, 3]\n[map]", "size: the map sets it, to 10 by 6"),
        ("[map]", 'edge = "wrap"\n[map]', "edge: a map cannot wrap"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, old, new, message):
    assert refusal(written(tmp_path, edited(old, new))).startswith(message)
