"""Whether a program changes only its own world, so that other worlds may tick beside it."""

from ecs_game.core.compiler.builder.emitter import ARRAYS
from ecs_game.core.compiler.builder.inputs import VALUE
from ecs_game.core.compiler.ir import Function, Literal, Op, Operand
from ecs_game.core.compiler.passes.graph import path_of
from ecs_game.core.compiler.program import Input, Program
from ecs_game.core.compiler.types import Array, Object, within

_CONTAINERS = list, dict, set, bytearray


def keeps_to_its_world(program: Program) -> bool:
    if any(line.is_the_users for line in program.python_lines.values()):
        return False
    outside = [each for each in program.inputs.values() if _is_outside(each)]
    kinds = [kind for each in outside for kind in within(each.type)]
    may_be_poked = any(
        isinstance(kind, Object) and issubclass(kind.python_class or list, _CONTAINERS)
        for each in outside
        if not _is_a_namespace(each)
        for kind in within(each.type)
    )
    if any(each.is_assigned for each in outside) or (program.pokes and may_be_poked):
        return False
    if not any(isinstance(kind, Array) for kind in kinds):
        return True
    body = program.functions[0]
    own = {each.slot + VALUE + 1 for each in program.inputs.values() if not _is_outside(each)}
    stores = (op for block in body.blocks() for op in block.ops if op.writes == ARRAYS)
    return all(_slot_of_data(op.arguments[0], body) in own for op in stores)


def _is_outside(source: Input) -> bool:
    """Whether it is found by way of a global or a closure."""
    return _is_outside(source.parent) if source.parent else source.how == "constant"


def _is_a_namespace(source: Input) -> bool:
    return (
        source.how == "constant"
        and type(space := source.name.value) is dict
        and ("__name__" in space)
    )


def _slot_of_data(address: Operand, body: Function) -> int | None:
    """The word of the frame that an array's address was read from, where that is plain."""
    data = path_of(address)[0]
    if not (isinstance(data, Op) and data.opcode == "load"):
        return None
    root, offsets = path_of(data.arguments[0])
    places = [each.arguments[1] for each in offsets]
    if root is not body.frame or not all(isinstance(each, Literal) for each in places):
        return None
    return sum(int(each.value) for each in places if isinstance(each, Literal))
