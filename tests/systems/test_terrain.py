import math

import numpy as np
import pytest

from ecs_game import Phase, World, batch
from ecs_game.components import (
    Attack,
    Barrier,
    Body,
    Damage,
    Engage,
    FactionMember,
    Fighter,
    Flying,
    GoTo,
    Health,
    Hold,
    Neutral,
    Outcome,
    Position,
    Reason,
    Refused,
    Terrain,
    Velocity,
    Weapon,
)
from ecs_game.drawing import Grids, paint
from ecs_game.paths import distances

COSTS = {".": 1, "#": math.inf, "~": 4, "=": 0.5}
BATTLE = "tactics", "combat"


def on_map(rows, *plugins, cell=1.0, hz=20):
    """The first row is the top."""
    if isinstance(rows, str):
        rows = [[COSTS[each] for each in row] for row in rows.split()][::-1]
    world = World("terrain", *plugins, hz=hz)
    world[Terrain] = Terrain(rows, cell)
    return world


def places(world, ids):
    rows = world.rows_of(np.atleast_1d(ids))
    return np.array([world.column(Position.x)[rows], world.column(Position.y)[rows]]).T


def at(world, entity):
    return tuple(places(world, entity)[0])


def fighter(world, x, y, faction, *others, reach=2, speed=4):
    parts = Fighter(speed), Weapon(500, reach), FactionMember(faction)
    return world.spawn(Position(x, y), *parts, *others)


def random_map(rng, costs, size=14):
    cost = rng.choice(costs, (size, size))
    y, x = np.nonzero(cost < math.inf)
    return cost, np.array([x, y]).T


@pytest.mark.parametrize("seed", range(4))
def test_no_body_ends_a_tick_inside_a_wall_or_beyond_one(seed):
    rng, cell = np.random.default_rng(seed), (1, 0.3, 2, 1)[seed]
    cost, cells = random_map(rng, [1, 1, 3, 0.5, math.inf, math.inf, math.inf])
    world, starts = on_map(cost, "crowding", cell=cell), rng.choice(cells, 12).repeat(4, axis=0)
    x, y = ((starts + rng.random(starts.shape)) * cell).T
    radius = rng.choice([0, 0.2, 0.5, 2], len(x))
    ids = world.spawn_many(
        len(x), batch(Position, x=x, y=y), batch(Body, radius=radius), Velocity()
    )
    rooms = np.array([distances(cost, [start]) < math.inf for start in starts])
    for _ in range(40):
        speeds = rng.choice([0, 3, 100, 1e4, 1e30], len(x))
        for field in Velocity.x, Velocity.y:
            world.column(field)[:] = speeds * rng.choice([-1, 0, 1, 0.37], len(x))
        world.tick()
        column, row = np.floor(places(world, ids) / cell).astype(int).T
        assert min(column.min(), row.min()) >= 0
        assert rooms[np.arange(len(x)), row, column].all()


@pytest.mark.parametrize("seed", range(6))
def test_every_unit_with_a_way_to_its_goal_arrives_and_no_other(seed):
    rng = np.random.default_rng(seed)
    cost, cells = random_map(rng, [[1, 1, 1], [1, 3, 0.5]][seed % 2] * 3 + [math.inf] * 4)
    world, (starts, goals) = on_map(cost, "tactics", hz=10), rng.choice(cells, (2, 12))
    (x, y), (to_x, to_y) = (starts + rng.random((12, 2))).T, (goals + rng.random((12, 2))).T
    pace = batch(Fighter, speed=rng.choice([3.0, 8.0, 100.0], 12))
    ids = world.spawn_many(
        12, batch(Position, x=x, y=y), batch(GoTo, x=to_x, y=to_y), pace, FactionMember("red")
    )
    way = np.array([distances(cost, [b])[a[1], a[0]] for a, b in zip(starts, goals, strict=True)])
    longest = 20 + int(5 * way[way < math.inf].max())
    world.run_until(lambda world: not world.has(ids[way < math.inf], GoTo).any(), longest)
    world.tick(5)
    assert (world.has(ids, GoTo) == (way == math.inf)).all()
    assert (places(world, ids).astype(int) == goals)[way < math.inf].all()


