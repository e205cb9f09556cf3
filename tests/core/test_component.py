import dataclasses
import math
from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated, Literal

import numpy as np
import pytest

from ecs_game import NO_VALUE, Convert, Limits, World, batch, component
from tests.core.kinds import Label, Mood, Mover, Note, Ping, Point


@component
class Everything:
    size: float = 0
    count: Annotated[int, Limits(at_least=0, at_most=9)] = 0
    on: bool = False
    owner: Annotated[int | None, Limits(above=0)] = None
    name: Annotated[str, Convert(str.lower)] = "NOBODY"
    mood: Mood = Mood.CALM
    side: Literal["left", "right"] = "left"
    path: tuple[int, ...] = ()
    tags: frozenset[str] = field(default_factory=frozenset)


def by_constructor(name, value):
    return Everything(**{name: value})


def by_batch(name, value):
    return next(iter(batch(Everything, **{name: [value]})))


def by_view(name, value):
    world = World()
    view = world.get(world.spawn(Everything()), Everything)
    setattr(view, name, value)
    return view


def by_later_edit(name, value):
    world, instance = World(), Everything()
    setattr(instance, name, value)
    return world.get(world.spawn(instance), Everything)


every_way = pytest.mark.parametrize("give", [by_constructor, by_batch, by_view, by_later_edit])


@every_way
@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [
        ("size", 2, 2.0),
        ("size", np.float32(0.5), 0.5),
        ("size", np.float64(0.1), 0.1),
        ("count", np.int8(3), 3),
        ("count", 3.0, 3),
        ("on", np.True_, True),
        ("owner", np.int64(4), 4),
        ("owner", NO_VALUE, None),
        ("name", np.str_("Ada"), "ada"),
        ("mood", "angry", Mood.ANGRY),
        ("side", "right", "right"),
        ("path", [1, np.int64(2)], (1, 2)),
        ("tags", ["a"], frozenset("a")),
    ],
)
def test_a_field_keeps_a_python_value_of_its_own_type(give, name, given, kept):
    value = getattr(give(name, given), name)
    assert (value, repr(value)) == (kept, repr(kept))


@every_way
@pytest.mark.parametrize(
    ("name", "given", "error", "message"),
    [
        ("size", math.nan, ValueError, "finite"),
        ("size", -math.inf, ValueError, "finite"),
        ("size", 10**400, ValueError, "finite"),
        ("size", "1", TypeError, "a number"),
        ("size", True, TypeError, "a number"),
        ("count", 1.5, TypeError, "whole number"),
        ("count", -1, ValueError, "at least 0"),
        ("count", 10, ValueError, "at most 9"),
        ("count", NO_VALUE, ValueError, "64 bits"),
        ("count", None, TypeError, "whole number"),
        ("owner", 0, ValueError, "more than 0"),
        ("owner", 2**63, ValueError, "64 bits"),
        ("on", 1, TypeError, "True or False"),
        ("mood", "angy", ValueError, "did you mean ANGRY"),
        ("side", "rihgt", ValueError, "did you mean right"),
        ("path", "12", TypeError, "a tuple"),
    ],
)
def test_a_bad_value_is_refused_with_the_name_of_its_field(give, name, given, error, message):
    with pytest.raises(error, match=rf"Everything\.{name}.*{message}"):
        give(name, given)


@pytest.mark.parametrize("place", [0, 500, 999])
@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_one_bad_number_anywhere_spoils_a_batch(place, bad):
    xs = np.zeros(1000)
    xs[place] = bad
    with pytest.raises(ValueError, match="finite"):
        batch(Point, x=xs)


@pytest.mark.parametrize("give", [lambda kind, x: kind(x).x, lambda kind, x: batch(kind, x=[x]).x])
def test_limits_hold_to_the_last_bit_and_a_converter_sees_every_number(give):
    @component
    class Share:
        x: Annotated[float, Limits(above=0, at_most=1)]

    @component
    class Size:
        x: Annotated[float, Convert(abs)]

    assert [give(Share, 5e-324), give(Share, 1.0), give(Size, -2.0)] == [5e-324, 1, 2]
    for outside in (0.0, math.nextafter(1, 2)):
        with pytest.raises(ValueError, match=r"Share\.x must be"):
            give(Share, outside)


