"""NumPy sees the values of a text or enum column, never its codes."""

import copy
import pickle
from enum import Enum, IntEnum

import numpy as np
import pandas as pd
import polars as pl
import pytest

from ecs_game import SymbolColumn, World, batch, compiled, component

NAMES = ["ok", "poison", "burn", "ok"]


class Level(IntEnum):
    HIGH = 7
    OFF = 0
    LOW = 1


class Light(Enum):
    RED = 1
    AMBER = 2
    GREEN = 3


class Side(Enum):
    NONE = 0
    LEFT = 1
    RIGHT = 2


@component
class Status:
    name: str
    other: str = "burn"
    level: Level = Level.OFF
    light: Light = Light.RED
    weight: float | None = 2.5
    cell: tuple[int, int] = (0, 0)
    side: Side = Side.LEFT


@pytest.fixture
def world():
    world = World()
    world.spawn_many(4, batch(Status, name=NAMES, level=[7, 0, 1, 7]))
    return world


def plain(result):
    if isinstance(result, tuple):
        return [plain(each) for each in result]
    return result.tolist() if hasattr(result, "tolist") else result


@pytest.mark.parametrize(
    "use",
    [
        lambda a: np.where(a == "poison", "cured", a),
        lambda a: np.concatenate([a, a[:1], ["new"]]),
        lambda a: np.isin(a, ["burn", "never"]),
        lambda a: np.isin(a, ["ok"], invert=True),
        lambda a: np.isin(["burn", "never"], a),
        lambda a: np.unique(a, return_index=True, return_inverse=True, return_counts=True),
        lambda a: (np.unique(a), np.sort(a), np.argsort(a, kind="stable"), a.argsort()[0]),
        lambda a: (a.min(), np.max(a), a.argmin(), np.argmax(a)),
        lambda a: (np.roll(a, 1), np.flip(a), np.delete(a, 0), np.take(a, [2]), np.tile(a, 2)),
        lambda a: (np.copy(a), a.astype(str), a.astype(object), a.item(1), list(a), "ok" in a),
        lambda a: (a + "!", a < "p", np.equal("ok", a), np.not_equal(a, "ok")),
        lambda a: (np.array_equal(a, NAMES), np.full_like(a, "new"), np.sort(a).searchsorted("ok")),
        lambda a: (np.array(a), np.asarray(a[1:]), np.array(a, str), np.array([a, a.copy()])),
        lambda a: (np.array(np.unique(a, return_counts=True)[0]), np.array(a.reshape(2, 2).T)),
        lambda a: (np.random.default_rng(1).choice(a, 3), np.random.default_rng(1).permutation(a)),
        lambda a: np.select([a == "ok"], ["fine"], a),
        lambda a: (pd.Series(a).tolist(), pd.DataFrame({"name": a})["name"].tolist()),
        lambda a: (pl.Series(a).to_list(), pd.Series(a).value_counts().to_dict()),
        lambda a: (copy.deepcopy(a), len(a), a.shape, sorted(a), list(reversed(a))),
        lambda a: pickle.loads(pickle.dumps(a)),
        lambda a: a.fill("new"),
        lambda a: a.sort(),
        lambda a: (a.take(1), np.take(a, 2), list(a.flat), a[a.argpartition(0)[0]]),
        lambda a: a.partition([0, 1, 2]),
        lambda a: np.random.default_rng(1).shuffle(a),
        lambda a: np.random.RandomState(1).shuffle(a),
        lambda a: a.put([0], ["new"]),
        lambda a: np.put(a, [0], ["new"]),
        lambda a: np.putmask(a, a == "ok", "new"),
        lambda a: np.place(a, a == "ok", ["one", "two"]),
        lambda a: np.copyto(a, "new", where=a == "ok"),
        lambda a: np.add(a, "!", out=a),
        lambda a: np.add.at(a, [0, 0], "!"),
        lambda a: np.take(a, [3, 2, 1, 0], out=a),
    ],
)
def test_a_text_column_behaves_as_an_array_of_its_values(world, use):
    column, expected = world.column(Status.name), np.array(NAMES, object)
    assert plain(use(column)) == plain(use(expected))
    assert [status.name for _, status in world.query(Status)] == expected.tolist()


def test_a_text_column_is_a_symbol_column_that_can_be_given_to_a_batch(world):
    names = world.column(Status.name)
    assert isinstance(names, SymbolColumn) and isinstance(names[1:], SymbolColumn)
    assert np.array(names, int).tolist() == names.codes.tolist()
    assert np.array(world.column(Status.cell)).tolist() == [(0, 0)] * 4
    copies = world.spawn_many(4, batch(Status, name="copy", other=names))
    assert [world.get(each, Status).other for each in copies] == NAMES


