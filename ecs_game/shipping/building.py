"""From a game's contents to a folder with a program in it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ecs_game.core.atomic import naming_failures
from ecs_game.core.errors import InputError
from ecs_game.shipping import hook_folders
from ecs_game.shipping.contents import Contents
from ecs_game.shipping.engine import write_entry_points
from ecs_game.shipping.libraries import Libraries

STEPS = {
    "": "Starting PyInstaller",
    "Analyzing .*start.py": "Finding modules",
    "Processing module hooks \\(post": "Finding the engine's modules",
    "Looking for dynamic libraries": "Finding system libraries",
    "Building PYZ": "Packing",
    "Building COLLECT": "Copying",
    "Build complete": "Trying it out",
}
"""What PyInstaller's log says as each begins."""
_INSIDE, _MARK = "_internal", "ecs-game.json"
_RESERVED = r"(?i)(con|prn|aux|nul|com\d|lpt\d|_internal|licences)"
_THE_PLAYERS_OWN = re.compile(
    r"lib(stdc\+\+|gcc_s|mvec|X\w+|xcb[\w-]*|E?GL\w*|fontconfig|freetype|drm\w*)\.so"
)
"""Linux libraries that must match the player's graphics driver or C library."""
_SPEC = """
from ecs_game.shipping.building import is_wanted

found = Analysis(
    ["start.py"],
    hookspath={hooks!r},
    excludes={excludes!r},
    hooksconfig={{"ecs_game": {{"built": True}}}},
)
program = EXE(
    PYZ(found.pure), found.scripts, exclude_binaries=True, name={name!r}, hide_console={hide!r}
)
COLLECT(program, [f for f in found.binaries + found.datas if is_wanted(f, {demos!r})], name="game")
"""
_START = """
from ecs_game.cli.player import main


def for_pyinstaller_to_see():
{imports}


main()
"""


@dataclass(frozen=True)
class Start:
    """What the program runs, as `ecs-game run` would be given it."""

    scene: str | Path
    plugins: list[str | Path]
    settings: list[str]


def check_target(name: str, out: Path) -> Path:
    if not re.fullmatch(r"\w([\w .-]{0,58}\w)?", name) or re.fullmatch(_RESERVED, name):
        raise InputError(f"{name!r} cannot name a program; give --name, in letters and digits")
    target = out / name
    if os.path.lexists(target) and not (target / _INSIDE / _MARK).is_file():
        raise InputError(
            f"{target} already exists, and is not an earlier build; give another --out"
        )
    return target


def build(contents: Contents, start: Start, target: Path, tell: Callable[[int], None]) -> Path:
    """Return the program's path. An earlier build is replaced only by one that runs."""
    libraries = Libraries(_modules(contents))
    with naming_failures(target):
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the result is moved and not copied.
        with tempfile.TemporaryDirectory(prefix=".building-", dir=target.parent) as name:
            work = Path(name).absolute()
            _freeze(contents, libraries, target.name, work, tell)
            made = work / "dist/game"
            _add_game(contents, start, made / _INSIDE)
            libraries.copy_licences(made / "licences")
            _strip(made / _INSIDE)
            program = f"{target.name}.exe" if os.name == "nt" else target.name
            _try_out(made / program, work)
            if target.exists():
                target.rename(work / "earlier")
            made.rename(target)
    return target / program


def _modules(contents: Contents) -> list[str]:
    zstd = ["zstandard"] if contents.mentions("zstd") else []
    return [*zstd, *(each.module for each in contents.imports)]


