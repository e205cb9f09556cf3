"""A machine as a plain compiled system, written from its table. `inspect.getsource` shows it."""

import hashlib
import linecache
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

from ecs_game import World, compiled
from ecs_game.components import StateChanged
from ecs_game.machines.behaviours import Behaviour, ForEach
from ecs_game.machines.table import Table
from ecs_game.machines.wording import Wording


def takes_arrays(machine: Table) -> bool:
    """Whether some guard or behaviour is a function of many rows, which a loop cannot call."""
    behaviours = [*machine.during.values(), *machine.on_exit.values(), *machine.on_enter.values()]
    conditions = [each for way in machine.transitions for each in way.guard._conditions()]
    return any(each._takes_arrays for each in conditions) or not all(
        isinstance(each, ForEach) for each in behaviours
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

        It uses no `and`, `or` or `elif`, as the CPU cannot guess the next entity's state.
        """
        ways, name = self._machine.transitions, self.words.name
        holds = [f"(state is {name(way.source)}) & {way.guard._write(self.words)}" for way in ways]
        turn = [
            f"state = own.{self._field.name}",
            *(f"{variable} = {test}" for test, variable in self.words.conditions.items()),
            *(f"can_{place} = {test}" for place, test in enumerate(holds)),
            f"if {' | '.join(f'can_{place}' for place in range(len(ways))) or False}:",
            "    way = 0",
            *(f"    way = {n} if can_{n} else way" for n in reversed(range(len(ways)))),
            "    chosen.append((way, entity))",
        ]
        return ["chosen = []", self._for_each, *_indented(turn)]

    def _take(self) -> list[str]:
        machine, name = self._machine, self.words.name
        ends = name(tuple((way.source, way.target) for way in machine.transitions), "ENDS")
        steps = [
            self._dispatch("old", machine.on_exit),
            [f"{self.words.read(self._field)} = new"],
            self._dispatch("new", machine.on_enter),
            [f"world.send({name(StateChanged)}(entity, old, new))"],
        ]
        turn = [
            f"old, new = {ends}[way]",
            "going = [entity for taken, entity in chosen if taken == way and old is not new]",
            *(
                line
                for step in steps
                if step
                for line in ["for entity in going:", *_indented(step)]
            ),
        ]
        return [f"for way in range({len(machine.transitions)} if chosen else 0):", *_indented(turn)]

    def _dispatch(self, state: str, behaviours: Mapping[Enum, Behaviour]) -> list[str]:
        lines: list[str] = []
        for member, behaviour in behaviours.items():
            assert isinstance(behaviour, ForEach)
            lines.append(f"{'elif' if lines else 'if'} {state} is {self.words.name(member)}:")
            lines.append(f"    {self.words.name(behaviour.func)}(world, entity)")
        return lines


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]
