"""Calls: of built-in functions, of classes, of the world's methods and of other functions."""

import ast
import dataclasses
import functools
import inspect
import operator
import sys
import typing
from collections.abc import Callable
from enum import Enum
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from ecs_game.core.compiler import marks
from ecs_game.core.compiler.checking import is_print
from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    STREAM,
    WORLD,
    Array,
    Draft,
    Instance,
    Known,
    List,
    Maybe,
    Method,
    Record,
    Symbol,
    Tuple,
    Value,
    common,
    items_of,
    known,
    tuple_of,
    widened,
)
from ecs_game.core.compiler.lowering import (
    arithmetic,
    instances,
    iterating,
    mathematics,
    members,
    operators,
    records,
    sequences,
    symbols,
    world,
)
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.expressions import Expressions
from ecs_game.core.compiler.program import BINDING
from ecs_game.core.running import proposing
from ecs_game.core.running.interceptors import Interceptor, require_proposal
from ecs_game.core.schema.component import schema_of

_LOOPS: dict[object, Callable[..., Value]] = {
    range: iterating.ranged,
    enumerate: iterating.enumerated,
    zip: iterating.zipped,
    reversed: iterating.backwards,
}
_CLASSES: dict[object, type] = {BOOL: bool, INT: int, FLOAT: float, STREAM: np.random.Generator}


def _bound(name: str, lower: Callable[..., Value], *given: Any, **named: Any) -> Value:
    """Call a function that lowers a call, unless the arguments do not fit it."""
    try:
        inspect.signature(lower).bind(*given, **named)
    except TypeError as error:
        raise UnsupportedError(
            f"{name}() cannot be compiled with these arguments: {error}"
        ) from None
    return lower(*given, **named)