def test_defaults_are_checked_like_any_value():
    assert repr(Everything()).startswith("Everything(size=0.0,")
    assert Everything().name == "nobody"


def test_a_text_field_keeps_the_text_of_an_enum_member():
    colour = Enum("Colour", {"RED": "red"}, type=str)
    assert repr(Label(colour.RED).text) == "'red'"


def test_post_init_runs_for_each_entity_of_a_batch():
    @component
    class Square:
        side: float
        area: float = 0.0

        def __post_init__(self):
            self.area = np.square(self.side)

    assert type(Square(3).area) is float
    assert batch(Square, side=[2, 3]).area.tolist() == [4, 9]


def test_a_subclass_is_a_component_of_its_own():
    @component
    class Point3(Point):
        z: float = 0.0

    world = World()
    entity = world.spawn(Point3(1, 2, 3))
    assert dataclasses.astuple(world.get(entity, Point3)) == (1, 2, 3)
    assert not world.has(entity, Point)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"__annotations__": {"items": list[int]}}, "use a plain @dataclass"),
        ({"__annotations__": {"_row": int}}, "the engine uses that name"),
        ({"__annotations__": {"x": int}, "x": field(init=False)}, "init=False"),
    ],
)
def test_a_field_that_no_column_can_hold_is_refused(members, message):
    with pytest.raises(TypeError, match=message):
        component(type("Odd", (), members))


def test_component_on_top_of_dataclass_is_refused():
    with pytest.raises(TypeError, match="in place of @dataclass"):
        component(dataclass(type("Twice", (), {})))


def test_a_batch_is_indexed_like_an_array_and_iterated_as_objects():
    pings = batch(Ping, number=[1, 2, 3], text="hi")
    assert list(pings[pings.number > 1]) == [Ping(2, "hi"), Ping(3, "hi")]
    assert len(pings[:0]) == 0


def test_one_batch_can_be_made_from_the_fields_of_another():
    source = batch(Ping, number=[1, 2], text="hello")
    assert list(batch(Ping, number=source.number, text=source.text)) == list(source)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: batch(Mover, sped=[1]), "did you mean speed"),
        (lambda: batch(Mover, speed=[1]).sped, "did you mean speed"),
        (lambda: batch(Point, x=[1], y=[1, 2]), "has 2 values"),
        (lambda: batch(Point, x=[[1]]), "flat array"),
        (lambda: batch(Ping, text="a"), "needs number"),
        (lambda: batch(Note, value=[1]), "@component or @event"),
    ],
)
def test_a_bad_batch_says_what_is_wrong(make, message):
    with pytest.raises((TypeError, ValueError, AttributeError), match=message):
        make()


def test_a_column_of_names_is_compared_and_assigned_by_value():
    world = World()
    world.spawn_many(3, batch(Label, text=["a", "b", "a"]))
    texts, moods = world.column(Label.text), world.column(Label.mood)
    moods[texts == "a"] = Mood.ANGRY
    texts[1] = "c"
    assert moods.tolist() == [Mood.ANGRY, Mood.CALM, Mood.ANGRY]
    assert (texts[1], world.get(2, Label).text) == ("c", "c")
    assert not (texts == "never used").any()


def test_a_field_that_keeps_taking_new_values_forgets_the_old_ones():
    def rename(world):
        for entity, label in world.query(Label):
            label.text = f"{entity} at {world.ticks}" if entity > 1 else label.text

    world = World()
    world.spawn(Label("first", Mood.ANGRY)), world.spawn(), world.spawn_many(20, Label())
    texts = world.column(Label.text)
    world.add_system(rename)
    world.tick(320)
    assert len(texts.values) < 1500
    assert texts[:3].tolist() == ["first", None, "3 at 319"]
    assert world.get(1, Label) == Label("first", Mood.ANGRY)


def test_an_interned_zero_does_not_take_the_sign_of_an_earlier_one():
    @component
    class Aim:
        x: float | None

    world = World()
    world.spawn(Aim(-0.0))
    assert repr(world.get(world.spawn(Aim(0.0)), Aim).x) == "0.0"
