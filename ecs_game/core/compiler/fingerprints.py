"""A hash of a function and of all that Numba would freeze into its machine code."""

import hashlib
import pickle
import sys
import sysconfig
from collections.abc import Iterator
from enum import Enum, EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic, typeof_impl


class Fingerprint:
    def __init__(self, function: Any) -> None:
        self.callees: list[Any] = []
        """The compiled functions that it can reach."""
        self.complete = True
        """False if it refers to something whose effect on the machine code cannot be known."""
        self._hash = hashlib.sha256()
        self._seen: dict[object, int] = {}
        self._add_function(function, generates_code=False)
        self.digest = self._hash.hexdigest()

    def _note(self, *facts: object) -> None:
        self._hash.update(ascii(facts).encode())

    def _is_new(self, key: object) -> bool:
        if key in self._seen:
            self._note("again", self._seen[key])
            return False
        self._seen[key] = len(self._seen)
        return True

    def _add_function(self, function: Any, generates_code: bool) -> None:
        if not self._is_new(function):
            return
        names = tuple(sorted(set(_names_in(function.__code__))))
        held = [
            function.__code__,
            function.__defaults__,
            *sorted((function.__kwdefaults__ or {}).items()),
            *map(_contents, function.__closure__ or ()),
            *((name, function.__globals__[name]) for name in names if name in function.__globals__),
        ]
        self._add(tuple(held), names, generates_code)

    def _add(self, value: Any, names: tuple[str, ...], generates_code: bool) -> None:
        """`names` are those in the code at hand, which are all the attributes that it can read."""
        if isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", None))
            for item in value:
                self._add(item, names, generates_code)
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames)
            self._note(value.co_argcount, value.co_kwonlyargcount, value.co_flags)
            self._add(value.co_consts, names, generates_code)
        elif isinstance(value, Enum):
            self._add((type(value), value.name), names, generates_code)
        elif isinstance(value, EnumMeta):
            members: Any = value.__members__
            self._note(value.__qualname__, [base.__name__ for base in value.__mro__])
            self._add(tuple((name, each.value) for name, each in members.items()), (), False)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape)
            self._hash.update(value.tobytes())
        elif isinstance(value, frozenset):
            self._note(sorted(map(repr, value)))
        elif isinstance(value, Dispatcher):
            self.callees.append(value)
            self._note(sorted(map(repr, value.targetoptions.items())), value.locals)
            self._add_function(value.py_func, generates_code=False)
        elif isinstance(value, _Intrinsic):
            self._add_function(value._defn, generates_code=True)  # noqa: SLF001
        elif isinstance(value, ModuleType | type | FunctionType):
            self._add_named(value, names, generates_code)
        else:
            try:
                self._hash.update(pickle.dumps(value))
            except Exception:
                self.complete = False

    def _add_named(self, value: Any, names: tuple[str, ...], generates_code: bool) -> None:
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        if _is_library(home):
            self._note(home, value.__name__)
        elif not isinstance(value, FunctionType):
            if self._is_new((value, names)):
                self._note(getattr(value, "_fields", None))
                attributes = (
                    (name, getattr(value, name)) for name in names if hasattr(value, name)
                )
                self._add(tuple(attributes), names, generates_code)
        elif isinstance(kind := typeof_impl(value, None), numba.types.Dispatcher):
            self._add(kind.dispatcher, names, generates_code)
        elif generates_code:
            self._add_function(value, generates_code)
        else:
            # Numba takes a plain function only through an overload, which could be anywhere.
            self.complete = False


def _is_library(module: str) -> bool:
    """Whether a version number stands for its contents. A user's file may have a standard name."""
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        file = getattr(sys.modules.get(package), "__file__", None)
        return not file or not file.endswith(".py") or file.startswith(sysconfig.get_path("stdlib"))
    return package in ("llvmlite", "numba", "numpy")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # Not assigned yet, which Numba will report.
        return None
