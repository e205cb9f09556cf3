"""The user's own files that a sweep depends on: a scene, plugins, and what they import nearby."""

import ast
import functools
import hashlib
import os
import re
import site
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from ecs_game import InputError
from ecs_game.core.modules import is_standard


@dataclass
class Sources:
    """Files as they were when the sweep began, each under `(folder number, relative path)`."""

    folders: list[str] = field(default_factory=list)
    files: dict[tuple[int, str], bytes] = field(default_factory=dict)
    origins: dict[tuple[int, str], str] = field(default_factory=dict)
    modules: dict[str, int] = field(default_factory=dict)
    """The folder in which each of the user's top-level modules is found."""

    def add_file(self, path: Path) -> tuple[int, str]:
        """Take in a file and the files beside it that it imports."""
        # A link gives the plugin its name, but the files it imports are beside its target.
        return self._add(path.resolve().parent, path.name, path.absolute())

    def add_together(self, *paths: Path) -> tuple[int, str]:
        """Take in files that name each other by relative paths. Gives the first."""
        whole = [Path(os.path.abspath(path)) for path in paths]
        # One on another drive was named by its whole path.
        near = [path.parent for path in whole if path.anchor == whole[0].anchor]
        root = Path(os.path.commonpath(near))
        roots = [root if path.is_relative_to(root) else path.parent for path in whole]
        pairs = zip(roots, whole, strict=True)
        keys = [self._add(top, path.relative_to(top).as_posix(), path) for top, path in pairs]
        return keys[0]

    def add_module(self, folder: Path, name: str) -> None:
        """Take in a top-level module or a whole package, if the folder has it."""
        if name in self.modules:
            return
        package, file = folder / name, folder / f"{name}.py"
        is_file = file.is_file() and not (package / "__init__.py").is_file()
        if paths := [file] if is_file else _python_files(package):
            self.modules[name] = self._number(folder)
            for path in paths:
                self._add(folder, path.relative_to(folder).as_posix(), path)

    def copy_of(self, folder: int, scratch: Path) -> Path:
        """Copies sort as the folders do, which is how plugins of one name are numbered."""
        ranked = sorted(self.folders, key=lambda each: re.split(r"[/\\]", each)[::-1])
        return scratch / f"{ranked.index(self.folders[folder]):04}"

    def unpack(self, into: Path) -> None:
        for (folder, name), content in self.files.items():
            path = self.copy_of(folder, into) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    def require_unchanged(self) -> None:
        for key, origin in self.origins.items():
            if origin.endswith(".py") and _read(Path(origin)) != self.files[key]:
                raise InputError(f"{origin} was changed during the sweep; undo that to go on")

    def _add(self, folder: Path, name: str, origin: Path) -> tuple[int, str]:
        key = self._number(folder), name
        if key not in self.files:
            self.files[key], self.origins[key] = _read(origin), str(origin)
            for imported in _imports(self.files[key]) if name.endswith(".py") else ():
                if not is_installed(imported):
                    self.add_module(folder, imported)
        return key

    def _number(self, folder: Path) -> int:
        if str(folder) not in self.folders:
            self.folders.append(str(folder))
        return self.folders.index(str(folder))


def is_installed(top_level: str) -> bool:
    """Whether every worker can be expected to have this module without being sent it."""
    if top_level == "ecs_game" or is_standard(top_level):
        return True
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return PathFinder.find_spec(top_level, folders) is not None


def code_digest(module: ModuleType | None) -> str:
    """Of a built-in or installed plugin's source, which can change under the same version."""
    if module and not module.__name__.startswith("ecs_game."):
        module = sys.modules.get(module.__name__.partition(".")[0], module)
    paths = [path for each in getattr(module, "__path__", ()) for path in _python_files(Path(each))]
    if not paths and (file := getattr(module, "__file__", None)):
        paths = [Path(file)]
    return digest_of(_read(path) for path in paths if path.is_file())


def digest_of(contents: Iterable[bytes]) -> str:
    state = hashlib.sha256()
    for content in contents:
        # A checkout on Windows has other line ends and the same code.
        state.update(hashlib.sha256(content.replace(b"\r\n", b"\n")).digest())
    return state.hexdigest()[:8]


def _python_files(package: Path) -> list[Path]:
    """Only those that can be imported, so no editor's copy and no virtual environment."""
    return [
        path
        for path in sorted(package.rglob("*.py"))
        if all(part.isidentifier() for part in path.relative_to(package).with_suffix("").parts)
    ]


@functools.lru_cache(maxsize=1024)
def _imports(source: bytes) -> tuple[str, ...]:
    """Remembered, since each sweep of a plugin in a package would parse the whole package."""
    return tuple(dict.fromkeys(_parsed_imports(source)))


def _parsed_imports(source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        # Whoever imports the file will report that.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
