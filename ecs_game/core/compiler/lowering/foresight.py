"""Reading ahead in a long shuffled query, whose every turn would otherwise wait for memory.

The CPU fetches for many entities at once if nothing depends on what comes. So every few turns, the
coming turns' components are read, and a resource with a method `_foresee(entity) -> int` reads its
own data. The numbers are kept only so that LLVM leaves the reads in. No result changes.
"""

import dataclasses
import functools

from ecs_game.core.compiler.kinds import INT, Instance, Value, Walk, items_of
from ecs_game.core.compiler.lowering import members, records
from ecs_game.core.compiler.lowering.builder import Builder

_TURNS = 64
_FIELDS = 3
"""Of a wide component, a loop seldom uses all."""
_MANY = 1 << 14
"""The data of fewer entities is in the CPU's cache already."""


def reading_ahead(b: Builder, walk: Walk, inline: members.Inline) -> Walk:
    """The same walk over a shuffled query. It serves the resources that are in use by now."""
    kinds = [each.kind for each in b.program.inputs.values() if len(each.path) == 1]
    owners = [Value(kind) for kind in kinds if isinstance(kind, Instance)]
    methods = [(each, method) for each in owners if (method := members.special(each, "_foresee"))]
    count, kept = str(walk.shuffled), b.program.reserve(1)

    def read_from(first: str) -> None:
        end = b.call(
            "i64", "llvm.smin.i64", f"i64 {b.op(f'add i64 {first}, {_TURNS}')}", f"i64 {count}"
        )
        before, head, at = b.block, b.new_block(), b.name()
        b.jump(head)
        b.block = head
        b.block, ended = b.fork(b.op(f"icmp slt i64 {at}, {end}"))
        entity, *views = items_of(walk.item(at, at))
        seen = [inline(method, [owner, entity], {}).only for owner, method in methods]
        for view in views:
            seen += [
                records.first_byte(b, view, each) for each in view.kind.schema.fields[:_FIELDS]
            ]
        total = functools.reduce(
            lambda x, y: b.op(f"xor i64 {x}, {y}"), seen, b.read(INT, kept).only
        )
        b.write(Value(INT, (total,)), kept)
        b.phi(head, "i64", [(before, first), (b.block, b.op(f"add i64 {at}, 1"))], at)
        b.jump(head)
        b.block = ended

    def item(at: str, turn: str) -> Value:
        is_due = b.op(f"icmp eq i64 {b.op(f'and i64 {at}, {_TURNS - 1}')}, 0")
        b.when(b.all_of(is_due, b.op(f"icmp sgt i64 {count}, {_MANY}")), lambda: read_from(at))
        return walk.item(at, turn)

    return dataclasses.replace(walk, item=item, shuffled=None)
