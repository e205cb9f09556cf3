"""Random numbers. Each is from NumPy's own C function, so a stream moves on as in Python."""

from typing import Any

import numpy as np

from ecs_game.core.compiler import semantics, types
from ecs_game.core.compiler.builder import support
from ecs_game.core.compiler.builder.builder import Builder
from ecs_game.core.compiler.builder.emitter import FALSE, operand
from ecs_game.core.compiler.builtins import comparing, lists, numbers, scalars, sequences, symbols
from ecs_game.core.compiler.builtins.scalars import is_index, is_number
from ecs_game.core.compiler.builtins.table import constant, form, lower, rows_of
from ecs_game.core.compiler.ir import Callee, Literal, Operand
from ecs_game.core.compiler.types import FLOAT, INT, NONE, Numpy, Symbol, Type, Value, known
from ecs_game.core.running.randomness import Generator as Unfused

Generator = np.random.Generator
_STREAMS = "streams"
_FEW = 8
_BINOMIAL_WORDS = 32
"""Room for what NumPy keeps between two binomial draws. It is only a cache."""


def STREAM(kind: Type) -> bool:
    return types.is_virtual(kind, types.Stream)


def _draw(b: Builder, name: str, result: str, stream: Value, *arguments: Any) -> Operand:
    b.effect()
    has_address = any(operand(each).type == "ptr" for each in arguments)
    touched = "everything" if has_address else _STREAMS
    return b.call(
        Callee(f"numpy.random_{name}", result, touched, touched), stream.parts[1], *arguments
    )


def _reals(b: Builder, *values: Value) -> list[Operand] | None:
    if not all(is_number(each.type) for each in values):
        return None
    return [numbers.real(b, scalars.plain(b, each)) for each in values]


def _is_positive_or_zero(b: Builder, number: Operand) -> Operand:
    """False for -0.0 and nan too."""
    return b.compare("ult", b.op("bitcast", "i64", number), 0x7FF0000000000000)


@form(Generator.random, Generator.standard_normal, Generator.standard_exponential, takes=(STREAM,))
def standard(b: Builder, function: Any, stream: Value) -> Value:
    name = "standard_uniform" if function is Generator.random else function.__name__
    return Value(FLOAT, (_draw(b, name, "double", stream),))


def _scaled(
    b: Builder, function: Any, stream: Value, name: str, offset: Operand, scale: Operand
) -> Value:
    b.guard(_is_positive_or_zero(b, scale))
    if function in (Generator.uniform, Generator.normal):
        return Value(FLOAT, (_draw(b, name, "double", stream, offset, scale),))
    drawn = _draw(b, f"standard_{name}", "double", stream)
    return Value(FLOAT, (b.binary("fadd", offset, b.binary("fmul", scale, drawn)),))


@form(Generator.uniform, Unfused.uniform, takes=(STREAM,))
def uniform(
    b: Builder, function: Any, stream: Value, low: Value = known(0.0), high: Value = known(1.0)
) -> Value | None:
    ends = _reals(b, low, high)
    return ends and _scaled(
        b, function, stream, "uniform", ends[0], b.binary("fsub", ends[1], ends[0])
    )  # type: ignore[return-value]


@form(Generator.normal, Unfused.normal, takes=(STREAM,))
def normal(
    b: Builder, function: Any, stream: Value, loc: Value = known(0.0), scale: Value = known(1.0)
) -> Value | None:
    given = _reals(b, loc, scale)
    return given and _scaled(b, function, stream, "normal", *given)  # type: ignore[return-value]


@form(Generator.exponential, takes=(STREAM,))
def exponential(
    b: Builder, function: Any, stream: Value, scale: Value = known(1.0)
) -> Value | None:
    if not (given := _reals(b, scale)):
        return None
    b.guard(_is_positive_or_zero(b, *given))
    return Value(FLOAT, (_draw(b, "exponential", "double", stream, *given),))


