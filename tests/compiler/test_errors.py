"""Machine code raises the error that Python would, at the user's own line."""

import bisect
import signal
import threading
import traceback

import pytest

from ecs_game import MissingError, World, compiled
from tests.compiler.forms import Beast, Spot, agreed, meadow, outcome
from tests.compiler.writing import in_a_loop

RAISED = {
    "beast.energy -= 100": ValueError,
    "spot.x = math.inf * entity": ValueError,
    "beast.age = spot.x + 0.25": TypeError,
    "spot.x = world.get(entity, Mark).level": MissingError,
    "spot.x = world.get(entity + 4, Spot).x": MissingError,
    "spot.x = world.get(beast.friend, Spot).x": MissingError,
    "world.remove(entity, Crown)": MissingError,
    "world.add(7, Mark())": MissingError,
    "world.despawn(1000)": MissingError,
    "world.spawn(Beast(-spot.y - 2))": ValueError,
    "world.send(Cry(entity, math.nan * spot.x))": ValueError,
    "spot.x /= spot.y": ZeroDivisionError,
    "beast.age = 7 % (entity - 3)": ZeroDivisionError,
    "spot.x = math.sqrt(spot.x)": ValueError,
    "spot.x = math.exp(1000 * entity)": OverflowError,
    "spot.x = world[Weather].counts[entity]": IndexError,
    "spot.x = [1, 2][entity]": IndexError,
    "spot.x = world.rng.integers(entity, 3)": ValueError,
    "spot.x = min(n for n in range(3 - entity))": ValueError,
    "spot.x = beast.friend + 1": TypeError,
    "assert entity < 3, f'{entity} is too young'": AssertionError,
    "if entity > 2: raise KeyError(f'{beast.name} at {spot.x}')": KeyError,
}


@pytest.mark.parametrize("body", RAISED)
def test_an_error_has_the_usual_class_text_and_line(tmp_path, body):
    system, line = in_a_loop(tmp_path, body)
    kind, _, lines = agreed(system)
    assert (kind, lines) == (RAISED[body], [line])


@pytest.mark.parametrize("mode", ["never", "always"])
@pytest.mark.parametrize(
    ("body", "kind", "cause"),
    [
        ("x = (entity << 61) * 4", OverflowError, "must fit in 64 bits; use a float"),
        ("x = (-1 - beast.energy) ** 0.5", ValueError, "has no fractional power"),
    ],
)
def test_what_only_python_could_hold_is_an_error_in_both_ways(tmp_path, mode, body, kind, cause):
    system, line = in_a_loop(tmp_path, body)
    found, text, lines = outcome(compiled(system), mode)
    assert (found, lines) == (kind, [line])
    assert cause in text


@compiled
def drain(beast):
    beast.energy -= 100


@compiled
def starve(world):
    for _, beast in world.query(Beast):
        drain(beast)


def test_a_traceback_goes_through_each_helper_and_shows_its_line(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world = meadow()
    world.add_system(starve)
    with pytest.raises(ValueError) as caught:
        world.tick()
    frames = [each for each in traceback.extract_tb(caught.tb) if each.filename == __file__]
    assert [(each.name, each.line) for each in frames[1:]] == [
        ("starve", "drain(beast)"),
        ("drain", "beast.energy -= 100"),
    ]
    assert "beast.energy -= 100" in "".join(traceback.format_exception(caught.value))


@compiled
def spin(world):
    for _, spot in world.query(Spot):
        while spot.x == 0:
            spot.y = 1


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="it needs a timer that signals")
def test_ctrl_c_stops_an_endless_loop(monkeypatch):
    assert threading.current_thread() is threading.main_thread()
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    world = World()
    world.add_system(spin)
    world.tick()
    world.spawn(Spot())
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            world.tick()
    finally:
        signal.signal(signal.SIGVTALRM, before)
    with pytest.raises(RuntimeError, match="restore a snapshot"):
        world.tick()


def test_a_traceback_has_no_line_of_a_built_in_that_was_written_in_python(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    ranks = [(1, None), "other"]

    @compiled
    def rank(world):
        bisect.bisect(ranks, (1, "a"))

    (world := World()).add_system(rank)
    with pytest.raises(TypeError) as raised:
        world.tick()
    assert traceback.extract_tb(raised.tb)[-1].name == "rank"
