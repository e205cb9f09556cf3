import pytest

from ecs_game import MissingError, World
from ecs_game.components import KeyPressed, KeyReleased, Keys


def down_on_each_tick(*ticks):
    world, down = World("keyboard"), []
    for events in ticks:
        for event in events:
            world.send(event("A"))
        world.tick()
        down.append("a" in world[Keys])
    return down


def test_a_key_is_down_from_its_press_to_its_release():
    assert down_on_each_tick([], [KeyPressed], [], [KeyReleased]) == [False, True, True, False]


def test_a_tap_within_one_tick_is_not_lost():
    assert down_on_each_tick([KeyPressed, KeyReleased], []) == [True, False]


def test_a_key_let_go_and_pressed_again_stays_down():
    assert down_on_each_tick([KeyPressed], [KeyReleased, KeyPressed], []) == [True] * 3


def test_asking_for_keys_without_the_plugin_names_it():
    with pytest.raises(MissingError, match=r'world.use\("keyboard"\)'):
        World()[Keys]
