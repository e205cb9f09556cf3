"""Whatever a plugin keeps comes back as it was, or saving says where it cannot."""

import copy
import dataclasses
import functools
import random
import threading
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pytest

from ecs_game import InputError, World
from ecs_game.components import FactionMember, Health, Position, Velocity
from ecs_game.core.values.wording import describe
from ecs_game.runs import survivors
from tests.saves import everything
from tests.saves.everything import Box, Diary, Row, Shout


def types_in(value):
    if isinstance(value, np.ndarray):
        return value.dtype, np.isfortran(value), value.flags.writeable
    if isinstance(value, list | tuple):
        return type(value), [types_in(item) for item in value]
    return type(value), getattr(value, "maxlen", None), getattr(value, "default_factory", None)


@pytest.mark.parametrize("name", everything.values())
def test_a_value_comes_back_equal_and_of_the_same_type(reloaded, name):
    world, value = World(everything), everything.values()[name]
    box = world.spawn(Box(value))
    back = reloaded(world, everything).get(box, Box).content
    assert types_in(back) == types_in(value)
    assert describe(back) == describe(value)


def test_a_loaded_world_goes_on_as_the_saved_one_does(reloaded):
    world = everything.make()
    world.tick(3)
    world.send(Shout("between ticks"))
    loaded = reloaded(world, everything)
    assert (loaded.seed, loaded.hz, loaded.ticks) == (2**70, 12.5, 3)
    for each in (world, loaded):
        each.tick(10)
    assert loaded[Diary] == world[Diary]
    assert loaded[Diary].entries.count("between ticks") == 1
    assert loaded.digest() == world.digest()
    assert loaded.spawn() == world.spawn()


def test_saving_a_loaded_world_gives_the_same_file(path, tmp_path):
    everything.make().save(path)
    World.load(path, everything).save(tmp_path / "again.save")
    assert path.read_bytes() == (tmp_path / "again.save").read_bytes()


def test_saving_changes_nothing(path):
    world = everything.make()
    row = next(world.query(Row))[1]
    before = world.digest()
    world.save(path)
    assert (world.digest(), row.count) == (before, -3)


def test_objects_that_were_shared_are_shared_and_no_others(reloaded):
    world, pot, grid = World(everything), [1], np.zeros(2)
    first, second, third = (world.spawn(Box(x)) for x in ((pot, grid), (pot, grid), [1]))
    world[Diary] = Diary(pot)
    world.send(Box(world.get(third, Box)))
    loaded = reloaded(world, everything)
    one, other = loaded.get(first, Box).content, loaded.get(second, Box).content
    assert one[0] is other[0] is loaded[Diary].entries
    assert one[1] is other[1]
    assert loaded.get(third, Box).content is not one[0]
    assert loaded.read(Box)[0].content is loaded.get(third, Box)


def test_an_object_can_hold_itself(reloaded):
    world, box = World(everything), Box()
    box.content = {"me": box}
    entity = world.spawn(box)
    back = reloaded(world, everything).get(entity, Box)
    assert back.content["me"] is back


def test_a_column_keeps_whatever_was_written_to_it(reloaded):
    world = World()
    world.spawn_many(3, Position(0, 0))
    world.column(Position.x)[:] = [np.nan, -np.inf, -0.0]
    assert reloaded(world).column(Position.x).tobytes() == world.column(Position.x).tobytes()


@dataclass
class Doubling:
    size: int
    never_set: int = field(init=False)

    def __post_init__(self):
        self.size *= 2
        self.history = [self.size]

    @functools.cached_property
    def area(self):
        return self.size**2


def test_no_constructor_runs_and_attributes_beside_the_fields_are_kept(reloaded):
    world = World()
    world.register(Doubling)
    entity = world.spawn(made := Doubling(2))
    assert made.area == 16
    back = reloaded(world, Doubling).get(entity, Doubling)
    assert vars(back) == {"size": 4, "history": [4], "area": 16}


