"""What our PyInstaller hooks say: how the engine goes into a program."""

import importlib.util
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ecs_game.shipping.contents import Contents, engine_folders

_TOOLS = {"__main__", "cli", "scaffold", "shipping", "sweep", "testing", "verify", "web"}
"""These go in only if the game imports them. Much of the rest is imported by name."""
OPTIONAL = """
    IPython PyInstaller distributed gymnasium imageio_ffmpeg ipywidgets jinja2 matplotlib networkx
    pandas pettingzoo polars pyarrow pytest scipy starlette uvicorn
"""
"""The engine's imports of these do not count. The game's own do."""


def staged(work: Path) -> Path:
    """A folder with a copy of the engine, since PyInstaller cannot see an editable install."""
    shutil.rmtree(stage := work / "engine", ignore_errors=True)
    litter = shutil.ignore_patterns("__pycache__", ".*")
    outside = {name.partition(".")[2] for name in engine_folders()}
    for name, folder in engine_folders().items():
        shutil.copytree(
            folder,
            stage.joinpath(*name.split(".")),
            ignore=lambda at, names: {
                *litter(at, names),
                *(outside if Path(at) == engine_folders()["ecs_game"] else ()),
            },
        )
    return stage


def describe(hook: Any) -> None:
    """Its modules go in as source, which the compiler reads and names its cache after."""
    home = Path(hook.__file__).parent
    hook.set_module_collection_mode("ecs_game", "py")
    files = [file for file in home.rglob("*") if file.is_file()]
    files = [f for f in files if f.relative_to(home).parts[0].removesuffix(".py") not in _TOOLS]
    hook.add_imports(*_modules(home, files))
    data = (file for file in files if file.suffix != ".py")
    hook.add_datas([(str(file), str(file.parent.relative_to(home.parent))) for file in data])
    # pyglet chooses its drivers by name.
    if (spec := importlib.util.find_spec("pyglet")) and spec.origin:
        pyglet = Path(spec.origin).parent
        drivers = ("app", "display", "gl", "input", "media/drivers", "window")
        sources = [file for name in drivers for file in (pyglet / name).rglob("*.py")]
        hook.add_imports(*_modules(pyglet, sources))


def describe_scripts(hook: Any) -> None:
    """For plain `pyinstaller game.py`: the script's own source and modules, and what they name."""
    for script in hook.analysis.inputs:
        contents, folder = Contents(), Path(script).absolute().parent
        contents.look_in(folder)
        contents.add(Path(script))
        contents.add_folders_named()
        for file in contents.files:
            package = contents.package_of(file)
            if file.is_relative_to(top := package.parent if package else folder):
                hook.add_datas([(str(file), str(file.parent.relative_to(top)))])
                if file.suffix == ".py" and file != Path(script).absolute():
                    name = file.relative_to(top).parts[0].removesuffix(".py")
                    hook.set_module_collection_mode(name, "py")
        hook.add_imports(*{each.module for each in contents.imports})
        if contents.mentions("zstd"):
            hook.add_imports("zstandard")
        if contents.plugins:
            metadata = write_entry_points(contents, Path(hook.__file__).parents[2])
            hook.add_datas([(str(metadata), metadata.name)])


def write_entry_points(contents: Contents, folder: Path) -> Path:
    """All that the plugins need to be found. Their own metadata would tell where they were made."""
    (metadata := folder / "ecs_game_plugins-0.dist-info").mkdir(parents=True, exist_ok=True)
    (metadata / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: ecs-game-plugins\nVersion: 0\n"
    )
    lines = [f"{name} = {value}\n" for name, value in sorted(contents.plugins.items())]
    (metadata / "entry_points.txt").write_text("".join(["[ecs_game.plugins]\n", *lines]), "utf-8")
    return metadata


def _modules(package: Path, files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.suffix == ".py":
            parts = file.relative_to(package.parent).with_suffix("").parts
            yield ".".join(parts).removesuffix(".__init__")
