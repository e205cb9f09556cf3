"""Components as given to `spawn` or `add`, checked and put in the form that the table stores."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ecs_game.core.errors import warn
from ecs_game.core.schema.batch import Batch, batch, for_entities
from ecs_game.core.schema.component import Schema, factory_fields, require_instance, schema_of
from ecs_game.core.values.copying import copies, is_unchangeable


@dataclasses.dataclass(slots=True)
class Incoming:
    kind: type
    schema: Schema | None = None
    values: Sequence[Any] = ()
    """For a column component: a value for each field, which in bulk may be an array."""
    objects: Sequence[Any] = ()
    """For a plain component: the object for each entity. From esper code: one to make a view of."""
    brought: bool = False
    """Required by another component, so written only where it is lacking."""


def incoming_one(value: object) -> Incoming:
    kind = value.__class__
    if schema := schema_of(kind):
        if schema.frozen:
            raise _is_an_event(kind)
        return Incoming(kind, schema, schema.values_of(value))
    if isinstance(value, Batch):
        raise TypeError("a batch needs several entities: use spawn_many, or an array of ids")
    require_instance(value, "a component")
    return Incoming(kind, None, (), (value,))


def incoming_many(value: object, count: int, copied: bool) -> Incoming:
    """With `copied`, it keeps none of the caller's arrays."""
    if not isinstance(value, Batch):
        component = incoming_one(value)
        if component.objects:
            component.objects = _one_each(value, count)
        return component
    schema = value._schema
    if schema.frozen:
        raise _is_an_event(schema.kind)
    if value._count not in (None, count):
        name = schema.kind.__name__
        raise ValueError(f"the batch of {name} has {len(value)} values for {count} entities")
    value = for_entities(value, count)
    arrays = [getattr(value, name) for name in schema.names]
    return Incoming(schema.kind, schema, [np.array(a) for a in arrays] if copied else arrays)


def complete(
    components: list[Incoming], count: int | None, present: Callable[[type], bool] | None
) -> None:
    """Append a default for each class that the components require, and refuse a class given twice.

    `present` says whether the entities have a class already; it is None for new ones.
    """
    kinds = {component.kind for component in components}
    if len(kinds) < len(components):
        twice = next(p.kind for p in components if sum(q.kind is p.kind for q in components) > 1)
        raise ValueError(f"{twice.__name__} was given twice; an entity has one of each component")
    for component in components:
        for required in component.schema.requires if component.schema else ():
            if required in kinds or (present and present(required)):
                continue
            kinds.add(required)
            try:
                value = required() if count is None else _default_for_many(required)
            except TypeError as error:
                raise TypeError(
                    f"{component.kind.__name__} requires {required.__name__}, which has no "
                    f"default and so must be given with it: {error}"
                ) from None
            made = incoming_one(value) if count is None else incoming_many(value, count, False)
            if count and made.objects and factory_fields(required):
                made.objects = [value, *(required() for _ in range(count - 1))]
            made.brought = True
            components.append(made)


def _default_for_many(kind: type) -> object:
    return batch(kind) if schema_of(kind) and factory_fields(kind) else kind()


def can_be_shared(value: object) -> bool:
    """Whether an instance that one entity has may be given to another, with a warning or not."""
    if is_unchangeable(value):
        return True
    if not _passes_for_unchangeable(value):
        return False
    warn(
        f"this {type(value).__name__} instance already belongs to another entity, and holds "
        "something that can change, which they will share; give each entity its own"
    )
    return True


def _one_each(value: object, count: int) -> list[Any]:
    if is_unchangeable(value):
        return [value] * count
    try:
        return copies(value, count)
    except TypeError:
        # It holds something that cannot be copied, such as a texture.
        if not _passes_for_unchangeable(value):
            raise
        return [value] * count


def _passes_for_unchangeable(value: object) -> bool:
    """True for a dataclass without fields, or a frozen one that has a hash."""
    options = getattr(value, "__dataclass_params__", None)
    if options is None or not options.frozen:
        return options is not None and not getattr(value, "__dataclass_fields__", True)
    try:
        hash(value)
    except TypeError:
        return False
    return True


def _is_an_event(kind: type) -> TypeError:
    return TypeError(f"{kind.__name__} is an event; pass it to world.send")
