"""What is kept about a `@compiled` function in this process, whichever worlds it runs in."""

import ast
import functools
import os
import threading
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any

from ecs_game.core.compiler.facts import Lessons
from ecs_game.core.compiler.semantics import Dialect
from ecs_game.core.compiler.syntax import narrowing, scopes
from ecs_game.core.compiler.syntax.source import Place, keep_lines, read
from ecs_game.core.errors import warn_at

_MOST_PROGRAMS = 16
_PATIENCE = 3
"""A guard that has failed so often, with no error to show for it, gives way to the general path."""

LOCK = threading.RLock()
"""Held while compiling. A fork waits for it, or the child would find LLVM half way through."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=LOCK.acquire, after_in_parent=LOCK.release, after_in_child=LOCK.release
    )


class Compiled:
    def __init__(self, function: FunctionType, is_strict: bool) -> None:
        self.function, self.is_strict = function, is_strict
        self.variants = {
            each: Variant(function, each, is_strict) for each in (Dialect.SYSTEM, Dialect.ARRAYS)
        }
        self.system = self.variants[Dialect.SYSTEM]
        self.is_checked = False
        keep_lines(function)


class Variant:
    """The function in one dialect."""

    def __init__(self, function: FunctionType, dialect: Dialect, is_strict: bool = False) -> None:
        self.function, self.dialect, self.is_strict = function, dialect, is_strict
        self.programs: list[Any] = []
        """One for each mix of types and constants that it has met, the latest first."""
        self.lessons = Lessons()
        self.work = 0
        """Nodes of syntax that it has gone through as Python, since it was last compiled."""
        self.obstacle: str | None = None
        """Why it can only run as Python, if that has been found."""
        self.warned: set[Any] = set()

    @property
    def place(self) -> Place:
        code = self.function.__code__
        return Place(code.co_filename, code.co_firstlineno, code.co_name)

    @property
    def home(self) -> str:
        """The file beside which it is cached. For source that a module has written, that module."""
        file = self.function.__code__.co_filename
        return self.function.__globals__.get("__file__", file) if file.startswith("<") else file

    @functools.cached_property
    def tree(self) -> ast.FunctionDef | None:
        return read(self.function).tree

    @functools.cached_property
    def python(self) -> Callable[..., Any]:
        if self.tree:
            return narrowing.narrowed_function(self.function, self.dialect)
        self.obstacle = "its source cannot be read"
        self.warn(
            self.place,
            "its source cannot be read, or has changed since it was loaded, so it runs as Python; "
            "put it in a file or a notebook's cell",
        )
        return self.function

    @functools.cached_property
    def weight(self) -> int:
        return narrowing.weight_of(self.tree) if self.tree else 0

    @functools.cached_property
    def has_loop(self) -> bool:
        loops = (ast.For, ast.While, *scopes.COMPREHENSIONS)
        return self.is_recursive or any(isinstance(each, loops) for each in self._nodes())

    @functools.cached_property
    def is_recursive(self) -> bool:
        function, name = self.function, self.function.__name__
        is_its_name = getattr(function.__globals__.get(name), "__wrapped__", None) is function
        called = (each.func for each in self._nodes() if isinstance(each, ast.Call))
        return (is_its_name or name in function.__code__.co_freevars) and any(
            getattr(each, "id", "") == name for each in called
        )

    def _nodes(self) -> Iterable[ast.AST]:
        return ast.walk(self.tree) if self.tree else ()

    def warn(self, place: Place, message: str) -> None:
        if place not in self.warned:
            self.warned.add(place)
            warn_at(place.file, place.line, f"{place.function} is @compiled, but {message}")

    def keep(self, program: Any) -> None:
        self.programs, self.work = [program, *self.programs][:_MOST_PROGRAMS], 0
        # `add_system` could not see what depends on a resource that came later.
        for place, line in program.python_lines.items() if self.is_strict else ():
            if line.is_the_users and not line.is_excused:
                self.warn(place, f"it is strict, and this line needs Python: {line.reason}")

    def learn(self, program: Any, exit: Any, witness: Any, culprit: tuple[Any, Any] | None) -> None:
        """Machine code has given way, and Python has then met no error."""
        edition = self.lessons.edition
        with LOCK:
            blame, lesson = map(self.lessons.numbered, (exit.blame, exit.lesson))
        if culprit:
            self._learn_in_a_call(*culprit)
        elif lesson is None:
            self.lessons.fail(blame, _PATIENCE)
        elif lesson in program.inputs:
            self._learn_in_a_call(program.inputs[lesson], witness)
        elif not self.lessons.see(lesson, type_met(witness)):
            self.lessons.fail(lesson, _PATIENCE)
        if self.lessons.edition != edition:
            self.retire(program)

    def _learn_in_a_call(self, source: Any, found: Any) -> None:
        is_alike = getattr(source.type, "path", None) and type(found) is source.type.python_class
        if not (is_alike and source.how != "argument" and self.lessons.see_replaced(source.key)):
            self.learn_of_input(source, found, patience=_PATIENCE)

    def learn_of_input(self, source: Any, found: Any, patience: int) -> None:
        """Data of another type gets a wider one. Other functions and classes get a program."""
        from ecs_game.core.compiler import types

        earlier, now = types.variable_type(source.type), type_met(found)
        is_fixed = [
            isinstance(k, types.Const | types.World) and k != types.NONE
            for each in (earlier, now)
            for k in types.within(each)
        ]
        is_data = not any(is_fixed) and not (
            isinstance(earlier, types.Object) and isinstance(now, types.Object)
        )
        if is_data:
            is_new = [self.lessons.see(source.key, each) for each in (_without_paths(earlier), now)]
        if not (is_data and any(is_new)) and patience:
            self.lessons.fail(source.key, patience)

    def retire(self, program: Any) -> None:
        program.is_retired = True
        self.programs = [each for each in self.programs if each is not program]


def type_met(value: Any) -> Any:
    from ecs_game.core.compiler.builder.guessing import Guesses

    return _without_paths(Guesses().type_of(value))


def _without_paths(kind: Any) -> Any:
    from ecs_game.core.compiler import types

    if isinstance(kind, types.Struct):
        return types.Struct(kind.python_class, tuple(map(_without_paths, kind.items)))
    if isinstance(kind, types.Union):
        return types.Union(tuple(map(_without_paths, kind.members)))
    return types.Object(kind.python_class) if isinstance(kind, types.Object) else kind
