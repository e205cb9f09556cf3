"""Which of the installed libraries a game needs."""

import importlib.metadata as metadata
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from ecs_game.extras import DISTRIBUTION

_FOR_COMMANDS = {"rich", "typer"}
_NOT_FOR_PLAYERS = """
    PIL._avif PIL._imagingcms distutils numpy.f2py pydoc_data readline ssl _ssl tkinter
"""
_ONLY_ON = {
    "darwin": ["pyglet.input.macos", "pyglet.libs.darwin", "pyglet.window.cocoa"],
    "win32": [
        "pyglet.font.dwrite",
        "pyglet.input.win32",
        "pyglet.libs.win32",
        "pyglet.window.win32",
    ],
}
_ONLINE = {"asyncio", "ftplib", "http", "imaplib", "smtplib", "ssl", "urllib", "xmlrpc"}
_NO_EXTRA = {"extra": ""}
_PYINSTALLERS_OWN = {"PyInstaller", "_pyinstaller_hooks_contrib"}


class Libraries:
    """The engine's, those of these top-level modules, and all that they require."""

    def __init__(self, modules: Iterable[str]) -> None:
        self._imported = {name.partition(".")[0] for name in modules}
        self._owners = metadata.packages_distributions()
        pending = [DISTRIBUTION, *(d for top in self._imported for d in self._owners.get(top, ()))]
        self._needed: dict[str, metadata.Distribution] = {}
        for name in map(canonicalize_name, pending):
            if name not in self._needed and (
                found := next(iter(metadata.distributions(name=name)), None)
            ):
                self._needed[name] = found
                skipped = _FOR_COMMANDS if name == DISTRIBUTION else ()
                pending += [each for each in _required(found) if each not in skipped]

    def unwanted(self) -> list[str]:
        """Or a library's optional import would bring in whatever happens to be installed."""
        others = [
            top
            for top, owners in self._owners.items()
            if not any(canonicalize_name(owner) in self._needed for owner in owners)
            and top.isidentifier()
            and top not in sys.stdlib_module_names
            and top not in _PYINSTALLERS_OWN
        ]
        others += [n for system, names in _ONLY_ON.items() if system != sys.platform for n in names]
        # What another library, or the network, may need is not known.
        if self._imported <= {*sys.stdlib_module_names, "ecs_game", "numpy"} - _ONLINE:
            others += _NOT_FOR_PLAYERS.split()
        return [name for name in others if name not in self._imported]

    def copy_licences(self, folder: Path) -> None:
        for name, distribution in self._needed.items():
            for index, file in enumerate(distribution.files or ()):
                is_licence = file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))
                if is_licence and file.suffix not in (".py", ".pyc"):
                    (folder / name).mkdir(parents=True, exist_ok=True)
                    taken = (folder / name / file.name).exists()
                    target = folder / name / (f"{index}-{file.name}" if taken else file.name)
                    shutil.copyfile(str(file.locate()), target)


def _required(distribution: metadata.Distribution) -> list[str]:
    listed = map(Requirement, distribution.requires or ())
    return [each.name for each in listed if not each.marker or each.marker.evaluate(_NO_EXTRA)]