class Calls(Expressions):
    def Call(self, node: ast.Call) -> Value:
        if is_print(node):
            printing, values = self.in_python(node, "eval")
            return self.b.ask(printing, *values, worldly=True)
        callee = self.value(node.func)
        function = callee.kind.value if isinstance(callee.kind, Known) else None
        if function is typing.cast:
            return self.value(node.args[1])
        if function in (any, all, sum, list, sorted) or (
            function in (min, max) and [type(each) is ast.Starred for each in node.args] == [False]
        ):
            # Their first argument may be a comprehension, which is a loop and not a value.
            named = {str(each.arg): self.value(each.value) for each in node.keywords}
            given = [*node.args[:1], *map(self.value, node.args[1:])]
            name = function.__name__
            return self.narrow(node, _bound(name, getattr(self, f"_{name}"), *given, **named))
        arguments = [value for each in node.args for value in self._spread(each)]
        named = {str(each.arg): self.value(each.value) for each in node.keywords}
        if isinstance(callee.kind, Method):
            result = self._method(
                Value(callee.kind.owner, callee.parts), callee.kind.name, arguments, named
            )
            return self.narrow(node, result) if callee.kind.owner == STREAM else result
        if special := members.special(callee, "__call__"):
            return self.inline(special, [callee, *arguments], named)
        if isinstance(callee.kind, Instance) and callee.kind.of is np.ufunc:
            raise UnsupportedError(
                "NumPy's functions are not supported; use math or ecs_game.maths"
            )
        if not isinstance(callee.kind, Known):
            raise UnsupportedError(f"{callee.kind} cannot be called")
        result = self._function(function, arguments, named)
        return (
            self.narrow(node, result)
            if result.kind != FLOAT and mathematics.is_mathematical(function)
            else result
        )

    def _spread(self, node: ast.expr) -> list[Value]:
        """The values of one argument, which may be `*cell`."""
        if not isinstance(node, ast.Starred):
            return [self.value(node)]
        value = self.value(node.value)
        if isinstance(value.kind, Symbol):
            value = symbols.spelt_out(self.b, value)
        value = self.b.present(value, iter, value)
        if not sequences.is_tuple(value):
            raise UnsupportedError(f"* takes a tuple, not {value.kind}; name each value")
        return items_of(value)

    def _function(self, function: Any, given: list[Value], named: dict[str, Value]) -> Value:
        b, name = self.b, getattr(function, "__name__", repr(function))
        if isinstance(function, MethodType) and isinstance(function.__self__, type):
            return self.inline(function.__func__, [known(function.__self__), *given], named)
        if isinstance(function, FunctionType):
            is_method = "." in function.__qualname__.rpartition("<locals>.")[2]
            if not is_method and not marks.is_marked(function):
                raise UnsupportedError(f"{name} is a plain function; {_mend_for(function)}")
            return self.inline(function, given, named)
        if mathematics.is_mathematical(function):
            if not named and all(isinstance(each.kind, Known) for each in given):
                return arithmetic.folded(b, function, *given)
            return mathematics.call(b, function, given, named)
        if function in _LOOPS:
            iterables = [Value(self.walk(each)) if each.kind == WORLD else each for each in given]
            return _bound(name, _LOOPS[function], b, *iterables, **named)
        if function in (len, bool, isinstance, divmod, min, max, pow):
            return _bound(name, getattr(self, f"_{name}_of"), *given, **named)
        if isinstance(function, type):
            return self._construct(function, given, named)
        raise UnsupportedError(f"{name} is not supported; {_mend_for(function)}")

    def _construct(self, kind: Any, given: list[Value], named: dict[str, Value]) -> Value:
        b = self.b
        if schema := schema_of(kind):
            return records.construct(b, schema, given, named)
        if kind.__init__ in marks.IN_PYTHON:
            return instances.call_in_python(b, kind, given, named)
        if issubclass(kind, Enum) and len(given) == 1:
            return members.looked_up(b, kind, *given, result=Symbol(frozenset([kind])))
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            fields = _bound(kind.__name__, kind, *given, **named)
            return tuple_of(
                [each if isinstance(each, Value) else known(each) for each in fields], kind
            )
        if dataclasses.is_dataclass(kind):
            records.columns_of(kind, "@component, or @event for an event")  # type: ignore[arg-type]
        raise UnsupportedError(f"a {kind.__name__} cannot be made here; {_mend_for(kind)}")

    def _method(
        self, owner: Value, name: str, given: list[Value], named: dict[str, Value]
    ) -> Value:
        b, kind, defined = self.b, owner.kind, members.member(owner, name)
        if isinstance(defined, FunctionType):
            return self.inline(defined, [owner, *given], named)
        if isinstance(defined, staticmethod | classmethod):
            return self._function(getattr(members.class_of(owner), name), given, named)
        if kind == WORLD:
            if name == "propose":
                return _bound(name, self._propose, *given, **named)
            return _bound(name, world.METHODS[name], b, *given, **named)
        if kind == STREAM:
            return _bound(name, mathematics.DRAWS[name], b, owner, *given, **named)
        if kind == INT:
            return _bound(name, arithmetic.bit_length, b, owner, *given, **named)
        if isinstance(kind, List):
            if name == "extend":
                return _bound(name, self._extend, owner, *given, **named)
            return _bound(name, sequences.LIST_METHODS[name], b, owner, *given, **named)
        if isinstance(kind, Known):
            return _bound(name, self._get, owner, *given, **named)
        return symbols.method(b, owner, name, given)

    # Built-in functions of values

    def _len_of(self, value: Value, /) -> Value:
        if function := members.special(value, "__len__"):
            return self.inline(function, [value], {})
        return world.count(self.b) if value.kind == WORLD else sequences.length(self.b, value)

    def _bool_of(self, value: Value, /) -> Value:
        return operators.boolean(operators.truth(self.b, value))

    def _divmod_of(self, left: Value, right: Value, /) -> Value:
        b = self.b
        b.require(operators.truth(b, right), divmod, left, right)
        return tuple_of(
            [arithmetic.binary(b, f, left, right) for f in (operator.floordiv, operator.mod)]
        )

    def _pow_of(self, base: Value, exp: Value) -> Value:
        return arithmetic.binary(self.b, operator.pow, base, exp)

    def _min_of(self, first: Value, /, *others: Value) -> Value:
        return functools.reduce(functools.partial(operators.extreme, self.b, min), others, first)

    def _max_of(self, first: Value, /, *others: Value) -> Value:
        return functools.reduce(functools.partial(operators.extreme, self.b, max), others, first)

    def _isinstance_of(self, value: Value, classes: Value, /) -> Value:
        b, kind = self.b, value.kind
        if not isinstance(classes.kind, Known):
            raise UnsupportedError("isinstance takes a fixed class")
        if isinstance(kind, Known):
            return arithmetic.folded(b, isinstance, value, classes)
        if isinstance(kind, Symbol):
            return b.remembered(isinstance, value, classes, result=BOOL)
        if isinstance(kind, Maybe):
            inner = Value(kind.inner, value.parts[1:])
            return b.pick(
                value.only, *[self._isinstance_of(v, classes) for v in (inner, Value(NONE))]
            )
        if kind == NUMBER:
            return b.pick(value.only, *[self._isinstance_of(known(n), classes) for n in (0, 0.0)])
        plain = {Array: np.ndarray, List: list, Tuple: tuple}.get(type(kind), object)
        own = members.class_of(value) or _CLASSES.get(kind, plain)
        return known(issubclass(own, classes.kind.value))

    def _get(self, table: Value, key: Value, default: Value = Value(NONE), /) -> Value:
        found = operators.truth(
            self.b, members.looked_up(self.b, operator.contains, table, key, result=BOOL)
        )
        return self.b.choose(
            found, lambda: members.item(self.b, table, key, self.inline), lambda: default
        )

    def _extend(self, target: Value, items: Value, /) -> Value:
        self.each(self.listed(items), lambda item: sequences.append(self.b, target, item))
        return Value(NONE)

    # Built-in functions of iterables

    def _any(self, source: ast.expr, /) -> Value:
        return self.found(source, lambda item: operators.truth(self.b, item))

    def _all(self, source: ast.expr, /) -> Value:
        b = self.b
        failed = self.found(source, lambda item: b.negate(operators.truth(b, item)))
        return operators.boolean(b.negate(operators.truth(b, failed)))

    def _list(self, source: ast.expr | None = None, /) -> Value:
        return self.listed(source) if source else sequences.new_list(self.b)

    def _sorted(self, source: ast.expr, /, *, reverse: Value = known(False)) -> Value:
        sequences.sort(self.b, made := self.listed(source), reverse=reverse)
        return made

    def _sum(self, source: ast.expr, /, start: Value = known(0)) -> Value:
        if sys.version_info >= (3, 12):
            # From then on, Python sums floats with more care than one after another.
            items = self.listed(source)
            if widened(common(items.kind.item or INT, start.kind)) != INT:
                return self.b.ask(sum, items, start, result=NUMBER)
            return self._fold(
                items, start, functools.partial(arithmetic.binary, self.b, operator.add)
            )
        return self._fold(source, start, functools.partial(arithmetic.binary, self.b, operator.add))

    def _min(self, source: ast.expr, /, *, default: Value | None = None) -> Value:
        return self._extreme(min, source, default)

    def _max(self, source: ast.expr, /, *, default: Value | None = None) -> Value:
        return self._extreme(max, source, default)

    def _extreme(self, function: Any, source: ast.expr, default: Value | None) -> Value:
        b = self.b

        def better(best: Value, item: Value) -> Value:
            if isinstance(item.kind, Symbol | Maybe):
                raise UnsupportedError(
                    f"{function.__name__} takes numbers or tuples, not {item.kind}"
                )
            if best.kind == NONE:
                return item
            held = Value(best.kind.inner, best.parts[1:])
            return b.choose(
                best.only, lambda: operators.extreme(b, function, held, item), lambda: item
            )

        best = self._fold(source, Value(NONE), better)
        if default is None:
            return b.present(best, function, known(()))
        is_empty = operators.equal(b, operator.is_, best, Value(NONE))
        return b.choose(is_empty, lambda: default, lambda: b.present(best, function, known(())))

    def _fold(
        self, source: ast.expr | Value, start: Value, step: Callable[[Value, Value], Value]
    ) -> Value:
        variables, name = self.variables, self.temporary("the result")
        variables[name] = start
        self.each(
            source, lambda item: variables.__setitem__(name, step(variables[name], item)), name
        )
        return self.take(name)

    # Proposals

    def _propose(self, event: Value) -> Value:
        b, kind = self.b, event.kind
        if isinstance(kind, Instance):
            records.columns_of(kind.of)
        if not isinstance(kind, Draft | Record):
            raise UnsupportedError(f"propose takes a new instance of a @component, not {kind}")
        try:
            require_proposal(proposal := kind.schema.kind)
        except TypeError as error:
            raise UnsupportedError(str(error)) from None
        chain = b.caller.setup.interceptors_of(proposal)
        instances.fix(b, (("call", (_interceptors, proposal)),), chain)
        for interceptor in chain:
            is_refused = operators.truth(b, records.get(b, event, "refusal"))
            b.choose(
                is_refused,
                lambda: Value(NONE),
                functools.partial(self._intercept, interceptor, event),
            )
        return event

    def _intercept(self, interceptor: Interceptor, event: Value) -> Value:
        b, site, stream = self.b, self.b.site, self.b.stream
        if not marks.is_compiled(interceptor.function):
            b.program.changes_entities = True
            given = Value(BINDING), known(interceptor.stream), event
            result = Record(event.kind.schema)
            records.copy_into(
                b, event, b.ask(_intercept_in_python, *given, result=result, worldly=True)
            )
            return Value(NONE)
        b.site, b.stream = (*site, interceptor.stream), interceptor.stream
        try:
            intercept(b, self.inline, interceptor.function, event)
        finally:
            b.site, b.stream = site, stream
        return Value(NONE)


