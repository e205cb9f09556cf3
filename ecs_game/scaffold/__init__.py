"""The plugin package that `ecs-game new` writes."""

import contextlib
import importlib.util
import keyword
import os
import re
import sys
from importlib import resources
from pathlib import Path
from string import Template

from ecs_game.core.errors import InputError
from ecs_game.core.host import HOST
from ecs_game.core.running import plugins
from ecs_game.scenes.catalogue import built_in

# For the engine's own use: none of this is public.
__all__: list[str] = []

# The src layout, since an editable flat one cannot be imported from the folder above it.
_TEMPLATES = {
    "pyproject.toml": "pyproject.toml.tmpl",
    "README.md": "README.md.tmpl",
    ".gitignore": "gitignore.tmpl",
    "src/{package}/__init__.py": "plugin.py.tmpl",
    "src/{package}/{package}.toml": "scene.toml.tmpl",
    "src/{package}/py.typed": "py.typed.tmpl",
    "tests/test_{package}.py": "test.py.tmpl",
}


def write_package(folder: Path) -> tuple[str, list[Path]]:
    """Fill a new or empty folder, and return the package's name and the files."""
    package = _package_name(folder)
    made: list[Path] = []
    try:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} already exists; nothing was written")
        for target, template in _TEMPLATES.items():
            text = (resources.files(__name__) / "templates" / template).read_text("utf-8")
            text = Template(text).substitute(package=package, dashed=package.replace("_", "-"))
            _create(folder / target.format(package=package), text, made)
    except OSError as error:
        for path in reversed(made):
            with contextlib.suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        raise InputError(f"cannot write {folder}: {error.strerror}") from None
    return package, [path for path in made if path.is_file()]


def _create(path: Path, text: str, made: list[Path]) -> None:
    for parent in reversed(path.parents):
        if not parent.is_dir():
            parent.mkdir()
            made.append(parent)
    with path.open("x", encoding="utf-8") as file:
        made.append(path)
        file.write(text)


def _package_name(folder: Path) -> str:
    name = Path(os.path.abspath(folder)).name
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a package: begin with a letter, and use only A to Z, digits, "
            "and - or _ between words"
        )
    package = name.lower().replace("-", "_")
    if owner := _owner_of(package):
        raise InputError(f"the name {package} is taken by {owner}; choose another")
    return package


def _owner_of(package: str) -> str | None:
    if keyword.iskeyword(package) or package in sys.stdlib_module_names:
        return "Python itself"
    if package in HOST.released_systems:
        return "a built-in plugin"
    if package in HOST.released_demos and any(built_in(package)):
        return "a built-in scene"
    # An installed plugin of this name is most likely an earlier attempt, to be replaced.
    spec = None if package in plugins.installed() else importlib.util.find_spec(package)
    return f"the module at {spec.origin}" if spec and spec.origin else None
