"""Machine code on disk, beside the bytecode. A file is a checksum, and then the code.

Any that is wrong, or out of reach, is made again.
"""

import contextlib
import hashlib
import importlib.util
import os
import re
from pathlib import Path

from ecs_game.core.atomic import replacing

_KEPT_FOR_A_FUNCTION = 8


def cache_file(file: str, name: str, key: str) -> Path | None:
    if not os.path.isfile(file):
        return None
    folder = Path(importlib.util.cache_from_source(file)).parent
    return folder / f"{Path(file).stem}.{re.sub(r'[<>]', '', name)}.{key[:20]}.compiled"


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
        family = path.name.rsplit(".", 2)[0] + "."
        kin = [each for each in path.parent.glob("*.compiled") if each.name.startswith(family)]
        for old in sorted(kin, key=os.path.getmtime)[:-_KEPT_FOR_A_FUNCTION]:
            old.unlink()
