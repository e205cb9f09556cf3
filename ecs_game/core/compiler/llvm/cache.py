"""Machine code and programs on disk, beside the bytecode. A file starts with a checksum.

Any that is wrong, or out of reach, is made again.
"""

import contextlib
import functools
import hashlib
import importlib.util
import os
import re
import sys
from pathlib import Path

import numpy as np

from ecs_game.core.atomic import replacing

_KEPT_FOR_A_FUNCTION = 8


@functools.cache
def engine_stamp() -> str:
    """Of Python, NumPy and the engine's files. As for bytecode, a file's size and time tell."""
    found = []
    for folder, inner, files in os.walk(Path(__file__).parents[3], followlinks=True):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        stats = (os.stat(f"{folder}/{each}") for each in sorted(files) if each.endswith(".py"))
        found += [(each.st_size, each.st_mtime_ns) for each in stats]
    return f"{sys.version}{sys.flags.optimize}{np.__version__}{found}"


def cache_file(file: str, name: str, key: str, suffix: str = ".compiled") -> Path | None:
    if not os.path.isfile(file):
        return None
    folder = Path(importlib.util.cache_from_source(file)).parent
    return folder / f"{Path(file).stem}.{re.sub(r'[<>]', '', name)}.{key[:20]}{suffix}"


def files_like(file: str, name: str, start: str, suffix: str) -> list[Path]:
    """Those whose key starts so."""
    path = cache_file(file, name, start, "")
    return _starting(path.parent, path.name, suffix) if path else []


def _starting(folder: Path, start: str, suffix: str) -> list[Path]:
    with contextlib.suppress(OSError):
        names = os.listdir(folder)
        return [folder / each for each in names if each.startswith(start) and each.endswith(suffix)]
    return []


def _checksum(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()


def read(path: Path | None, key: str) -> bytes | None:
    with contextlib.suppress(OSError):
        held = path.read_bytes() if path else b""
        if held[:32] == _checksum(key, held[32:]):
            return held[32:]
    return None


def write(path: Path | None, key: str, code: bytes) -> None:
    if path is None:
        return
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, disposable=True) as partial:
            partial.write_bytes(_checksum(key, code) + code)
        kin = _starting(path.parent, path.name.rsplit(".", 2)[0] + ".", path.suffix)
        for old in sorted(kin, key=os.path.getmtime)[:-_KEPT_FOR_A_FUNCTION]:
            old.unlink()
