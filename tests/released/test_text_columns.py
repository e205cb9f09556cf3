"""What could be done with a column of text. Every test passes at the second release too."""

import enum
import weakref
from dataclasses import dataclass

import numpy as np
import pytest

from ecs_game import SymbolColumn, World, batch, compiled, component

NAMES, CODES = ["orc", "elf", "orc", "imp"], [1, 2, 1, 3]


class Mood(enum.Enum):
    CALM = "calm"
    CROSS = "cross"


@component
class Unit:
    name: str
    mood: Mood = Mood.CROSS


@dataclass
class Census:
    names: object


@pytest.fixture
def world():
    (world := World(seed=1)).spawn_many(4, batch(Unit, name=NAMES))
    return world


@pytest.fixture
def names(world):
    return world.column(Unit.name)


def test_it_indexes_a_table_by_its_codes(world, names):
    table = np.array([len(name or "") + code for code, name in enumerate(names.values)])
    assert table[names].tolist() == table[names[world.rows(Unit)]].tolist() == [4, 5, 4, 6]
    assert np.array(names.values)[names].tolist() == NAMES
    assert np.arange(16).reshape(4, 4)[names, names[::-1]].tolist() == [7, 9, 6, 13]
    assert np.take(table, names).tolist() == table.take(names).tolist() == [4, 5, 4, 6]
    table[names] = 0
    table[names[:2]] += 1
    assert table.tolist() == [0, 1, 1, 0]


def test_its_codes_can_be_had(names):
    for codes in names.codes, names.astype(int), np.array(names, int), names.view(np.ndarray):
        assert codes.tolist() == CODES
    assert np.bincount(names).tolist() == [0, 2, 1, 1]


def test_it_has_the_attributes_of_an_array(names):
    assert isinstance(names, SymbolColumn) and weakref.ref(names)() is names
    assert (names.shape, names.dtype, names.nbytes) == ((4,), np.int32, 16)
    square = names.copy()
    square.shape = 2, 2
    assert square.T.tolist() == [["orc", "orc"], ["elf", "imp"]]


def test_a_copy_in_a_resource_keeps_its_digest(world, names):
    world[Census] = Census(names.copy())
    assert world.digest() == "e8661a12eef93b95bc7a4918bb51b459"


@compiled
def tally(kinds, counts):
    for row in range(len(kinds)):
        counts[kinds[row]] += 1


@pytest.mark.filterwarnings("ignore:a function of arrays sees the codes")
@pytest.mark.parametrize("mode", ["never", "always"])
def test_a_function_of_arrays_sees_the_codes(world, names, mode, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    tally(names, counts := np.zeros(4, int))
    tally(counts=counts, kinds=world.column(Unit.mood))
    assert counts.tolist() == [0, 2, 5, 1]
