"""Carrying a system or declaration over to another world, or to newer code."""

import contextlib
import copy
import dataclasses
import functools
from types import CellType, FunctionType, MethodType
from typing import Any


class Substitution:
    """Gives a value with some objects put for others. What holds none of them stays itself.

    It looks into closures, since `lambda _: world.spawn()` must not act on the wrong world.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[Any, Any]] = {}
        """By id, with the object itself, so that no other can take the id."""

    def put(self, old: object, new: object) -> None:
        self._known[id(old)] = old, new

    def __call__(self, value: Any) -> Any:
        if value is None or type(value) in (bool, int, float, str):
            return value
        if id(value) not in self._known:
            self.put(value, value)  # It may hold itself.
            self.put(value, self.replacement(value))
        return self._known[id(value)][1]

    def replacement(self, value: Any) -> Any:
        if isinstance(value, FunctionType):
            return self.function(value, value.__code__, value.__globals__)
        if isinstance(value, MethodType):
            parts = [value.__func__, value.__self__]
            return value if (new := self(parts)) is parts else MethodType(*new)
        if isinstance(value, functools.partial):
            parts = [value.func, value.args, value.keywords]
            new = self(parts)
            return value if new is parts else functools.partial(new[0], *new[1], **new[2])
        if type(value) in (list, tuple, set, frozenset):
            items = list(map(self, value))
            same = all(new is old for new, old in zip(items, value, strict=True))
            return value if same else type(value)(items)
        if type(value) is dict:
            pairs = list(value.items())
            return value if (new := self(pairs)) is pairs else dict(new)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return self.instance(value)
        return value

    def function(self, old: FunctionType, code: Any, namespace: dict[str, Any]) -> FunctionType:
        if namespace.get("__name__", "").startswith("ecs_game.core."):
            return old
        cells, defaults = tuple(map(self._cell, old.__closure__ or ())), old.__defaults__
        kept = all(new is cell for new, cell in zip(cells, old.__closure__ or (), strict=True))
        kept &= self(defaults) is defaults and self(old.__kwdefaults__) is old.__kwdefaults__
        if kept and code is old.__code__ and namespace is old.__globals__:
            return old
        new = FunctionType(code, namespace, old.__name__, self(defaults), cells)
        new.__kwdefaults__, new.__qualname__ = self(old.__kwdefaults__), old.__qualname__
        new.__dict__.update(self(old.__dict__))
        return new

    def instance(self, old: Any) -> Any:
        attributes = getattr(old, "__dict__", {})
        if self(attributes) is attributes:
            return old
        vars(new := copy.copy(old)).update(self(attributes))
        return new

    def _cell(self, cell: CellType) -> CellType:
        if id(cell) not in self._known:
            self.put(cell, cell)
            with contextlib.suppress(ValueError):  # A variable that has no value yet.
                if (new := self(cell.cell_contents)) is not cell.cell_contents:
                    self.put(cell, CellType(new))
        found: CellType = self._known[id(cell)][1]
        return found
