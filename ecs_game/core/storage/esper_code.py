"""Running unchanged esper code against a world, and taking up what it changes."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ecs_game.core.interrupts import end_cut_blocks
from ecs_game.core.schema.component import schema_of
from ecs_game.core.storage.entities import Entities
from ecs_game.core.storage.esper_adapter import EsperContext, Held
from ecs_game.core.storage.incoming import Incoming, incoming_one


@contextmanager
def esper_block(context: EsperContext, entities: Entities) -> Iterator[None]:
    changes = entities.changes

    def require_issued(entity: int) -> None:
        if not 0 < entity < entities.table.next_id + changes.reserved:
            raise changes.missing(entity)

    if len(context.entities) < entities.table.count:
        entities.objects.enter_all(entities.queries.select((), ()).rows())
    with changes.together():
        try:
            with context.current(lambda: changes.reserve(1), require_issued) as wanted:
                yield
        except BaseException as error:
            end_cut_blocks(error)
            changes.interrupted |= not context.is_whole
            raise
        _take_up(wanted, entities)


def _take_up(wanted: dict[int, Held | None], entities: Entities) -> None:
    held, changes = entities.objects.held, entities.changes
    kept = {e: _by_component_class(after) for e, after in wanted.items() if after is not None}
    # Losses go first, so that a component can move from one entity to another.
    for entity in wanted:
        if entity not in held:
            continue
        if entity not in kept:
            changes.despawn(entity)
            continue
        for kind, value in held[entity].items():
            if kept[entity].get(kind) is not value:
                changes.remove(entity, kind)
    for entity, after in kept.items():
        before = held.get(entity, {})
        components = [
            _incoming(kind, value) for kind, value in after.items() if before.get(kind) is not value
        ]
        if entity not in held:
            changes.spawn(components, entity)
        elif components:
            changes.add(entity, components)


def _by_component_class(held: Held) -> Held:
    # Esper files a component under type(), which for a view is a subclass.
    return {value.__class__ if key is type(value) else key: value for key, value in held.items()}


def _incoming(key: type, value: object) -> Incoming:
    # Under an alias anything is a component, even an array or a number.
    is_aliased = key is not value.__class__ and type(value).__module__ in ("builtins", "numpy")
    component = Incoming(key) if is_aliased and not schema_of(key) else incoming_one(value)
    if key is not component.kind:
        if component.schema:
            raise TypeError(
                f"{component.kind.__name__} is kept in columns, so it cannot have a type_alias"
            )
        if schema_of(key):
            raise TypeError(
                f"a {component.kind.__name__} cannot be added under the alias {key.__name__}"
            )
    component.kind, component.objects = key, (value,)
    return component


def is_run_by_hand(processor: Any) -> bool:
    """Whether it takes arguments that only a call of `esper.process(...)` can give it."""
    if isinstance(processor, type) or not callable(getattr(processor, "process", None)):
        raise TypeError(f"a processor is an instance with a process method, not {processor!r}")
    return not (_takes(processor, 1) or _takes(processor, 0))


def processor_system(processor: Any) -> Callable[[Any], None]:
    """A system that calls `process()` or `process(dt)`, whichever the processor takes."""
    if is_run_by_hand(processor):
        raise TypeError(f"{type(processor).__name__}.process must take dt or nothing")
    count = int(_takes(processor, 1))

    def process(world: Any) -> None:
        with world.esper():
            processor.process(*[world.dt][:count])

    process.__name__ = type(processor).__name__
    return process


def _takes(processor: Any, count: int) -> bool:
    try:
        inspect.signature(processor.process).bind(*[0.0] * count)
    except TypeError:
        return False
    return True