@form(Generator.poisson, takes=(STREAM,))
def poisson(b: Builder, function: Any, stream: Value, lam: Value = known(1.0)) -> Value | None:
    if not (given := _reals(b, lam)):
        return None
    b.guard(b.all_of(_is_positive_or_zero(b, *given), b.compare("olt", given[0], 1e18)))
    return Value(INT, (_draw(b, "poisson", "i64", stream, *given),))


@form(Generator.binomial, takes=(STREAM,))
def binomial(b: Builder, function: Any, stream: Value, n: Value, p: Value) -> Value | None:
    if not (is_index(n.type) and (given := _reals(b, p))):
        return None
    trials, cache = scalars.index_of(b, n), b.stack(_BINOMIAL_WORDS)
    b.guard(
        b.all_of(
            b.compare("sge", trials, 0),
            _is_positive_or_zero(b, *given),
            b.compare("ole", given[0], 1.0),
        )
    )
    b.call(support.FILL, cache, Literal("i8", 0), 8 * _BINOMIAL_WORDS, FALSE)
    return Value(INT, (_draw(b, "binomial", "i64", stream, *given, trials, cache),))


def _up_to(b: Builder, stream: Value, least: Any, most: Any) -> Operand:
    return _draw(
        b, "bounded_uint64", "i64", stream, least, b.sub(operand(most), least), 0, Literal("i8", 0)
    )


@form(Generator.integers, takes=(STREAM,))
def integers(
    b: Builder,
    function: Any,
    stream: Value,
    low: Value,
    high: Value = Value(NONE),
    *,
    endpoint: Value = known(False),
) -> Value | None:
    ends, is_closed = (known(0), low) if high.type == NONE else (low, high), constant(endpoint)
    if type(is_closed) is not bool or not all(is_index(each.type) for each in ends):
        return None
    least, end = (scalars.index_of(b, each) for each in ends)
    b.guard(b.compare("sle" if is_closed else "slt", least, end))
    return Value(Numpy(np.int64), (_up_to(b, stream, least, b.sub(end, int(not is_closed))),))


_ARGUMENTS_BEFORE_SIZE: dict[Any, int] = {
    Generator.random: 0,
    Generator.standard_normal: 0,
    **dict.fromkeys([Generator.integers, Generator.uniform, Generator.normal], 2),
    **dict.fromkeys([Unfused.uniform, Unfused.normal], 2),
}


@form(*_ARGUMENTS_BEFORE_SIZE, takes=(STREAM,))
def several(
    b: Builder, function: Any, stream: Value, *given: Value, size: Value | None = None
) -> Value | None:
    """`dx, dy = rng.normal(0, 1, 2)`. It is an array, but nothing can tell."""
    if size is None and len(given) == _ARGUMENTS_BEFORE_SIZE[function] + 1:
        size, given = given[-1], given[:-1]
    count = constant(size)
    if (
        type(count) is not int
        or not 0 < count <= _FEW
        or len(given) > _ARGUMENTS_BEFORE_SIZE[function]
    ):
        return None
    if b.consumer() not in (semantics.unpack, semantics.spread):
        return None
    if (scales := _reals(b, *given)) is None:
        return None
    for each in scales if function is not Generator.integers else ():
        b.guard(b.compare("olt", b.intrinsic("fabs", each), 1e300))  # An array's overflow warns.
    drawn, checkpoint = [], b.checkpoint
    for _ in range(count):
        b.checkpoint = checkpoint  # After the first, the guards have all held already.
        if not (made := lower(b, rows_of(function), function, [stream, *given], ())):
            return None
        drawn.append(Value(Numpy(np.float64), made.parts) if made.type == FLOAT else made)
    return types.struct(tuple, *drawn)


@form(Generator.shuffle, takes=(STREAM, lists.LIST))
def shuffle(b: Builder, function: Any, stream: Value, items: Value, /) -> Value:
    def turn(place: Operand) -> list[Operand]:
        lists.swap(b, items, place, _draw(b, "interval", "i64", stream, place))
        return [b.sub(place, 1)]

    if b.facts.held(items.type.site, "item"):
        b.charge(size := b.length(items.only))
        b.repeat([b.sub(size, 1)], lambda place: b.compare("sgt", place, 0), turn)
    return known(None)


