"""A machine's table of transitions, and the checks made when it is declared."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ecs_game import Bools, InputError
from ecs_game.core.errors import suggestion
from ecs_game.machines.behaviours import Behaviour
from ecs_game.machines.guards import Guard
from ecs_game.machines.notation import Reading

Rule: TypeAlias = tuple[Enum | Iterable[Enum], Guard, Enum]
"""A row of the table as written: from one state or several, if the guard holds, to another."""

MOST_CONDITIONS = 16
"""Guards that have more than this between them are spared a truth table."""


class MachineError(InputError):
    """A machine that cannot be right, such as one with an unknown or unreachable state."""


class Transition(NamedTuple):
    """From `source` to `target`, if `guard` holds and no earlier transition from `source` does."""

    source: Enum
    guard: Guard
    target: Enum


class Table(NamedTuple):
    """All that a machine declares, once it has been checked."""

    field: Enum
    states: tuple[Enum, ...]
    transitions: tuple[Transition, ...]
    during: Mapping[Enum, Behaviour]
    on_exit: Mapping[Enum, Behaviour]
    on_enter: Mapping[Enum, Behaviour]
    without: tuple[type, ...]
    having: tuple[type, ...]


def member(states: type[Enum], given: object) -> Enum:
    """The state itself, or the one with this name."""
    if isinstance(given, states):
        return given
    if type(given) is str and given in states.__members__:
        return states[given]
    # The members of a StrEnum are text too, but one from another enum is surely a slip.
    hint = suggestion(given if type(given) is str else "", states.__members__)
    raise MachineError(f"{given!r} is not a state of {states.__name__}{hint}")


def checked_table(initial: Enum, rules: Iterable[Rule]) -> tuple[Transition, ...]:
    states = type(initial)
    table = tuple(each for rule in rules for each in _expanded(states, rule))
    for state in states:
        _require_possible([each for each in table if each.source is state])
    _require_reachable(initial, table)
    return table


def _expanded(states: type[Enum], rule: Any) -> list[Transition]:
    if not isinstance(rule, tuple | list) or len(rule) != 3:
        raise TypeError(f"a transition is (from, guard, to), not {rule!r}")
    sources, guard, target = rule
    if isinstance(guard, Reading):
        raise TypeError(f"{guard!r} is not yet a guard; compare it with something")
    if not isinstance(guard, Guard):
        raise TypeError(f"{guard!r} is not a guard; make one with when(...)")
    if isinstance(sources, Enum | str) or not isinstance(sources, Iterable):
        sources = [sources]
    named = {member(states, source) for source in sources}
    return [Transition(state, guard, member(states, target)) for state in states if state in named]


def conditions_of(transitions: Iterable[Transition]) -> list[Guard]:
    return list(dict.fromkeys(each for way in transitions for each in way.guard._conditions()))


def truth_table(conditions: Sequence[Guard]) -> dict[Guard, Bools]:
    """Every case of them. The first is the lowest bit of a case's number."""
    numbers = np.arange(1 << len(conditions))
    return {condition: numbers >> bit & 1 == 1 for bit, condition in enumerate(conditions)}


def _require_possible(ordered: Sequence[Transition]) -> None:
    """Refuse a transition that no values of the conditions would ever choose."""
    conditions = conditions_of(ordered)
    if len(conditions) > MOST_CONDITIONS:
        return
    cases, taken = truth_table(conditions), np.zeros(1 << len(conditions), bool)
    for source, guard, target in ordered:
        holds = guard._suppose(cases)
        if not (holds & ~taken).any():
            reason = "an earlier transition always comes first" if holds.any() else "it never holds"
            raise MachineError(
                f"{type(source).__name__}: {source.name} can never go to {target.name} "
                f"on '{guard}': {reason}"
            )
        taken |= holds


def _require_reachable(initial: Enum, table: Sequence[Transition]) -> None:
    reached = [initial]
    for state in reached:
        reached += {each.target for each in table if each.source is state}.difference(reached)
    if lost := [state.name for state in type(initial) if state not in reached]:
        raise MachineError(
            f"{type(initial).__name__}: {', '.join(lost)} cannot be reached from {initial.name}; "
            "add a transition, or take the state out of the enum"
        )