def test_a_crowd_gets_through_a_gate_one_cell_wide():
    cost = np.ones((15, 24))
    cost[:, 10:12], cost[2, 10:12] = math.inf, 1
    world = on_map(cost, "tactics", "crowding")
    (x, y), (to_x, to_y) = world.rng.uniform(1, (9, 14), (2, 40, 2)).transpose(0, 2, 1)
    order = batch(GoTo, x=to_x + 14, y=to_y)
    ids = world.spawn_many(40, batch(Position, x=x, y=y), order, Fighter(4), FactionMember("red"))
    world.run_until(lambda world: not len(world.rows(GoTo)), 700)
    assert places(world, ids)[:, 0].min() > 12


def test_a_body_slides_along_a_wall_and_one_that_flies_passes_over():
    world = on_map("..#. " * 9, hz=10)
    body = world.spawn(Position(0.5, 0.5), Velocity(100, 5), Body(0.25))
    bird = world.spawn(Position(0.5, 0.5), Velocity(3, 0), Flying())
    world.tick(10)
    assert at(world, body) == pytest.approx((1.75, 5.5))
    assert at(world, bird) == pytest.approx((3.5, 0.5))


def test_the_ground_divides_speed_by_its_cost():
    world = on_map("..... ~~~~~ =====", hz=10)
    ids = [world.spawn(Position(0.5, y + 0.5), Velocity(1, 0)) for y in range(3)]
    world.tick(10)
    assert places(world, ids)[:, 0] == pytest.approx([2.5, 0.75, 1.5])


def test_a_unit_goes_round_costly_ground_if_that_is_sooner():
    world = on_map("......... ..~~~~~.. ..~~~~~..", "tactics")
    unit = fighter(world, 0.5, 0.5, "red", GoTo(8.5, 0.5))
    assert world.run_until(lambda world: not world.has(unit, GoTo), 200) < 20 * 12 / 4


def test_on_open_ground_a_battle_goes_as_without_a_map():
    worlds = World("motion", *BATTLE, hz=20), on_map(np.ones((40, 40)), *BATTLE)
    for world in worlds:
        for index, (x, y) in enumerate(world.rng.uniform(5, 35, (12, 2))):
            fighter(world, x, y, "ab"[index % 2])
        world.tick(40)
    plain, mapped = ([(e, p.x, p.y) for e, p in world.query(Position)] for world in worlds)
    assert plain == mapped and len(plain) < 12


@pytest.mark.parametrize("factions", [("red", "blue"), ((), ())])
def test_enemies_walk_round_a_wall_and_do_not_strike_through_it(factions):
    world = on_map("..... " + "..#.. " * 8, *BATTLE)
    one = fighter(world, 1.5, 0.5, factions[0], reach=20)
    fighter(world, 3.5, 0.5, factions[1], Hold(), reach=20)
    attacks = world.record(Attack)
    world.run_until(lambda _: attacks, 200)
    assert at(world, one)[1] > 7


def test_one_who_cannot_walk_shoots_the_nearest_that_it_can_see():
    world = on_map("...... ...... ...... .#....", *BATTLE)
    archer = fighter(world, 0.5, 0.5, "red", Hold(), reach=20)
    spots = (2.5, 0.5), (1.5, 3.5), (0.5, 3.0)
    _hidden, _far, near = (fighter(world, x, y, "blue", Hold(), reach=0) for x, y in spots)
    attacks = world.record(Attack)
    world.tick(5)
    assert attacks == [Attack(archer, near)]


def test_a_wall_refuses_an_attack_unless_it_is_low_and_never_other_damage():
    world = on_map(".#.", "combat")
    one, other = (world.spawn(Position(x, 0.5), Health(100), Weapon(10, 5)) for x in (0.5, 2.5))
    refusals = world.record(Refused)
    for event in Attack(one, other), Damage(other, 1, source=one):
        world.send(event)
    world.tick()
    assert ([r.reason for r in refusals], world.get(other, Health).current) == (
        [Reason.BLOCKED],
        99,
    )
    world[Terrain].set_cell(1, 0, math.inf, blocks_shots=False)
    world.send(Attack(one, other))
    world.tick()
    assert world.get(other, Health).current == 89


def test_a_gate_is_a_wall_until_it_is_broken_and_then_the_ground_is_as_it_was():
    world = on_map("..~... ..#... ..#...", *BATTLE)
    gate = world.spawn(Position(2.5, 2.5), Barrier(), Health(900), Neutral())
    unit = fighter(world, 0.5, 0.5, "red", GoTo(5.5, 0.5), reach=1.2)
    world.tick(40)
    assert world[Terrain].cost[2, 2] == math.inf and at(world, unit)[0] < 2
    fighter(world, 0.5, 0.5, "red", Engage(gate), reach=1.2)
    world.run_until(lambda world: not world.has(unit, GoTo), 200)
    assert world[Terrain].cost[2, 2] == 4


