"""Truth, equality and order, for values of every kind."""

import operator
from typing import Any

from ecs_game.core.compiler.kinds import (
    BOOL,
    FLOAT,
    INT,
    NONE,
    NUMBER,
    NUMERIC,
    Array,
    Instance,
    Known,
    List,
    Maybe,
    Record,
    Symbol,
    Value,
    Walk,
    items_of,
    known,
    widened,
)
from ecs_game.core.compiler.lowering import arithmetic, symbols
from ecs_game.core.compiler.lowering.builder import Builder, UnsupportedError
from ecs_game.core.compiler.lowering.sequences import is_tuple, length


def truth(b: Builder, value: Value) -> str:
    kind = value.kind
    if isinstance(kind, Known):
        return "true" if kind.value else "false"
    if kind == BOOL:
        return value.only
    if kind == INT:
        return b.op(f"icmp ne i64 {value.only}, 0")
    if kind in (FLOAT, NUMBER):
        return b.op(f"fcmp une double {value.parts[-1]}, 0.0")
    if isinstance(kind, Symbol):
        return symbols.truth(b, value)
    if isinstance(kind, Maybe):
        inner = Value(kind.inner, value.parts[1:])
        return b.held(
            b.choose(value.only, lambda: boolean(truth(b, inner)), lambda: known(False))
        ).only
    if isinstance(kind, List) or is_tuple(value) or (isinstance(kind, Walk) and kind.count):
        return truth(b, length(b, value))
    owner = (
        kind.of if isinstance(kind, Instance) else getattr(getattr(kind, "schema", 0), "kind", 0)
    )
    if isinstance(kind, Array) or (
        owner and (hasattr(owner, "__len__") or hasattr(owner, "__bool__"))
    ):
        raise UnsupportedError(f"{kind} is neither true nor false here; test its len or a field")
    return "true"


def boolean(test: str) -> Value:
    return known(test == "true") if test in ("true", "false") else Value(BOOL, (test,))


def equal(b: Builder, function: Any, left: Value, right: Value) -> str:
    """`==` or `is`."""
    kinds = left.kind, right.kind
    if isinstance(left.kind, Known) and isinstance(right.kind, Known):
        return truth(b, known(function(left.kind.value, right.kind.value)))
    if isinstance(right.kind, Maybe) and not isinstance(left.kind, Maybe):
        left, right = right, left
    if isinstance(left.kind, Maybe):
        if right.kind == NONE:
            return b.negate(left.only)
        inner = Value(left.kind.inner, left.parts[1:])
        return b.held(
            b.choose(
                left.only,
                lambda: boolean(equal(b, function, inner, right)),
                lambda: boolean(equal(b, function, Value(NONE), right)),
            )
        ).only
    if all(isinstance(kind, Symbol | Known) for kind in kinds):
        return symbols.equal(b, function, left, right)
    if NONE in kinds:
        return "false"
    spelt = [symbols.spelt_out(b, s) if isinstance(s.kind, Symbol) else s for s in (left, right)]
    if spelt != [left, right]:
        return equal(b, function, *spelt)
    are_numbers = [widened(kind) in NUMERIC for kind in kinds]
    if all(are_numbers) and (function is operator.eq or {*map(widened, kinds)} == {BOOL}):
        return arithmetic.compare(b, operator.eq, left, right).only
    if any(are_numbers) and not all(are_numbers) and not any(isinstance(k, Array) for k in kinds):
        return "false"
    if function is operator.is_:
        if (
            type(left.kind) is type(right.kind)
            and not isinstance(left.kind, Record)
            and (schema := getattr(left.kind, "schema", None))
        ):
            same = f"icmp eq {left.kind.parts[0]} {left.only}, {right.only}"
            return b.op(same) if schema is right.kind.schema else "false"
        raise UnsupportedError(f"`is` cannot compare {left.kind} with {right.kind}; use ==")
    if is_tuple(left) and is_tuple(right):
        mine, theirs = items_of(left), items_of(right)
        if len(mine) != len(theirs):
            return "false"
        return b.all_of(
            "true", *[equal(b, function, *pair) for pair in zip(mine, theirs, strict=True)]
        )
    if any(isinstance(kind, Array) for kind in kinds):
        raise UnsupportedError("an array is compared one item at a time; write a loop")
    return b.ask(operator.eq, left, right, result=BOOL).only


def ordered(b: Builder, function: Any, left: Value, right: Value) -> str:
    """`<`, `<=`, `>` or `>=`."""
    if is_tuple(left) and is_tuple(right):
        return _in_order(b, function, items_of(left), items_of(right)).only
    if all(isinstance(side.kind, Symbol | Known) for side in (left, right)):
        if isinstance(left.kind, Known) and isinstance(right.kind, Known):
            return truth(b, arithmetic.folded(b, function, left, right))
        return b.remembered(function, left, right, result=BOOL).only
    return arithmetic.compare(b, function, left, right).only


def _in_order(b: Builder, function: Any, left: list[Value], right: list[Value]) -> Value:
    if not left or not right:
        return b.held(known(function(len(left), len(right))))
    return b.choose(
        equal(b, operator.eq, left[0], right[0]),
        lambda: _in_order(b, function, left[1:], right[1:]),
        lambda: Value(BOOL, (ordered(b, function, left[0], right[0]),)),
    )


def extreme(b: Builder, function: Any, best: Value, other: Value) -> Value:
    """`min` or `max` of two: the first of equals, as it was given."""
    better = ordered(b, operator.lt if function is min else operator.gt, other, best)
    return {"true": other, "false": best}.get(better) or b.pick(better, other, best)
