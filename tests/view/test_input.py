"""Key repeat, typed text, gamepads and menus, short of a real window."""

import warnings

import pytest

from ecs_game import World, load_scene
from ecs_game.components import (
    Clicked,
    GamepadConnected,
    GamepadDisconnected,
    GamepadMoved,
    GamepadPressed,
    GamepadReleased,
    Gamepads,
    KeyPressed,
    KeyRepeated,
    Keys,
    TextTyped,
    TickLimit,
)
from ecs_game.drawing import GameWindow, Look
from ecs_game.runs import Replay, Run
from ecs_game.view.input import gamepads
from ecs_game.view.input.spelling import warn_of_misspelt_keys
from ecs_game.view.playback.playback import Playback
from ecs_game.view.window.viewer import Viewer
from tests.view.users import play, tap, viewing


def game(*looks):
    world = World("keyboard", "gamepad")
    for declaration in GameWindow(), *map(Look, looks):
        world.declare(declaration)
    return world


def test_the_last_key_down_repeats_after_a_delay_until_it_is_let_go():
    viewer = viewing(game())
    repeats = viewer.world.record(KeyRepeated)
    for key in "a", "j", "shift":
        viewer.press_key(key)
    play(viewer, 20)
    assert repeats == []
    play(viewer, 11)
    assert repeats == [KeyRepeated("j")] * 3
    viewer.release_key("j")
    play(viewer, 30)
    assert len(repeats) == 3


def test_text_and_backspace_reach_a_system_in_the_order_typed():
    letters = []

    def edit(world):
        letters.extend(typed.text for typed in world.read(TextTyped))
        if KeyPressed("backspace") in world.read(KeyPressed):
            letters.pop()

    (world := game()).add_system(edit)
    viewer = viewing(world)
    for key, text in ("a", "A"), ("b", "b"), ("backspace", ""), ("e", "é"), ("enter", "\r"):
        viewer.press_key(key)
        viewer.type_text(text)
        viewer.release_key(key)
    play(viewer, 5)
    assert letters == ["A", "é"]


def test_a_key_that_the_view_takes_types_nothing():
    viewer = viewing(World())
    typed = viewer.world.record(TextTyped)
    for key in "tx":
        viewer.press_key(key)
        viewer.type_text(key)
    play(viewer)
    assert typed == [TextTyped("x")]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: KeyPressed("Esc"), "no key named 'esc'; did you mean 'escape'"),
        (lambda: KeyPressed(">"), "read TextTyped"),
        (lambda: "Left" in Keys(), "no key named 'Left'; did you mean 'left'"),
        (lambda: GamepadPressed("strat"), "no gamepad button named 'strat'; did you mean 'start'"),
        (lambda: Gamepads().axis("left_x"), "did you mean 'leftx'"),
    ],
)
def test_a_misspelt_name_gets_a_warning_at_the_users_line(use, message):
    with pytest.warns(UserWarning, match=message) as caught:
        use()
    assert caught[0].filename == __file__


def test_a_misspelt_key_that_is_only_compared_with_is_found_too():
    def listen(world):
        for press in world.read(KeyPressed):
            if press.key == "return" or press.key in ("up", "dwon") or press.key in "wasd":
                match press.key:
                    case "space" | "lfet":
                        pass

    (world := World()).add_system(listen)
    with warnings.catch_warnings(record=True, action="always") as caught:
        warn_of_misspelt_keys(world)
    first = listen.__code__.co_firstlineno
    found = sorted((str(each.message).split()[-1], each.lineno - first) for each in caught)
    assert found == [("'down'?", 2), ("'enter'?", 2), ("'left'?", 4)]


class Pad:
    """pyglet's own Controller, over a device whose controls a test sets."""

    def __init__(self):
        from pyglet.input import base, controller

        self.buttons = [base.Button(str(number)) for number in range(2)]
        self.axes = [base.AbsoluteAxis(name, -100, 100) for name in "xy"]
        self.cross = base.AbsoluteAxis("hat_y", -1, 1, inverted=True)
        layout = "0,Pad,a:b0,start:b1,leftx:a0,lefty:a1,dpup:h0.1,dpdown:h0.4"
        self.controller = base.Controller(self, controller._parse_mapping(layout))

    def get_controls(self):
        return [*self.buttons, *self.axes, self.cross]

    def open(self, *_):
        pass

    close = open


