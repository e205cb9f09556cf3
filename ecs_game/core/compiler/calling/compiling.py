"""The whole way from a function to machine code. Nothing here is imported until it is needed."""

from ecs_game.core.compiler.builder import ticking
from ecs_game.core.compiler.builder.support import layouts_hold
from ecs_game.core.compiler.calling.variants import LOCK, Variant
from ecs_game.core.compiler.frontend import raw
from ecs_game.core.compiler.frontend.specialising import specialise
from ecs_game.core.compiler.ir import Function
from ecs_game.core.compiler.llvm.text import module_text
from ecs_game.core.compiler.passes import PASSES
from ecs_game.core.compiler.passes.dead_code import remove_dead_code
from ecs_game.core.compiler.passes.isolation import keeps_to_its_world
from ecs_game.core.compiler.passes.parameters import remove_constant_parameters
from ecs_game.core.compiler.program import Caller, Program
from ecs_game.core.compiler.syntax.flattening import flat_of
from ecs_game.core.values.collector import collector_paused


def program_for(variant: Variant, caller: Caller) -> Program | str:
    """The IR for a call like this one, or why the function can only run as Python."""
    with LOCK, collector_paused():
        if isinstance(flat := flat_of(variant.function, variant.dialect), str):
            return flat
        if not layouts_hold():
            return "the compiler does not know how this Python, or this NumPy, lays out its objects"
        if flat.tree.args.kwarg:
            return "it takes **; name each parameter"
        return specialise(variant.function, flat, variant.dialect, variant.lessons, caller)


def optimise(program: Program) -> None:
    for each in PASSES:
        each(program.functions[0])
    program.functions += (outlined := program.functions[0].outlined)
    program.has_threads = bool(outlined)


def make_machine_code(variant: Variant, program: Program) -> None:
    from ecs_game.core.compiler.llvm.machine_code import machine_code

    optimise(program)
    program.keeps_to_its_world = keeps_to_its_world(program)
    text = module_text(
        program.functions, ["run", "step", "enter", "alone", "release"], program.size
    )
    program.entry = machine_code(text, variant.home, variant.place.function, program.functions)
    program.functions = []


def tick_functions() -> list[Function]:
    """The IR of `tick.py`."""
    with collector_paused():
        functions = raw.functions()
        for each in functions:
            remove_constant_parameters(each)
            remove_dead_code(each)
        return [*functions, ticking.tick()]
