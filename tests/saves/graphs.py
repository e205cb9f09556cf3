"""Random graphs of objects, and a comparison of them that owes nothing to the engine's walk."""

import dataclasses
import random
from collections import OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np


class Suit(Enum):
    CUPS = 1
    SWORDS = 2


class Pair(NamedTuple):
    left: Any
    right: Any


@dataclass(eq=False)
class Thing:
    """Hashed by its address, so a set of them has another order in each copy."""

    tag: int
    held: Any = None


@dataclass(unsafe_hash=True)
class Square:
    """Hashed by its tag, which must be there before it joins a set."""

    tag: int
    held: Any = field(default=None, compare=False)


@dataclass(eq=False, slots=True)
class Slotted:
    tag: int
    held: Any = None


@dataclass(frozen=True)
class Sealed:
    tag: int
    held: Any


@dataclass
class Holder:
    held: Any


def plugin(world):
    pass


ATOMS = [None, True, -3, 2**70, 1 << 20_000, 0.5, -0.0, float("nan"), "", "é\0", "long " * 99]
ATOMS += [b"\xff", b"long" * 99, Suit.CUPS, Thing, 2j, np.float32(0.1), (), (1, "a")]


def random_graph(seed):
    """The roots, and the records in it. The same seed gives an equal graph of other objects."""
    rng = random.Random(seed)
    size = rng.choice([2, 5, 20, 40])
    records = [rng.choice([Thing, Square, Slotted])(tag) for tag in range(size)]
    lists = [rng.choice([list, deque])() for _ in range(size // 2)]
    dicts = [rng.choice([dict, OrderedDict, lambda: defaultdict(list)])() for _ in range(size // 3)]
    sets = [set() for _ in range(size // 3)]
    grids = [np.empty((1, 2), object) for _ in range(size // 10)]
    arrays = [np.arange(rng.choice([3, 60])) * 0.5, bytearray(b"ab")]
    keys = [*records, 7, "key", Suit.SWORDS]
    roots = [Holder(number) for number in range(rng.randint(1, 4))]
    values = [*roots, *records, *lists, *dicts, *sets, *grids, *arrays]

    def some():
        return rng.choice(values if rng.random() < 0.7 else ATOMS)

    for tag in range(size):
        made = rng.choice([Sealed(tag, rng.choice(keys)), (tag, rng.choice(keys))])
        keys.append(rng.choice([made, frozenset([made, *rng.sample(keys, 2)])]))
        values.append(rng.choice([keys[-1], (some(), some()), Pair(some(), 1), Sealed(0, some())]))
    for record in records:
        record.held = some()
        if type(record) is not Slotted and rng.random() < 0.3:
            record.beside_the_fields = some()
    for each in lists:
        each.extend(some() for _ in range(rng.randrange(4)))
    for each in dicts:
        each.update((key, some()) for key in rng.sample(keys, rng.randrange(4)))
    for each in sets:
        each.update(rng.sample(keys, rng.randrange(5)))
    for each in grids:
        each[0, 0], each[0, 1] = some(), some()
    for root in roots[: rng.choice([1, 4])]:
        root.held = rng.choice(values)
    return roots, records


def matched(ours, theirs):
    """Assert that two graphs have the same values and the same sharing. Gives the pairs by id."""
    pairs, taken, pending = {}, set(), [(ours, theirs)]
    for one, other in pending:
        assert type(one) is type(other)
        if isinstance(one, int | str | bytes | Enum | type):
            assert one == other
        elif one is None or isinstance(one, float | complex | np.generic):
            assert repr(one) == repr(other)
        elif id(one) in pairs:
            assert pairs[id(one)] is other
        else:
            if not isinstance(one, tuple | frozenset):
                assert one is not other and id(other) not in taken
                pairs[id(one)] = other
                taken.add(id(other))
            if isinstance(other, set | frozenset | dict):
                assert all(key in other for key in other)
            pending += zip(_contents(one), _contents(other), strict=True)
    return pairs


def _contents(value):
    if isinstance(value, np.ndarray):
        return [str(value.dtype), *value.shape, *value.flat]
    if isinstance(value, set | frozenset):
        return sorted(value, key=_name)
    if isinstance(value, dict):
        return [getattr(value, "default_factory", None), *value, *value.values()]
    if dataclasses.is_dataclass(value):
        return [getattr(value, name, "unset") for name in ("tag", "held", "beside_the_fields")]
    return list(value)


def _name(key):
    if isinstance(key, frozenset | tuple):
        return f"{type(key).__name__}{sorted(map(_name, key))}"
    return f"{type(key).__name__} {getattr(key, 'tag', key)}"
