"""Removing the operations and parameters that nothing written, tested or returned depends on."""

from ecs_game.core.compiler.ir import Function, Op, Operand
from ecs_game.core.compiler.passes.parameters import edges_into, keep_parameters


def remove_dead_code(function: Function) -> None:
    blocks = function.blocks()
    incoming = edges_into(blocks)
    sources: dict[Op, list[Operand]] = {
        param: [edge.arguments[index] for edge in incoming[block]]
        for block in blocks
        for index, param in enumerate(block.params)
    }
    pending: list[Operand | None] = [op for block in blocks for op in block.ops if op.writes]
    pending += [block.operand for block in blocks]
    needed: set[Op] = set()
    for value in pending:
        if isinstance(value, Op) and value not in needed:
            needed.add(value)
            pending += sources.get(value, value.arguments)
    for block in blocks:
        block.ops = [op for op in block.ops if op in needed]
        if block is not function.entry:
            keep_parameters(block, incoming[block], [each in needed for each in block.params])
