import io

import pytest

from ecs_game.cli import games, prompting
from ecs_game.turns import Display, Move, Offer, Piece, start
from tests.commands import ecs_game
from tests.turns.games import Add, counting


def test_two_people_play_by_key_or_by_label():
    result = ecs_game("play", "tictactoe", "--no-computer", input="1\n4\n Top \n5\ntop  right\n")
    assert result.exit_code == 0
    assert "|[X]|[X]|[X]|" in result.stdout and result.stdout.endswith("X wins.\n")


def test_the_computer_punishes_careless_play():
    result = ecs_game("play", "tictactoe", "--computer", "x", input="2\n4\n6\n8\n1\n3\n7\n9\n" * 2)
    assert result.stdout.index("X plays: ") < result.stdout.index("O to move")
    assert result.stdout.endswith("X wins.\n")


def test_the_computer_can_play_every_seat():
    result = ecs_game("play", "tictactoe", "--computer", "X", "--computer", "O")
    assert result.stdout.count(" plays: ") == 9 and result.stdout.endswith("It is a tie.\n")


def test_wrong_input_asks_again():
    wrong = [b"5", b"0", b"10", b"", b"-1", b"middle", "²".encode(), b"\xff\xfe", b"9" * 5000]
    typed = b"\n".join([b"5", *wrong, b"1", b""])
    result = ecs_game("play", "tictactoe", "--no-computer", input=typed)
    assert result.stdout.count("Type 1, 2, 3, 4, 6, 7, 8, 9 or quit.") == len(wrong)
    assert "| O | 2 | 3 |" in result.stdout


@pytest.mark.parametrize("typed", ["", "e\n", "e", "quit\ne\n"])
def test_the_end_of_input_exits_cleanly(typed):
    result = ecs_game("play", "duel", input=typed)
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.endswith("The game was left unfinished.\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tictacto"], "did you mean tictactoe?"),
        (["skirmish"], "skirmish: is a scene, but not a game"),
        (["duel", "--computer", "X"], "no seat named 'X'; choose from red, blue"),
        (["duel", "--computer", "red", "--no-computer"], "not both"),
        (["duel", "--set", "turns=0"], "turns"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    result = ecs_game("play", *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_a_game_saved_in_the_window_goes_on_in_the_terminal(tmp_path):
    save = tmp_path / "game.save"
    # The computer takes both seats at tick 600, and moves every 36 ticks.
    ecs_game("run", "tictactoe", "--headless", "--ticks", 680, "--save", save)
    result = ecs_game("play", save, "--computer", "X", "--computer", "O")
    assert result.stdout.count(" plays: ") == 6 and result.stdout.endswith("It is a tie.\n")
    assert ecs_game("play", save, "--seed", 1).exit_code == 2


def test_each_game_has_a_new_seed_unless_one_is_given():
    def seeds(seed, settings):
        open_world = games.opener("tictactoe", None, seed, settings)
        return {open_world().seed for _ in range(3)}

    assert len(seeds(None, None)) == 3
    assert seeds(7, None) == seeds(None, ["seed=7"]) == {7}


def test_a_number_never_stands_for_another_moves_key_or_label():
    moves = [Move("2", None), Move("b", None, key="1"), Move("c", None, key="1")]
    keys = {key: move.label for key, move in prompting.keyed(moves).items()}
    assert keys == {"3": "2", "1": "b", "4": "c"}


def test_a_games_text_cannot_drive_the_terminal(monkeypatch, capsys):
    code = "\x1b[2J\n"
    world = counting(
        offers=lambda world: [Offer(code, Add(5), key=code)],
        display=lambda world: Display(1, 1, [Piece((0, 0), code, caption=code)], [code]),
    )
    monkeypatch.setattr("sys.stdin", io.StringIO("wrong\n"))
    prompting.play(start(world), [])
    printed = capsys.readouterr().out
    assert "\x1b" not in printed and r"|\x1b[2J\n|" in printed


def test_moves_are_listed_with_their_effects_and_still_typed_by_label():
    result = ecs_game("play", "duel", "--seed", 1, input="heal knight\n")
    assert "1) heal Knight (no effect)" in result.stdout
    assert "Knight heals Knight, to no effect." in result.stdout


@pytest.mark.parametrize(
    ("goal", "computers", "ending"),
    [(1, ["b"], "You win: a wins."), (2, ["b"], "You lose: b wins."), (1, [], "a wins.")],
)
def test_one_person_against_the_computer_is_told_how_it_went(
    goal, computers, ending, monkeypatch, capsys
):
    monkeypatch.setattr("sys.stdin", io.StringIO("add 1\n"))
    prompting.play(start(counting(goal)), computers)
    assert capsys.readouterr().out.splitlines()[-1] == ending
