"""`ecs-game build`."""

import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ecs_game.cli import options, terminal
from ecs_game.core.errors import InputError
from ecs_game.extras import require

if TYPE_CHECKING:
    from ecs_game.shipping.contents import Contents

Name = Annotated[
    str | None, typer.Option(metavar="N", help="The program's name. By default the scene's.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="Where to make the folder N.")]
Included = Annotated[
    list[Path] | None,
    typer.Option(
        "--include", metavar="PATH", help="A file or folder that the game never names. Repeatable."
    ),
]
_FILES_LISTED = 60


def command(
    scene: options.Scene,
    plugins: options.Plugins = None,
    settings: options.Settings = None,
    name: Name = None,
    out: Out = Path("dist"),
    included: Included = None,
) -> None:
    """Make a program of a game, for a player who has no Python."""
    require("PyInstaller", "build")
    from ecs_game.scenes import find_scene
    from ecs_game.shipping.building import STEPS, Start, build, check_target
    from ecs_game.shipping.survey import contents_of
    from ecs_game.view.asset_check import check_files

    with redirect_stdout(sys.stderr):
        source, given = find_scene(scene), options.plugins_of(plugins)
        target = check_target(source.name if name is None else name, out)
        check_files(world := options.open_scene(scene, plugins, None, settings))
    contents = contents_of(world, source, given)
    for path in included or ():
        if not path.exists():
            raise InputError(f"--include {path}: no such file or folder")
        contents.include(path)
    contents.add_folders_named()
    _list(contents)
    is_file = os.path.isfile(os.path.expanduser(scene)) and source.label == scene
    start = Start(source.path if is_file else scene, given, settings or [])
    steps = list(STEPS.values())
    with terminal.progress(f"Building {target.name}", len(steps)) as show:

        def tell(step: int) -> None:
            show(step, steps[step])
            if not sys.stderr.isatty():
                terminal.note(f"[{step + 1}/{len(steps)}] {steps[step]}")

        program = build(contents, start, target, tell)
    size = sum(file.lstat().st_size for file in target.rglob("*")) / 1e6
    terminal.say(f"Built {program}\nGive the player the whole folder {target} ({size:,.0f} MB).")


def _list(contents: "Contents") -> None:
    here = Path.cwd()
    names = sorted(
        str(f.relative_to(here) if f.is_relative_to(here) else f) for f in contents.files
    )
    names += [f"the demo {name}" for name in sorted(contents.demos)]
    more = [f"and {len(names) - _FILES_LISTED:,} more"] if len(names) > _FILES_LISTED else []
    terminal.say("\n  ".join(["The game is made of:", *names[:_FILES_LISTED], *more]))
    for text, file in sorted(contents.absolute.items()):
        terminal.note(
            f"warning: {file} names {text}, which the player will not have; "
            "name it from the game's own folder"
        )
