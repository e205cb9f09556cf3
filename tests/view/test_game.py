"""Buttons, the selection box and game mode."""

import pytest

from ecs_game.components import (
    Bounds,
    BoxSelected,
    Clicked,
    KeyPressed,
    MousePressed,
    MouseReleased,
    Outcome,
    Quit,
)
from ecs_game.drawing import Controls, GameWindow, Lines, Look, Rectangles, Texts, paint
from ecs_game.view.debugger.status import frame_with_status
from tests.view.toy import toy
from tests.view.users import click, drag, play, tap, viewing, words


def draw_buttons(world, canvas):
    canvas.button("", 0, 100, 400, 200)
    canvas.button("build", 10, 110, 100, 40, "Build a tower")
    canvas.button("sell", 210, 110, 100, 40, enabled=False)


def with_buttons():
    world = toy(claims=True)
    world.declare(Look(draw_buttons))
    viewer = viewing(world)
    viewer.frame()
    return viewer


def sent_by(viewer, gesture):
    logs = [
        viewer.world.record(kind) for kind in (Clicked, BoxSelected, MousePressed, MouseReleased)
    ]
    gesture()
    play(viewer)
    return [event for log in logs for event in log]


def game(claims=False, **options):
    world = toy(claims)
    world.declare(GameWindow("Toy", **options))
    return viewing(world)


def test_paint_lists_the_buttons_and_their_labels():
    canvas = paint(with_buttons().world)
    assert [(each.name, each.enabled) for each in canvas.buttons[1:]] == [
        ("build", True),
        ("sell", False),
    ]
    assert canvas.screen.drawn(Texts).text.tolist() == ["Build a tower", "sell"]
    assert (canvas.button_at(20, 120).name, canvas.button_at(500, 120)) == ("build", None)


@pytest.mark.parametrize(
    ("start", "end", "button", "events"),
    [
        ((20, 120), (30, 130), "left", [Clicked("build")]),
        ((20, 120), (900, 500), "left", []),
        ((20, 120), (20, 120), "right", []),
        ((220, 120), (220, 120), "left", []),
        ((20, 250), (20, 250), "left", []),
    ],
    ids=["click", "moved off", "right", "disabled", "panel"],
)
def test_a_button_swallows_the_press_and_the_release(start, end, button, events):
    viewer = with_buttons()
    assert sent_by(viewer, lambda: drag(viewer, start, end, button)) == events


def test_a_press_in_the_world_is_released_there_even_over_a_button():
    viewer = with_buttons()
    events = sent_by(viewer, lambda: drag(viewer, (900, 500), (20, 120)))
    assert list(map(type, events)) == [MousePressed, MouseReleased]


def test_a_button_lights_up_under_the_pointer_which_a_look_can_see():
    viewer = with_buttons()
    before = viewer.frame().canvas.screen.drawn(Rectangles).colour[:3]
    viewer.move_pointer(20, 120, 0, 0)
    canvas = viewer.frame().canvas
    lit = canvas.screen.drawn(Rectangles).colour[:3, 0] > before[:, 0]
    assert lit.tolist() == [False, True, False]
    assert (canvas.screen.pointer, canvas.pointer) == ((20, 120), viewer.camera.to_world(20, 120))


def test_a_drag_selects_a_box_in_the_world_and_a_click_is_still_a_click():
    world = toy()
    world.declare(Controls(select="choose units"))
    viewer = viewing(world)
    start, end = viewer.camera.to_screen(60, 20), viewer.camera.to_screen(30, 70)
    [box] = sent_by(viewer, lambda: drag(viewer, start, end))
    assert (box.left, box.bottom, box.right, box.top) == pytest.approx((30, 20, 60, 70))
    press, _ = sent_by(viewer, lambda: drag(viewer, start, (start[0] + 3, start[1])))
    assert (press.x, press.y) == pytest.approx((60, 20))

    viewer.press_button(*start, "left")
    viewer.move_pointer(*end, 0, 0)
    assert sorted(set(viewer.frame().canvas.screen.drawn(Lines).x)) == [end[0], start[0]]
    viewer.lose_focus()
    assert not len(viewer.frame().canvas.screen.drawn(Lines))


