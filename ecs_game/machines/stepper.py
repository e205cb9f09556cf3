"""The system that takes every entity of a machine one step, a state at a time."""

from typing import Any

import numpy as np

from ecs_game import Batch, Ints, World
from ecs_game.components import StateChanged
from ecs_game.core.arrays import Array
from ecs_game.core.schema.component import schema_of
from ecs_game.machines.bits import Bits, any_in, packed, packed_by_code, rows_in
from ecs_game.machines.conditions import Named
from ecs_game.machines.guards import Moment
from ecs_game.machines.table import Table


class Stepper:
    """It keeps nothing between ticks, so any number of worlds can share one.

    States go by their codes, which count from 1, since an enum is slow to look up.
    """

    def __init__(self, machine: Table) -> None:
        field: Any = machine.field
        self._field, self._owner, self._without = field, field.owner, machine.without
        code = {state: code for code, state in enumerate(machine.states, 1)}
        self._codes = np.array(list(code.values()), np.min_scalar_type(len(code)))
        self._during, self._on_exit, self._on_enter = (
            {code[state]: behaviour for state, behaviour in behaviours.items()}
            for behaviours in (machine.during, machine.on_exit, machine.on_enter)
        )
        ways = machine.transitions
        self._ways = [(code[source], guard, code[target]) for source, guard, target in ways]
        self._olds = np.fromiter((way.source for way in ways), object)
        self._news = np.fromiter((way.target for way in ways), object)
        conditions = [each for way in ways for each in way.guard._conditions()]
        self._events = {each.field.owner for each in conditions if isinstance(each, Named)}

    def __call__(self, world: World) -> None:
        moment = Moment(world, {kind: world.read_batch(kind) for kind in self._events}, {})
        if not len(world.rows(self._owner, without=self._without)):
            return
        occupants = self._occupants(world, codes := self._read_codes(world))
        if self._during:
            for code, behave in self._during.items():
                if code in occupants:
                    behave(world, rows_in(occupants[code]))
            # A behaviour may have written to the state, which is ordinary data.
            if (now := self._read_codes(world)).tobytes() != codes.tobytes():
                occupants = self._occupants(world, now)
        # All are chosen before any is taken, so that every guard sees the same world.
        if chosen := self._choose(moment, occupants):
            self._take(world, chosen)

    def _read_codes(self, world: World) -> Array:
        """A narrow copy of the state's column, since it is read once for each state."""
        codes: Array = world.column(self._field).codes.astype(self._codes.dtype)
        return codes

    def _occupants(self, world: World, codes: Array) -> dict[int, Bits]:
        """The rows in each state that has any."""
        running = packed(world.mask(self._owner, without=self._without))
        sets = enumerate(packed_by_code(codes, self._codes), 1)
        return {code: bits for code, coded in sets if any_in(bits := running & coded)}

    def _choose(self, moment: Moment, waiting: dict[int, Bits]) -> dict[int, Ints]:
        """The rows that take each transition, by its place in the table."""
        chosen = {}
        for way, (source, guard, target) in enumerate(self._ways):
            if source in waiting and any_in(going := guard._select(moment, waiting[source])):
                waiting[source] = waiting[source] ^ going
                if target != source:
                    chosen[way] = rows_in(going)
        return chosen

    def _take(self, world: World, chosen: dict[int, Ints]) -> None:
        codes = world.column(self._field).codes
        for way, rows in chosen.items():
            source, _, target = self._ways[way]
            if source in self._on_exit:
                self._on_exit[source](world, rows)
            codes[rows] = target
            if target in self._on_enter:
                self._on_enter[target](world, rows)
        world.send(self._changes(world, chosen))

    def _changes(self, world: World, chosen: dict[int, Ints]) -> Batch[StateChanged]:
        # Not by `batch`, which would check each state again, at more than the cost of the step.
        ways = np.array(list(chosen)).repeat(list(map(len, chosen.values())))
        entities = world.entities(np.concatenate(list(chosen.values())))
        arrays = {"entity": entities, "old": self._olds[ways], "new": self._news[ways]}
        schema = schema_of(StateChanged)
        assert schema
        return Batch(schema, arrays, len(ways))
