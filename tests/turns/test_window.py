import json

import pytest

from ecs_game import World, load_scene
from ecs_game.components import MouseMoved, MousePressed, Outcome
from ecs_game.demos.duel.pieces import Duel
from ecs_game.demos.tictactoe import board_of
from ecs_game.drawing import Texts, paint
from ecs_game.drawing.colours import rgba
from ecs_game.turns import Display, Offer, Piece, Seating, start
from ecs_game.turns.colours import seat_colours
from ecs_game.turns.window.layout import Layout
from ecs_game.view.rendering.camera import Camera
from tests.commands import ecs_game
from tests.turns.games import Add, Total, counting
from tests.turns.mouse import click, place_of
from tests.view import users
from tests.xvfb import virtual_screen

each_demo = pytest.mark.parametrize("game", ["tictactoe", "duel"])


def square(column, row):
    return Layout(Display(3, 3), []).box_of((column, row)).middle


def test_a_click_plays_the_cell_and_the_computer_replies_after_a_pause():
    world = load_scene("tictactoe")
    click(world, square(0, 2))
    world.tick(30)
    assert board_of(world) == "X........"
    world.tick(30)
    assert board_of(world) == "X...O...."


def test_a_game_played_by_its_moves_waits_and_its_save_goes_on_by_mouse(tmp_path):
    world = load_scene("tictactoe")
    start(world).moves[0]()
    world.save(tmp_path / "game.save")
    loaded = World.load(tmp_path / "game.save")
    loaded.tick(700)
    assert board_of(loaded) == "X........"
    click(loaded, square(2, 2))
    assert board_of(loaded) == "X.O......"


def test_clicks_that_are_not_moves_do_nothing():
    world = load_scene("tictactoe")
    click(world, (1, 1))
    click(world, square(0, 0), "right")
    click(world, square(0, 2))
    click(world, square(2, 2))  # It is the computer's turn.
    world.tick(60)
    click(world, square(1, 1))  # It is taken.
    assert board_of(world) == "X...O...."


def test_two_clicks_in_one_tick_make_one_move():
    world = counting()
    for label in ("add 2", "add 1"):
        world.send(MousePressed(*place_of(world, label)))
    world.tick(3)
    assert world[Total] == Total(2, 1)


def test_a_double_click_in_the_window_plays_one_turn():
    world = counting(goal=100, seats=["a"])
    viewer = users.viewing(world)
    one, two = (viewer.camera.to_screen(*place_of(world, f"add {n}")) for n in (1, 2))
    for pixel, seconds, total in (one, 0.2, 1), (one, 0.4, 1), (one, 0.1, 2), (two, 0.1, 4):
        users.click(viewer, *pixel)
        viewer.update(seconds)
        assert world[Total].value == total


def test_clicking_ones_own_unhurt_fighter_costs_no_turn_but_its_button_still_heals():
    world = load_scene("duel")
    viewer = users.viewing(world)
    assert "0" not in paint(world).drawn(Texts).text
    for text, turn in ("Knight 36", 0), ("heal Knight (no effect)", 1):
        users.click(viewer, *viewer.camera.to_screen(*place_of(world, text)))
        viewer.update(0.1)
        assert world[Duel].turn == turn


def test_a_logged_click_on_an_unhurt_fighter_replays_as_it_was_played():
    world = load_scene("duel")
    click(world, place_of(world, "Knight 36"))
    assert world[Duel].story == ("Knight heals Knight, to no effect.",)


def test_clicking_a_seat_changes_who_plays_it():
    world = counting()
    click(world, place_of(world, "b: computer"))
    for label in ("add 2", "add 1", "add 2"):
        world.tick(100)
        click(world, place_of(world, label))
    assert world[Total] == Total(5, 3) and world[Outcome].winner == "a"


def test_any_number_of_buttons_can_each_be_clicked():
    offers = [Offer(str(n), Add(n)) for n in range(1, 61)]
    world = counting(goal=10**6, seats=["a"], offers=lambda world: offers)
    for n in range(1, 61):
        before = world[Total].value
        click(world, place_of(world, str(n)))
        assert world[Total].value - before == n


