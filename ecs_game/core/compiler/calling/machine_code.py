"""From LLVM's text to a function that can be called. This module alone imports LLVM."""

import contextlib
import ctypes
import functools
import hashlib
import importlib.util
import os
import re
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numpy as np

_KEPT_FOR_A_FUNCTION = 8
_LOCK = threading.Lock()
_LOADED: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


def machine_code(text: str, file: str, name: str) -> Callable[[int], None]:
    """The function that a program's text defines. It is cached beside the bytecode of `file`."""
    with _LOCK:
        machine = _target_machine()
        target = llvm.llvm_version_info, machine.triple, _cpu()
        key = hashlib.sha256(f"{target}{text}".encode()).hexdigest()
        if (entry := _LOADED.get(key)) is None:
            path = _cache_file(file, name, key)
            if (code := _read(path, key)) is None:
                _write(path, key, code := _compile(text, machine))
            entry = _LOADED[key] = _link(code, text, machine)
        function: Callable[[int], None] = entry
        return function


@functools.cache
def _cpu() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    # One setting chooses the CPU for Numba's kernels and for these.
    if name := os.environ.get("NUMBA_CPU_NAME"):
        return name, os.environ.get("NUMBA_CPU_FEATURES", "")
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _target_machine() -> Any:
    name, features = _cpu()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(name, features, opt=2, reloc=relocation, jit=True)


def _compile(text: str, machine: Any) -> bytes:
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    # Checks on every write leave nothing for these to do, and they take time to find that out.
    options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    (manager := passes.getModulePassManager()).run(module, passes)
    # llvmlite 0.50 never frees it, since a base class hides this method: 70 KB each time.
    llvm.newpassmanagers.NewPassManager._dispose(manager)  # noqa: SLF001
    manager.detach()
    code: bytes = machine.emit_object(module)
    return code


def _link(code: bytes, text: str, machine: Any) -> Any:
    for name in set(re.findall(r"^declare .*?@((?:c\.|numpy\.|Py)\w+)", text, re.MULTILINE)):
        library, _, own_name = name.rpartition(".")
        llvm.add_symbol(name, ctypes.cast(_library(library)[own_name], ctypes.c_void_p).value)
    # An engine for each function, so that its memory goes when the function does.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    # This kind of call keeps the GIL, and raises the exception that a callback has left.
    entry: Any = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("run"))
    entry.engine = engine
    return entry


@functools.cache
def _library(name: str) -> Any:
    if name == "numpy":
        # As NumPy's manual shows, under "Extending" its random generators.
        return ctypes.CDLL(sys.modules[np.random.Generator.__module__].__file__)
    if name == "c":
        return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
    return ctypes.pythonapi


# A cache file is a checksum, then the code. Any that is wrong, or out of reach, is made again.


def _cache_file(file: str, name: str, key: str) -> Path | None:
    if not os.path.isfile(file):
        return None
    folder = Path(importlib.util.cache_from_source(file)).parent
    return folder / f"{Path(file).stem}.{name}.{key[:20]}.compiled"


def _checksum(key: str, code: bytes) -> bytes:
    return hashlib.sha256(key.encode() + code).digest()


def _read(path: Path | None, key: str) -> bytes | None:
    with contextlib.suppress(OSError):
        held = path.read_bytes() if path else b""
        if held[:32] == _checksum(key, held[32:]):
            return held[32:]
    return None


def _write(path: Path | None, key: str, code: bytes) -> None:
    if path is None:
        return
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
            partial.write(_checksum(key, code) + code)
        os.replace(partial.name, path)
        family = path.name.rsplit(".", 2)[0] + "."
        kin = [each for each in path.parent.glob("*.compiled") if each.name.startswith(family)]
        for old in sorted(kin, key=os.path.getmtime)[:-_KEPT_FOR_A_FUNCTION]:
            old.unlink()
