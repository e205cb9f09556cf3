"""What a game is made of, found by following all that its files mention."""

import functools
import importlib.util
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from ecs_game.core.host import HOST
from ecs_game.core.running import plugins
from ecs_game.scenes import catalogue
from ecs_game.shipping.mentions import Import, mentions_in

_ART = {".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".wav", ".ogg", ".mp3", ".flac", ".ttf"}
_ART |= {".otf", ".toml", ".json", ".tmx", ".tmj", ".txt", ".csv"}
_NEVER = {"__pycache__", "node_modules", "build", "dist", "site-packages"}
_MOST_LOOKED_AT = 50_000
"""Files under one folder, the nearest first. A scene may have been saved in a home folder."""


class Contents:
    """`add` what is known, and it takes in whatever that leads to."""

    def __init__(self) -> None:
        self.files: set[Path] = set()
        self.packages: dict[str, Path] = {}
        """The folder or file of each installed plugin's top-level module."""
        self.plugins: dict[str, str] = {}
        """Their entry points."""
        self.demos: set[str] = set()
        self.imports: set[Import] = set()
        """Of modules that are not the game's own."""
        self.absolute: dict[str, Path] = {}
        """Each whole path that it names, which the player will not have, and the file that does."""
        self._folders: list[Path] = []
        self._texts: set[tuple[str, Path]] = set()
        self._installed = plugins.installed()
        self._demos = {*plugins.modules_in(HOST.demos), *_demo_scenes()}
        self._listing = functools.cache(lambda top: list(_files_under(top)))

    def look_in(self, folder: Path) -> None:
        """For the files and modules that are named."""
        if (folder := Path(os.path.abspath(folder))) not in self._folders and not _is_ours(folder):
            self._folders.append(folder)
            for text, file in list(self._texts):
                self._follow(text, file)

    def add(self, file: Path) -> None:
        if (file := Path(os.path.abspath(file))) in self.files or _is_ours(file):
            return
        self.files.add(file)
        found = mentions_in(file)
        for each in found.imports:
            self._import(each, file)
        if found.imports_by_name:
            for other in self._listing(file.parent):
                if other.suffix == ".py" and not re.match(r"test_|conftest", other.name):
                    self.add(other)
        for text in found.texts:
            self._texts.add((text, file))
            self._follow(text, file)

    def add_plugin(self, name: str) -> None:
        """An installed one, with its scene of the same name."""
        if name in self.plugins:
            return
        self.plugins[name] = value = self._installed[name].value
        module = value.partition(":")[0].strip()
        spec = importlib.util.find_spec(top := module.partition(".")[0])
        if spec and (place := next(iter(spec.submodule_search_locations or [spec.origin or ""]))):
            self.packages[top] = home = Path(os.path.abspath(place))
            if home.is_dir():
                self.look_in(home)
            self._add_module(home.parent, Import(module))

    def mentions(self, text: str) -> bool:
        return any(each == text for each, _ in self._texts)

    def _import(self, wanted: Import, file: Path) -> None:
        if wanted.level:
            self._add_module(file.parents[wanted.level - 1], wanted)
            return
        top, *inner = wanted.module.split(".")
        for name, point in self._installed.items():
            if re.split(r"[.:\s]", point.value)[0] == top:
                self.add_plugin(name)
        if top in self.packages:
            self._add_module(self.packages[top].parent, wanted)
        elif not any(self._add_module(folder, wanted) for folder in self._beside(top)):
            self.imports.add(wanted)
            if wanted.module.startswith(HOST.demos):
                self.demos.update(inner[1:2] or wanted.names)

    def _beside(self, top: str) -> list[Path]:
        """The game's folders that Python would import this from. It tries them last."""
        try:
            spec = importlib.util.find_spec(top)
        except ValueError:
            return []
        if not spec:
            return list(self._folders)
        places = [spec.origin] if spec.submodule_search_locations is None else []
        homes = [Path(x).parent for x in places or spec.submodule_search_locations or () if x]
        return [] if top == "ecs_game" else [each for each in self._folders if each in homes]

    def _add_module(self, folder: Path, wanted: Import) -> bool:
        """With the packages that it is in. False if the folder has no such thing."""
        parts = [part for part in wanted.module.split(".") if part]
        places = [folder.joinpath(*parts[:length]) for length in range(1, len(parts) + 1)]
        places = (places or [folder]) + [folder.joinpath(*parts, name) for name in wanted.names]
        files = [f for p in places for f in (p / "__init__.py", Path(f"{p}.py")) if f.is_file()]
        for file in files:
            self.add(file)
        return bool(files)

    def _follow(self, text: str, file: Path) -> None:
        if text in self._installed and text not in HOST.released_systems:
            self.add_plugin(text)
        if text in self._demos:
            self.demos.add(text)
        if os.path.isabs(text):
            if os.path.isfile(text) or (os.path.isdir(text) and len(Path(text).parts) > 2):
                self.absolute[text] = file
            return
        for named in self._named(text, file):
            if named.name != "pyproject.toml":
                self.add(named)

    def _named(self, text: str, file: Path) -> list[Path]:
        """The files that a piece of text may stand for. One too many does little harm."""
        places = [folder / text for folder in (file.parent, *self._folders)]
        if found := [place for place in places if os.path.isfile(place)]:
            return found
        if text.startswith("./") and "*" not in text:
            return []
        tail = "/".join(part for part in text.split("/") if part.strip("."))
        if re.fullmatch(r"\.\w+", tail):
            pattern = f"*{tail}" if tail.lower() in _ART else ""
        elif re.search(r"\.\w+$", tail):
            pattern = f"*/{tail}"
        else:
            pattern = "" if "*" in tail else f"*/{tail}.toml"  # A scene, by its name.
        pattern, end = pattern.replace("[", "[[]"), re.split(r"[*?/]", pattern)[-1]
        files = itertools.chain(*map(self._listing, self._folders)) if pattern else ()
        return [f for f in files if f.name.endswith(end) and fnmatchcase(f.as_posix(), pattern)]

    def add_folders_named(self) -> None:
        """A folder of which no file is named is one that the game lists, so take its art."""
        for text, file in list(self._texts):
            if not re.fullmatch(r"[\w -]+(/[\w -]+)*/?", text) or not text.strip():
                continue
            for place in filter(os.path.isdir, {f / text for f in (file.parent, *self._folders)}):
                if not any(each.is_relative_to(place) for each in self.files):
                    self.add_all(f for f in _files_under(place) if f.suffix.lower() in _ART)

    def add_all(self, files: Iterable[Path]) -> None:
        for file in files:
            self.add(file)

    def include(self, path: Path) -> None:
        """A file, or all that a folder holds."""
        self.add_all(_files_under(path) if path.is_dir() else [path])

    def package_of(self, file: Path) -> Path | None:
        return next((home for home in self.packages.values() if file.is_relative_to(home)), None)


def _demo_scenes() -> list[str]:
    folders = importlib.import_module(HOST.demos).__path__
    return [path.stem for folder in folders for path in Path(folder).glob("*.toml")]


def _is_ours(path: Path) -> bool:
    return any(path.resolve().is_relative_to(folder) for folder in engine_folders().values())


@functools.cache
def engine_folders() -> dict[str, Path]:
    """By package. In a checkout, three of them are outside the first."""
    names = catalogue.ENGINE, HOST.components, HOST.systems, HOST.demos
    return {name: Path(importlib.import_module(name).__path__[0]).resolve() for name in names}


def _files_under(top: Path) -> Iterator[Path]:
    """Without what is hidden, installed or built."""
    folders, count = [top], 0
    for folder in folders:
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            continue
        if folder != top and {"pyvenv.cfg", "_internal"} & {entry.name for entry in entries}:
            continue
        for entry in entries:
            if (count := count + 1) > _MOST_LOOKED_AT:
                return
            if entry.name.startswith(".") or entry.name in _NEVER:
                continue
            if entry.is_dir():
                folders.append(Path(entry.path))
            elif entry.is_file():
                yield Path(entry.path)
