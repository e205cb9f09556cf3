"""What a fast form is given to write with."""

from collections.abc import Sequence
from typing import Any

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import BUDGET, ITEMS, LOCALS, TABLE
from ecs_game.core.compiler.builder.guessing import Guess, Guesses
from ecs_game.core.compiler.builder.loader import Loader
from ecs_game.core.compiler.facts import ESCAPED, MANY, Facts, Lessons
from ecs_game.core.compiler.ir import Literal, Operand
from ecs_game.core.compiler.program import DATA, LENGTH, ROOM, Caller, Slot
from ecs_game.core.compiler.semantics import UNBOUND
from ecs_game.core.compiler.syntax.steps import Apply, Constant
from ecs_game.core.compiler.types import FLOAT, Local, Type, Value

TURNS_BETWEEN_POLLS = 1 << 21
"""Some milliseconds. A poll has Python catch up with the tick, so it is not free."""


class Builder(Loader):
    def __init__(self, facts: Facts, lessons: Lessons, guesses: Guesses, caller: Caller) -> None:
        super().__init__(facts, lessons, guesses)
        self.caller = caller
        self.rows: dict[Operand, Operand] = {}
        """The rows of the ids that queries have given."""
        self.member_codes: dict[Operand, tuple[Operand, tuple[Any, ...]]] = {}
        """For a member of an enum that was read from a column: its code there, and the members."""
        self.refinements: dict[Operand, tuple[Value, bool]] = {}
        """For a test: a value that is not None where the test has this outcome."""
        self.unordered: set[Value] = set()
        """The sets that are about to be gone over in a way that no order affects."""
        self.scan: Any = None
        """The parts of a `Scan`, when the latest step has begun one."""
        self.has_allocated = False
        self.steps_taken = 0
        self.budget = self.stack(initial=TURNS_BETWEEN_POLLS)

    def apply(self, function: Any, *arguments: Value, **named: Value) -> Value:
        """Call a function, by its fast form if it has one for these types."""
        raise NotImplementedError

    def call_value(
        self, function: Value, arguments: list[Value], keywords: tuple[str, ...] = ()
    ) -> Value:
        raise NotImplementedError

    def inline(
        self, function: Any, arguments: list[Value], interceptor: Any = None
    ) -> Value | None:
        """Copy a Python function in here. What it gives must be what the whole step gives."""
        raise NotImplementedError

    def service(self, function: Any, *arguments: Value, hint: Any = None, **named: Value) -> Value:
        """Call a function of the engine's in Python. `strict` allows it."""
        raise NotImplementedError

    def refuse(self, cause: str) -> None:
        """Raise CompileError for a sure mistake, if a function of the user's is being added."""
        raise NotImplementedError

    def conclude(self, result: Value, guess: Guess) -> Value:
        """Guess the type of what a step has given. If that is wrong, Python goes on after it."""
        key = self.key("type")
        if (kind := self.expect(key, guess)) == types.OBJECT:
            return result
        if kind == types.TEXT:
            kind = types.Object(str)  # New text would only fill the vocabulary.
        self.checkpoint = self.state(True, result)
        value = self.unbox(result.only, kind, key)
        self.effect()
        return value

    def consumer(self) -> Any:
        """The function, such as `iter` or `unpack`, that alone is given this step's result."""
        step = self.calls[-1].step
        for later in step.siblings[step.siblings.index(step) + 1 :]:
            is_given_it = isinstance(later, Apply) and later.arguments[:1] == [step.target]
            if not (is_given_it and isinstance(later.function, Constant)):
                break
            if step.target in later.live_after:
                break
            if later.function.value not in (semantics.narrow, semantics.narrow_signed):
                return later.function.value
            step = later
        return None

    def charge(self, turns: Any) -> Operand:
        """Count work towards the next look for Ctrl-C, and give what is left."""
        self.store(
            left := self.sub(self.load("i64", BUDGET, self.budget), turns), BUDGET, self.budget
        )
        return left

    # The world's table

    def address(self, *what: Any) -> Operand:
        """Of `ids`, a class's `mask` or `marks`, or a field's `column`. None stands for alive."""
        return self.fixed(self.address_slot(*what), "ptr")

    def address_slot(self, *what: Any) -> int:
        if what not in self.program.addresses:
            self.program.addresses[what] = self.program.reserve(1)
        return self.program.addresses[what]

    def id_at(self, row: Operand) -> Value:
        self.rows[entity := self.load("i64", TABLE, self.address("ids"), row)] = row
        return Value(types.INT, (entity,))

    def held_object(self, row: Operand, kind: type) -> Operand:
        """The entity's component as esper has it, or UNBOUND if that has yet to be made."""
        self.publish()
        number = self.checked(
            self.call(support.harmless("PyLong_FromLongLong"), self.id_at(row).only)
        )
        held = self.item(self.fixed(Slot.HELD, "object"), number)
        return self.borrow(self.item(held, self.constant(kind)))

    def box_view(self, view: Value) -> Operand:
        found = self.held_object(view.only, view.type.python_class)
        is_there = self.compare("ne", found, self.constant(UNBOUND))
        make = super().box_view
        made = self.choose(
            is_there,
            lambda: Value(types.OBJECT, (found,)),
            lambda: Value(types.OBJECT, (make(view),)),
            True,
        )
        return made.parts[0]

    # Objects that only machine code can reach

    def allocate(self, kind: type, words: int, headers: Sequence[int] = ()) -> Value | None:
        """Room for an object, with its buffers as the last one left them. None if Python makes it.

        A site whose last object is no longer needed uses the same room again.
        """
        site, facts, program = self.key("site", kind), self.facts, self.program
        if facts.has_trait(site, ESCAPED):
            return None
        self.has_allocated = True
        facts.allocate(site, [each.type for each in self.live_values(False)])
        if facts.has_trait(site, MANY):
            program.pools[slot := program.reserve(3)] = tuple(headers)
            self.at_entry((slot, "reset"), lambda: self._empty_pool(slot))
            address: Operand = self.call(support.TAKE, self.slot(slot), words)
            self.guard(self.compare("ne", address, Literal("ptr", 0)))
        else:
            slot = program.reserve(words)
            program.buffers += [slot + each for each in headers]
            address = self.slot(slot)
        return Value(Local(kind, site), (address,))

    def _empty_pool(self, slot: int) -> None:
        self.write(slot + 1, 0)
        self.write(slot + 2, 0)

    def reuse(self, made: Value) -> None:
        """Call before writing to what `allocate` gave, as a checkpoint may need what was there."""
        if self.checkpoint:
            needed = self.facts.sites_in(*[each.type for each in self.checkpoint.values])
            if self.facts.root(made.type.site) in needed:
                self.effect()

    def admit(self, holder: Value, name: str, value: Value) -> Value:
        """A value as a list, dict, set or dataclass of ours holds it."""
        kind = self.facts.hold(holder.type.site, name, value.type)
        if not can_be_kept(kind):
            self.facts.give_trait(holder.type.site, ESCAPED)
        return self.convert(value, kind)

    def refuse_nan(self, value: Value) -> None:
        """A container finds a nan by which object it is, and machine code does not know that."""
        if FLOAT in types.within(value.type):
            floats = [each for each in value.parts if each.type == "double"]
            self.guard(self.all_of(*[self.compare("ord", each, each) for each in floats]))

    # Buffers

    def length(self, header: Operand) -> Operand:
        return self.load("i64", LOCALS, header, LENGTH)

    def entry(self, header: Operand, index: Any, width: int) -> Operand:
        return self.offset(self.load("ptr", LOCALS, header, DATA), index, 8 * width)

    def make_room(self, header: Operand, count: Any, width: int) -> None:
        needed = self.mul(count, 8 * width)
        is_short = self.compare("ugt", needed, self.load("i64", LOCALS, header, ROOM))
        self.when(
            is_short,
            lambda: self.succeeded(self.call(support.GROW, self.function.frame, header, needed)),
            False,
        )

    def push(self, header: Operand, parts: Sequence[Any]) -> None:
        index = self.length(header)
        self.make_room(header, following := self.add(index, 1), len(parts))
        entry = self.entry(header, index, len(parts))
        for place, part in enumerate(parts):
            self.store(part, ITEMS, entry, place)
        self.store(following, LOCALS, header, LENGTH)


def can_be_kept(kind: Type) -> bool:
    """Whether a value needs no reference, and belongs to no variable."""
    return "object" not in kind.parts and not any(
        isinstance(each, types.Closure)
        or types.is_virtual(each, types.Cursor)
        or (isinstance(each, types.Struct) and each.python_class is list)
        for each in types.within(kind)
    )