def test_gamepads_reach_the_world_let_go_when_unplugged_and_are_replayed(tmp_path, monkeypatch):
    # Its devices for Linux cannot be imported without a display.
    monkeypatch.setattr("pyglet.compat_platform", "none")
    viewer = Viewer(Playback(run := Run(game(), logged=True)), 640, 400)
    world, source, pads = viewer.world, gamepads.Gamepads(viewer.use_gamepad), [Pad(), Pad()]
    came, went = world.record(GamepadConnected), world.record(GamepadDisconnected)
    for pad in pads:
        source.on_connect(pad.controller)
    pads[0].axes[0].value = 10
    pads[1].buttons[0].value, pads[1].axes[1].value, pads[1].cross.value = True, -100, -1
    play(viewer, 2)
    assert world[Gamepads].held == {(1, "a"), (1, "up")}
    assert world[Gamepads].axes == {(1, "lefty"): 1.0}
    assert world[Gamepads].down("a", 1) and not world[Gamepads].down("a")
    run.save(tmp_path / "run.save")
    source.on_disconnect(pads[1].controller)
    play(viewer)
    assert world[Gamepads] == Gamepads()
    assert [each.pad for each in came + went] == [0, 1, 1]

    replay = Replay(tmp_path / "run.save")
    while not replay.over:
        replay.step()
    assert replay.finished and replay.world[Gamepads].axis("lefty", 1) == 1
    play(resumed := viewing(World.load(tmp_path / "run.save")))
    assert resumed.world[Gamepads] == Gamepads()


def menu(world, canvas):
    canvas.button("mouse only", 400, 400, 100, 40)
    canvas.button("covered", 0, 500, 100, 40, menu=True)
    canvas.button("", 0, 500, 100, 40)
    for name, x, y in ("play", 0, 300), ("off", 0, 200), ("quit", 0, 100), ("help", 200, 100):
        canvas.button(name, x, y, 100, 40, enabled=name != "off", menu=True)


@pytest.mark.parametrize(
    ("keys", "clicked"),
    [
        ("enter", "play"),
        ("down space", "quit"),
        ("down right enter", "help"),
        ("down down enter", "play"),
        ("up enter", "quit"),
    ],
)
def test_the_arrows_move_among_a_menus_buttons_and_the_world_hears_only_the_click(keys, clicked):
    viewer = viewing(game(menu))
    clicks, presses = viewer.world.record(Clicked), viewer.world.record(KeyPressed)
    for key in keys.split():
        play(viewer)
        tap(viewer, key)
    play(viewer)
    assert (clicks, presses) == ([Clicked(clicked)], [])


def test_a_gamepad_works_a_menu_by_its_cross_or_its_stick():
    play(viewer := viewing(game(menu)))
    clicks, presses = viewer.world.record(Clicked), viewer.world.record(GamepadPressed)
    leaning = [GamepadMoved("leftx", value) for value in (0.7, 0.55, 0.9, 0)]
    for event in GamepadPressed("down"), GamepadReleased("down"), *leaning, GamepadPressed("a"):
        viewer.use_gamepad(event)
    play(viewer)
    assert (clicks, presses) == ([Clicked("help")], [])


def test_buttons_that_are_no_menu_leave_the_keys_to_the_game():
    play(viewer := viewing(game(lambda _, canvas: canvas.button("shop", 0, 0, 50, 50))))
    presses = viewer.world.record(KeyPressed)
    tap(viewer, "space", "enter")
    play(viewer)
    assert [press.key for press in presses] == ["space", "enter"]


@pytest.mark.parametrize(
    ("is_game", "asks", "settings", "ends"),
    [
        (True, False, {}, False),
        (True, True, {}, True),
        (True, False, {"tick_limit": 6}, True),
        (False, False, {}, True),
    ],
)
def test_a_games_window_has_a_tick_limit_only_if_it_asks(tmp_path, is_game, asks, settings, ends):
    def plugin(world):
        if is_game:
            world.declare(GameWindow())

    def scene(world):
        if asks:
            world[TickLimit] = TickLimit(6)

    world = load_scene(scene, plugin, set={"hz": 0.01, **settings})
    world.tick(6)
    world.save(tmp_path / "a.save")
    digest = world.digest()
    assert Run(world).over
    for each in world, World.load(tmp_path / "a.save", plugin):
        assert (viewing(each).playback.run.over, each.digest()) == (ends, digest)
