"""The arguments that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ecs_game.core.errors import PluginError
from ecs_game.core.running.plugins import each_name

if TYPE_CHECKING:
    from ecs_game import World

Scene = Annotated[
    str,
    typer.Argument(metavar="SCENE", help="A name from `ecs-game list`, or a .toml or .py file."),
]
Seed = Annotated[
    int | None, typer.Option(min=0, metavar="N", help="Use this seed, not the scene's own.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the scene's file, such as spawn.red.count=50, or a parameter of its "
        "function. Repeatable.",
    ),
]
Plugins = Annotated[
    list[str] | None,
    typer.Option("--plugin", metavar="NAME|FILE", help="Use one more plugin. Repeatable."),
]
Ticks = Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after N more ticks.")]
Headless = Annotated[bool, typer.Option("--headless", help="Open no window, and go at full speed.")]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
Screenshot = Annotated[
    Path | None, typer.Option(metavar="PNG", help="Save a picture of the last tick.")
]
Record = Annotated[Path | None, typer.Option(metavar="GIF|MP4", help="Save a film of the run.")]
SeriesFile = Annotated[
    Path | None, typer.Option("--series", metavar="CSV", help="Write the measures tick by tick.")
]
Every = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Measure every N ticks, not every tick.")
]


def plugins_of(given: list[str] | None) -> list[str | Path]:
    """Names as they are, and files as paths."""
    return [_plugin_of(each) for each in given or ()]


def _plugin_of(typed: str) -> str | Path:
    if typed.lower().endswith(".py") or Path(typed).name != typed:
        return Path(typed)
    for file, spelling in ((f"{typed}.py", f"{typed}.py"), (f"{typed}/__init__.py", f"./{typed}")):
        if typed and os.path.isfile(file) and typed not in each_name():
            raise PluginError(f"no plugin named {typed} is installed; did you mean {spelling}?")
    return typed


def settings_of(given: list[str] | None) -> dict[str, Any]:
    from ecs_game.scenes import parse_settings

    return parse_settings(given or [])


def open_scene(
    scene: str, plugins: list[str] | None, seed: int | None, settings: list[str] | None
) -> "World":
    from ecs_game.scenes import load_scene

    return load_scene(scene, *plugins_of(plugins), seed=seed, set=settings_of(settings))
