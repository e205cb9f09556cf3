"""A machine whose guards or behaviours take arrays of rows. It is stepped a state at a time."""

from typing import Any

import numpy as np

from ecs_game import Batch, Ints, World
from ecs_game.components import StateChanged
from ecs_game.core.arrays import Array
from ecs_game.core.schema.component import schema_of
from ecs_game.machines.bits import Bits, any_in, numbered_rows, packed, packed_by_code, rows_in_each
from ecs_game.machines.conditions import Named
from ecs_game.machines.guards import Moment
from ecs_game.machines.table import Table

_CHANGES: Any = schema_of(StateChanged)


class Stepper:
    """It keeps nothing between ticks, so any number of worlds can share one.

    States go by their codes, which count from 1, since an enum is slow to look up.
    """

    def __init__(self, machine: Table) -> None:
        field: Any = machine.field
        self._field, self._without = field, machine.without
        self._needed = field.owner, *machine.having
        code = {state: code for code, state in enumerate(machine.states, 1)}
        self._codes = np.array(list(code.values()), np.min_scalar_type(len(code)))
        self._during, self._on_exit, self._on_enter = (
            {code[state]: behaviour for state, behaviour in behaviours.items()}
            for behaviours in (machine.during, machine.on_exit, machine.on_enter)
        )
        ways = machine.transitions
        self._ways = [(code[source], guard, code[target]) for source, guard, target in ways]
        self._targets = np.array([code[way.target] for way in ways], np.int32)
        self._olds = np.fromiter((way.source for way in ways), object)
        self._news = np.fromiter((way.target for way in ways), object)
        conditions = [each for way in ways for each in way.guard._conditions()]
        self._events = {each.field.owner for each in conditions if isinstance(each, Named)}

    def __call__(self, world: World) -> None:
        moment = Moment(world, {kind: world.read_batch(kind) for kind in self._events}, {})
        if not any_in(running := self._running(world)):
            return
        live = world.column(self._field).codes
        # A narrow copy, since it is read once for each state.
        occupants = self._occupants(running, codes := live.astype(self._codes.dtype))
        if self._during:
            busy = {code: occupants[code] for code in self._during if code in occupants}
            for code, rows in zip(busy, rows_in_each([*busy.values()]), strict=True):
                self._during[code](world, rows)
            # A behaviour may have written to the state, which is ordinary data.
            live = world.column(self._field).codes
            if (now := live.astype(codes.dtype)).tobytes() != codes.tobytes():
                occupants = self._occupants(self._running(world), now)
        # All are chosen before any is taken, so that every guard sees the same world.
        if chosen := self._choose(moment, occupants):
            self._take(world, chosen, live)

    def _running(self, world: World) -> Bits:
        return packed(world.mask(*self._needed, without=self._without))

    def _occupants(self, running: Bits, codes: Array) -> dict[int, Bits]:
        """The rows in each state that has any."""
        sets = enumerate(packed_by_code(codes, self._codes), 1)
        return {code: bits for code, coded in sets if any_in(bits := running & coded)}

    def _choose(self, moment: Moment, waiting: dict[int, Bits]) -> dict[int, Bits]:
        """The rows that take each transition, by its place in the table."""
        chosen = {}
        for way, (source, guard, target) in enumerate(self._ways):
            if source in waiting and any_in(going := guard._select(moment, waiting[source])):
                waiting[source] = waiting[source] ^ going
                if target != source:
                    chosen[way] = going
        return chosen

    def _take(self, world: World, chosen: dict[int, Bits], codes: Array) -> None:
        which, rows = numbered_rows([*chosen.values()])
        ways = np.array([*chosen])[which]
        if self._on_exit or self._on_enter:
            ends = which.searchsorted(np.arange(len(chosen)), "right").tolist()
            for way, start, end in zip(chosen, [0, *ends], ends, strict=False):
                self._take_one(world, way, rows[start:end], codes)
        else:
            codes[rows] = self._targets[ways]
        # Not by `batch`, which would check each state again, at more than the cost of the step.
        arrays = {"entity": world.entities(rows), "old": self._olds[ways], "new": self._news[ways]}
        world.send(Batch(_CHANGES, arrays, len(ways)))

    def _take_one(self, world: World, way: int, rows: Ints, codes: Array) -> None:
        source, _, target = self._ways[way]
        if source in self._on_exit:
            self._on_exit[source](world, rows)
        codes[rows] = target
        if target in self._on_enter:
            self._on_enter[target](world, rows)
