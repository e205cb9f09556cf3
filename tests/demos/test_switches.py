import pytest

from ecs_game import load_scene
from ecs_game.components import KeyPressed, MousePressed, Switches
from ecs_game.demos.switches import chart, panel
from ecs_game.drawing import Shapes, Texts, paint


def after(*events):
    world = load_scene("switches")
    for event in events:
        world.send(event)
        world.tick()
    return world


def switched_on(world):
    [(_, switches)] = world.query(Switches)
    return "".join(name for name in "abcd" if getattr(switches, name))


@pytest.mark.parametrize("keys", ["a1", "b2", "c3", "d4"])
def test_a_click_or_either_key_toggles_a_switch(keys):
    name, digit = keys
    for event in KeyPressed(name), KeyPressed(digit), MousePressed(*panel.CENTRES[name]):
        assert switched_on(after(event)) == name
        assert switched_on(after(event, event)) == ""


def test_other_clicks_and_keys_do_nothing():
    x, y = panel.CENTRES["a"]
    misses = MousePressed(x + 100, y), MousePressed(x, y + 50), MousePressed(x, y, "right")
    assert switched_on(after(*misses, KeyPressed("e"))) == ""


@pytest.mark.parametrize(("keys", "state"), [("", "NO"), ("a", "R"), ("d", "U"), ("cb", "D")])
def test_the_label_shows_the_state_and_the_chart_lights_it_alone(keys, state):
    canvas = paint(after(*map(KeyPressed, keys)))
    texts, shapes = canvas.drawn(Texts), canvas.drawn(Shapes)
    assert texts.text[(texts.x < 800) & (texts.y > 0)].tolist() == [state]
    lit = (shapes.radius == chart.RADIUS) & (shapes.colour[:, 0] > 200)
    assert (shapes.x + 1j * shapes.y)[lit].tolist() == [chart.PLACES[state]]
