"""A state machine: its states, its transitions and what is done in each state."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from types import MappingProxyType
from typing import Any

from ecs_game import Phase, World
from ecs_game.core.running.schedule import Constraints
from ecs_game.core.schema.component import require_class
from ecs_game.core.schema.fields import SymbolField
from ecs_game.core.storage.queries import as_classes
from ecs_game.machines.behaviours import Behaviour
from ecs_game.machines.loop import compiled_loop, fits_a_loop
from ecs_game.machines.stepper import Stepper
from ecs_game.machines.table import MachineError, Rule, Table, checked_table, member


class Machine:
    """Transitions `(from, guard, to)` over an enum field, such as `MovementState.state`.

    Each tick an entity does what `during` has for its state, and then takes the first transition
    from that state whose guard holds. It starts in the field's default, or else the enum's first
    member. Entities with a component in `without`, or lacking one in `having`, are left alone.
    """

    def __init__(
        self,
        field: Enum,
        transitions: Iterable[Rule],
        *,
        during: Mapping[Any, Behaviour] | None = None,
        on_exit: Mapping[Any, Behaviour] | None = None,
        on_enter: Mapping[Any, Behaviour] | None = None,
        without: Iterable[type] = (),
        having: Iterable[type] = (),
    ) -> None:
        column = _enum_field(field)
        self.field = field
        self.states: tuple[Enum, ...] = column.members
        self.initial = _initial_state(column)
        self.transitions = checked_table(self.initial, transitions)
        self.during = _behaviours(column.hint, during)
        self.on_exit = _behaviours(column.hint, on_exit)
        self.on_enter = _behaviours(column.hint, on_enter)
        self.without, self.having = as_classes(without), as_classes(having)
        for kind in self.without + self.having:
            require_class(kind)

        behaviours = self.during, self.on_exit, self.on_enter
        table = Table(field, self.states, self.transitions, *behaviours, self.without, self.having)
        step: Any = compiled_loop(table) if fits_a_loop(table) else Stepper(table)
        step.__name__ = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", column.hint.__name__).lower()
        self.system: Callable[[World], None] = step
        """What `add_to` schedules. It is named after the enum, as in "movement.heading"."""

    def __repr__(self) -> str:
        return f"<Machine on {self.field}: {len(self.transitions)} transitions>"

    def add_to(
        self,
        world: World,
        phase: Phase = Phase.UPDATE,
        before: Constraints = (),
        after: Constraints = (),
    ) -> None:
        """Step the machine every tick, and offer it to tools such as `ecs-game diagram`."""
        if any(other.field is self.field for other in world.declared(Machine)):
            raise MachineError(f"this world already has a machine on {self.field}")
        world.add_system(self.system, phase, before, after)
        world.declare(self)


def _enum_field(field: object) -> SymbolField:
    if not (isinstance(field, SymbolField) and field.members):
        raise TypeError(
            "a machine keeps its state in an enum field of a @component class, such as "
            f"MovementState.state, not {field!r}"
        )
    return field


def _initial_state(field: SymbolField) -> Enum:
    default = {each.name: each.default for each in dataclasses.fields(field.owner)}[field.name]
    state: Enum = field.members[0] if default is dataclasses.MISSING else field.check(default)
    return state


def _behaviours(
    states: type[Enum], given: Mapping[Any, Behaviour] | None
) -> Mapping[Enum, Behaviour]:
    checked = {member(states, state): behaviour for state, behaviour in (given or {}).items()}
    for state, behaviour in checked.items():
        if not callable(behaviour):
            raise TypeError(
                f"{state.name}: a behaviour is a function of (world, rows), not {behaviour!r}"
            )
    return MappingProxyType(checked)
