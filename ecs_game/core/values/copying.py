"""Deep copies, as `copy.deepcopy` makes them, but to any depth and several times as fast."""

import collections
import copy
import itertools
import operator
from collections.abc import Sequence
from typing import Any, TypeAlias, TypeVar

from ecs_game.core.errors import warn
from ecs_game.core.schema.views import is_live_view_class, is_view_class
from ecs_game.core.values.building import build, objects_of
from ecs_game.core.values.collector import collector_paused
from ecs_game.core.values.forms import Form, field_names, form_of, slot_names
from ecs_game.core.values.walk import UNMADE, Purpose, Walk

T = TypeVar("T")
Memo: TypeAlias = dict[int, Any]
"""The copies made so far, by the id of the original: `copy.deepcopy`'s memo."""


def copied(value: T, memo: Memo | None = None) -> T:
    memo = {} if memo is None else memo
    made: T = _deep_copies([value], Walk(Purpose.COPY, copies=memo), memo)[0]
    return made


@collector_paused()
def copied_together(groups: Sequence[Sequence[Any]], memo: Memo | None = None) -> list[list[Any]]:
    """Objects that share a part still do. A group of one class is copied quickest."""
    memo = {} if memo is None else memo
    deep: list[Any] = []
    for group in groups:
        if (flat := _flat_copies(group)) is None:
            deep += group
        else:
            memo.update(zip(map(id, group), flat, strict=True))
    _deep_copies(deep, walk := Walk(Purpose.COPY, copies=memo), memo)
    _warn_of_live_views({type(node.value) for node in walk.nodes})
    return [list(map(memo.get, map(id, group), group)) for group in groups]


def copies(value: T, count: int) -> list[T]:
    """Copies that share nothing changeable."""
    if flat := _flat_copies([value] * count):
        return flat
    walk, made = Walk(Purpose.COPY), []
    parts = walk.add([value])
    if any(node.form in (Form.SELF_COPYING, Form.REDUCED) for node in walk.nodes):
        return [copied(value) for _ in range(count)]
    for _ in range(count):
        for node in walk.nodes:
            node.made, node.settled = UNMADE, False
        build(walk.nodes)
        made += objects_of(parts)
    return made


def is_unchangeable(value: object) -> bool:
    """Whether nothing in it can change, all the way down. That it has a hash does not say so."""
    walk = Walk(Purpose.COMPARE)
    walk.start([value])
    for node in walk:
        if node.form is Form.RECORD:
            options = getattr(node.kind, "__dataclass_params__", None)
            if not options or not (options.frozen or not (node.names or field_names(node.kind))):
                return False
        elif node.form is Form.REDUCED and node.kind.__hash__ not in (None, object.__hash__):
            node.stand_for(node.value)  # A date, a fraction, a path.
        elif node.form not in (Form.CONSTANT, Form.TUPLE, Form.FROZENSET):
            return False
    return True


def _warn_of_live_views(kinds: set[type]) -> None:
    for name in sorted(kind.__name__ for kind in filter(is_live_view_class, kinds)):
        warn(
            f"a plain object holds an entity's live {name}, and a snapshot can hold only a copy, "
            f"which will not follow the entity; keep the entity's id, or a copy.copy of the {name}"
        )


def _deep_copies(values: list[Any], walk: Walk, memo: Memo) -> list[Any]:
    parts = walk.add(values)
    originals = [node.value for node in walk.nodes]
    if own := [node for node in walk.nodes if node.form is Form.SELF_COPYING]:
        # These go first, and what they copy on the way is not copied again.
        for node in own:
            node.stand_for(copy.deepcopy(node.value, memo))
        for node in walk.nodes:
            if node.form is not Form.CONSTANT and id(node.value) in memo:
                node.stand_for(memo[id(node.value)])
    build(walk.nodes)
    memo.update(zip(map(id, originals), [node.made for node in walk.nodes], strict=True))
    memo.setdefault(id(memo), []).append(originals)
    return objects_of(parts)


def _flat_copies(records: Sequence[Any]) -> list[Any] | None:
    """A new object for each, in a few calls, if they are of one class and hold only constants."""
    if len(kinds := set(map(type, records))) != 1:
        return None
    if form_of(kind := kinds.pop(), True) is not Form.RECORD or is_view_class(kind):
        return None
    dicts: list[Any] = list(map(vars, records)) if kind.__dictoffset__ else [{}]
    names = (*slot_names(kind), *dicts[0])
    if len(set(map(len, dicts))) > 1 or any(_is_intercepted(kind, name) for name in dicts[0]):
        return None
    try:
        columns = [list(map(operator.attrgetter(name), records)) for name in slot_names(kind)]
        columns += [list(map(operator.itemgetter(name), dicts)) for name in dicts[0]]
    except (AttributeError, KeyError):
        return None
    if any(form_of(each, True) is not Form.CONSTANT for c in columns for each in set(map(type, c))):
        return None
    made: list[Any] = list(map(object.__new__, itertools.repeat(kind, len(records))))
    # Not through `__dict__`, which Python would then have to make for each.
    guarded = any("__setattr__" in vars(base) for base in kind.__mro__[:-1])
    assign: Any = object.__setattr__ if guarded else setattr
    for name, values in zip(names, columns, strict=True):
        collections.deque(map(assign, made, itertools.repeat(name), values), 0)
    return made


def _is_intercepted(kind: type, name: str) -> bool:
    return any(hasattr(vars(base).get(name), "__set__") for base in kind.__mro__)