def test_an_enum_column_still_indexes_a_table_by_its_codes(world):
    assert np.array([0, 10, 20, 30])[world.column(Status.level)].tolist() == [10, 20, 30, 10]


def test_where_keeps_the_members_of_an_enum_whose_values_are_not_its_codes(world, recwarn):
    levels = world.column(Status.level)
    levels[:] = np.where(levels > Level.LOW, Level.LOW, levels)
    assert levels.tolist() == [Level.LOW, Level.OFF, Level.LOW, Level.LOW]
    assert (levels.sum(), levels.astype(int).tolist()) == (3, [1, 0, 1, 1])
    assert (world.column(Status.weight) * 2).tolist() == [5] * 4
    assert not recwarn


def test_two_columns_are_compared_by_value_and_rows_without_the_component_hold_none(world):
    world.spawn()
    names, others = world.column(Status.name), world.column(Status.other)
    assert (names == others)[:4].tolist() == [False, False, True, False]
    assert np.unique(names).tolist() == [None, "burn", "ok", "poison"]
    assert np.isin(world.column(Status.cell), [(0, 0)]).tolist() == [True] * 4 + [False]
    np.putmask(names, names == "ok", "fine")
    assert names.tolist() == ["fine", "poison", "burn", "fine", None]
    with pytest.raises(TypeError, match=r"Status\.name: less fails .* holds None"):
        _ = names < "p"


def test_a_bad_value_cannot_get_in_through_numpy(world):
    before = world.digest()
    for write in (lambda a: a.fill(1), lambda a: np.copyto(a, 2), lambda a: np.put(a, 0, 3)):
        with pytest.raises(TypeError, match=r"Status\.name must be text"):
            write(world.column(Status.name))
    assert world.digest() == before


def test_arithmetic_on_members_that_have_none_goes_by_codes_and_says_so(world):
    lights = world.column(Status.light)
    with pytest.warns(UserWarning, match=r"Status\.light: add works on the members' codes"):
        lights += 1
    assert (lights.tolist(), lights.max()) == ([Light.AMBER] * 4, Light.AMBER)


def test_assigning_what_looks_like_codes_warns(world):
    levels = world.column(Status.level)
    with pytest.warns(UserWarning, match="taken as values"):
        levels[:1] = np.array(levels[:1])


def test_so_does_the_default_of_select_which_numpy_takes_unasked(world, recwarn):
    column, value, first = world.column(Status.side), Side.NONE, np.arange(4) == 0
    column[:] = np.select([first], [value], column.decode())
    assert column[0] == value and not recwarn
    with pytest.warns(UserWarning, match=r"Status\.side: these values hold the column's own"):
        column[:] = np.select([first], [value], column)


def test_a_copy_keeps_its_values_when_the_column_is_renumbered(world):
    def rename(world):
        for number in range(100):
            world.get(1, Status).name = f"{world.ticks} {number}"

    live = world.column(Status.name)
    picked, tail = live[[0, 1]], live[1:]
    world[Status] = Status("holds a copy")
    world[Status].kept = copy.copy(live)
    world.add_system(rename)
    world.tick(32)
    assert len(live.values) < 2000
    assert (picked.tolist(), world[Status].kept.tolist()) == (NAMES[:2], NAMES)
    assert tail.tolist() == NAMES[1:]
    live[:2] = picked
    assert live.tolist() == NAMES


def test_an_enum_column_can_be_shuffled():
    world, lights = World(), [*Light] * 4
    world.spawn_many(12, batch(Status, name="ok", light=lights))
    np.random.default_rng(1).shuffle(column := world.column(Status.light))
    np.random.default_rng(1).shuffle(lights)
    assert column.tolist() == lights != [*Light] * 4


def test_only_an_index_gives_a_text_columns_codes(world):
    column, table = world.column(Status.name), np.zeros(9, object)
    with pytest.raises(TypeError):
        NAMES[column]
    assert np.asarray(column).tolist() == NAMES
    table[column] = column
    assert table[column].tolist() == np.asarray(column).tolist() == NAMES


def test_a_function_of_arrays_warns_unless_the_codes_are_the_values(world, recwarn):
    class Rank(IntEnum):
        LOW = 1

    @component
    class Soldier:
        rank: Rank = Rank.LOW

    @compiled
    def first(column):
        return column[0]

    world.add(1, Soldier())
    assert first(world.column(Soldier.rank)) == 1 and not recwarn
    with pytest.warns(UserWarning, match="sees the codes"):
        assert first(world.column(Status.side)) == 2
