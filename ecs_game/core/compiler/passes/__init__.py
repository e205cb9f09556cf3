"""The passes over the IR, in order. The frontend has inlined, and LLVM hoists and allocates."""

from collections.abc import Callable

from ecs_game.core.compiler.ir import Function
from ecs_game.core.compiler.passes.dead_code import remove_dead_code
from ecs_game.core.compiler.passes.locking import take_the_lock
from ecs_game.core.compiler.passes.parameters import remove_constant_parameters
from ecs_game.core.compiler.passes.range_checks import hoist_range_checks
from ecs_game.core.compiler.passes.threads import share_among_threads
from ecs_game.core.compiler.passes.vectorise import vectorise

PASSES: list[Callable[[Function], None]] = [
    remove_constant_parameters,
    remove_dead_code,
    share_among_threads,
    vectorise,
    hoist_range_checks,
    remove_dead_code,
    take_the_lock,
]
