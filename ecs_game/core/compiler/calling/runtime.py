"""One world's compiled functions, and the choice for each call between Python and machine code."""

from time import perf_counter
from typing import Any

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.calling.binding import Binding
from ecs_game.core.compiler.interpreting import Compiled, narrow
from ecs_game.core.compiler.program import Caller, Program
from ecs_game.core.compiler.setting import mode
from ecs_game.core.errors import CompileError
from ecs_game.core.running.live_state import LiveState
from ecs_game.core.running.setup import Setup
from ecs_game.core.running.ticker import Ticker
from ecs_game.core.schema.component import schema_of

_PATIENCE = 0.03
"""Seconds of running as Python. Compiling takes about as long, so at worst both are paid."""
_MANY_ENTITIES = 3000
"""With so many, the first call as Python would already take longer."""
_MOST_PROGRAMS = 16


class _Use:
    """How one world runs one function."""

    __slots__ = ("binding", "caller", "earlier", "is_native", "mode")

    def __init__(self, caller: Caller) -> None:
        self.caller, self.mode = caller, mode()
        self.binding: Binding | None = None
        self.earlier: list[Binding] = []
        self.is_native = False


class Runtime:
    def __init__(self, state: LiveState, setup: Setup, ticker: Ticker) -> None:
        self._state, self._setup, self._ticker = state, setup, ticker
        self._uses: dict[Compiled, _Use] = {}

    def check(self, function: Any, world: object, proposal: type | None = None) -> None:
        """Refuse a system, or an interceptor of a class, that is `@compiled` and cannot be."""
        if not marks.is_compiled(function):
            return
        compiled: Compiled = function.__compiled__
        use = self._use(compiled)
        use.caller.world, use.caller.arguments = world, (world,)
        try:
            if proposal is None:
                self._bind(compiled, use)
            elif schema := schema_of(proposal):
                _lower(compiled, use.caller, schema)
            else:
                raise CompileError(
                    f"cannot compile {function.__name__}: {proposal.__name__} is a plain "
                    "dataclass; declare it with @component"
                )
        except CompileError:
            if use.mode != "never":
                raise
        finally:
            use.caller.world, use.caller.arguments = None, ()

    def call(self, compiled: Compiled, world: object, arguments: tuple[Any, ...]) -> Any:
        use = self._uses.get(compiled) or self._use(compiled)
        binding, state, caller = use.binding, self._state, use.caller
        if (binding and binding.busy) or self._ticker.previewing or state.context.active:
            return compiled.python(*arguments)
        if binding and use.mode == "never":
            return self._interpret(compiled, arguments)
        caller.world, caller.arguments = world, arguments
        try:
            if not (binding and binding.vocabulary is state.events.vocabulary and binding.load()):
                try:
                    binding = self._bind(compiled, use)
                except CompileError:
                    if use.mode != "never":
                        raise
                    return compiled.python(*arguments)
                use.is_native = False
            if not use.is_native and self._pays(compiled, use.mode, binding.program):
                _compile(compiled, binding.program)
                use.is_native = True
            # Outside a system a change is made at once, which machine code cannot follow.
            if use.is_native and (
                state.entities.changes.deferring or not binding.program.changes_entities
            ):
                return binding.run()
        except BaseException:
            # After Ctrl-C its buffers may still hold events and changes.
            use.binding, use.earlier = None, []
            raise
        finally:
            caller.world, caller.arguments = None, ()
        return self._interpret(compiled, arguments)

    def _use(self, compiled: Compiled) -> _Use:
        if compiled not in self._uses:
            self._uses[compiled] = _Use(Caller(self._state, self._setup, self._ticker))
        return self._uses[compiled]

    def forget(self) -> None:
        """Let go of every function and of the columns that it used. The next call binds anew."""
        self._uses.clear()

    def _pays(self, compiled: Compiled, chosen: str, program: Program) -> bool:
        if chosen != "auto":
            return chosen == "always"
        return program.has_loop and (
            compiled.spent > _PATIENCE or self._state.entities.table.count >= _MANY_ENTITIES
        )

    def _interpret(self, compiled: Compiled, arguments: tuple[Any, ...]) -> Any:
        start = perf_counter()
        result = compiled.python(*(narrow(arguments) if arguments[1:] else arguments))
        compiled.spent += perf_counter() - start
        return result

    def _bind(self, compiled: Compiled, use: _Use) -> Binding:
        """Find or make the program for this call, and load its inputs."""
        vocabulary = self._state.events.vocabulary
        bound = {each.program: each for each in use.earlier if each.vocabulary is vocabulary}
        for program in compiled.programs:
            binding = bound.get(program) or Binding(program, use.caller)
            if binding.load():
                break
        else:
            program = _lower(compiled, use.caller)
            compiled.programs = [program, *compiled.programs][:_MOST_PROGRAMS]
            binding = Binding(program, use.caller)
            if not binding.load():
                raise CompileError(
                    f"cannot compile {compiled.function.__name__}: "
                    "a value that it reads is of another kind each time"
                )
        use.binding, bound[program] = binding, binding
        use.earlier = [bound[each] for each in compiled.programs if each in bound]
        return binding


def _lower(compiled: Compiled, caller: Caller, proposal: Any = None) -> Any:
    from ecs_game.core.compiler.lowering.function import lower

    return lower(compiled, caller, proposal)


def _compile(compiled: Compiled, program: Program) -> None:
    from ecs_game.core.compiler.calling.machine_code import machine_code

    code = compiled.function.__code__
    if program.entry is None:
        program.entry = machine_code(program.text, code.co_filename, code.co_name)