def test_a_resource_may_be_of_a_subclass(reloaded):
    bigger = dataclasses.make_dataclass("Bigger", [("more", int, 2)], bases=(Box,))
    world = World(everything)
    world.register(bigger)
    world[Box] = bigger("a", 3)
    assert reloaded(world, everything, bigger)[Box] == bigger("a", 3)


@pytest.mark.parametrize("left", [0, 1])
def test_a_faction_that_was_wiped_out_is_still_listed(reloaded, left):
    world = World()
    entities = [world.spawn(FactionMember(name), Health()) for name in ("red", "blue")]
    world.despawn(entities[left:])
    assert survivors(reloaded(reloaded(world))) == survivors(world) == {"blue": 0, "red": left}


def test_an_empty_world_can_be_saved(reloaded):
    assert reloaded(World()).digest() == World().digest()


def nested_tuples(depth):
    return functools.reduce(lambda inner, _: (inner,), range(depth), 0)


class Loose:
    pass


@dataclass
class Listlike(list):
    pass


@pytest.mark.parametrize(
    ("value", "place", "cause"),
    [
        (threading.Lock(), "", "cannot hold a lock"),
        ({"on": [1, print]}, "['on'][1]", "cannot hold a builtin_function_or_method"),
        (Box(lambda: 0), ".content", "cannot hold a function"),
        ({threading.Lock(), 1}, "[", "cannot hold a lock"),
        (Loose(), "", "cannot hold a Loose"),
        (Doubling(1), "", "call world.register(Doubling)"),
        (Listlike(), "", "extends a built-in class"),
        (random.Random(1), "", "draw from world.rng"),
        (np.random.default_rng(1), "", "draw from world.rng"),
        (defaultdict(lambda: 1), "", "defaultdict can only make"),
        (np.zeros(1, "i4,i4"), "", "cannot hold an array of"),
        (np.ma.masked_array([1]), "", "cannot hold a MaskedArray"),
        ([{nested_tuples(101): 1}], "[0]", "nested at most 100 deep"),
    ],
)
def test_what_could_not_be_loaded_is_refused_with_its_place(path, value, place, cause):
    world = World(everything)
    world.register(Listlike)
    world.spawn(Box())
    world.spawn(Box(value))
    path.write_text("earlier")
    with pytest.raises(InputError) as refusal:
        world.save(path)
    assert f"entity 2, Box.content{place}" in str(refusal.value)
    assert cause in str(refusal.value)
    assert path.read_text() == "earlier"


def test_a_deep_value_whose_every_level_is_shared_loads(reloaded):
    world, inner = World(everything), []
    chain = [inner := [inner] for _ in range(98)]
    entity = world.spawn(Box(chain[-1]))
    world.spawn(Box(chain))  # Which makes every level a shared one.
    assert reloaded(world, everything).get(entity, Box).content == chain[-1]


def test_a_refusal_names_a_resource_or_an_event(path):
    world = World(everything)
    world[Diary] = Diary([print])
    with pytest.raises(InputError, match=r"the resource Diary\.entries\[0\]: "):
        world.save(path)
    world[Diary] = Diary()
    world.send(Shout(print))
    with pytest.raises(InputError, match=r"the event Shout\.words: "):
        world.save(path)


def test_a_live_component_is_refused_in_another_but_copied_in_an_event(path, reloaded):
    world = World(everything)
    live = world.get(world.spawn(Velocity(1, 2)), Velocity)
    box = world.spawn(Box(live))
    with pytest.raises(InputError, match=r"entity 2, Box\.content: .*live Velocity.*entity's id"):
        world.save(path)
    world.add(box, Box(copy.copy(live)))
    world.send(Box(live))
    assert reloaded(world, everything).read(Box) == [Box(Velocity(1, 2))]


def test_a_half_ticked_world_refuses_to_save(path):
    world = World()
    world.add_system(lambda world: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        world.tick()
    with pytest.raises(RuntimeError, match="half-ticked"):
        world.save(path)
    assert not path.exists()
