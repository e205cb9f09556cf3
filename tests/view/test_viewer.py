import pytest

from ecs_game import World, batch
from ecs_game.components import FactionMember, KeyPressed, Keys, Outcome, Position
from ecs_game.drawing import Status, Texts
from ecs_game.view.rendering.camera import STATUS_HEIGHT
from tests.view.toy import Diary, toy
from tests.view.users import click, tap, viewing, words


def test_the_views_keys_do_not_reach_the_world_and_the_others_do():
    viewer = viewing(toy())
    presses = viewer.world.record(KeyPressed)
    tap(viewer, "space", "x", "left", "period")
    assert (viewer.playback.paused, presses) == (True, [KeyPressed("x")])


def test_a_claimed_key_goes_to_the_world_and_its_command_moves_to_ctrl():
    viewer = viewing(toy(claims=True))
    presses = viewer.world.record(KeyPressed)
    tap(viewer, "space")
    assert not viewer.playback.paused
    tap(viewer, "space", ctrl=True)
    assert viewer.playback.paused
    tap(viewer, "period", "h")
    assert presses == [KeyPressed("space")]
    for row in ["Up", "climb", "Space P", "mark a spot", "Ctrl+Space", "Ctrl+Click"]:
        assert row in words(viewer)


def test_a_replay_takes_no_input_and_leaves_every_key_to_the_view():
    viewer = viewing(toy(claims=True))
    viewer.playback.run.interactive = False
    presses = viewer.world.record(KeyPressed)
    tap(viewer, "x", "space")
    assert viewer.playback.paused
    tap(viewer, "period")
    assert presses == []


def test_losing_the_focus_lets_go_of_held_keys():
    viewer = viewing(toy(claims=True))
    viewer.press_key("up")
    tap(viewer, "period")
    viewer.press_key("x")
    viewer.lose_focus()
    tap(viewer, "period")
    assert viewer.world[Keys].held == set()


@pytest.mark.parametrize(("claims", "ctrl"), [(True, False), (True, True), (False, False)])
def test_a_click_goes_to_a_world_that_claims_the_mouse_or_else_inspects(claims, ctrl):
    viewer = viewing(toy(claims))
    viewer.scroll(100, 300, 2)
    click(viewer, *viewer.camera.to_screen(11, 52), ctrl)
    tap(viewer, "period")
    sent = claims and not ctrl
    assert viewer.world.get(1, Diary).clicks == [pytest.approx((11, 52))] * sent
    assert viewer.selected == (None if sent else 1)


def test_the_inspector_shows_live_components_and_a_plugins_too_and_changes_nothing():
    viewer, untouched = viewing(toy()), toy()
    click(viewer, *viewer.camera.to_screen(10, 50))
    for _ in range(3):
        tap(viewer, "period")
        assert f"{viewer.world.get(1, Diary).luck:.6g}" in words(viewer)
    assert all(name in words(viewer) for name in ["Entity 1", "Diary", "luck", "SQUARE"])
    untouched.tick(3)
    assert viewer.world.digest() == untouched.digest()
    viewer.world.despawn(1)
    assert "gone" in words(viewer)
    click(viewer, 900, 700)
    assert "Entity" not in words(viewer)


def test_dragging_pans_without_selecting_and_f_shows_the_field_again():
    viewer = viewing(toy())
    start = viewer.camera
    x, y = start.to_screen(10, 50)
    viewer.press_button(x, y, "left")
    viewer.move_pointer(x + 40, y, 40, 0)
    viewer.release_button(x + 40, y, "left")
    assert viewer.camera.to_screen(10, 50) == pytest.approx((x + 40, y))
    assert viewer.selected is None
    tap(viewer, "f")
    assert viewer.camera == start


def test_history_is_scrubbed_by_key_and_along_the_timeline():
    viewer = viewing(toy())
    tap(viewer, *["period"] * 100)
    visited = []
    for key in ["comma", "home", "bracketright", "end", "bracketleft"]:
        tap(viewer, key)
        visited.append(viewer.world.ticks)
    assert visited == [99, 0, 9, 100, 91]
    click(viewer, 640, STATUS_HEIGHT + 10)
    viewer.update(0.1)
    assert viewer.world.ticks == 50


def test_the_overlay_names_every_system():
    viewer = viewing(toy())
    tap(viewer, "period", "t")
    assert all(system.name in words(viewer) for system in viewer.world.systems)


def test_the_status_line_has_the_tick_the_rate_and_the_survivors():
    world = World(hz=20)
    world.spawn_many(1200, FactionMember("red"))
    world.spawn(FactionMember("[bold]blue\x1b"))
    viewer = viewing(world)
    viewer.update(0.05)
    for part in ["tick 1", "20 ticks/s", "red 1,200", "[bold]blue 1", "H for help"]:
        assert part in words(viewer)
    tap(viewer, "space", "minus")
    assert "paused speed 1/2x" in words(viewer)
    world.declare(Status(lambda world: f"score {world.ticks * 10}"))
    assert "score 10" in words(viewer)
    assert "red" not in words(viewer)


@pytest.mark.parametrize("size", [(1280, 800), (480, 320)])
def test_many_long_names_stay_inside_a_window_of_any_size(size):
    world = World()
    names = [f"{number} {'long ' * 50}" for number in range(1000)]
    world.spawn_many(1000, Position(), batch(FactionMember, factions=names))
    viewer = viewing(world, size=size)
    viewer.selected = 1
    tap(viewer, "period", "t", "h")
    texts = viewer.frame().canvas.screen.drawn(Texts)
    assert max(map(len, texts.text)) < 40
    assert ((texts.x > 0) & (texts.x < size[0])).all()


def test_a_window_shrunk_to_one_pixel_still_draws_and_comes_back_as_it_was():
    viewer = viewing(toy())
    viewer.selected = 1
    tap(viewer, "period", "t", "h")
    camera, before = viewer.camera, words(viewer)
    viewer.resize(1, 1)
    frame = viewer.frame()
    assert (frame.camera.width, frame.camera.height) == (1, 1)
    assert 0 < frame.camera.scale < camera.scale
    viewer.resize(1280, 800)
    assert (viewer.camera, words(viewer)) == (camera, before)


def test_an_ending_shows_a_banner_and_only_the_tick_budget_closes_the_window():
    viewer = viewing(toy(), ticks=2)
    tap(viewer, "period")
    viewer.world[Outcome] = Outcome("red")
    assert "Victory for red" in words(viewer)
    assert not viewer.finished
    del viewer.world[Outcome]
    tap(viewer, "period")
    assert viewer.finished
