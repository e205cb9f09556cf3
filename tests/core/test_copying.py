"""A snapshot copies what `copy.deepcopy` would, and a digest sees what a snapshot keeps."""

import array
import copy
import copyreg
import datetime
import functools
import gc
import pathlib
import random
import re
import threading
import types
from collections import ChainMap, OrderedDict, defaultdict
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from ecs_game import World


@dataclass
class Anything:
    value: object = None

    def make(self):
        return self.value


class Loose:
    def __init__(self, **attributes):
        vars(self).update(attributes)


class Names(set):
    pass


class Row(list):
    pass


def restored(value):
    world = World()
    world.spawn(Anything(value))
    digest = world.digest()
    world.restore(world.snapshot())
    assert world.digest() == digest
    return world.get(1, Anything).value


def digest_of(value):
    world = World()
    world.spawn(Anything(value))
    return world.digest()


@pytest.mark.parametrize(
    "make",
    [
        lambda n: array.array("d", [n]),
        lambda n: datetime.date(2000, 1, n),
        lambda n: pathlib.PurePosixPath(str(n)),
        lambda n: re.compile(str(n)),
        lambda n: types.SimpleNamespace(a=[n]),
        lambda n: ChainMap({"a": n}),
        lambda n: Names({"a", "b", n}),
        lambda n: Row([n]),
        lambda n: Loose(a=n),
        lambda n: ValueError(n),
        lambda n: functools.partial(print, [n]),
        lambda n: np.ma.masked_array([1, 2], [n == 1, False]),
        lambda n: np.full(20, n, "datetime64[D]"),
        lambda n: np.array([([n], 1)], "O,i4"),
        lambda n: np.array([str(n)], np.dtypes.StringDType()),
        lambda n: np.arange(200).reshape(10, 20)[::2, ::n].T,
        lambda n: -(n << 99_999),
        Decimal,
        Fraction,
        random.Random,
        np.random.default_rng,
    ],
)
def test_any_value_that_python_can_copy_is_restored_and_told_from_another(make):
    value = make(1)
    back = restored(value)
    assert type(back) is type(value)
    assert (back is value) <= (copy.deepcopy(value) is value)
    assert digest_of(value) == digest_of(make(1)) != digest_of(make(2))


@pytest.mark.parametrize("holder", [Names, Row, lambda cells: Loose(cells=cells)])
def test_a_long_ring_may_run_through_objects_of_any_class(holder):
    ring = [Loose(number=number) for number in range(1500)]
    for place, cell in enumerate(ring):
        cell.beside = holder([ring[place - 1]])
    cell = first = restored(ring[0])
    for _ in ring:
        [cell] = getattr(cell.beside, "cells", cell.beside)
    assert cell is first is not ring[0]


def test_an_exceptions_digest_depends_on_neither_a_look_at_it_nor_a_library(monkeypatch):
    digest = digest_of(error := LookupError(1))
    assert vars(error) == {} and digest_of(error) == digest
    monkeypatch.setitem(copyreg.dispatch_table, LookupError, lambda e: (LookupError, (1, None)))
    assert digest_of(error) == digest


def test_a_walk_leaves_the_garbage_collector_as_it_was():
    with pytest.raises(TypeError):
        digest_of(threading.Lock())
    assert gc.isenabled()
    gc.disable()
    try:
        restored([])
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_a_bound_method_follows_its_object():
    owner = Anything(5)
    back, method, made = restored([owner, owner.make, defaultdict(owner.make)])
    back.value = 6
    assert (method(), made["new"], owner.value) == (6, 6, 5)


def test_a_container_keeps_its_own_attributes():
    (value := OrderedDict(a=1)).note = "kept"
    assert restored(value).note == "kept"


def test_a_class_may_say_how_it_is_copied():
    @dataclass
    class Texture:
        name: str

        def __deepcopy__(self, memo):
            return self

    @dataclass
    class Cached:
        items: list

        def __getstate__(self):
            return {"items": self.items, "visits": self.visits}

        def __setstate__(self, state):
            vars(self).update(state, total=sum(state["items"]))

    texture, cached = Texture("grass"), Cached([1, 2])
    texture.lock, cached.lock, cached.visits = threading.Lock(), threading.Lock(), 0
    back = restored([texture, cached, cached.items])
    assert (back[0] is texture, back[1].total, back[1].items is back[2]) == (True, 3, True)
    before, cached.visits = digest_of(cached), 1
    assert digest_of(cached) != before


def test_an_object_that_a_flat_component_is_stays_one_with_it():
    world = World()
    world.spawn(first := Anything(1)), world.spawn(Anything(2))
    world[Anything] = Anything((first,))
    world.restore(world.snapshot())
    assert world[Anything].value[0] is world.get(1, Anything) is not first


def test_the_digest_sees_attributes_beside_the_fields_but_not_a_cached_property():
    @dataclass
    class Pack:
        def __post_init__(self):
            self.items, self.lock = [], threading.Lock()

        @functools.cached_property
        def weight(self):
            return 3

    before = digest_of(pack := Pack())
    assert pack.weight == 3 and digest_of(pack) == before
    pack.items.append("rope")
    assert digest_of(pack) != before


def test_nbytes_counts_what_plain_objects_hold():
    world = World()
    world[Anything] = Anything(np.zeros((1000, 1000)))
    world.spawn(Anything({"deep": [Loose(numbers=[n / 2 for n in range(100_000)])]}))
    world.send(Anything("a" * 1_000_000))
    assert 12_000_000 < world.snapshot().nbytes < 13_000_000
