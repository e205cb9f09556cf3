"""A call takes the first way that it can: folding, a fast form, inlining, or else Python."""

import ast
from types import FunctionType
from typing import Any

import numpy as np

from ecs_game.core.compiler import marks, types
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.guards import Call
from ecs_game.core.compiler.builder.guessing import Guess, hints_of
from ecs_game.core.compiler.builder.values import Inputs
from ecs_game.core.compiler.builtins import general, lists, records, table
from ecs_game.core.compiler.semantics import UNBOUND, Dialect
from ecs_game.core.compiler.syntax import scopes
from ecs_game.core.compiler.syntax.flattening import flat_of, outer_assignment
from ecs_game.core.compiler.syntax.resuming import Scope
from ecs_game.core.compiler.syntax.source import Place, read, refusal
from ecs_game.core.compiler.types import NONE, Closure, Const, Object, Union, Value, known
from ecs_game.core.schema.symbol_column import SymbolColumn

_MOST_STEPS = 30_000
"""Beyond so many, a call is left to Python: LLVM would take too long."""


class Calls(Builder):
    def enter(self, call: Call) -> Value:
        """Follow a function's steps, and give what it returns."""
        raise NotImplementedError

    def recurse(
        self, function: Any, arguments: list[Value], keywords: tuple[str, ...]
    ) -> Value | None:
        raise NotImplementedError

    def apply(self, function: Any, *arguments: Value, **named: Value) -> Value:
        return self.call_value(Value(Const(function)), [*arguments, *named.values()], tuple(named))

    def call_value(
        self, function: Value, arguments: list[Value], keywords: tuple[str, ...] = ()
    ) -> Value:
        kind = function.type
        if isinstance(kind, Union):
            return self.cases(function, lambda each: self.call_value(each, arguments, keywords))
        if kind == NONE:
            self.leave()
        if types.is_virtual(kind, types.Method):
            function, owner = types.items_of(function)
            return self.call_value(function, [owner, *arguments], keywords)
        made = None
        if isinstance(kind, Closure):
            made = self._inline_closure(kind, arguments, keywords)
        elif isinstance(kind, Const) and self.key() not in self.lessons.general:
            made = self._fast(kind.value, arguments, keywords)
        return made or general.call(self, function, arguments, keywords)

    def _fast(
        self, function: Any, arguments: list[Value], keywords: tuple[str, ...]
    ) -> Value | None:
        if made := table.fold(self, function, arguments, keywords):
            return made
        if rows := table.rows_of(function):
            if table.keeps_arguments(function, arguments):
                arguments = list(map(self._lasting, arguments))
                self.checkpoint = self.checkpoint or self.state()
            opened = (
                arguments if table.keeps_constants(function) else list(map(self.opened, arguments))
            )
            if made := table.lower(self, rows, function, opened, keywords):
                return made
            if made := self._by_cases(rows, function, opened, keywords):
                return made
            if table.fails_on_none(function, opened):
                self.leave()
        if isinstance(function, type):
            if (initialiser := getattr(function, "__init__", None)) in marks.IN_PYTHON:
                maker = "__init__" in vars(function) and marks.MAKERS.get(initialiser)
                made = (
                    self._inline(maker, [*map(_as_tuple, arguments)], keywords) if maker else None
                )
                return made or self._service(function, arguments, keywords, function)
            return records.construct(self, function, arguments, keywords)
        if not isinstance(function, FunctionType):
            return None
        if marks.is_a_service(function):
            return self._service(function, arguments, keywords, hints_of(function).get("return"))
        if marks.is_compiled(function) and function.__compiled__.system.is_recursive:  # type: ignore[attr-defined]
            return self.recurse(function, arguments, keywords)
        return self._inline(function, arguments, keywords)

    def _by_cases(
        self, rows: Any, function: Any, arguments: list[Value], keywords: tuple[str, ...]
    ) -> Value | None:
        """Take the members of a union one by one, if that gives some of them a fast form."""
        index = next((n for n, each in enumerate(arguments) if isinstance(each.type, Union)), None)
        if index is None or not table.may_match(rows, arguments[: len(arguments) - len(keywords)]):
            return None

        def one(member: Value) -> Value:
            given = [*arguments[:index], member, *arguments[index + 1 :]]
            if made := self._fast(function, given, keywords):
                return made
            if member.type == NONE:
                self.leave()  # Nearly always an error, or ruled out by a test.
            return general.call(self, known(function), given, keywords)

        return self.cases(arguments[index], one)

    def service(self, function: Any, *arguments: Value, hint: Any = None, **named: Value) -> Value:
        return self._service(function, [*arguments, *named.values()], tuple(named), hint)

    def _service(
        self, function: Any, arguments: list[Value], keywords: tuple[str, ...], hint: Any
    ) -> Value:
        self.note_python(f"{function.__qualname__} is worked out in Python", is_excused=True)
        before = self.inputs
        result = self.call_python(known(function), arguments, keywords)
        if before is Inputs.FRESH:
            self.inputs = Inputs.UNSURE
        if hint is type(None) and marks.is_the_engines(function):
            return known(None)
        result = self.conclude(result, Guess((), hint))
        is_instance = isinstance(result.type, Object) and isinstance(function, type)
        if is_instance and result.type.python_class:
            self.inputs = Inputs.UNSURE
            return self.adopt(result)
        return result

    def refuse(self, cause: str) -> None:
        if self.caller.is_trial and self.calls[-1].scope.dialect is not Dialect.PYTHON:
            *callers, place = (call.place for call in self.calls)
            error = refusal(place, cause)
            trail = "".join(
                f"\ncalled from {each.file}, line {each.line}" for each in callers[::-1]
            )
            raise type(error)(f"{error}{trail}")

    # Inlining

    def inline(
        self, function: Any, arguments: list[Value], interceptor: Any = None
    ) -> Value | None:
        is_function = isinstance(function, FunctionType)
        return self._inline(function, arguments, (), interceptor) if is_function else None

    def _inline(
        self,
        function: Any,
        arguments: list[Value],
        keywords: tuple[str, ...],
        interceptor: Any = None,
    ) -> Value | None:
        dialect: Dialect | None = Dialect.PYTHON
        if marks.is_compiled(function):
            function, dialect = function.__wrapped__, self._dialect_for(arguments)
            if self.caller.is_trial:
                refuse_outer_assignment(function)
        elif not marks.is_worth_inlining(function, self.calls[0].function):
            return None
        number = self.key("call", function.__code__)
        is_recursive = any(
            call.function is function for call in self.calls
        ) and not marks.is_the_compilers(function)
        if dialect is None or is_recursive or self.steps_taken > _MOST_STEPS:
            return None
        if self.facts.holds("called", number) or isinstance(
            flat := flat_of(function, dialect), str
        ):
            return None
        variables = self.bind(function, flat.tree, arguments, keywords)
        if variables is None:
            return None
        self.rely_on(function, "Code", function.__code__)
        is_optional = dialect is Dialect.PYTHON and not marks.is_the_compilers(function)
        scope = Scope(flat, function, dialect)
        return self.enter(Call(number, scope, variables, None, interceptor, is_optional))

    def _dialect_for(self, arguments: list[Value]) -> Dialect | None:
        """As the decorator decides, or None if the types do not tell."""
        if (own := self.calls[-1].scope.dialect) is not Dialect.PYTHON:
            return own
        classes = [kind.python_class for each in arguments for kind in types.members_of(each.type)]
        if any(hasattr(kind, "__schema__") for kind in classes) or any(
            isinstance(each.type, types.World) for each in arguments
        ):
            return Dialect.SYSTEM
        if None in classes or any(
            isinstance(each.type, Union) for each in arguments if np.ndarray in classes
        ):
            return None
        if any(issubclass(kind, SymbolColumn) for kind in classes):
            return None
        return (
            Dialect.ARRAYS
            if any(issubclass(kind, np.ndarray) for kind in classes)
            else Dialect.SYSTEM
        )

    def rely_on(self, function: FunctionType, part: str, value: Any) -> None:
        """Have the code made again if a function's code or defaults are replaced."""
        if not marks.is_the_engines(function):
            self.input(
                self.root(function),
                "function",
                part,
                UNBOUND if value is None else value,
                is_constant=True,
            )

    def _inline_closure(
        self, closure: Closure, arguments: list[Value], keywords: tuple[str, ...]
    ) -> Value | None:
        step = closure.step
        owner = next(call for call in self.calls if call.number == closure.owner)
        variables = self.bind(step.definition, step.flat.tree, arguments, keywords)
        if variables is None or any(call.definition == closure for call in self.calls):
            return None
        scope = Scope(step.flat, owner.function, owner.scope.dialect, step.flat.tree.name)
        return self.enter(Call(self.key("call", step), scope, variables, closure))

    def bind(
        self,
        function: Any,
        tree: ast.FunctionDef,
        arguments: list[Value],
        keywords: tuple[str, ...],
    ) -> dict[str, Value] | None:
        """The parameters' values, or None if only Python can take this call, or refuse it."""
        form, count = tree.args, len(arguments) - len(keywords)
        positional = [each.arg for each in (*form.posonlyargs, *form.args)]
        named = [each.arg for each in (*form.args, *form.kwonlyargs)]
        variables = dict(zip(positional, arguments[:count], strict=False))
        if form.kwarg or (count > len(positional) and not form.vararg):
            return None
        if form.vararg:
            variables[form.vararg.arg] = types.struct(tuple, *arguments[len(positional) : count])
        for name, value in zip(keywords, arguments[count:], strict=True):
            if name in variables or name not in named:
                return None
            variables[name] = value
        for name in scopes.parameters(tree):
            if name not in variables:
                if not (default := self._default(function, positional, name)):
                    return None
                variables[name] = default
        return {name: self._lasting(value) for name, value in variables.items()}

    def _default(self, function: Any, positional: list[str], name: str) -> Value | None:
        if isinstance(function, FunctionType):
            last, named = function.__defaults__ or (), function.__kwdefaults__ or {}
            if name in positional:
                self.rely_on(function, "Defaults", function.__defaults__)
            else:
                self.rely_on(function, "KwDefaults", function.__kwdefaults__)
        else:
            form = function.args
            last = tuple(each.value for each in form.defaults)
            named = {
                k.arg: v.value for k, v in zip(form.kwonlyargs, form.kw_defaults, strict=True) if v
            }
        defaults = dict(zip(positional[::-1], last[::-1], strict=False)) | named
        return known(defaults[name]) if name in defaults else None

    def _lasting(self, value: Value) -> Value:
        """A list display that was made for one call becomes a list like any other."""
        if isinstance(value.type, types.Struct) and value.type.python_class is list:
            self.checkpoint = self.checkpoint or self.state()
            made = lists.new_list(self, types.items_of(value))
            return made or Value(Object(list), (self.box(value),))
        return value


def refuse_outer_assignment(function: FunctionType) -> None:
    source, code = read(function), function.__code__
    if node := source.tree and outer_assignment(source.tree):
        cause = (
            "it cannot assign to an outer variable, which would not be saved or rewound; "
            "keep the value in a resource"
        )
        raise refusal(Place(code.co_filename, node.lineno, code.co_name), cause, source.lines)


def _as_tuple(value: Value) -> Value:
    """A maker only reads a list display, so its items can stay constants."""
    is_display = isinstance(value.type, types.Struct) and value.type.python_class is list
    return types.struct(tuple, *types.items_of(value)) if is_display else value
