"""Telling when a call repeats an earlier one: a cell is run again, or a file has been edited."""

import inspect
from collections.abc import Iterable
from typing import Any

from ecs_game import World
from ecs_game.core import tooling
from ecs_game.core.host import HOST
from ecs_game.core.running.measures import Measure
from ecs_game.core.running.recipe import Step, code_in, is_from_a_cell, namespace_of


def takes_an_earlier_place(world: World, step: Step) -> bool:
    """Reload the world if a call is newer code for an earlier one. True if that was all it did."""
    setup = tooling.setup(world)
    if step.method == "use":
        new = step.arguments[0].function
        if not any(redefines(new, used.function) for used in setup.plugins.values()):
            return False
        HOST.reload(world, step)
        return any(new == used.function for used in setup.plugins.values())
    if earlier := _repeated(setup.recipe, step):
        HOST.reload(world, step._replace(system=earlier.system), earlier)
        return True
    return step.method == "add_system" and _renews_a_plugins_system(world, code_in(step)[0])


def _renews_a_plugins_system(world: World, new: Any) -> bool:
    setup = tooling.setup(world)
    systems = setup.schedule.systems.values()
    if not any(each.plugin and redefines(new, each.function) for each in systems):
        return False
    HOST.reload(world)
    return any(each.function is new for each in setup.schedule.systems.values())


def _repeated(recipe: Iterable[Step], step: Step) -> Step | None:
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
