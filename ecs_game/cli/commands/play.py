"""`ecs-game play`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ecs_game import InputError
from ecs_game.cli import games, options, terminal


def command(
    game: games.Game,
    computer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SEAT", help="The computer's seat; by default all but the first. Repeatable."
        ),
    ] = None,
    no_computer: Annotated[
        bool, typer.Option("--no-computer", help="People play every seat.")
    ] = False,
    seed: games.Seed = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
) -> None:
    """Play a turn-based game in the terminal."""
    from ecs_game.cli.prompting import play
    from ecs_game.turns import start
    from ecs_game.turns.game import game_of

    if computer and no_computer:
        raise InputError("give --computer or --no-computer, not both")
    world = games.opener(game, plugins, seed, settings)()
    rules = game_of(world)
    chosen = [_seat(name, rules.seats) for name in computer or ()]
    computers = [] if no_computer else chosen or rules.seats[1:]
    if rules.help:
        terminal.say(terminal.plain(rules.help))
    if computers:
        terminal.say(f"The computer plays {', '.join(computers)}.")
    if hasattr(sys.stdin, "reconfigure"):
        # Bytes that are not text are one more wrong answer.
        sys.stdin.reconfigure(errors="replace")
    try:
        play(start(world), computers)
    except KeyboardInterrupt:
        terminal.say()
        raise typer.Exit(terminal.INTERRUPTED) from None


def _seat(name: str, seats: Sequence[str]) -> str:
    alike = [seat for seat in seats if seat.casefold() == name.casefold()]
    if name not in seats and len(alike) != 1:
        raise InputError(f"--computer: no seat named {name!r}; choose from {', '.join(seats)}")
    return name if name in seats else alike[0]
