"""Importing the user's files, and importing them afresh once they have been edited.

A fresh import makes new modules and leaves the old ones whole, so a world that has the old code
goes on with it. Bytecode is never used: it hides an edit of the same length in the same second.
"""

import ast
import contextvars
import hashlib
import importlib.util
import inspect
import sys
import threading
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

from ecs_game.core.errors import PluginError
from ecs_game.core.host import HOST

REPLACED: set[str] = set()
"""The names of the modules that have been set aside for newer ones."""

_IMPORTING = threading.RLock()
_PINNED = contextvars.ContextVar("pinned", default=False)


@dataclass(eq=False)
class _Unit:
    """A top-level module, a whole package or a demo: what is imported afresh as one."""

    name: str
    texts: dict[ModuleType, bytes | None] = field(default_factory=dict)
    """What each module was run from. None if that is no longer known."""
    named: set[str] = field(default_factory=set)
    """The top-level modules in their import statements."""
    imports: dict[str, "_Unit"] = field(default_factory=dict)
    """Those of them that are the user's own."""

    def reached(self) -> list["_Unit"]:
        units = [self]
        for unit in units:
            units += [each for each in unit.imports.values() if each not in units]
        return units

    def is_outdated(self) -> bool:
        return any(
            sys.modules.get(module.__name__) is not module or _text_of(module) != text
            for unit in self.reached()
            for module, text in unit.texts.items()
        )


_UNITS: dict[str, _Unit] = {}


def import_file(path: Path) -> ModuleType:
    """What a Python file or package now holds, under a name that cannot shadow another module."""
    if path.is_dir():
        path /= "__init__.py"
    if not path.is_file():
        raise PluginError(f"{path}: no such file")
    if path.suffix != ".py":
        raise PluginError(f"{path}: not a .py file")
    location = path.resolve()
    home = home_of(location)
    folder = hashlib.sha256(bytes(home.parent)).hexdigest()[:8]
    name = f"_ecs_game_{folder}_{home.stem.replace('.', '_')}"
    with _IMPORTING:
        for module in (sys.modules.get(home.stem), sys.modules.get(name)):
            if (file := getattr(module, "__file__", None)) and Path(file).resolve() == location:
                assert module
                return refreshed(module, str(path))
        # As for a script, the files beside it can be imported. Last, so that they shadow nothing.
        if str(home.parent) not in sys.path:
            sys.path.append(str(home.parent))
        # Its own name, if that leads here, so that a sibling importing it gets the same classes.
        if home.stem.isidentifier() and home.stem not in sys.modules:
            found = importlib.util.find_spec(home.stem)
            if found and found.origin and Path(found.origin).resolve() == location:
                name = home.stem
        beside = [unit for unit in _UNITS.values() if _folder_of(unit) == home.parent]
        return _run(name, location, name, str(path), [] if _PINNED.get() else beside)


def refreshed(module: ModuleType, label: str) -> ModuleType:
    """The module as its files now are: itself, unless they have been edited."""
    with _IMPORTING:
        module = sys.modules.get(module.__name__, module)
        unit = None if _PINNED.get() else _noted(_unit_name(module))
        if not unit or not unit.is_outdated():
            return module
        location = Path(str(sys.modules[unit.name].__file__))
        return _run(unit.name, location, module.__name__, label, unit.reached())


def note(module: ModuleType) -> None:
    """Remember what a module that the user imported was run from, to know an edit later."""
    known = _UNITS.get(name := _unit_name(module))
    if not (known and module in known.texts):
        with _IMPORTING:
            _noted(name)


def files_of(module: ModuleType) -> set[Path]:
    """Its source files, and those of the user's own modules that it imports."""
    with _IMPORTING:
        unit = _noted(_unit_name(module))
    reached = unit.reached() if unit else []
    return {Path(str(each.__file__)) for unit in reached for each in unit.texts}


@contextmanager
def pinned() -> Iterator[None]:
    """Keep to the code that has been imported, where an edit must not get in half-way."""
    token = _PINNED.set(True)
    try:
        yield
    finally:
        _PINNED.reset(token)


def home_of(path: Path) -> Path:
    """What a module is named after: its file, or for a package its folder."""
    if path.name == "__init__.py":
        return path.resolve().parent
    return path.resolve() if path.is_dir() else path


def broken(name: str, error: BaseException) -> PluginError:
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.name == "<module>"]
    where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
    if isinstance(error, SyntaxError):
        where = ""  # Its own text has the place.
    return PluginError(f"plugin {name} cannot be imported: {type(error).__name__}: {error}{where}")