def test_somebody_who_has_moved_the_mouse_is_waited_for_without_limit():
    world = counting(goal=1000)
    world.tick(599)
    assert world[Total].moves == 0
    world.tick(100)
    assert world[Total].moves == 3
    world.send(MouseMoved(0, 0))
    world.tick(2000)
    assert world[Total].moves == 4


def test_the_label_of_the_cell_under_the_mouse_is_shown():
    world = load_scene("tictactoe")
    world.send(MouseMoved(*square(2, 0)))
    world.tick()
    before = world.digest()
    assert "bottom right" in paint(world).drawn(Texts).text
    assert world.digest() == before


def test_a_moves_effect_is_on_its_button_and_its_change_on_its_cell():
    offers = [Offer("hit", Add(5), cell=(0, 0), effect="deals 3", change=-3)]
    world = counting(offers=lambda _: offers, display=lambda _: Display(1, 1, [Piece((0, 0), "o")]))
    assert "-3" in paint(world).drawn(Texts).text
    click(world, place_of(world, "hit (deals 3)"))
    assert any(text.startswith("You win.") for text in paint(world).drawn(Texts).text)


def test_a_run_goes_by_its_games_title():
    assert ecs_game("run", "tictactoe", "--headless", "--ticks", 1).stdout.startswith("Tic-tac-toe")


def test_long_notes_are_cut_to_fit():
    world = counting(display=lambda world: Display(1, 1, notes=["word " * 2000]))
    texts = paint(world).drawn(Texts)
    assert texts.y.min() > 0 and texts.text[-1] == "…"


def test_rewinding_takes_a_move_back():
    world = load_scene("tictactoe")
    snapshot = world.snapshot()
    click(world, square(0, 2))
    world.tick(60)
    world.restore(snapshot)
    click(world, square(2, 0))
    assert board_of(world) == "........X"


@each_demo
def test_headless_a_game_plays_itself_and_resumes_from_a_save(game, tmp_path):
    def run(*arguments):
        return json.loads(ecs_game("run", *arguments, "--headless", "--json").stdout)

    whole = run(game)
    assert whole["ended"] in ("victory", "tie")
    assert run(game, "--ticks", 750, "--save", tmp_path / "half.save")["ended"] is None
    assert run(tmp_path / "half.save")["digest"] == whole["digest"]


@each_demo
def test_a_game_verifies(game):
    # At this rate the waits take few ticks, so the whole game is checked.
    result = ecs_game("verify", game, "--set", "hz=1", "--processes", 1)
    assert result.exit_code == 0, result.stdout
    assert f"{game}." not in result.stdout.partition("Not put to the test")[2]


def test_a_game_saved_in_the_window_goes_on_through_its_moves(tmp_path):
    world = load_scene("tictactoe")
    click(world, square(1, 1))
    world.save(tmp_path / "game.save")
    loaded = World.load(tmp_path / "game.save")
    assert loaded[Seating] == world[Seating]
    turn = start(loaded)
    assert (turn.status, len(turn.moves)) == ("O to move", 8)


def test_two_people_play_in_a_real_window():
    world = load_scene("tictactoe")
    camera, colours = Camera.framing(world, 1280, 800), seat_colours(["X", "O"])

    def pixel(point):
        x, y = camera.to_screen(*point)
        return round(x), round(800 - y)

    arguments = "-m", "ecs_game", "run", "tictactoe", "--json"
    with virtual_screen() as screen, screen.open(*arguments) as window:
        window.click(*pixel(place_of(world, "O: computer")))
        for seat, cell in zip("XOXOX", [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0)], strict=True):
            x, y = pixel(square(*cell))
            window.click(x, y)
            area, colour = (slice(y - 50, y + 50), slice(x - 50, x + 50)), rgba(colours[seat])[:3]
            window.wait_for(lambda picture: (picture[area] == colour).all(axis=2).sum() > 500)  # noqa: B023
        assert json.loads(window.close().stdout)["winner"] == "X"
