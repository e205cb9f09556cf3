"""What the commands that read and write saves have in common."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ecs_game.cli import terminal
from ecs_game.core.errors import InputError

SceneOrSave = Annotated[
    str,
    typer.Argument(
        metavar="SCENE|SAVE", help="A name from `ecs-game list`, a .toml or .py file, or a save."
    ),
]


def refuse_scene_options(save: str, seed: int | None, settings: list[str] | None) -> None:
    for option, given in ("--seed", seed is not None), ("--set", settings):
        if given:
            raise InputError(f"{option} is for starting a scene, and {save} is a save")


def refuse_clashes(paths: dict[str, str | Path | None]) -> None:
    """Files, by the option that gave each, of which no two may be the same."""
    taken: dict[str, str] = {}
    for option, path in paths.items():
        if path and (other := taken.setdefault(os.path.realpath(path), option)) != option:
            raise InputError(f"{path} is given for both {other} and {option}")


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    from ecs_game.saves.setups import ChangedPluginWarning

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default", ChangedPluginWarning)
        yield
    for warning in caught:
        terminal.note(f"warning: {warning.message}")
