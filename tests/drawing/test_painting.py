import subprocess
import sys
from dataclasses import dataclass

import pytest

from ecs_game import World
from ecs_game.components import FactionMember, Fighter, Health, Position, Splat, Timer
from ecs_game.drawing import Backdrop, Controls, Layer, Look, Shapes, Status, paint


@dataclass
class Rock:
    size: float = 1.0


def dot_at(x):
    return lambda world, canvas: canvas.shapes(x, 0, 1)


def test_looks_are_drawn_by_layer_and_over_the_standard_look_of_their_own():
    world = World()
    world.spawn(Position(2, 0))
    world.declare(Look(dot_at(4)))
    world.declare(Look(dot_at(3), layer=Layer.UNITS))
    world.declare(Look(dot_at(1), layer=Layer.GROUND))
    assert paint(world).drawn(Shapes).x.tolist() == [1, 2, 3, 4]


def test_replaces_takes_entities_out_of_the_standard_look():
    world = World()
    world.spawn(Position(1, 0))
    world.spawn(Position(2, 0), Rock(), Health(1))
    world.spawn(Position(3, 0), Rock(), Splat(), Timer(2))
    world.declare(Look(dot_at(9), replaces=[Rock]))
    assert [marks.x.tolist() for marks in paint(world).marks] == [[1], [9]]


def test_drawing_keeps_the_digest_even_if_a_look_draws_random_numbers():
    def sparkle(world, canvas):
        for _, position, _ in world.query(Position, Rock):
            canvas.shapes(position.x + world.rng.random(), position.y, 1)

    world = World()
    world.spawn_many(3, Fighter(), FactionMember("red"), Rock())
    world.declare(Look(sparkle))
    before = world.digest()
    assert len(paint(world).drawn(Shapes)) == 6
    assert world.digest() == before


def test_an_exception_in_a_look_names_the_look():
    def broken(world, canvas):
        raise KeyError("oops")

    world = World()
    world.declare(Look(broken))
    with pytest.raises(KeyError, match=r"in the look .*broken at tick 0"):
        paint(world)


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda: Look("red"), "takes a function"),
        (lambda: Look(print, replaces=[Rock()]), "component classes"),
        (lambda: Look(print, layer="top"), "whole number"),
        (lambda: Status("score"), "takes a function"),
        (lambda: Backdrop("blakc"), "not a colour"),
        (lambda: Backdrop(area=(0, 0, 0, 10)), "left, bottom, right, top"),
        (lambda: Controls({"spcae": "fire"}), "did you mean space"),
        (lambda: Controls({"Ctrl": "menu"}), "cannot be claimed"),
        (lambda: Controls(["a"]), "keys and help"),
    ],
)
def test_a_bad_declaration_is_refused_where_it_is_made(declare, message):
    with pytest.raises((TypeError, ValueError), match=message):
        declare()


def test_drawing_imports_neither_pyglet_nor_llvm():
    code = (
        "import sys; from ecs_game import World; from ecs_game.drawing import paint;"
        "paint(World()); print({'pyglet', 'llvmlite'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
