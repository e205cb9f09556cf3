"""Gathering the commands, and turning bad input into one message and exit status 2."""

import functools
import importlib
import pkgutil
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

import ecs_game
from ecs_game.cli import commands, terminal
from ecs_game.core.errors import InputError, users_frames


def main() -> None:
    terminal.accept_any_text()
    try:
        make_app()(prog_name="ecs-game")
    except Exception as error:
        frames = users_frames(error.__traceback__)
        if frames is None:
            raise
        sys.__excepthook__(type(error), error.with_traceback(frames), frames)
        sys.exit(1)


def make_app() -> typer.Typer:
    app = typer.Typer(
        help="Make, play and study entity-component-system games and simulations.",
        epilog="To start, try `ecs-game run battle`, or `ecs-game new NAME`.",
        no_args_is_help=True,
        add_completion=False,
        # A plugin's own exception shows its ordinary traceback.
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        app.command(found.name)(_reporting_bad_input(module.command))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        terminal.say(f"ecs-game {ecs_game.__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def _reporting_bad_input(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def call(**arguments: Any) -> None:
        try:
            command(**arguments)
        except InputError as error:
            terminal.note(f"error: {error}")
            raise typer.Exit(2) from None

    return call
