"""A block's parameter that is only ever given one value, or itself, is that value."""

from typing import Any

from ecs_game.core.compiler.ir import Block, Edge, Function, Operand


def edges_into(blocks: list[Block]) -> dict[Block, list[Edge]]:
    found: dict[Block, list[Edge]] = {block: [] for block in blocks}
    for block in blocks:
        for edge in block.edges:
            found[edge.block].append(edge)
    return found


def keep_parameters(block: Block, edges: list[Edge], kept: list[bool]) -> None:
    lists: list[list[Any]] = [block.params, *(edge.arguments for edge in edges)]
    for values in lists:
        values[:] = [value for value, is_kept in zip(values, kept, strict=True) if is_kept]


def remove_constant_parameters(function: Function) -> None:
    blocks = function.blocks()
    incoming, replaced = edges_into(blocks), dict[Operand, Operand]()

    def final(value: Operand) -> Operand:
        while value in replaced:
            value = replaced[value]
        return value

    count = -1
    while count != (count := len(replaced)):
        for block in blocks[1:]:
            for index, param in enumerate(block.params):
                if param not in replaced:
                    given = [final(edge.arguments[index]) for edge in incoming[block]]
                    others = {each for each in given if each is not param}
                    if len(others) == 1:
                        replaced[param] = others.pop()
    for block in blocks[1:]:
        keep_parameters(block, incoming[block], [each not in replaced for each in block.params])
    for block in blocks:
        for op in block.ops:
            op.arguments = tuple(map(final, op.arguments))
        for edge in block.edges:
            edge.arguments = list(map(final, edge.arguments))
        block.operand = block.operand and final(block.operand)
