"""Optional libraries, and the command that installs each."""

import importlib
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

from ecs_game.core.errors import InputError

DISTRIBUTION = "ecs-game-engine"


def require(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        command = f"{python_command()} -m pip install {quoted(requirement(extra))}"
        raise InputError(f"this needs the {extra} extra ({error}); install it: {command}") from None


def python_command() -> str:
    """This Python, as the user's shell should call it. Its environment may not be active."""
    found = shutil.which("python")
    is_active = found and Path(found).parent == Path(sys.executable).parent
    return "python" if is_active else quoted(sys.executable)


def quoted(argument: str) -> str:
    return subprocess.list2cmdline([argument]) if os.name == "nt" else shlex.quote(argument)


def requirement(extra: str = "") -> str:
    """The engine as pip should be told it: by path or URL, since it is in no package index."""
    from importlib import metadata  # Slow to import.

    extras = f"[{extra}]" if extra else ""
    try:
        origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "")
    except (metadata.PackageNotFoundError, ValueError):
        checkout = Path(__file__).parent.parent
        known = (checkout / "pyproject.toml").is_file()
        return f"{checkout if known else 'PATH/TO/ecs-game'}{extras}"
    if vcs := origin.get("vcs_info"):
        return f"{DISTRIBUTION}{extras} @ {vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    if origin.get("dir_info", {}).get("editable"):
        # Only the extra's libraries are wanted; installing the path would end the editable install.
        return f"--editable={Path(__file__).parent.parent}{extras}"
    return f"{DISTRIBUTION}{extras} @ {origin['url']}"
