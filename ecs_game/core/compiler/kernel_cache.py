"""Numba's machine code on disk, under a name that changes with anything it was made from.

Numba's own cache watches one source file and keeps an index, which goes stale or gets damaged.
"""

import contextlib
import hashlib
import os
import pickle
import re
import secrets
import sys
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, config, serialize

from ecs_game.core.compiler.fingerprints import Fingerprint
from ecs_game.core.compiler.waiting import announce_compiling

_VERSIONS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_KEPT = 12
"""Files for one function: enough for its signatures, and for going back and forth in edits."""
_CHECKSUM_BYTES = 32
_COMPILED_FROM: dict[Any, str] = {}
"""The digest of each function when this process first compiled or loaded it."""


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A dispatcher calls `load_overload` for each new signature, and if it misses, compiles."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher, self._function = dispatcher, dispatcher.py_func
        self._name = re.sub(r"\W", "", self._function.__name__)[:40]
        self._paths: dict[object, Path] = {}

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        fingerprint = Fingerprint(self._function)
        _COMPILED_FROM.setdefault(self._dispatcher, fingerprint.digest)
        # Machine code is linked by this name, so two versions of a function must not share it.
        self._function.__qualname__ = f"{self._name}_{fingerprint.digest[:12]}"
        if _can_be_kept(fingerprint, signature) and (
            path := self._path(fingerprint, signature, context)
        ):
            self._paths[signature] = path
            # Whatever is wrong with the file, compiling again mends it.
            with contextlib.suppress(Exception):
                return _read(path, context)
        announce_compiling(is_numba=True)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._paths.pop(signature, None)
        if path and not result.lifted and not result.library.has_dynamic_globals:
            with contextlib.suppress(OSError):
                _write(path, result)

    def _path(self, fingerprint: Fingerprint, signature: Any, context: Any) -> Path | None:
        function = self._function
        try:
            folder = Path(caching.FunctionCache(function).cache_path)
        except (RuntimeError, OSError):  # No source file, or nowhere to write.
            return None
        settings = sorted(map(repr, self._dispatcher.targetoptions.items())), config.BOUNDSCHECK
        machine = context.codegen().magic_tuple()
        # Loading imports the module by the name that it had.
        facts = fingerprint.digest, function.__module__, _types(signature), settings, machine
        key = hashlib.sha256(ascii((facts, _VERSIONS)).encode()).hexdigest()[:32]
        source = re.sub(r"\W", "", Path(function.__code__.co_filename).stem)[:40]
        return folder / f"{source}.{self._name}.{key}.kernel"


def _can_be_kept(fingerprint: Fingerprint, signature: Any) -> bool:
    # An argument that is a function or a class is known only by its address.
    if not fingerprint.complete or any(re.search("0x|#", str(each)) for each in signature):
        return False
    # A callee that was compiled before a constant changed would bring the old value in.
    return all(
        _COMPILED_FROM[callee] == Fingerprint(callee.py_func).digest
        for callee in _COMPILED_FROM.keys() & fingerprint.callees
    )


def _types(types: Any) -> list[object]:
    """Their names, and for enums and named tuples, what the names leave out."""
    described: list[object] = []
    for each in types:
        described.append(str(each))
        if kind := getattr(each, "instance_class", None):
            described.append(getattr(kind, "_fields", None) or repr(vars(kind).get("_member_map_")))
        if isinstance(each, numba.types.BaseTuple):
            described.append(_types(each))
    return described


def _read(path: Path, context: Any) -> Any:
    data = path.read_bytes()
    checksum, payload = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    if hashlib.sha256(payload).digest() != checksum:
        raise ValueError(f"{path} is damaged")
    return compiler.CompileResult._rebuild(context, *pickle.loads(payload))  # noqa: SLF001


def _write(path: Path, result: Any) -> None:
    """Whole or not at all, since another process may be reading or writing the same file."""
    payload = serialize.dumps(result._reduce())  # noqa: SLF001
    temporary = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        temporary.write_bytes(hashlib.sha256(payload).digest() + payload)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    versions = path.parent.glob(f"{path.name.rsplit('.', 2)[0]}.*.kernel")
    for old in sorted(versions, key=os.path.getmtime)[:-_KEPT]:
        old.unlink()
