"""Telling when a call repeats an earlier one: a cell is run again, or a file has been edited."""

import dataclasses
import inspect
import sys
from collections.abc import Iterable
from typing import Any

from ecs_game.core.running.measures import Measure
from ecs_game.core.running.recipe import Step


def namespace_of(definition: Any) -> dict[str, Any]:
    """The globals of a function, or of a class's module."""
    if isinstance(definition, type):
        return getattr(sys.modules.get(definition.__module__), "__dict__", {})
    return getattr(inspect.unwrap(definition), "__globals__", {})


def is_from_a_cell(definition: Any) -> bool:
    """Whether it was defined in a notebook, or at a prompt."""
    namespace = namespace_of(definition)
    if "__builtins__" not in namespace:
        return False
    return str(namespace.get("__file__") or "<").startswith("<")


def code_in(step: Step) -> list[Any]:
    """The functions that a call was given, and the class of a processor."""
    found: list[Any] = []
    for given in (*step.arguments, *step.keywords.values()):
        if step.method == "add_processor" and hasattr(given, "process"):
            found.append(type(given))
        elif dataclasses.is_dataclass(given) and not isinstance(given, type):
            found += filter(inspect.isfunction, getattr(given, "__dict__", {}).values())
        elif callable(given) and not isinstance(given, type):
            found.append(given)
    return found


def repeated(recipe: Iterable[Step], step: Step) -> Step | None:
    """The earlier call whose place this one, which is given code from a cell, takes."""
    new = code_in(step)[0]
    for earlier in recipe:
        if earlier.method != step.method or _label(earlier) != _label(step):
            continue
        for old in code_in(earlier)[:1]:
            if redefines(new, old) or _is_run_again(step, new, old):
                return earlier
    return None


def redefines(new: Any, old: Any) -> bool:
    """Whether a top-level name that meant one function or class has come to mean the other."""
    new, old = inspect.unwrap(new), inspect.unwrap(old)
    name = getattr(new, "__qualname__", "<")
    if "<" in name or inspect.ismethod(new) or name != getattr(old, "__qualname__", None):
        return False
    # A loop can make many functions from one definition.
    if getattr(new, "__code__", new) is getattr(old, "__code__", old):
        return False
    here, there = namespace_of(new), namespace_of(old)
    if is_from_a_cell(new):
        return here is there
    is_a_script = here.get("__name__") == "__main__"
    return not is_a_script and all(here.get(k) == there.get(k) for k in ("__name__", "__file__"))


def _label(step: Step) -> object:
    """What tells two calls with the same function apart."""
    first = step.arguments[0] if step.arguments else None
    if isinstance(first, Measure):
        return first.name
    if step.method == "declare":
        return type(first)
    texts = step.arguments[4:5] if step.method in ("add_system", "intercept") else step.arguments
    names = [each for each in (*texts, step.keywords.get("name")) if isinstance(each, str)]
    return names, getattr(first, "__name__", None) if isinstance(first, type) else None


def _is_run_again(step: Step, new: Any, old: Any) -> bool:
    first = step.arguments[0] if step.arguments else None
    if not is_from_a_cell(old):
        return False
    if new is old:
        return step.method != "add_processor"
    code, old_code = getattr(new, "__code__", None), getattr(old, "__code__", None)
    is_named = isinstance(first, Measure) or bool(step.keywords.get("name"))
    return code is not old_code and (is_named or code == old_code)
