"""Playing any game in the terminal."""

import dataclasses
import itertools
import sys
from collections.abc import Collection, Sequence

from ecs_game.cli import terminal
from ecs_game.turns import Move, Turn
from ecs_game.turns.display import arrange, as_lines
from ecs_game.turns.wording import described, verdict


def play(turn: Turn, computers: Collection[str]) -> None:
    """Ask for moves until the game ends, or the input does."""
    people: set[str] = set()
    while turn.player is not None:
        if turn.player in computers:
            move = turn.suggest()
            _say(f"{turn.player} plays: {described(move.label, move.effect)}")
        elif chosen := _ask(turn):
            move = chosen
            people.add(turn.player)
        else:
            _say("The game was left unfinished.")
            return
        turn = move()
    _show(turn, {})
    ending = "It is a tie." if turn.winner is None else f"{turn.status}."
    yours = verdict(turn.winner, people, computers)
    _say(f"{yours}: {ending}" if yours else ending)


def keyed(moves: Sequence[Move]) -> dict[str, Move]:
    """Each move under what to type for it: its own key if that is free, or else a number."""
    owners = {_typed(move.key): move for move in reversed(moves) if _typed(move.key)}
    # A label can be typed too, so "3" must not stand for any move but the one labelled 3.
    taken = {*owners, *(_typed(move.label) for move in moves)}
    numbers = (str(number) for number in itertools.count(1) if str(number) not in taken)
    keys = {move: key for key, move in owners.items()}
    return {keys.get(move) or next(numbers): move for move in moves}


def _ask(turn: Turn) -> Move | None:
    choices = keyed(turn.moves)
    _show(turn, choices)
    while (answer := _read(f"{turn.status}: ")) is not None:
        labelled = [move for move in turn.moves if _typed(move.label) == answer]
        if move := choices.get(answer) or (labelled[0] if len(labelled) == 1 else None):
            return move
        if answer == "quit":
            break
        _say(f"That is not one of the moves. Type {', '.join(choices)} or quit.")
    return None


def _show(turn: Turn, choices: dict[str, Move]) -> None:
    keys = list(choices)
    on_board, _ = arrange(turn.display, [move.cell for move in choices.values()])
    # Spelt out before they are measured, or the columns would not line up.
    pieces = [dataclasses.replace(p, text=terminal.plain(p.text)) for p in turn.display.pieces]
    display = dataclasses.replace(turn.display, pieces=pieces)
    _say("", *as_lines(display, {cell: keys[index] for cell, index in on_board.items()}), "")
    line = ""
    for key, move in choices.items():
        entry = f"  {key}) {described(move.label, move.effect)}"
        if line and len(line + entry) > 79:
            _say(line)
            line = ""
        line += entry
    if line:
        _say(line)


def _read(prompt: str) -> str | None:
    print(terminal.plain(prompt), end="", flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    if not line or not sys.stdin.isatty():
        # No Enter was echoed.
        print()
    return _typed(line) if line else None


def _typed(text: object) -> str:
    return " ".join(str(text).casefold().split())


def _say(*lines: str) -> None:
    for line in lines:
        terminal.say(terminal.plain(line))
