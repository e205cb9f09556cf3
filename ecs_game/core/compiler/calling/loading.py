"""Copying a program's inputs into its frame. It runs for every call, so it is made from text."""

from collections.abc import Callable
from typing import Any

from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NUMBER,
    UNSET,
    Instance,
    Kind,
    Known,
    is_made,
)
from ecs_game.core.compiler.program import Input, Program, path_as_text

Load = Callable[..., bool]
"""Takes the caller, the slots, and a writer for each of the `given_inputs`."""

_SOURCE = """
def load(caller, slots, writers):
    try:
        if not ({unchanged}) or len(caller.arguments) != {arguments}:
            return False
    except (KeyError, AttributeError, ValueError):
        return False
{inputs}
    return True
"""
_INPUT = """
    try:
        value = {fetch}
    except (LookupError, AttributeError):
        value = UNSET
    if {is_usual}:
        {store}
    elif not writers[{index}](slots, {slot}, value):
        return False
"""
_USUAL: dict[Kind, tuple[str, str]] = {
    BOOL: ("type(value) is bool", "slots.ints[{}] = value"),
    INT: ("type(value) is int and abs(value) < 2**62", "slots.ints[{}] = value"),
    FLOAT: ("type(value) is float", "slots.reals[{}] = value"),
    NUMBER: ("type(value) is float", "slots.ints[{0}], slots.reals[{0} + 2] = 0, value"),
    UNSET: ("value is UNSET", "pass"),
}


def given_inputs(program: Program) -> list[Input]:
    """Those that are there before the call begins."""
    return [each for each in program.inputs.values() if not is_made(each.path)]


def loader(program: Program) -> Load:
    """Its function gives False if the program was made for other kinds or constants."""
    if program.load is None:
        names: dict[str, Any] = {"UNSET": UNSET}
        inputs = [_load_one(n, each, names) for n, each in enumerate(given_inputs(program))]
        source = _SOURCE.format(
            unchanged=_unchanged(program, names),
            arguments=program.arguments,
            inputs="".join(inputs),
        )
        exec(compile(source, "<loading>", "exec"), names)
        program.load = names.pop("load")
    return program.load


def _unchanged(program: Program, names: dict[str, Any]) -> str:
    tests = []
    distinct = {(id(each[1]), each[2]): each for each in program.constants}
    for index, (test, owner, name, value) in enumerate(distinct.values()):
        names.update({f"owner{index}": owner, f"value{index}": value})
        tests.append(test.format(owner=f"owner{index}", name=name, value=f"value{index}"))
    return " and ".join(tests) or "True"


def _load_one(index: int, given: Input, names: dict[str, Any]) -> str:
    kind, fetch = given.kind, path_as_text(given.path, names)
    if isinstance(kind, Instance):
        names[f"expected{index}"], is_usual, store = (
            kind.of,
            f"type(value) is expected{index}",
            "pass",
        )
    elif isinstance(kind, Known):
        names[f"expected{index}"], is_usual, store = kind.value, f"value is expected{index}", "pass"
    else:
        is_usual, store = _USUAL.get(kind, ("False", "pass"))
    if kind == UNSET and [step for step, _ in given.path] == ["resource"]:
        # Raising KeyError would cost more than all the rest.
        names[f"expected{index}"] = given.path[0][1]
        fetch = f"caller.state.resources.get(expected{index}, UNSET)"
    store = store.format(given.slot)
    return _INPUT.format(fetch=fetch, is_usual=is_usual, store=store, index=index, slot=given.slot)
