import gc
import inspect
import logging
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from ecs_game import InputError, World
from ecs_game.components import Outcome
from ecs_game.demos import duel, tictactoe
from ecs_game.turns import Display, Game, Offer, StaleMove, add_game, logged, start
from tests.turns.games import Add, Total, after, counting

bare_and_logged = pytest.mark.parametrize("wrap", [lambda turn: turn, logged], ids=["bare", "log"])


def test_a_move_gives_the_next_turn_and_leaves_the_old_one_as_it_was():
    first = start(counting())
    second = after(first, "add 2")
    assert (first.status, str(first.display)) == ("a to move", "total 0")
    assert (second.status, str(second.display)) == ("b to move", "total 2")
    assert (second.player, second.winner) == ("b", None)


def test_a_finished_game_offers_nothing():
    last = after(start(counting(goal=3)), "add 1", "add 2")
    assert (last.status, last.winner, last.player, last.moves) == ("b wins", "b", None, ())
    with pytest.raises(StaleMove, match="the game is over"):
        last.suggest()


@bare_and_logged
def test_playing_a_move_revokes_it_and_its_siblings(wrap):
    world = counting(goal=50)
    first = wrap(start(world))
    # Two moves on, the same seat is offered the same labels.
    third = after(first, "add 1", "add 1")
    before = world.digest()
    for call in (*first.moves, first.suggest):
        with pytest.raises(StaleMove):
            call()
    assert world.digest() == before
    assert str(after(third, "add 2").display) == "total 4"


def test_a_move_is_stale_once_the_world_has_moved_without_it():
    world = counting()
    one, other = start(world), start(world)
    after(one, "add 1")
    with pytest.raises(StaleMove):
        after(other, "add 2")
    assert world[Total] == Total(1, 1)


@bare_and_logged
def test_of_racing_threads_exactly_one_succeeds(wrap):
    # The sleep lets the other threads in while a move is half played.
    world = counting(goal=1000, system=lambda world: time.sleep(0.002))
    turn, line = wrap(start(world)), threading.Barrier(8)

    def race(move):
        line.wait()
        try:
            return move()
        except StaleMove:
            return None

    with ThreadPoolExecutor(8) as pool:
        for played in range(1, 21):
            (turn,) = filter(None, pool.map(race, turn.moves * 4))
            assert world[Total].moves == played


@bare_and_logged
def test_altering_a_move_redirects_nothing(wrap):
    corner, *_, last = wrap(tictactoe.new_game()).moves
    corner.label, corner.cell, corner.key = last.label, last.cell, last.key
    assert [piece.cell for piece in corner().display.pieces] == [(0, 2)]


@bare_and_logged
@pytest.mark.parametrize("game", [tictactoe, duel])
def test_public_attributes_lead_only_to_plain_values(game, wrap):
    pending, found = [wrap(game.new_game()).moves[0]()], set()
    for value in pending:
        found.add(type(value).__name__)
        if isinstance(value, tuple):
            pending += value
        elif not isinstance(value, str | int | float | None):
            pending += [getattr(value, name) for name in dir(value) if not name.startswith("_")]
    plain = {"tuple", "str", "int", "float", "bool", "NoneType", "method"}
    assert found - plain == {"Turn", "Move", "Display", "Piece"}


def test_a_suggestion_is_a_best_move_and_changes_nothing():
    world = counting(score=lambda world, offer: offer.event.amount)
    turn, before = start(world), world.digest()
    assert turn.suggest() is turn.moves[1]
    assert world.digest() == before


def test_a_dropped_game_frees_its_world():
    world = counting()
    turn, alive = logged(start(world)).moves[0](), weakref.ref(world)
    del world, turn
    gc.collect()
    assert alive() is None


def test_logging_follows_the_game_to_its_end(caplog):
    caplog.set_level(logging.INFO, "ecs_game.turns")
    first = logged(start(counting(goal=3)))
    first.moves[0].label = "a lie"
    after(first.moves[0](), "add 2")
    with pytest.raises(StaleMove):
        first.moves[1]()
    assert caplog.messages == [
        "a plays 'add 1': b to move",
        "b plays 'add 2': b wins",
        "a cannot play 'add 2': its turn has passed",
    ]


def test_the_stack_does_not_grow_with_logged_play():
    depths = set()

    def measure(world):
        frame, depth = inspect.currentframe(), 0
        while frame := frame.f_back:
            depth += 1
        depths.add(depth)

    world = counting(goal=2000, system=measure)
    turn = logged(start(world))
    while turn.moves:
        turn = turn.moves[0]()
    assert len(depths) == 1
    # Long after the window's computer would have lost patience, it has made no move.
    assert world[Total] == Total(2000, 2000) and world.ticks == 2000


def test_a_game_with_nothing_to_offer_ticks_on_until_it_has():
    world = counting(offers=lambda world: [Offer("go", Add(1))] if world.ticks % 7 == 0 else [])
    assert after(start(world), "go").status == "b to move"
    assert world.ticks == 7


def test_a_game_that_neither_ends_nor_offers_is_an_error():
    with pytest.raises(RuntimeError, match=r"no move for 10,000 ticks; set world\[Outcome\]"):
        start(counting(offers=lambda world: []))


def test_an_outcome_without_a_winner_is_a_tie():
    world = counting()
    world[Outcome] = Outcome()
    assert (start(world).status, start(world).winner) == ("tie", None)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"seats": "ab"}, "Game.seats lists different names"),
        ({"seats": ("a", "a")}, "Game.seats lists different names"),
        ({"seats": ("a\n", "b")}, "Game.seats lists different names"),
        ({"offers": []}, "Game.offers is a function of the world"),
        ({"offers": lambda world: ["go"]}, "Game.offers must give Offer"),
        ({"display": lambda world: "board"}, "Game.display must give a Display"),
        ({"to_move": lambda world: "c"}, "Game.to_move gave 'c'"),
    ],
)
def test_an_authors_mistake_is_named(fault, message):
    with pytest.raises((TypeError, ValueError), match=message):
        start(counting(**fault))


def test_a_world_has_exactly_one_game():
    with pytest.raises(InputError, match="has no game"):
        start(World())
    second = Game(["z"], to_move=str, offers=list, display=lambda world: Display())
    with pytest.raises(InputError, match="already has a game"):
        add_game(counting(), second)