def intercept(b: Builder, inline: members.Inline, function: Any, event: Value) -> None:
    """Lower a compiled interceptor, and the check of what it has done."""
    result = inline(function, [Value(WORLD), event], {})
    if result != event and isinstance(widened(result.kind), Symbol | Draft):
        raise UnsupportedError(
            f"what the interceptor {function.__name__} returns would be ignored; "
            f"change the {event.kind.schema.kind.__name__} it was given, or set its refusal"
        )
    records.copy_into(b, event, records.checked(b, event, "@component"))


def _interceptors(caller: Any, kind: type) -> Any:
    return caller.setup.interceptors_of(kind)


def _intercept_in_python(binding: Any, stream: str, event: Any) -> Any:
    caller = binding.caller
    for interceptor in caller.setup.interceptors_of(type(event)):
        if interceptor.stream == stream:
            proposing.put_to(interceptor, event, caller.world, caller.ticker)
    return event


def _mend_for(function: Any) -> str:
    package = (getattr(function, "__module__", None) or type(function).__module__).partition(".")[0]
    if package == "random" or type(getattr(function, "__self__", None)).__module__ == "random":
        return "draw from world.rng, so that a run repeats"
    if package == "numpy":
        return "use math, and loop over an array's items"
    if getattr(function, "__name__", "") == "breakpointhook" or function is breakpoint:
        return "to debug, set ECS_GAME_COMPILE=never"
    if isinstance(function, FunctionType) and package not in (*sys.stdlib_module_names, "ecs_game"):
        return "decorate it with @compiled"
    return "use it in a system without @compiled"
