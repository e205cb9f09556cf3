"""The system that takes every entity of a machine one step, a state at a time."""

from enum import Enum
from typing import Any

import numpy as np

from ecs_game import Batch, Ints, World
from ecs_game.components import StateChanged
from ecs_game.core.arrays import Array
from ecs_game.core.schema.component import schema_of
from ecs_game.machines.bits import Bits, packed, rows_in
from ecs_game.machines.conditions import Named
from ecs_game.machines.guards import Moment
from ecs_game.machines.table import Table, Transition


class Stepper:
    """It keeps nothing between ticks, so any number of worlds can share one."""

    def __init__(self, machine: Table) -> None:
        field: Any = machine.field
        self._machine, self._owner = machine, field.owner
        self._codes = {state: code for code, state in enumerate(machine.states, 1)}
        self._narrow = np.min_scalar_type(len(machine.states))
        conditions = [each for way in machine.transitions for each in way.guard._conditions()]
        self._events = {each.field.owner for each in conditions if isinstance(each, Named)}

    def __call__(self, world: World) -> None:
        moment = Moment(world, {kind: world.read_batch(kind) for kind in self._events}, {})
        if not len(world.rows(self._owner, without=self._machine.without)):
            return
        occupants = self._occupants(world, codes := self._read_codes(world))
        if self._machine.during:
            for state, behave in self._machine.during.items():
                if state in occupants:
                    behave(world, rows_in(occupants[state]))
            # A behaviour may have written to the state, which is ordinary data.
            if np.count_nonzero((now := self._read_codes(world)) != codes):
                occupants = self._occupants(world, now)
        # All are chosen before any is taken, so that every guard sees the same world.
        if chosen := self._choose(moment, occupants):
            self._take(world, chosen)

    def _read_codes(self, world: World) -> Array:
        """A narrow copy of the state's column, since it is read once for each state."""
        return world.column(self._machine.field).codes.astype(self._narrow)

    def _occupants(self, world: World, codes: Array) -> dict[Enum, Bits]:
        """The rows in each state that has any."""
        running = packed(world.mask(self._owner, without=self._machine.without))
        rows = {state: running & packed(codes == code) for state, code in self._codes.items()}
        return {state: bits for state, bits in rows.items() if np.count_nonzero(bits)}

    def _choose(self, moment: Moment, waiting: dict[Enum, Bits]) -> list[tuple[Transition, Ints]]:
        chosen = []
        for transition in self._machine.transitions:
            source, guard, target = transition
            if source in waiting:
                going = guard._select(moment, waiting[source])
                if np.count_nonzero(going):
                    waiting[source] = waiting[source] ^ going
                    if target is not source:
                        chosen.append((transition, rows_in(going)))
        return chosen

    def _take(self, world: World, chosen: list[tuple[Transition, Ints]]) -> None:
        machine = self._machine
        codes = world.column(machine.field).codes
        for (source, _, target), rows in chosen:
            if source in machine.on_exit:
                machine.on_exit[source](world, rows)
            codes[rows] = self._codes[target]
            if target in machine.on_enter:
                machine.on_enter[target](world, rows)
        world.send(_changes(world, chosen))


def _changes(world: World, chosen: list[tuple[Transition, Ints]]) -> Batch[StateChanged]:
    # Not by `batch`, which would check each state again, at more than the cost of the step.
    which = np.arange(len(chosen)).repeat([len(rows) for _, rows in chosen])
    arrays = {
        "entity": world.entities(np.concatenate([rows for _, rows in chosen])),
        "old": np.fromiter((way.source for way, _ in chosen), object).take(which),
        "new": np.fromiter((way.target for way, _ in chosen), object).take(which),
    }
    schema = schema_of(StateChanged)
    assert schema
    return Batch(schema, arrays, len(which))
