"""Loops that run several rows at a time give what they give one row at a time."""

import random
import textwrap

import pytest

from ecs_game import World, compiled
from ecs_game.core.compiler.passes.vectorise import LANES
from tests.compiler.forms import Beast, Mark, Spot, Weather, agreed, ir_of
from tests.compiler.writing import in_a_loop

REALS = ["spot.x", "spot.y", "beast.energy", "world.dt", "world[Weather].rain", "beast.age", "2.5"]
TESTS = ["beast.awake", "world.has(entity, Mark)", "entity > 90", "beast.friend is None"]
RARE = ["world.send(Cry(entity, spot.x))", "world.despawn(entity)", "world[Weather].days += 1"]
RARE += ["break", "beast.energy -= 4", "spot.y = 1 / (entity - 150)", "beast.name = 'bo'"]


def crowd():
    """Dense, with holes, and then sparse."""
    draw, world = random.Random(1), World()
    world[Weather] = Weather(rain=0.5)
    for n in range(300):
        beast = Beast(draw.uniform(0, 9), n % 7, draw.random() < 0.5, friend=n % 3 or None)
        is_beast = draw.random() < (1 if n < 64 else 0.7 if n < 220 else 0.1)
        spot = Spot(draw.uniform(-9, 9), draw.uniform(-9, 9))
        world.spawn(spot, *[beast] * is_beast, *[Mark()] * (draw.random() < 0.3))
    world.despawn([70, 71, 130])
    return world


def real(draw, depth=2):
    if not depth:
        return draw.choice(REALS)
    forms = ["({} + {})", "({} - {})", "({} * {})", "({} / (abs({}) + 1))", "min({}, {})"]
    forms += ["math.sqrt(abs({} * {}))", f"({{}} if {draw.choice(TESTS)} else {{}})"]
    return draw.choice(forms).format(real(draw, depth - 1), real(draw, draw.randrange(depth)))


def statements(draw, depth=2):
    lines = []
    for _ in range(draw.randint(1, 3)):
        test = draw.choice([*TESTS, f"{real(draw, 1)} < {real(draw, 0)}"])
        forms = [
            f"spot.{draw.choice('xy')} = {real(draw)}",
            f"beast.energy = abs({real(draw)})",
            f"beast.age += 1\nbeast.awake = {test}",
            f"if {test}: continue",
            f"if spot.x > 8.5: {draw.choice(RARE)}",
        ]
        if depth:
            yes, no = (textwrap.indent(statements(draw, depth - 1), "    ") for _ in "ab")
            forms.append(f"if {test}:\n{yes}\nelse:\n{no}")
        lines.append(draw.choice(forms))
    return "\n".join(lines)


def is_wide(system):
    return f"<{LANES} x i1>" in ir_of(system, crowd())


def test_random_arithmetic_agrees_in_all_three_forms(tmp_path):
    wide = 0
    for seed in range(20):
        (folder := tmp_path / str(seed)).mkdir()
        system, _ = in_a_loop(folder, statements(random.Random(seed)))
        agreed(system, crowd)
        wide += is_wide(system)
    assert wide >= 15


@pytest.mark.parametrize("body", ["beast.energy -= 0.1", "spot.y = 1 / (entity - 23)"])
def test_a_row_that_fails_stops_the_loop_with_only_the_rows_before_it_changed(
    tmp_path, monkeypatch, body
):
    system, _ = in_a_loop(tmp_path, f"spot.x += 1\n{body}")
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    worlds = crowd(), crowd()
    for world, form in zip(worlds, (system, compiled(system)), strict=True):
        with pytest.raises((ValueError, ZeroDivisionError)):
            form(world)
    assert is_wide(system)
    assert worlds[0].digest() == worlds[1].digest() != crowd().digest()


def counting(world):
    for turn, (_, spot) in enumerate(world.query(Spot)):
        if spot.x > 8:
            world.despawn(turn + 1)


def summing(world):
    total = 0.0
    for _, spot in world.query(Spot):
        total += spot.x
        spot.y = total


@pytest.mark.parametrize("system", [counting, summing])
def test_a_loop_whose_turns_depend_on_each_other_stays_as_it_is(system):
    assert not is_wide(system)
    assert isinstance(agreed(system, crowd), str)
