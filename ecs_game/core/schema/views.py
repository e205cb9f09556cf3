"""Views: objects that look like a component and read and write one row of its columns."""

import contextlib
import functools
import sys
from collections.abc import Sequence
from typing import Any

from ecs_game.core.errors import StaleViewError, warn
from ecs_game.core.schema.fields import NO_VALUE, Field, NumberField, OptionalIntField, SymbolField

STALE_ROW = sys.maxsize
"""Past the end of any column, so that a live view pays nothing for the staleness check."""


class Cells:
    """What a component's views share: `column_N` (a memoryview) and `symbols_N` for field N."""


# Source text, because a closure would cost a getattr on the hottest per-entity path.
_ACCESSORS = """
def read(self):
    try:
        return {read}
    except IndexError:
        raise stale() from None

def write(self, value):
    if {needs_check}:
        value = check(value)
    try:
        self._cells.column_{index}[self._row] = {stored}
    except IndexError:
        raise stale() from None
"""


def _accessors(index: int, field: Field) -> property:
    names: dict[str, Any] = {"check": field.check}
    read, stored, needs_check = f"self._cells.column_{index}[self._row]", "value", "True"
    if isinstance(field, SymbolField):
        read = f"self._cells.symbols_{index}.values[{read}]"
        stored = f"self._cells.symbols_{index}.intern(value)"
    elif isinstance(field, OptionalIntField):
        read = f"None if (value := {read}) == {NO_VALUE} else value"
        stored = f"{NO_VALUE} if value is None else value"
    if isinstance(field, NumberField):
        names.update(low=field.low, high=field.high)
        usual = field.python_type.__name__
        needs_check = f"type(value) is not {usual} or not low <= value <= high"

    def stale() -> StaleViewError:
        return StaleViewError(
            f"{field}: this {field.owner.__name__} is stale: it was removed, its entity was "
            "despawned, or the world was restored; get it from the world again"
        )

    names["stale"] = stale
    source = _ACCESSORS.format(index=index, read=read, stored=stored, needs_check=needs_check)
    exec(compile(source, f"<view of {field}>", "exec"), names)

    def refuse(self: object, value: object) -> None:
        kind = field.owner.__name__
        raise AttributeError(f"{field} cannot be assigned; use world.add(entity, {kind}(...))")

    return property(names["read"], refuse if field.fixed else names["write"])


def _rebuild(kind: type[Any], values: dict[str, object]) -> object:
    instance = object.__new__(kind)
    instance.__dict__.update(values)
    return instance


def make_view_class(kind: type, fields: Sequence[Field]) -> type[Any]:
    """A subclass of `kind` whose instances need `_cells` and `_row`."""

    def detach(self: object, protocol: int) -> tuple[object, ...]:
        return _rebuild, (kind, {field.name: getattr(self, field.name) for field in fields})

    def describe(self: object) -> str:
        try:
            return kind.__repr__(self)  # type: ignore[call-arg]
        except StaleViewError:
            return f"<stale {kind.__name__}>"

    members: dict[str, object] = {
        field.name: _accessors(index, field) for index, field in enumerate(fields)
    }
    members.update(
        # Equality, repr and dataclasses.replace all go by __class__.
        __class__=property(lambda self: kind),
        # A copy of a view is an ordinary value.
        __reduce_ex__=detach,
        __repr__=describe,
        __view_of__=(kind, tuple(field.name for field in fields)),
        __module__=kind.__module__,
    )
    return type(kind.__name__, (kind,), members)


def is_view_class(kind: type) -> bool:
    """Whether its instances are views, or the values that `as_it_is_now` took from one."""
    return hasattr(kind, "__view_of__")


def is_live_view_class(kind: type) -> bool:
    return "__view_of__" in vars(kind)


def values_in(view: Any) -> dict[str, Any]:
    return {name: getattr(view, name) for name in view.__view_of__[1]}


def as_it_is_now(view: Any) -> Any:
    """A copy of a view's values, for a holder who may still take it for the view."""
    kept = object.__new__(type(view))
    fix_values(kept, values_in(view), view)
    return kept


def fix_values(view: Any, values: dict[str, Any], live: object) -> None:
    """Make a view keep these values from now on. A write warns, and goes to `live` as well."""
    view_class: Any = type(view)
    vars(view).update(values, _cells=live)
    # The view's own `__class__` is a property.
    vars(object)["__class__"].__set__(view, _fixed_class(view_class))


@functools.lru_cache(maxsize=256)
def _fixed_class(view_class: Any) -> type:
    kind, names = view_class.__view_of__

    def write(self: Any, name: str, value: object) -> None:
        warn(
            f"this {kind.__name__} keeps the values that it had when it was sent in an event, or "
            f"replaced by another entity's; to change the entity, use world.get(entity, "
            f"{kind.__name__}), and for a value of your own, copy.copy"
        )
        with contextlib.suppress(StaleViewError):
            setattr(self._cells, name, value)
        vars(self)[name] = value

    # Anything that is not a data descriptor lets the instance's own value through.
    members = dict.fromkeys(names) | {"__setattr__": write, "__module__": kind.__module__}
    return type(kind.__name__, (view_class,), members)
