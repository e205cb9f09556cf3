"""A world's values by name, in a form that no change to the engine, or new field, disturbs."""

import dataclasses
import hashlib
from collections import defaultdict, deque
from enum import Enum
from pathlib import Path

import numpy as np

FIXTURES = Path(__file__).with_name("fixtures")


def leaves(value, name, place, above=()):
    """Each plain value within one: the fields that lead to it, and its place and text."""
    kind = value.__class__
    if id(value) in above:
        yield name, f"{place}=itself"
        return
    above = (*above, id(value))
    if isinstance(value, type):
        yield name, f"{place}=class {value.__name__}"
    elif isinstance(value, Enum):
        yield name, f"{place}={kind.__name__}.{value.name}"
    elif dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        yield name, f"{place}={kind.__name__}"
        for field in getattr(value, "_fields", None) or [f.name for f in dataclasses.fields(value)]:
            yield from leaves(getattr(value, field), f"{name}.{field}", place, above)
    elif isinstance(value, np.ndarray | np.generic):
        yield name, f"{place}={value.dtype.str}{value.shape}"
        yield from leaves(value.tolist(), name, place, above)
    elif isinstance(value, set | frozenset):
        yield name, f"{place}={kind.__name__} of {len(value)}"
        yield from sorted(leaf for item in value for leaf in leaves(item, name, place, above))
    elif isinstance(value, list | tuple | deque | dict):
        yield name, f"{place}={kind.__name__} of {len(value)}"
        for index, item in enumerate(value.items() if isinstance(value, dict) else value):
            yield from leaves(item, name, f"{place}[{index}]", above)
    else:
        yield name, f"{place}={value!a}"


def values_of(world):
    """For each field: how many values it has, the first, and a hash of them all."""
    state = world.snapshot()
    things = [("component", e, each) for e in world for each in world.components(e)]
    things += [("resource", "", each) for each in state.resources.values()]
    for events, _ in state.events.values():
        things += [("event", index, each) for index, each in enumerate(events)]
    texts = defaultdict(list)
    for role, place, thing in things:
        for name, text in leaves(thing, f"{role} {thing.__class__.__name__}", place):
            texts[name].append(text)
    for kind, (_, seen) in state.events.items():
        texts[f"readers of {kind.__name__}"] = [f"{name}={seen[name]}" for name in sorted(seen)]
    for name, stream in state.streams.items():
        texts[f"stream {name}"] = [
            str(stream[part]) for part in ("state", "has_uint32", "uinteger")
        ]
    texts["entities"] = list(map(str, world))
    texts["world"] = [f"{world.ticks=} {world.seed=} {world.hz=} {state.next_id=}"]
    return {name: in_brief(each) for name, each in sorted(texts.items()) if each}


def in_brief(texts):
    hashed = hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]
    return f"{len(texts)}, from {texts[0][:90]}, {hashed}"
