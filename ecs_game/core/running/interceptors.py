"""Interceptors: functions that may change or refuse an event before its system acts on it."""

import dataclasses
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

from ecs_game.core.running.schedule import Schedule
from ecs_game.core.schema.component import require_class, schema_of


class Interceptor(NamedTuple):
    function: Callable[[Any, Any], object]
    stream: str
    """The name of its random stream."""
    name: str


def require_proposal(kind: type) -> None:
    """Refuse a class whose events could not be changed and refused."""
    require_class(kind)
    name = kind.__name__
    if not dataclasses.is_dataclass(kind) or "refusal" not in kind.__dataclass_fields__:
        raise TypeError(
            f'{name} cannot be proposed: it must be a dataclass with the field refusal: str = ""'
        )
    if kind.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        raise TypeError(
            f"{name} is frozen, so no interceptor could change it; "
            "declare it with @component or @dataclass"
        )


def chain_of(
    kind: type, schedule: Schedule, in_use: Collection[str], known: Callable[[], Iterable[str]]
) -> tuple[Interceptor, ...]:
    schedule.sort(in_use, known)
    ordered: Iterable[Any] = schedule.order or ()
    return tuple(
        Interceptor(each.function, f"interceptor:{kind.__name__}:{each.name}", each.name)
        for each in ordered
    )


def call(interceptor: Interceptor, world: object, event: Any) -> None:
    """Run one interceptor, and check what it has done to the event."""
    kind = event.__class__
    schema = schema_of(kind)
    fields = schema.fields if schema else ()
    before = [getattr(event, field.name) for field in fields]
    check_result(interceptor.name, event, interceptor.function(world, event))
    for field, earlier in zip(fields, before, strict=True):
        if (value := getattr(event, field.name)) is not earlier:
            setattr(event, field.name, field.check(value))
    if not isinstance(event.refusal, str | None):
        raise TypeError(f"{kind.__name__}.refusal must be text, not {event.refusal!r}")


def check_result(name: str, event: Any, result: object) -> None:
    kind = event.__class__
    if result is not event and isinstance(result, str | kind):
        raise TypeError(
            f"the interceptor {name} returned {result!r}, which would be ignored; "
            f"change the {kind.__name__} it was given, or set its refusal"
        )