def test_a_game_has_the_whole_picture_and_the_views_keys_and_escape():
    viewer = game()
    presses = viewer.world.record(KeyPressed)
    keys = ["escape", "space", "h", "t", "f", "period"]
    tap(viewer, *keys)
    click(viewer, *viewer.camera.to_screen(10, 50))
    play(viewer)
    assert presses == list(map(KeyPressed, keys))
    assert (words(viewer), viewer.finished, viewer.selected) == ("", False, None)
    assert viewer.camera.area == (0, 0, 160, 100)
    assert frame_with_status(viewer.world, viewer.camera).canvas.screen.marks == []


@pytest.mark.parametrize("key", ["f12", "escape"])
def test_the_debugger_is_behind_one_key_and_shutting_it_lets_the_game_go_on(key):
    viewer = game()
    tap(viewer, "f12", "space", "minus", "period", "t")
    assert "tick 1 paused" in words(viewer)
    tap(viewer, key)
    play(viewer)
    assert (words(viewer), viewer.world.ticks, viewer.finished) == ("", 2, False)


def test_a_game_can_do_without_the_debugger_and_panning():
    viewer = game(debugger=None, pan=False)
    camera = viewer.camera
    tap(viewer, "f12", "left", "pageup")
    viewer.scroll(10, 10, 3)
    drag(viewer, (100, 100), (200, 200))
    assert (words(viewer), viewer.camera) == ("", camera)


def test_the_player_pans_with_the_middle_button_even_if_the_game_has_the_mouse():
    viewer = game(claims=True)
    x = viewer.camera.x
    assert sent_by(viewer, lambda: drag(viewer, (100, 100), (180, 100), "middle")) == []
    assert viewer.camera.x == x - 10


def test_a_games_picture_follows_its_field_from_level_to_level():
    viewer = game()
    viewer.world[Bounds] = Bounds(16, 10)
    assert viewer.frame().camera.area == (0, 0, 16, 10)


def test_a_game_is_left_by_ctrl_q_by_its_own_event_or_by_escape_once_it_has_ended():
    by_key, by_event, ended = game(), game(), game()
    tap(by_key, "q", ctrl=True)
    by_event.world.add_system(lambda world: world.send(Quit()))
    by_event.update(0.2)
    ended.world[Outcome] = Outcome("red")
    assert "Victory for red" in words(ended)
    tap(ended, "escape")
    assert (by_key.finished, by_event.finished, ended.finished) == (True, True, True)
    assert by_event.world.ticks == 1


def test_outside_a_game_f11_and_f12_reach_the_world_and_so_does_a_claimed_escape():
    viewer = viewing(toy())
    viewer.world.declare(Controls({"Escape": "menu"}))
    presses = viewer.world.record(KeyPressed)
    tap(viewer, "f11", "f12", "m", "q", "escape", "h")
    play(viewer)
    assert [press.key for press in presses] == ["f11", "f12", "m", "q", "escape"]
    assert "Ctrl+Q" in words(viewer)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 800}, "width, height"),
        ({"size": (0, 0)}, "64 to"),
        ({"debugger": "f13"}, "no key"),
    ],
)
def test_a_bad_game_window_is_refused_where_it_is_made(options, message):
    with pytest.raises(ValueError, match=message):
        GameWindow(**options)


def test_keys_and_clicks_within_one_frame_reach_a_game_in_the_order_that_they_were_made():
    world, heard = toy(claims=True), []
    world.declare(GameWindow())
    world.add_system(lambda w: heard.extend([*w.read(KeyPressed), *w.read(MousePressed)]))
    viewer = viewing(world)
    for key in "12":
        tap(viewer, key)
        click(viewer, 600, 400)
    play(viewer, 4)
    assert [getattr(event, "key", "click") for event in heard] == ["1", "click", "2", "click"]
