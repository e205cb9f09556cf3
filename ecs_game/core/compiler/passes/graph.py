"""The shape of a function's blocks, and of its addresses."""

from collections.abc import Callable

from ecs_game.core.compiler.ir import Block, Op, Operand


def sources_of(blocks: list[Block]) -> dict[Block, list[Block]]:
    """For each of these blocks, those among them that lead to it."""
    found: dict[Block, list[Block]] = {block: [] for block in blocks}
    for block in blocks:
        for edge in block.edges:
            found.get(edge.block, []).append(block)
    return found


def reached(first: list[Block], onward: Callable[[Block], list[Block]], end: Block) -> set[Block]:
    found, pending = set(), list(first)
    for block in pending:
        if block is not end and block not in found:
            found.add(block)
            pending += onward(block)
    return found


def latches_of(blocks: list[Block]) -> dict[Block, list[Block]]:
    """Each loop's head and the blocks that lead back to it. `blocks` is in reverse postorder."""
    place, sources = {block: index for index, block in enumerate(blocks)}, sources_of(blocks)
    return {
        head: latches
        for head in blocks
        if (latches := [each for each in sources[head] if place[each] >= place[head]])
    }


def loops_of(blocks: list[Block]) -> dict[Block, set[Block]]:
    """Each loop's head and blocks, outer loops first."""
    sources = sources_of(blocks)
    return {
        head: reached(latches, sources.__getitem__, head) | {head}
        for head, latches in latches_of(blocks).items()
    }


def path_of(address: Operand) -> tuple[Operand, list[Op]]:
    """What an address is reckoned from, and the offsets, first to last."""
    offsets: list[Op] = []
    while isinstance(address, Op) and address.opcode == "offset":
        offsets.insert(0, address)
        address = address.arguments[0]
    return address, offsets
