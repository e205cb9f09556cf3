"""The calls that set a world up from outside its plugins. Made again, they set up another."""

import dataclasses
import inspect
import sys
from collections.abc import Collection
from typing import Any, NamedTuple


class Step(NamedTuple):
    method: str
    """The name of one of World's."""
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    next_id: int = 1
    """For `use`, the id that was next. A plugin may keep that of an entity which it spawns."""
    system: str | None = None
    """The one that it added."""


def note_step(
    recipe: list[Step], step: Step, before: Collection[str], after: Collection[str]
) -> None:
    """Note a call, given the systems' names around it. What comes and goes leaves no trace."""
    if step.method in ("add_system", "add_processor"):
        step = step._replace(system=next(name for name in after if name not in before))
    elif step.method == "remove_system":
        gone = {name for name in before if name not in after}
        if gone <= {each.system for each in recipe}:
            recipe[:] = [each for each in recipe if each.system not in gone]
            return
    elif step.method == "register" and any(each[:3] == step[:3] for each in recipe):
        return
    recipe.append(step)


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
