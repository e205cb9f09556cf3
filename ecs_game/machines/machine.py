"""A state machine: its declaration, and the system that steps every entity through it."""

import dataclasses
import functools
import re
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from types import MappingProxyType
from typing import Any, TypeAlias

from ecs_game import Bools, Ints, Phase, World, batch
from ecs_game.components import StateChanged
from ecs_game.core.component import require_class
from ecs_game.core.fields import SymbolField
from ecs_game.core.schedule import Constraints
from ecs_game.machines.conditions import Named
from ecs_game.machines.guards import Moment
from ecs_game.machines.table import MachineError, Rule, Transition, checked_table, member

Behaviour: TypeAlias = Callable[[World, Ints], object]
"""A function of `(world, rows)`. It is called only when there are some rows."""


class Machine:
    """Transitions `(from, guard, to)` over an enum field, such as `MovementState.state`.

    Each tick an entity does what `during` has for its state, and then takes the first transition
    from that state whose guard holds. It starts in the field's default, or else the enum's first
    member. Entities with a component in `without` are left alone.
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
    ) -> None:
        column = _enum_field(field)
        self.field, self._owner = field, column.owner
        self.states: tuple[Enum, ...] = column.members
        self.initial = _initial_state(column)
        self.transitions = checked_table(self.initial, transitions)
        self.during = _behaviours(column.hint, during)
        self.on_exit = _behaviours(column.hint, on_exit)
        self.on_enter = _behaviours(column.hint, on_enter)
        self.without = tuple(without)
        for kind in self.without:
            require_class(kind)

        conditions = [each for way in self.transitions for each in way.guard._conditions()]
        self._events = {each.field.owner for each in conditions if isinstance(each, Named)}
        step: Any = functools.partial(self._step)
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

    def _step(self, world: World) -> None:
        moment = Moment(world, {kind: world.read_batch(kind) for kind in self._events})
        if not len(world.rows(self._owner, without=self.without)):
            return
        occupants = self._occupants(world)
        for state, behave in self.during.items():
            if state in occupants:
                behave(world, occupants[state].nonzero()[0])
        # All are chosen before any is taken, so each guard sees the same world.
        chosen = self._choose(moment, occupants)
        self._take(world, chosen)

    def _occupants(self, world: World) -> dict[Enum, Bools]:
        """A mask of the rows in each state that has any."""
        running = world.mask(self._owner, without=self.without)
        codes = world.column(self.field).codes
        masks = {state: running & (codes == code) for code, state in enumerate(self.states, 1)}
        return {state: mask for state, mask in masks.items() if mask[mask.argmax()]}

    def _choose(self, moment: Moment, waiting: dict[Enum, Bools]) -> list[tuple[Transition, Ints]]:
        chosen = []
        for transition in self.transitions:
            source, guard, target = transition
            if source in waiting:
                going = guard._select(moment, waiting[source])
                if len(rows := going.nonzero()[0]):
                    waiting[source] = waiting[source] ^ going
                    if target is not source:
                        chosen.append((transition, rows))
        return chosen

    def _take(self, world: World, chosen: list[tuple[Transition, Ints]]) -> None:
        for (source, _, target), rows in chosen:
            if source in self.on_exit:
                self.on_exit[source](world, rows)
            world.column(self.field)[rows] = target
            world.send(batch(StateChanged, entity=world.entities(rows), old=source, new=target))
            if target in self.on_enter:
                self.on_enter[target](world, rows)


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
