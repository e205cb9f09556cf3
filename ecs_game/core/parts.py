"""Components as given to `spawn` or `add`, checked and put in the form that the table stores."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs_game.core.batch import Batch
from ecs_game.core.component import require_instance, schema_of


class Part(NamedTuple):
    kind: type
    values: Sequence[Any] = ()
    """For a column component: a value for each field, or in bulk an array for each."""
    objects: Sequence[Any] = ()
    """For a plain component: the object for each entity."""
    brought: bool = False
    """Required by another component, so written only where it is lacking."""


def part_for_one(value: object) -> Part:
    kind = value.__class__
    if schema := schema_of(kind):
        if schema.frozen:
            raise TypeError(f"{kind.__name__} is an event; pass it to world.send")
        return Part(kind, schema.values_of(value))
    if isinstance(value, Batch):
        raise TypeError("a batch needs several entities: use spawn_many, or an array of ids")
    require_instance(value, "a component")
    return Part(kind, (), (value,))


def part_for_many(value: object, count: int, queued: bool) -> Part:
    if not isinstance(value, Batch):
        part = part_for_one(value)
        if schema := schema_of(part.kind):
            pairs = zip(schema.fields, part.values, strict=True)
            return Part(part.kind, [field.to_array([v]).reshape(()) for field, v in pairs])
        if can_be_shared(value):
            return Part(part.kind, (), [value] * count)
        return Part(part.kind, (), [copy.deepcopy(value) for _ in range(count)])
    schema = value._schema
    if schema.frozen:
        raise TypeError(f"{schema.kind.__name__} is an event; pass it to world.send")
    if value._count not in (None, count):
        name = schema.kind.__name__
        raise ValueError(f"the batch of {name} has {len(value)} values for {count} entities")
    arrays = [getattr(value, field.name) for field in schema.fields]
    # The caller may write to its arrays before the queue is applied, and one may be a live column.
    return Part(schema.kind, [np.array(a) if queued or a.base is not None else a for a in arrays])


def with_requirements(parts: Iterable[Part], count: int | None, queued: bool) -> list[Part]:
    """The parts, followed by a default for each component that they require."""
    listed = list(parts)
    kinds = {part.kind for part in listed}
    if len(kinds) < len(listed):
        twice = next(p.kind for p in listed if sum(q.kind is p.kind for q in listed) > 1)
        raise ValueError(f"{twice.__name__} was given twice; an entity has one of each component")
    for part in listed:
        schema = schema_of(part.kind)
        for required in schema.requires if schema else ():
            if required not in kinds:
                kinds.add(required)
                try:
                    value = required()
                except TypeError as error:
                    raise TypeError(
                        f"{part.kind.__name__} requires {required.__name__}, which has no "
                        f"default and so must be given with it: {error}"
                    ) from None
                made = part_for_one(value) if count is None else part_for_many(value, count, queued)
                listed.append(made._replace(brought=True))
    return listed


def can_be_shared(value: object) -> bool:
    """True for a dataclass without fields, or a frozen one that holds nothing changeable."""
    options = getattr(value, "__dataclass_params__", None)
    if options is None or not options.frozen:
        return options is not None and not getattr(value, "__dataclass_fields__", True)
    try:
        hash(value)
    except TypeError:
        return False
    return True