def _freeze(
    contents: Contents, libraries: Libraries, name: str, work: Path, tell: Callable[[int], None]
) -> None:
    imports = {*map(str, contents.imports), *(f"import {each}" for each in _modules(contents))}
    lines = [f"    {line}" for line in sorted(imports) if "__future__" not in line]
    (work / "start.py").write_text(_START.format(imports="\n".join([*lines, "    pass"])), "utf-8")
    has_webp = any(file.suffix.lower() == ".webp" for file in contents.files)
    spec = _SPEC.format(
        hooks=hook_folders(),
        excludes=[*libraries.unwanted(), *contents.packages, *([] if has_webp else ["PIL._webp"])],
        name=name,
        # The program has a console for --json, and hides one that was opened only for it.
        hide="hide-early" if os.name == "nt" else None,
        demos=sorted(contents.demos),
    )
    (work / "game.spec").write_text(spec, "utf-8")
    # From another folder, so that the game's modules cannot stand in for the libraries'.
    folders = [
        os.path.abspath(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each
    ]
    last: deque[str] = deque(maxlen=20)
    with subprocess.Popen(
        [sys.executable, "-m", "PyInstaller", "game.spec"],
        cwd=work,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        step = 0
        tell(step)
        for line in process.stdout or ():
            last.append(line)
            reached = [n for n, words in enumerate(STEPS) if n > step and re.search(words, line)]
            if reached:
                tell(step := reached[0])
    if process.returncode:
        raise InputError(f"PyInstaller failed. The end of its log:\n{''.join(last).rstrip()}")


def is_wanted(entry: tuple[str, str, str], demos: list[str]) -> bool:
    """Whether a file that PyInstaller has found, as (target, source, kind), goes in."""
    parts = Path(entry[0]).parts
    if parts[:2] == ("ecs_game", "demos"):
        demo = parts[2].partition(".")[0]
        return demo.startswith("_") or demo in demos
    if entry[2] == "SYMLINK" and ".libs/" in entry[1]:
        return False  # A wheel finds its own libraries, and a zip file would hold them twice.
    is_the_systems = _THE_PLAYERS_OWN.match(parts[0]) and entry[1].startswith(("/lib", "/usr/lib"))
    return not is_the_systems and parts[-1] not in ("RECORD", "direct_url.json")


def _add_game(contents: Contents, start: Start, inside: Path) -> None:
    """Loose files keep their places among each other, under `game`."""
    loose = [file for file in contents.files if not contents.package_of(file)]
    here = Path.cwd()
    root = Path(os.path.commonpath([file.parent for file in loose])) if loose else here
    # A file that is named from the current folder must be found from there again.
    root = here if root.is_relative_to(here) else root
    if (root / "__init__.py").exists():
        root = root.parent  # A plugin is named after its folder.

    def place(file: Path) -> Path:
        file = Path(os.path.abspath(file))
        package = contents.package_of(file)
        return file.relative_to(package.parent) if package else "game" / file.relative_to(root)

    def given(each: str | Path) -> dict[str, str]:
        return {"name": each} if isinstance(each, str) else {"path": place(each).as_posix()}

    for file in contents.files:
        (inside / place(file)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, inside / place(file))
    (inside / (folder := place(here) if here.is_relative_to(root) else Path("game"))).mkdir(
        parents=True, exist_ok=True
    )
    if contents.plugins:
        write_entry_points(contents, inside)
    plan = {"scene": given(start.scene), "plugins": list(map(given, start.plugins))}
    text = json.dumps(plan | {"settings": start.settings, "folder": folder.as_posix()})
    (inside / _MARK).write_text(text)


def _strip(inside: Path) -> None:
    """Take the debugging symbols out of the libraries."""
    if sys.platform != "linux" or not (shutil.which("strip") and shutil.which("objdump")):
        return
    stripped = inside / "stripped"
    for file in [each for each in inside.rglob("*.so*") if not each.is_symlink()]:
        command = ["strip", "--strip-unneeded", "-o", str(stripped), str(file)]
        if not subprocess.run(command, capture_output=True).returncode and _can_load(stripped):
            stripped.replace(file)
    stripped.unlink(missing_ok=True)


def _can_load(library: Path) -> bool:
    """`strip` leaves some that were patched for a wheel with segments that are out of line."""
    headers = subprocess.run(["objdump", "-p", library], capture_output=True).stdout
    segments = re.findall(rb"LOAD off +(\w+) vaddr +(\w+) .* align 2\*\*(\d+)", headers)
    gaps = [(int(at, 16) - int(to, 16)) % max(2 ** int(bits), 4096) for at, to, bits in segments]
    return bool(gaps) and not any(gaps)


def _try_out(program: Path, work: Path) -> None:
    scratch = {"ECS_GAME_CACHE": str(work / "cache"), "ECS_GAME_DATA": str(work / "data")}
    scratch |= {"ECS_GAME_COMPILE": "always"}  # Or a fault in that would wait for the player.
    done = subprocess.run(
        [program, "--headless", "--ticks", "2"],
        env=os.environ | scratch,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    # Without a window, a lost image or sound is only a warning.
    if done.returncode or re.search(r"^warning: .*no such file", done.stderr, re.MULTILINE):
        raise InputError(
            f"the program was built, but failed its trial (status {done.returncode}):\n"
            f"{done.stderr.strip()[-2000:]}\n"
            "If it lacks a file or a module of the game's, add that with --include."
        )
