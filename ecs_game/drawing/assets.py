"""Finding a game's images and sounds, and keeping them once they are read."""

import os
import sys
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from ecs_game import InputError, World
from ecs_game.core import tooling
from ecs_game.core.errors import suggestion
from ecs_game.core.host import HOST

T = TypeVar("T")
File: TypeAlias = str | os.PathLike[str]
Folders: TypeAlias = tuple[Path, ...]
Stamp: TypeAlias = tuple[int, int] | None

_LARGEST_FILE = 128 << 20


@dataclass(frozen=True)
class Assets:
    """One more folder in which to look for images and sounds, before the plugins' own."""

    folder: File

    def __post_init__(self) -> None:
        object.__setattr__(self, "folder", Path(self.folder).absolute())


def folders_of(world: World) -> Folders:
    """The declared ones, of which the scene's is one, and then those of the plugins."""
    modules = [plugin.module for plugin in tooling.setup(world).plugins.values()]
    files = [
        getattr(module, "__file__", None)
        for module in modules
        if module and not module.__name__.startswith(HOST.systems)
    ]
    declared = [Path(each.folder) for each in world.declared(Assets)]
    return tuple(dict.fromkeys([*declared, *(Path(file).parent for file in files if file)]))


def bundled() -> Folders:
    """In a program that PyInstaller has made, the folder that stands for the script's."""
    return (Path(folder),) if (folder := getattr(sys, "_MEIPASS", None)) else ()


def find(file: File, folders: Folders) -> Path:
    """In the first folder that has it, or else in the current one."""
    name = os.fspath(file).replace("\\", "/")
    places = list(dict.fromkeys(folder / name for folder in (*folders, *bundled(), Path.cwd())))
    if found := next(filter(os.path.isfile, places), None):
        return found
    beside = [
        each for place in places if os.path.isdir(place.parent) for each in os.listdir(place.parent)
    ]
    hint = suggestion(Path(name).name, beside)
    searched = " or ".join(str(place.parent) for place in places)
    raise InputError(f"{name!r}: no such file in {searched}{hint if hint.endswith('?') else ''}")


class Reader:
    """Reads the files of one image or sound, and can tell later whether they have changed."""

    def __init__(self) -> None:
        self.stamps: dict[Path, Stamp] = {}

    def read(self, path: Path) -> bytes:
        self.stamps[path] = stamp = stamp_of(path)
        if stamp and stamp[1] > _LARGEST_FILE:
            raise InputError(f"{path}: is larger than {_LARGEST_FILE >> 20} MB")
        try:
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror}") from None

    def changed(self) -> list[Path]:
        return [path for path, stamp in self.stamps.items() if stamp_of(path) != stamp]


_KEPT: dict[Hashable, tuple[Any, Reader, Callable[[Reader], Any]]] = {}


def kept(key: Hashable, load: Callable[[Reader], T]) -> T:
    """What `load` gave the first time that this key was asked for."""
    if key not in _KEPT:
        _KEPT[key] = (load(reader := Reader()), reader, load)
    value: T = _KEPT[key][0]
    return value


def files_read() -> list[Path]:
    return [path for _, reader, _ in _KEPT.values() for path in reader.stamps]


def forget_changed() -> None:
    """For the start of a run: whatever has changed will be read again, if it is needed."""
    for key in [key for key, (_, reader, _) in _KEPT.items() if reader.changed()]:
        del _KEPT[key]


def reload_changed() -> list[Path]:
    """For the middle of a run: read again the files that have changed, and return their paths.

    One that cannot be read raises InputError, once, and what it last held stays in use.
    """
    paths: list[Path] = []
    for key, (_, reader, load) in list(_KEPT.items()):
        if changed := reader.changed():
            reader.stamps = {path: stamp_of(path) for path in reader.stamps}
            _KEPT[key] = (load(reader), reader, load)
            paths += changed
    return list(dict.fromkeys(paths))


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