def _run(name: str, location: Path, wanted: str, label: str, suspects: list[_Unit]) -> ModuleType:
    """Import a unit, with new modules for the suspects that are outdated; or change nothing."""
    outdated = {unit.name for unit in suspects if _UNITS.get(unit.name, unit).is_outdated()}
    old = {each: sys.modules.pop(each) for unit in outdated for each in _members(unit)}
    spec = importlib.util.spec_from_file_location(
        name, location, loader=_Source(name, str(location))
    )
    assert spec and spec.loader
    finder = _SourceFinder(name, home_of(location).parent)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    importlib.invalidate_caches()
    try:
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        found = importlib.import_module(wanted) if wanted != name else module
    except BaseException as error:
        for each in [each for unit in {name, *outdated} for each in _members(unit)]:
            del sys.modules[each]
        sys.modules.update(old)
        if isinstance(error, KeyboardInterrupt):
            raise
        raise broken(label, error) from error
    finally:
        sys.meta_path.remove(finder)
        # Those that were imported before the fault stay, and the next try must know an edit.
        for each in finder.found:
            _noted(each)
    REPLACED.update(old)
    _noted(name)
    return found


class _Source(SourceFileLoader):
    text: bytes

    def get_code(self, fullname: str | None) -> CodeType:
        self.text = self.get_data(str(self.path))
        return compile(self.text, self.path, "exec", dont_inherit=True)


@dataclass
class _SourceFinder:
    """Has a unit's own modules, and those beside it, loaded by `_Source`."""

    unit: str
    folder: Path
    found: set[str] = field(default_factory=set)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        top_level = name.partition(".")[0]
        is_inner = name.startswith(f"{self.unit}.")
        if not is_inner and (top_level == "ecs_game" or (path and top_level not in self.found)):
            return None
        spec = PathFinder.find_spec(name, path)
        if not spec or not spec.origin or type(spec.loader) is not SourceFileLoader:
            return None
        if not path:
            if not _is_users(home_of(Path(spec.origin).resolve()).parent, self.folder):
                return None
            self.found.add(name)
        spec.loader = _Source(name, spec.origin)
        return spec


def _noted(name: str, visiting: frozenset[str] = frozenset()) -> _Unit | None:
    """The unit of this name, with whatever it has imported since it was last looked at."""
    top = sys.modules.get(name)
    if name in ("__main__", "ecs_game") or not _has_source(top):
        return None
    if name not in _UNITS or top not in _UNITS[name].texts:
        _UNITS[name] = _Unit(name)
    unit = _UNITS[name]
    if name in visiting:
        return unit
    for module in (sys.modules[each] for each in _members(name)):
        if module not in unit.texts and _has_source(module):
            unit.texts[module] = text = _text_run(module)
            unit.named.update(_named_in(text or b""))
    for other in unit.named - {name, *unit.imports}:
        if _has_source(module := sys.modules.get(other)):  # type: ignore[assignment]
            folder = home_of(Path(str(module.__file__)).resolve()).parent
            if _is_users(folder, _folder_of(unit)) and (found := _noted(other, visiting | {name})):
                unit.imports[other] = found
    return unit


def _unit_name(module: ModuleType) -> str:
    parts = module.__name__.split(".")
    return ".".join(parts[:3]) if module.__name__.startswith(f"{HOST.demos}.") else parts[0]


def _members(unit: str) -> list[str]:
    if unit in sys.modules and not hasattr(sys.modules[unit], "__path__"):
        return [unit]
    return [name for name in list(sys.modules) if name == unit or name.startswith(f"{unit}.")]


def _folder_of(unit: _Unit) -> Path:
    return home_of(Path(str(next(iter(unit.texts)).__file__)).resolve()).parent


def _is_users(folder: Path, importer: Path) -> bool:
    """Whether a module found in a folder belongs with one in another: not if it is a library."""
    return importer.is_relative_to(folder) and not (
        folder.name in ("site-packages", "dist-packages") or folder == Path(ast.__file__).parent
    )


def _has_source(module: ModuleType | None) -> bool:
    return str(getattr(module, "__file__", "")).endswith(".py")


def _text_of(module: ModuleType) -> bytes:
    try:
        return Path(str(module.__file__)).read_bytes()
    except OSError:
        return b""


def _text_run(module: ModuleType) -> bytes | None:
    loader = getattr(module, "__loader__", None)
    if isinstance(loader, _Source):
        return loader.text
    # Python kept no text of it. Its functions tell whether the file is still the one that it ran.
    text, file = _text_of(module), str(module.__file__)
    if type(loader) is not SourceFileLoader:
        return text
    try:
        codes = set(nested_codes(compile(text, file, "exec", dont_inherit=True)))
    except (SyntaxError, ValueError):
        return None
    functions = [inspect.unwrap(f) for f in vars(module).values() if isinstance(f, FunctionType)]
    own = [f.__code__ for f in functions if getattr(f, "__globals__", None) is vars(module)]
    return text if all(code in codes for code in own if code.co_filename == file) else None


def nested_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_codes(constant)


def _named_in(text: bytes) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
