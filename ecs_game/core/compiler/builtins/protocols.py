"""Steps of the engine's that run the user's code, written as Python so that they can be inlined."""

from collections.abc import Callable
from typing import Any

from ecs_game.core.running import interceptors, proposing


def finish(instance: Any, post_init: Callable[[Any], None]) -> Any:
    """The end of a dataclass's `__init__`."""
    post_init(instance)
    check_fields(instance)
    return instance


def check_fields(instance: Any) -> None:
    schema = getattr(type(instance), "__schema__", None)
    for field in schema.fields if schema else ():
        setattr(instance, field.name, field.check(getattr(instance, field.name)))


def operate(one: Any, other: Any, own: Any, reflected: Any, sign: str) -> Any:
    """An operator of two values, given the methods that each has for it."""
    for method in own:
        if (result := method(one, other)) is not NotImplemented:
            return result
    for method in reflected:
        if (result := method(other, one)) is not NotImplemented:
            return result
    raise TypeError(
        f"unsupported operand type(s) for {sign}: "
        f"'{type(one).__name__}' and '{type(other).__name__}'"
    )


def propose(world: Any, event: Any, chain: tuple[interceptors.Interceptor, ...]) -> Any:
    for interceptor in chain:
        if event.refusal:
            break
        put_to(world, event, interceptor)
    return event


def put_to(world: Any, event: Any, interceptor: interceptors.Interceptor) -> None:
    proposing.put_to(interceptor, event, world, world._ticker)  # noqa: SLF001


def intercept(world: Any, event: Any, function: Callable[[Any, Any], object], name: str) -> None:
    """What `put_to` comes to in machine code."""
    result = function(world, event)
    if result is not None and result is not event:
        check_result(name, event, result)
    check_fields(event)


def check_result(name: str, event: Any, result: object) -> None:
    interceptors.check_result(name, event, result)
