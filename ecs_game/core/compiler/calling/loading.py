"""Copying a program's inputs into its frame. It runs for every call, so it is made from text."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_game.core.compiler.calling.crossing import Slots, Writer
from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NUMBER,
    UNSET,
    Array,
    Instance,
    Kind,
    Known,
    Path,
    is_made,
)
from ecs_game.core.compiler.program import Input, Program, path_as_text

_SOURCE = """
def load(caller, crossing, slots, writers):
    try:
        if not ({unchanged}) or len(caller.arguments) != {arguments}:
            return False
    except (KeyError, AttributeError, ValueError):
        return False
    ints, reals = slots.ints, slots.reals
{inputs}
    return True
"""
_INPUT = """
    try:
        {value} = {fetch}
    except (LookupError, AttributeError):
        {value} = UNSET
    if {is_usual}:
        {store}
    elif not write({given}, {value}, slots, writers[{slot}]):
        return False
"""
# By kind: a test for the usual values, and how to store one. The crossing's writer takes the rest.
_USUAL: dict[Kind | type, tuple[str, str]] = {
    BOOL: ("type({value}) is bool", "ints[{slot}] = {value}"),
    INT: ("type({value}) is int and abs({value}) < 2**62", "ints[{slot}] = {value}"),
    FLOAT: ("type({value}) is float", "reals[{slot}] = {value}"),
    NUMBER: ("type({value}) is float", "ints[{slot}], reals[{slot} + 2] = 0, {value}"),
    UNSET: ("{value} is UNSET", "pass"),
    Known: ("{value} is {kind}.value", "pass"),
    Instance: ("type({value}) is {kind}.of", "pass"),
    Array: (
        "type({value}) is ndarray and {value}.dtype is {kind}.dtype "
        "and {value}.ndim == {kind}.dimensions",
        "ints[{last}] = address = id({value}); crossing.arrays[address] = {value}",
    ),
}


def loader(program: Program, result: int | None = None) -> Callable[..., bool]:
    """Its function gives False if the program was made for other kinds or constants.

    With a `result`, it loads what is used of the object which that callback has made.
    """
    if result not in program.loaders:
        names: dict[str, Any] = {"UNSET": UNSET, "ndarray": np.ndarray, "write": write}
        loaded: dict[Path, str] = {}
        given = [
            each
            for each in program.inputs.values()
            if (each.path[0][1] if is_made(each.path) else None) == result
            and (result is None or not isinstance(each.kind, Instance))
        ]
        source = _SOURCE.format(
            unchanged=_unchanged(program, names) if result is None else "True",
            arguments=program.arguments,
            inputs="".join(_load_one(each, names, loaded) for each in given),
        )
        exec(compile(source, "<loading>", "exec"), names)
        program.loaders[result] = names.pop("load")
    return program.loaders[result]


def write(given: Input, value: object, slots: Slots, writer: Writer) -> bool:
    """Load one input, whatever its value."""
    if isinstance(given.kind, Array):
        slots.ints[given.last_slot] = 0
    return writer(slots, given.slot, value)


def _unchanged(program: Program, names: dict[str, Any]) -> str:
    tests = []
    distinct = {(id(each[1]), each[2]): each for each in program.constants}
    for index, (test, owner, name, value) in enumerate(distinct.values()):
        names.update({f"owner{index}": owner, f"constant{index}": value})
        tests.append(test.format(owner=f"owner{index}", name=name, value=f"constant{index}"))
    return " and ".join(tests) or "True"


def _load_one(given: Input, names: dict[str, Any], loaded: dict[Path, str]) -> str:
    """`loaded` has the variable that holds each input so far."""
    kind, path, index = given.kind, given.path, len(loaded)
    words = {"value": f"value{index}", "kind": f"kind{index}", "slot": given.slot}
    names[f"kind{index}"] = kind
    words |= {"given": f"given{index}", "last": given.last_slot}
    names[f"given{index}"] = given
    if path[:-1] in loaded:
        fetch = path_as_text(path[-1:], names, loaded[path[:-1]])
    elif kind == UNSET and [step for step, _ in path] == ["resource"]:
        # Raising KeyError would cost more than all the rest.
        names[f"resource{index}"] = path[0][1]
        fetch = f"caller.state.resources.get(resource{index}, UNSET)"
    else:
        fetch = path_as_text(path, names)
    loaded[path] = f"value{index}"
    test, store = _USUAL.get(type(kind)) or _USUAL.get(kind, ("False", "pass"))
    return _INPUT.format(
        fetch=fetch, is_usual=test.format(**words), store=store.format(**words), **words
    )
