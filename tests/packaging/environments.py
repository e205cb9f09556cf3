"""Clean virtual environments, made without a network."""

import os
import shutil
import subprocess
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

_NOT_LIBRARIES = {"..", "bin", "__pycache__"}


class Environment:
    """Holds the named libraries and what they require, borrowed from this one, and nothing else.

    So a dependency that the engine uses but does not declare is missing here, as for a user.
    """

    def __init__(self, folder, requirements):
        venv.create(folder, symlinks=os.name != "nt")
        self.scripts = folder / ("Scripts" if os.name == "nt" else "bin")
        ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
        self.site = Path(self.run("python", "-c", ask, cwd=folder).strip())
        for distribution in _with_dependencies(requirements):
            # Its programs are outside the folder of libraries, or with `--target` in bin.
            for name in {file.parts[0] for file in distribution.files} - _NOT_LIBRARIES:
                _borrow(Path(distribution.locate_file(name)), self.site / name)

    def run(self, program, *arguments, cwd):
        """What the program printed. It must succeed."""
        ours = ("PYTHON", "PYTEST", "VIRTUAL_ENV", "DISPLAY", "WAYLAND_DISPLAY")
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        result = subprocess.run(
            [self.scripts / program, *map(str, arguments)],
            cwd=cwd,
            env=inherited,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def install(self, *what, cwd):
        options = "--no-index", "--no-build-isolation", "--no-compile", "--no-cache-dir"
        self.run("python", "-m", "pip", "--isolated", "install", *options, *what, cwd=cwd)


def _with_dependencies(requirements):
    found, pending = {}, list(requirements)
    for text in pending:
        requirement = Requirement(text)
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            if distribution.name not in found:
                found[distribution.name] = distribution
                pending += distribution.requires or ()
    return found.values()


def _borrow(source, target):
    if os.name != "nt":
        target.symlink_to(source)
    elif source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copy(source, target)
