"""Taking the GIL before Python is touched, since a tick among many worlds starts without it."""

from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.emitter import PYTHON
from ecs_game.core.compiler.ir import EVERYTHING, Block, Function, Op
from ecs_game.core.compiler.passes.graph import loops_of, sources_of

_LOCKING = support.LOCK, support.ASK, support.TELL, support.GIVE_WAY
_NEEDING = support.OWN, support.SWEEP, support.HOLD, support.SYMBOL_CODE, support.LOAD


def take_the_lock(function: Function) -> None:
    blocks = function.blocks()
    sources, is_locked = sources_of(blocks), dict[Block, bool]()
    outermost = {b: head for head, body in reversed(loops_of(blocks).items()) for b in body}

    def lock(block: Block, index: int) -> None:
        block.ops.insert(index, Op("call", support.LOCK.result, (function.frame,), support.LOCK))

    # The lock is never let go, so an edge back to a loop's head tells nothing new.
    for block in blocks:
        earlier = [is_locked[each] for each in sources[block] if each in is_locked]
        is_locked[block] = bool(earlier) and all(earlier)
        first = None if is_locked[block] else next(filter(_touches_python, block.ops), None)
        if first and first.detail not in _LOCKING:
            # A call in each turn would cost more than reading one of Python's lists does.
            is_cheap = not any(op.writes == EVERYTHING and _touches_python(op) for op in block.ops)
            if is_cheap and (head := outermost.get(block)):
                for before in sources[head]:
                    if outermost.get(before) is not head and not is_locked[before]:
                        lock(before, len(before.ops))
                        is_locked[before] = True
            else:
                lock(block, block.ops.index(first))
        is_locked[block] |= first is not None


def _touches_python(op: Op) -> bool:
    if op.opcode != "call":
        return PYTHON in (op.reads, op.writes)
    return op.detail.name.startswith("python.") or op.detail in (*_LOCKING, *_NEEDING)
