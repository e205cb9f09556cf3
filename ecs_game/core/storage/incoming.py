"""Components as given to `spawn` or `add`, checked and put in the form that the table stores."""

import copy
import dataclasses
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import numpy as np

from ecs_game.core.schema.batch import Batch
from ecs_game.core.schema.component import Schema, require_instance, schema_of

_IMMUTABLE = (type(None), int, float, str, bytes, Enum)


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
    if kind is Batch:
        raise TypeError("a batch needs several entities: use spawn_many, or an array of ids")
    require_instance(value, "a component")
    return Incoming(kind, None, (), (value,))


def incoming_many(value: object, count: int, copied: bool) -> Incoming:
    """With `copied`, it keeps none of the caller's arrays."""
    if not isinstance(value, Batch):
        component = incoming_one(value)
        if component.objects:
            component.objects = [value] * count if can_be_shared(value) else _copies(value, count)
        return component
    schema = value._schema
    if schema.frozen:
        raise _is_an_event(schema.kind)
    if value._count not in (None, count):
        name = schema.kind.__name__
        raise ValueError(f"the batch of {name} has {len(value)} values for {count} entities")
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
                value = required()
            except TypeError as error:
                raise TypeError(
                    f"{component.kind.__name__} requires {required.__name__}, which has no "
                    f"default and so must be given with it: {error}"
                ) from None
            made = incoming_one(value) if count is None else incoming_many(value, count, False)
            made.brought = True
            components.append(made)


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


def _copies(value: Any, count: int) -> list[Any]:
    # A shallow copy is several times quicker, and as good when there is nothing to share.
    flat = False
    if dataclasses.is_dataclass(value):
        names = {field.name for field in dataclasses.fields(value)}
        names.update(getattr(value, "__dict__", ()))
        flat = all(isinstance(getattr(value, name, None), _IMMUTABLE) for name in names)
    duplicate: Callable[[Any], Any] = copy.copy if flat else copy.deepcopy
    return [duplicate(value) for _ in range(count)]


def _is_an_event(kind: type) -> TypeError:
    return TypeError(f"{kind.__name__} is an event; pass it to world.send")
