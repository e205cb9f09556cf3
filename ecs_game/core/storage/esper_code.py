"""Running unchanged esper code against a world, and taking up what it changes."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ecs_game.core.schema.component import schema_of
from ecs_game.core.storage.entities import Entities
from ecs_game.core.storage.esper_adapter import EsperContext, Held
from ecs_game.core.storage.incoming import Incoming, incoming_one


@contextmanager
def esper_block(context: EsperContext, entities: Entities) -> Iterator[None]:
    changes = entities.changes
    if len(context.entities) < entities.table.count:
        entities.objects.enter_all(entities.queries.select((), ()).rows())
    with changes.together():
        with context.current(lambda: changes.reserve(1)) as wanted:
            yield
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
    component = incoming_one(value)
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


def processor_system(processor: Any) -> Callable[[Any], None]:
    """A system that calls `process()` or `process(dt)`, whichever the processor takes."""
    if isinstance(processor, type) or not callable(getattr(processor, "process", None)):
        raise TypeError(f"a processor is an instance with a process method, not {processor!r}")
    signature = inspect.signature(processor.process)
    counts = [count for count in (1, 0) if _accepts(signature, count)]
    if not counts:
        raise TypeError(f"{type(processor).__name__}.process must take dt or nothing")

    def process(world: Any) -> None:
        with world.esper():
            processor.process(*[world.dt][: counts[0]])

    process.__name__ = type(processor).__name__
    return process


def _accepts(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*[0.0] * count)
    except TypeError:
        return False
    return True
