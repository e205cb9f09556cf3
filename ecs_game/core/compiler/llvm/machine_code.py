"""From LLVM's text to something that Python can call. This module alone imports LLVM.

Its caller holds the compiler's lock.
"""

import ctypes
import functools
import hashlib
import marshal
import os
import re
import sys
import weakref
from collections.abc import Callable, Iterable
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.ir import Function, verify
from ecs_game.core.compiler.llvm import cache
from ecs_game.core.compiler.llvm.text import WANTS_VECTORS, module_text
from ecs_game.core.compiler.waiting import announce_compiling

_FASTCALL = 0x80
_IMPORTS = re.compile(r"^declare .*?@((?:c|numpy|ufunc|python|own)\.\w+)", re.MULTILINE)
_LONG_TEXT = 200_000
"""LLVM takes about half a second over so many characters."""


class _MethodDefinition(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


_NEW_FUNCTION = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))


class MachineCode:
    def __init__(self, key: str, imports: list[str], code: bytes) -> None:
        self.key = key
        for name in imports:
            llvm.add_symbol(name, _address_of(*name.split(".")))
        # An engine for each function, so that its memory goes when the function does.
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self._definition = _MethodDefinition(b"compiled", self.address_of("run"), _FASTCALL, None)
        self.as_a_step = tuple(map(self.address_of, ("step", "release", "enter")))
        self.as_a_task = tuple(map(self.address_of, ("enter", "alone", "release")))

    def address_of(self, name: str) -> int:
        address: int = self._engine.get_function_address(f"own.{name}")
        return address

    def bound_to(self, frame: int) -> Callable[..., Any]:
        """The entry as a built-in function. It must not outlive this object or the frame."""
        made: Callable[..., Any] = _NEW_FUNCTION(ctypes.addressof(self._definition), frame, None)
        return made


_LOADED: weakref.WeakValueDictionary[str, MachineCode] = weakref.WeakValueDictionary()


def key_of(text: str) -> str:
    target = marshal.version, llvm.llvm_version_info, llvm.get_process_triple(), _cpu()
    return hashlib.sha256(f"{target}{text}".encode()).hexdigest()


def cached(key: str, file: str, name: str) -> MachineCode | None:
    loaded = _LOADED.get(key)
    if not loaded and (held := cache.read(cache.cache_file(file, name, key), key)):
        loaded = _LOADED[key] = MachineCode(key, *marshal.loads(held))
    return loaded


def machine_code(
    text: str, file: str, name: str, functions: Iterable[Function] = (), key: str = ""
) -> MachineCode:
    """What a module's text defines. It is cached beside the bytecode of `file`.

    The functions that the text is of are verified before LLVM is given them.
    """
    if (loaded := cached(key := key or key_of(text), file, name)) is None:
        for function in functions:
            verify(function)
        if len(text) > _LONG_TEXT:
            announce_compiling()
        made = sorted(set(_IMPORTS.findall(text))), _compile(text, _target_machine())
        cache.write(cache.cache_file(file, name, key), key, marshal.dumps(made, 2))
        loaded = _LOADED[key] = MachineCode(key, *made)
    return loaded


@functools.cache
def _cpu() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if name := os.environ.get("ECS_GAME_CPU"):
        return name, ""
    if name := os.environ.get("NUMBA_CPU_NAME"):  # The setting's earlier name.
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
    # Guards mostly leave nothing for these to do, and they take time to find that out.
    options.loop_unrolling = options.loop_vectorization = text.startswith(WANTS_VECTORS)
    options.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, options)
    (manager := passes.getModulePassManager()).run(module, passes)
    # llvmlite 0.50 never frees it, since a base class hides this method: 70 KB each time.
    llvm.newpassmanagers.NewPassManager._dispose(manager)  # noqa: SLF001
    manager.detach()
    code: bytes = machine.emit_object(module)
    return code


def engine_code(name: str, write: Callable[[], list[Function]]) -> MachineCode:
    """Functions that change only with the engine, and so need not be written to be found."""
    if found := cached(key := key_of(f"{name} {cache.engine_stamp()}"), __file__, name):
        return found
    text = module_text(functions := write(), [each.name for each in functions])
    return machine_code(text, __file__, name, functions, key)


@functools.cache
def shared() -> MachineCode:
    def write() -> list[Function]:
        from ecs_game.core.compiler.builder.library import shared_functions

        return shared_functions()

    return engine_code("shared", write)


@functools.cache
def _address_of(owner: str, name: str) -> int:
    if owner == "own":
        return shared().address_of(name)
    if owner == "ufunc":
        return support.inner_loop_of(name) or 0
    if owner == "numpy":
        # As NumPy's manual shows, under "Extending" its random generators.
        found: Any = ctypes.CDLL(sys.modules[np.random.Generator.__module__].__file__)
    else:
        found = (
            ctypes.pythonapi
            if owner == "python"
            else ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)
        )
    return ctypes.cast(found[name], ctypes.c_void_p).value or 0
