"""Reading ahead in a long shuffled query, whose every turn would otherwise wait for memory.

The CPU fetches for many entities at once if nothing depends on what comes. So every few turns, the
coming turns' components are read, and a resource with a method `_foresee(entity) -> int` reads its
own data. The numbers are kept only so that LLVM leaves the reads in. No result changes.
"""

from ecs_game.core.compiler import types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FRAME
from ecs_game.core.compiler.builder.inputs import VALUE
from ecs_game.core.compiler.builder.values import Inputs
from ecs_game.core.compiler.builtins import fields, sequences
from ecs_game.core.compiler.ir import Block, Operand
from ecs_game.core.compiler.types import Value
from ecs_game.core.schema.component import schema_of

_TURNS = 64
_FIELDS = 3
"""Of a wide component, a loop seldom uses all."""
_MANY = 1 << 14
"""The data of fewer entities is in the CPU's cache already."""


def read_ahead(b: Builder, rows: Value, index: Operand, kinds: tuple[type, ...]) -> None:
    """From an index of a list of rows. It serves the resources that are in use by now."""
    if b.inputs is not Inputs.FRESH or any(call.tries for call in b.calls):
        return
    sources = [
        each
        for each in b.program.inputs.values()
        if each.how == "item" and hasattr(each.type.python_class, "_foresee") and not each.same_as
    ]
    schemas, kept = filter(None, map(schema_of, kinds)), b.program.reserve(1)

    def turn(place: Operand) -> None:
        row = sequences.item_at(b, rows, place).only
        seen = [
            fields.touch(b, each, row) for schema in schemas for each in schema.fields[:_FIELDS]
        ]
        for source in sources:
            owner = b.load_value(source.type, FRAME, b.slot(source.slot), VALUE)
            found = b.inline(source.type.python_class._foresee, [owner, b.id_at(row)])  # noqa: SLF001
            seen += [found.only] if found and found.type == types.INT else []
        for each in seen:
            b.write(kept, b.binary("xor", b.read(kept), each))

    def read() -> None:
        # Nothing here matters, so a guard that fails only cuts it short.
        way, b.failure = b.way(), Block()
        b.count(b.intrinsic("smin", b.add(index, _TURNS), size), turn, start=index)
        b.jump(b.failure)
        b.take(way, b.failure)
        b.failure = None

    size, steps = b.length(rows.only), b.steps_taken
    is_due = b.compare("eq", b.binary("and", index, _TURNS - 1), 0)
    b.when(b.all_of(is_due, b.compare("sgt", size, _MANY)), read, False)
    b.steps_taken = steps