@form(Generator.choice, takes=(STREAM, lambda kind: types.variable_type(kind) == INT))
def choose_below(b: Builder, function: Any, stream: Value, end: Value, /) -> Value:
    b.guard(b.compare("sgt", count := numbers.whole(b, end), 0))
    return Value(INT, (_up_to(b, stream, 0, b.sub(count, 1)),))


@form(Generator.choice, takes=(STREAM, sequences.is_sequence))
def choose(
    b: Builder, function: Any, stream: Value, items: Value, /, *, p: Value = Value(NONE)
) -> Value | None:
    """NumPy makes an array of them first, so what it gives is one of its own numbers."""
    b.guard(b.compare("sgt", size := sequences.length(b, items), 0))
    key = b.key()
    if b.facts.holds("mixed", key):
        return None
    if isinstance(items.type, types.Object):
        b.count(size, lambda index: sequences.item_at(b, items, index))  # All must be of one type.
    checkpoint = b.checkpoint
    if p.type == NONE:
        index = _up_to(b, stream, 0, b.sub(size, 1))
    elif (weighted := _weighted(b, stream, p, size)) is None:
        return None
    else:
        index = weighted
    b.checkpoint = checkpoint  # The guards that follow have all held already.
    item = b.held(sequences.item_at(b, items, index))
    b.effect()
    if isinstance(items.type, types.Array) or (made := _as_numpys(b, item)) is None:
        if not isinstance(items.type, types.Array):
            b.facts.add("mixed", key)
        return item
    return made


def _weighted(b: Builder, stream: Value, chances: Value, size: Operand) -> Operand | None:
    """The first index whose running total, as a share of the whole, is above a uniform draw."""
    if not sequences.is_sequence(chances.type) or b.facts.holds("odd chances", b.key()):
        return None

    def added(index: Operand, total: Operand) -> list[Operand]:
        chance = sequences.item_at(b, chances, index)
        if not (numbers.REAL(chance.type) or scalars.DOUBLE(chance.type)):
            b.facts.add("odd chances", b.key())
            return [total]
        b.guard(b.compare("oge", share := numbers.real(b, scalars.plain(b, chance)), 0.0))
        return [b.binary("fadd", total, share)]

    def counted(index: Operand, total: Operand, below: Operand) -> list[Operand]:
        (total,) = added(index, total)
        is_below = b.compare("ole", b.binary("fdiv", total, whole), drawn)
        return [total, b.add(below, b.op("zext", "i64", is_below))]

    b.guard(b.compare("eq", sequences.length(b, chances), size))
    b.charge(size)
    (whole,), checkpoint = b.count(size, added, 0.0), b.checkpoint
    b.guard(b.compare("olt", b.intrinsic("fabs", b.binary("fsub", whole, 1.0)), 1e-9))
    drawn = _draw(b, "standard_uniform", "double", stream)
    b.checkpoint = checkpoint  # The guards that follow have all held already.
    return b.count(size, counted, 0.0, 0)[1]


def _as_numpys(b: Builder, item: Value) -> Value | None:
    kind = item.type
    if isinstance(kind, types.Scalar | Numpy):
        return Value(Numpy(np.dtype(kind.python_class).type), item.parts)
    if kind == types.TEXT:
        return b.table(_as_numpy_text, item, Symbol(np.str_))
    if symbols.is_member(kind) and not issubclass(kind.python_class, int | float | str):
        return item
    is_row = comparing.is_tuple(kind) and set(kind.items) in ({INT}, {FLOAT})
    # It is an array, but nothing can tell.
    if is_row and b.consumer() in (semantics.unpack, semantics.spread):
        return types.struct(tuple, *filter(None, [_as_numpys(b, e) for e in types.items_of(item)]))
    return None


def _as_numpy_text(text: str) -> Any:
    return np.array([text])[0]
