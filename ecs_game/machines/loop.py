"""A machine as a plain compiled system, written from its table. `inspect.getsource` shows it."""

import hashlib
import linecache
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ecs_game import World, compiled
from ecs_game.components import StateChanged
from ecs_game.machines.behaviours import Behaviour, ForEach
from ecs_game.machines.guards import Guard
from ecs_game.machines.table import MOST_CONDITIONS, Table, conditions_of, truth_table
from ecs_game.machines.wording import Wording


def fits_a_loop(machine: Table) -> bool:
    """False if some guard or behaviour is a function of many rows, or its table would be huge."""
    behaviours = [*machine.during.values(), *machine.on_exit.values(), *machine.on_enter.values()]
    conditions = conditions_of(machine.transitions)
    return (
        all(isinstance(each, ForEach) for each in behaviours)
        and not any(each._takes_arrays for each in conditions)
        and len(conditions) <= MOST_CONDITIONS
    )


def compiled_loop(machine: Table) -> Callable[[World], None]:
    writer, name = _Writer(machine), f"step_{type(machine.states[0]).__name__}"
    name = name if name.isascii() and name.isidentifier() else "step"
    source = "\n    ".join([f"def {name}(world):", *writer.body()]) + "\n"
    file = f"<machine {machine.field} {hashlib.sha256(source.encode()).hexdigest()[:12]}>"
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    names: dict[str, Any] = {"__name__": __name__, "__file__": __file__, **writer.words.constants}
    exec(compile(source, file, "exec"), names)
    step: Callable[[World], None] = compiled(strict=True)(names[name])
    return step


class _Writer:
    def __init__(self, machine: Table) -> None:
        field: Any = machine.field
        self._machine, self.words = machine, Wording()
        name = self.words.name
        self._field = field
        having, without = (", ".join(map(name, each)) for each in (machine.having, machine.without))
        query = f"world.query({name(field.owner)}, having=[{having}], without=[{without}])"
        self._for_each = f"for entity, own in {query}:"

    def body(self) -> list[str]:
        # Last, since only then is it known which events the guards name.
        lines = [*self._during(), *self._choose(), *self._take()]
        return [*self._read_events(), *lines]

    def _read_events(self) -> list[str]:
        lines = []
        for kind, fields in self.words.named.items():
            lines.append(f"events = world.read({self.words.name(kind)})")
            for field, ids in fields.items():
                lines.append(f"{ids} = {{int(each.{field} or 0) for each in events}}")
        return lines

    def _during(self) -> list[str]:
        calls = self._dispatch("state", self._machine.during)
        return (
            [self._for_each, *_indented([f"state = own.{self._field.name}", *calls])]
            if calls
            else []
        )

    def _choose(self) -> list[str]:
        """All are chosen before any is taken, so that every guard sees the same world.

        It looks the choice up, as the CPU could not guess its way through the guards.
        """
        machine, name = self._machine, self.words.name
        conditions = conditions_of(machine.transitions)
        turn = [f"state, case = own.{self._field.name}, 0", "place = 0"]
        for place, state in enumerate(machine.states[1:], 1):
            turn.append(f"place = {place} if state is {name(state)} else place")
        for bit, condition in enumerate(conditions):
            turn.append(f"case |= {1 << bit} if {condition._write(self.words)} else 0")
        turn += [
            f"if way := {name(_choices(machine, conditions), 'CHOICES')}[place, case]:",
            "    chosen[way - 1].append(entity)",
        ]
        chosen = f"chosen = [[] for _ in range({len(machine.transitions)})]"
        return [chosen, self._for_each, *_indented(turn)]

    def _take(self) -> list[str]:
        machine, name = self._machine, self.words.name
        ends = name(tuple((way.source, way.target) for way in machine.transitions), "ENDS")
        lines = [f"old, new = {ends}[way]"]
        for step in (
            self._dispatch("old", machine.on_exit),
            [f"{self.words.read(self._field)} = new"],
            self._dispatch("new", machine.on_enter),
            [f"world.send({name(StateChanged)}(entity, old, new))"],
        ):
            lines += ["for entity in going:", *_indented(step)] if step else []
        return ["for way, going in enumerate(chosen):", *_indented(lines)]

    def _dispatch(self, state: str, behaviours: Mapping[Enum, Behaviour]) -> list[str]:
        lines: list[str] = []
        functions = {member: cast(ForEach, each).func for member, each in behaviours.items()}
        for function in {id(each): each for each in functions.values()}.values():
            members = [member for member, each in functions.items() if each is function]
            test = " | ".join(f"({state} is {self.words.name(each)})" for each in members)
            lines.append(f"{'elif' if lines else 'if'} {test}:")
            lines.append(f"    {self.words.name(function)}(world, entity)")
        return lines


def _choices(machine: Table, conditions: list[Guard]) -> NDArray[np.uint16]:
    """By state and case, the number from 1 of the transition to take. 0 is to stay."""
    cases = truth_table(conditions)
    choices = np.zeros((len(machine.states), 1 << len(conditions)), np.uint16)
    for number, (source, guard, target) in reversed(list(enumerate(machine.transitions, 1))):
        choices[machine.states.index(source), guard._suppose(cases)] = number * (
            target is not source
        )
    return choices


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
