import math
from collections import Counter

import numpy as np
import pytest

from ecs_game import World
from ecs_game.components import (
    Activity,
    Appearance,
    Body,
    Dead,
    FactionMember,
    Fighter,
    Healer,
    Health,
    Neutral,
    Position,
    Shape,
    Splat,
    Timer,
    Velocity,
    Weapon,
)
from ecs_game.drawing import Canvas, Lines, Rectangles, Shapes, faction_colour, paint
from ecs_game.drawing.colours import rgba


def world_of(*entities):
    world = World()
    for components in entities:
        world.spawn(*components)
    return world


def sides(*memberships):
    return world_of(*([Position(), FactionMember(names)] for names in memberships))


def test_each_role_has_a_shape():
    world = world_of(
        [Fighter(), Weapon(10, range=2)],
        [Fighter(), Weapon(10, range=20)],
        [Fighter(), Weapon(10, range=20), Healer(5)],
        [Position(), Neutral(), Health()],
        [Position()],
        [Health()],
    )
    expected = [Shape.CIRCLE, Shape.TRIANGLE, Shape.CROSS, Shape.SQUARE, Shape.CIRCLE]
    assert paint(world).drawn(Shapes).shape == expected


def test_a_faction_named_after_a_colour_has_that_colour():
    red, blue, green = paint(sides("red", "Blue", "green")).drawn(Shapes).colour[:, :3]
    assert (red.argmax(), green.argmax(), blue.argmax()) == (0, 1, 2)


def test_other_factions_get_distinct_colours_whatever_their_order():
    names = ["red", "blue", *(f"clan {number}" for number in range(30))]
    forwards = paint(sides(*names)).drawn(Shapes).colour.tolist()
    backwards = paint(sides(*reversed(names))).drawn(Shapes).colour.tolist()
    assert len(set(map(tuple, forwards))) == len(names)
    assert forwards == backwards[::-1]


def test_a_unit_of_two_factions_shows_both():
    world = sides("elves", ["elves", "red"])
    elves, red = (list(rgba(faction_colour(world, name))) for name in ("elves", "red"))
    drawn = paint(world).drawn(Shapes)
    assert drawn.colour.tolist() == [elves, elves]
    assert drawn.second_colour.tolist() == [elves, red]


def test_appearance_overrides_the_role_and_keeps_the_faction_colour_unless_it_has_one():
    world = world_of(
        [Fighter(), Healer(), FactionMember("red"), Appearance(Shape.RING, radius=3)],
        [Position(), FactionMember("red"), Appearance(Shape.DIAMOND, "#010203")],
        [Position(), Body(2)],
    )
    drawn = paint(world).drawn(Shapes)
    assert drawn.shape == [Shape.RING, Shape.DIAMOND, Shape.CIRCLE]
    assert drawn.radius.tolist() == [3, 0.5, 2]
    assert drawn.colour[:2].tolist() == [list(rgba(faction_colour(world, "red"))), [1, 2, 3, 255]]


def test_an_archer_points_where_it_goes_or_else_where_it_aimed():
    bow = Weapon(1, range=20)
    world = world_of(
        [Fighter(), bow, Velocity(0, 2)], [Fighter(), bow, Activity(acted_at=0, aim_x=-5)]
    )
    assert paint(world).drawn(Shapes).angle == pytest.approx([math.pi / 2, math.pi])


def test_the_dead_are_faint():
    world = world_of([Position(), Health()], [Position(), Health(0), Dead()])
    living, dead = paint(world).drawn(Shapes).colour[:, 3]
    assert dead < 128 < living


def test_only_the_hurt_have_a_health_bar_and_it_shows_their_share():
    world = world_of([Position(), Health(100, 100)], [Position(10, 0), Health(25, 100)])
    bars = paint(world).drawn(Rectangles)
    whole, filled = bars.width
    assert filled / whole == pytest.approx(0.25)
    assert bars.x[0] + whole / 2 == pytest.approx(10)


def test_a_shot_flies_to_its_target_and_is_gone():
    world = world_of([Fighter(), Weapon(1, 20), Activity(acted_at=0, aim_x=20)])
    heads = []
    for _ in range(30):
        world.tick()
        heads += paint(world).drawn(Lines).to_x.tolist()
    assert heads == sorted(heads)
    assert (heads[0] < 5, heads[-1]) == (True, 20)
    assert len(paint(world).drawn(Lines)) == 0


def test_a_heal_is_a_green_beam_and_a_ring_on_the_patient():
    world = world_of([Fighter(), Healer(5), Activity(acted_at=0, aim_y=7, healing=True)])
    world.tick()
    canvas = paint(world)
    beam, shapes = canvas.drawn(Lines), canvas.drawn(Shapes)
    assert (beam.y[0], beam.to_y[0], beam.colour[0, :3].argmax()) == (0, 7, 1)
    assert (shapes.shape[-1], shapes.y[-1]) == (Shape.RING, 7)


def test_what_is_out_of_sight_is_left_out_unless_it_reaches_in():
    world = world_of(
        [Position(5, 5)],
        [Position(500, 5)],
        [Position(30, 5), Appearance(radius=25)],
        [Position(6, 6)],
    )
    world.column(Position.x)[3] = np.nan
    assert paint(world, Canvas(area=(0, 0, 10, 10))).drawn(Shapes).x.tolist() == [5, 30]


def test_from_far_away_a_unit_is_still_a_dot_of_a_pixel_or_more():
    world = world_of([Fighter(), Health(1), Activity(acted_at=0)])
    (marks,) = paint(world, Canvas(scale=0.01)).marks
    assert marks.radius[0] * 0.01 >= 1


def test_a_distant_crowd_is_dots_and_sparks_and_only_what_is_large_keeps_its_shape():
    world = World()
    red = world.spawn_many(4000, Position(1, 0), FactionMember("red"))
    world.spawn_many(3000, Position(2, 0), FactionMember("blue"), Body(0.6))
    world.spawn(Position(3, 0), FactionMember("blue"), Body(50))
    world.spawn(Position(4, 0), Splat(scale=0.1), Timer(2))
    world.spawn(Position(5, 0), Splat(scale=10), Timer(2))
    world.spawn(FactionMember("red"))
    world.despawn(red[:100])
    large, dots, splat = paint(world, Canvas(scale=0.5)).marks
    assert (large.x.tolist(), large.radius.tolist(), len(splat)) == ([3], [50], 10)
    seen = Counter(zip(dots.x.tolist(), map(tuple, dots.colour.tolist()), strict=True))
    assert {dot: count for dot, count in seen.items() if dot[1][3]} == {
        (1, rgba(faction_colour(world, "red"))): 3900,
        (2, rgba(faction_colour(world, "blue"))): 3000,
        (4, rgba("yellow")): 1,
    }
    world.column(Position.x)[0] = 7  # The world's own column is still writable.
