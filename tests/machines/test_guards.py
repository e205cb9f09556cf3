import itertools

import numpy as np
import pytest

from ecs_game.components import Damaged, Dead, Health, MovementState, Switches, Timer
from ecs_game.machines import always, named_in, when
from tests.machines.lamps import BRIGHT, DIM, OFF, Lamp, lights, world_with

a, b, c = when(Switches.a), when(Switches.b), when(Switches.c)


def lamp_world(guard):
    return world_with([(OFF, guard, DIM), (DIM, always, BRIGHT)])


def holds(guard, *components):
    """For each component in turn, whether the guard holds of a lamp that has it."""
    world = lamp_world(guard)
    for each in components:
        world.spawn(Lamp(), each)
    world.tick()
    return [light is DIM for light in lights(world)]


@pytest.mark.parametrize(
    ("guard", "words"),
    [
        (a & ~b, "a and not b"),
        (a | b & c, "a or (b and c)"),
        ((a | b) & c, "(a or b) and c"),
        (~(a | b | c), "not (a or b or c)"),
        (~(a & b) | ~~c, "not (a and b) or not not c"),
    ],
)
def test_a_guard_does_what_its_words_say(guard, words):
    settings = [Switches(*each) for each in itertools.product([False, True], repeat=3)]
    assert str(guard) == words
    assert holds(guard, *settings) == [eval(words, dict(vars(each))) for each in settings]


@pytest.mark.parametrize("sign", ["<", "<=", ">", ">=", "==", "!="])
def test_a_number_is_compared_with_a_value_or_a_field(sign):
    healths = [Health(40, 50), Health(50, 50), Health(60, 100)]
    for other, value in ("50", "50"), ("Health.maximum", "h.maximum"):
        guard = eval(f"when(Health.current) {sign} {other}")
        assert str(guard) == f"Health.current {sign} {other}"
        assert holds(guard, *healths) == [eval(f"h.current {sign} {value}") for h in healths]


def test_a_guard_can_ask_about_another_machines_state():
    guard = when(MovementState.state) == "R"
    assert holds(guard, MovementState("R"), MovementState("L")) == [True, False]
    with pytest.raises(ValueError, match="'X' is not a Heading"):
        _ = when(MovementState.state) == "X"


def test_none_equals_none_and_has_no_order():
    timers = Timer(1), Timer(1, target=1)
    assert holds(when(Timer.target) == None, *timers) == [True, False]  # noqa: E711
    assert holds(when(Timer.target) < 5, *timers) == [False, True]


def test_a_guard_on_a_missing_component_is_false():
    assert holds(when(Health.current) < 20, Health(10), Dead()) == [True, False]
    assert holds(when(MovementState.state) != "R", Dead()) == [False]
    assert holds(when(Dead), Health(), Dead()) == [False, True]
    world = lamp_world(a)
    world.remove(world.spawn(Lamp(), Switches(a=True)), Switches)
    world.tick()
    assert lights(world) == [OFF]


def test_a_function_is_asked_only_about_rows_that_are_still_open():
    asked = []

    def is_last(world, rows):
        asked.append(rows.tolist())
        return rows == rows[-1]

    assert str(when(is_last)) == "is last"
    assert holds(a & when(is_last), Switches(True), Switches(True), Switches()) == [0, 1, 0]
    assert holds(a | when(is_last), Switches(), Switches(), Switches(True)) == [0, 1, 1]
    assert holds(a & when(is_last), Switches()) == [0]
    assert asked == [[0, 1], [0, 1]]


@pytest.mark.parametrize("answer", [True, False])
def test_a_function_can_answer_for_all_at_once(answer):
    assert holds(when(lambda world, rows: answer), Dead(), Dead()) == [answer] * 2


@pytest.mark.parametrize("answer", [None, np.array([1]), np.array([True, False])])
def test_a_function_must_give_a_bool_for_each_row(answer):
    with pytest.raises(TypeError, match="one for each of its 1 rows"):
        holds(when(lambda world, rows: answer), Dead())


def test_an_event_counts_once_for_every_guard_that_names_it():
    hit, struck = named_in(Damaged.target), named_in(Damaged.source)
    world = world_with([(OFF, hit, DIM), ([OFF, DIM], struck | hit & a, BRIGHT)])
    victim, attacker, _ = (world.spawn(Lamp(), Switches(a=True)) for _ in range(3))
    world.send(Damaged(attacker, victim, 1))
    world.send(Damaged(None, 999, 1))
    world.tick(2)
    assert lights(world) == [DIM, BRIGHT, OFF]


def test_an_event_is_not_kept_for_the_state_that_comes_next():
    world = world_with([(OFF, always, DIM), (DIM, named_in(Damaged.target), BRIGHT)])
    lamp = world.spawn(Lamp())
    world.add_system(
        lambda world: world.ticks or world.send(Damaged(None, lamp, 1)), before="light"
    )
    world.tick(3)
    assert lights(world) == [DIM]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: a and b, "join guards with &"),
        (lambda: not a, "join guards with &"),
        (lambda: 0 < when(Health.current) < 5, "in brackets"),
        (lambda: a & when(Health.current) < 5, "in brackets"),
        (lambda: when(Health.current) < 5 & a, "in brackets"),
        (lambda: when(Health.current) < "low", "is a number"),
        (lambda: when(MovementState.state) < "R", "only numbers have an order"),
        (lambda: when(Switches().a), "when takes a field"),
        (lambda: when(Damaged.target), r"use named_in\(Damaged.target\)"),
        (lambda: when(Damaged), "is an event"),
        (lambda: named_in(Timer.target), "entity field"),
    ],
)
def test_a_slip_in_a_guard_is_refused_at_once(mistake, message):
    with pytest.raises(TypeError, match=message):
        mistake()