def test_an_army_with_no_way_in_makes_for_a_gate_that_is_an_enemy():
    world = on_map("....... " + "...#... " * 6, *BATTLE)
    world.spawn(Position(3.5, 6.5), Barrier(), Fighter(0), FactionMember("blue"))
    fighter(world, 4.5, 0.5, "blue", Hold(), reach=0)
    fighter(world, 2.5, 0.5, "red", reach=1.2)
    world.run_until(lambda world: Outcome in world, 400)
    assert world[Outcome].winner == "red"


def test_a_new_wall_moves_a_body_aside_at_once_but_not_a_tower():
    world = on_map("... ... ...", "crowding")
    body = world.spawn(Position(1.8, 1.5), Body(0.1))
    tower = world.spawn(Position(1.1, 1.5), Fighter(speed=0))
    world.add_system(lambda world: world[Terrain].set_cell(1, 1, math.inf), Phase.RESOLVE)
    world.tick()
    assert at(world, body) == pytest.approx((2.1, 1.5))
    world.spawn(Position(0.8, 1.5), Body(), Velocity(1, 0))
    world.tick(5)
    assert at(world, tower) == (1.1, 1.5)


def test_a_plugin_can_ask_whether_a_wall_would_seal_the_way():
    terrain = on_map("..... ..#.# ...#.")[Terrain]
    start, sealed_off, goal = (0, 0), (4, 0), [(4, 2)]
    before = terrain.stamp, terrain.cost.copy()
    assert terrain.would_seal([(2, 2)], [start], goal)
    assert not terrain.would_seal([(1, 1), (3, 1)], [start, sealed_off], goal)
    assert terrain.would_seal([start], [start], goal) and terrain.would_seal(goal, [start], goal)
    assert terrain.stamp == before[0] and (terrain.cost == before[1]).all()


def test_a_restored_or_loaded_world_goes_on_as_an_unbroken_one(tmp_path):
    world = on_map("......... " + "....#.... " * 7 + ".........", *BATTLE)
    for y in range(2, 6):
        fighter(world, 0.5, y, "red", speed=2), fighter(world, 8.5, y, "blue", speed=2)
    fighter(world, 1.5, 1.5, "red", GoTo(7, 2))

    def go_on(world):
        world.tick(4)
        world[Terrain].set_cell(4, 0, math.inf)
        world.tick(40)
        return world.digest()

    world.tick(13)
    snapshot = world.snapshot()
    world.save(tmp_path / "a.save")
    unbroken = go_on(world)
    world.restore(snapshot)
    world[Terrain].set_cell(4, 8, math.inf)
    assert go_on(world) != unbroken
    world.restore(snapshot)
    assert go_on(world) == go_on(World.load(tmp_path / "a.save")) == unbroken


def test_mistakes_are_named_and_change_nothing():
    terrain = Terrain(np.ones((2, 3)))
    with pytest.raises(IndexError, match=r"\(0, 2\) is outside the map of 3 by 2"):
        terrain.set_cell([0, 0], [1, 2], 5)
    with pytest.raises(TypeError, match="cell_at"):
        terrain.set_cell(0.5, 1, 5)
    with pytest.raises(ValueError, match="or inf for a wall, not 0"):
        terrain.set_cell(0, 0, 0)
    with pytest.raises(ValueError, match="read-only"):
        terrain.cost[0, 0] = 2
    assert (terrain.cost == 1).all()


def test_the_map_is_one_image_that_is_made_again_only_when_it_changes():
    world = on_map("#.. ...", cell=2)
    first, second = (paint(world).drawn(Grids) for _ in range(2))
    assert (len(first), first.width[0], first.height[0]) == (1, 6, 4)
    assert first.cells[0] is second.cells[0]
    assert tuple(first.cells[0][1, 0]) != tuple(first.cells[0][0, 0])
    world[Terrain].set_cell(2, 0, 3, colour="red")
    assert tuple(paint(world).drawn(Grids).cells[0][0, 2]) == (255, 0, 0, 255)


def test_a_barrier_looks_like_neither_a_wall_nor_a_moat_nor_the_ground():
    world = on_map("#...")
    world[Terrain].set_cell(1, 0, math.inf, blocks_shots=False)
    world.spawn(Position(2.5, 0.5), Barrier(blocks_shots=False))
    world.tick()
    assert len(np.unique(paint(world).drawn(Grids).cells[0][0], axis=0)) == 4
