"""Annotations as people write them, turned into the types that they mean."""

import functools
import operator
import sys
import types
import typing
from collections.abc import Mapping
from typing import Annotated, Any, Final

import numpy as np

_SCALARS = {np.floating: float, np.integer: int, np.bool_: bool, np.str_: str}


def field_hints(kind: Any) -> dict[str, Any]:
    """The type of each name in a dataclass. A name that only type checkers know counts as Any."""
    return {name: _lenient_hint(kind, name) for name in kind.__dataclass_fields__}


def _lenient_hint(kind: type, name: str) -> Any:
    unknown: dict[str, Any] = {}
    while True:
        try:
            return hint_of(kind, name, unknown)
        except NameError as error:
            if not error.name or error.name in unknown:
                return Any
            unknown[error.name] = Any
        except (AttributeError, SyntaxError, TypeError):
            return Any  # Such as an attribute of an unknown name, or a remark.


def hint_of(kind: Any, name: str, scope: Mapping[str, Any]) -> Any:
    """One field's type, read where it was written. `scope` has the names around the class."""
    fields = kind.__dataclass_fields__
    *_, home = (b for b in kind.__mro__ if _own_field(b, name) is fields[name])
    if (schema := vars(home).get("__schema__")) and name in schema.hints:
        return schema.hints[name]
    inner = {key: value for key, value in vars(home).items() if key not in fields}
    module = getattr(sys.modules.get(home.__module__), "__dict__", {})
    holder = type("Holder", (), {"__annotations__": {name: fields[name].type}})
    names = {home.__name__: home} | module | dict(scope) | inner
    return _rewritten(typing.get_type_hints(holder, {}, names, True)[name], _without_alias)


def _own_field(kind: type, name: str) -> object:
    return vars(kind).get("__dataclass_fields__", {}).get(name)


def without_numpy(hint: Any) -> Any:
    """With Python's types for NumPy's scalar ones: a column's numbers all have 64 bits."""

    def python_type(each: Any) -> Any:
        scalar = typing.get_origin(each) or each  # As in np.floating[Any].
        if not isinstance(scalar, type):
            return each
        return next((plain for base, plain in _SCALARS.items() if issubclass(scalar, base)), each)

    return _rewritten(hint, python_type)


def _without_alias(hint: Any) -> Any:
    while True:
        if isinstance(hint, typing.NewType):
            hint = hint.__supertype__
        elif typing.get_origin(hint) is Final:
            [hint] = typing.get_args(hint)
        elif type(hint).__name__ == "TypeAliasType":  # From a `type` statement.
            hint = hint.__value__
        else:
            return hint


def _rewritten(hint: Any, change: Any, within: tuple[Any, ...] = ()) -> Any:
    if any(hint is outer for outer in within):
        return Any  # An alias that refers to itself.
    within, hint = (*within, hint), change(hint)
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:
        return Annotated[_rewritten(arguments[0], change, within), *arguments[1:]]
    if origin is typing.Literal:
        return hint
    rewritten = tuple(_rewritten(argument, change, within) for argument in arguments)
    if all(map(operator.is_, rewritten, arguments)):
        return hint
    if origin in (typing.Union, types.UnionType):
        return functools.reduce(operator.or_, rewritten)
    return origin[rewritten]
