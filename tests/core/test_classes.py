"""Classes as people write them."""

import dataclasses
import sys
import textwrap
import types
from dataclasses import InitVar, dataclass
from typing import Annotated, ClassVar, Final, NewType

import numpy as np
import pytest

from ecs_game import Limits, MissingError, World, batch, component, event, load_scene
from ecs_game.components import Bounds, Damage, Position
from tests.core.kinds import Ping, Point

Metres = NewType("Metres", float)
Entity = NewType("Entity", int)
Name = NewType("Name", str)

HEADER = """
from __future__ import annotations
from dataclasses import KW_ONLY, InitVar, dataclass
from enum import Enum
from typing import TYPE_CHECKING, ClassVar
from ecs_game import component
if TYPE_CHECKING:
    import elsewhere
    from elsewhere import Sprite
def plugin(world): pass
"""


@pytest.fixture
def written(monkeypatch):
    def module_of(source):
        monkeypatch.setitem(sys.modules, "written", module := types.ModuleType("written"))
        exec(HEADER + textwrap.dedent(source), vars(module))
        return module

    return module_of


def test_future_annotations_may_name_nested_classes_and_ones_for_type_checkers(written):
    module = written("""
        @component
        class Gate:
            class State(Enum):
                SHUT = 1

            sprite: ClassVar[Sprite]
            every: ClassVar[list[Gate]] = []
            state: State = State.SHUT
            _: KW_ONLY
            float: float = 1
            made_by: InitVar[elsewhere.Smith | None] = None
    """)
    gate = module.Gate("SHUT", float=2)
    assert (gate.state, repr(gate.float)) == (module.Gate.State.SHUT, "2.0")
    assert [field.name for field in dataclasses.fields(gate)] == ["state", "float"]


def test_a_subclass_inherits_a_field_whose_type_was_local_to_a_function(written):
    module = written("""
        def make():
            Mood = Enum("Mood", "CALM")

            @component
            class Base:
                mood: Mood = Mood.CALM

            return Base

        @component
        class Derived(make()):
            size: int = 1
    """)
    assert module.Derived("CALM").mood.name == "CALM"


def test_a_column_whose_type_only_type_checkers_know_is_refused_by_name(written):
    with pytest.raises(TypeError, match=r"Look\.sprite: .*Sprite is not known.*TYPE_CHECKING"):
        written("@component\nclass Look:\n    sprite: Sprite")


def test_one_unknown_name_hides_no_other_class_from_saves_and_scenes(written, tmp_path):
    module = written("""
        @dataclass
        class Door:
            class State(Enum):
                OPEN = 1

            class Hinge(Enum):
                LEFT = 1

            state: State
            hinges: dict[Hinge, Sprite] | None = None
            sound: elsewhere.Sound | None = None
    """)
    (scene := tmp_path / "a.toml").write_text('[spawn.door]\nDoor = { state = "OPEN" }')
    world = load_scene(scene, module)
    assert world.get(1, module.Door).state is module.Door.State.OPEN
    world.get(1, module.Door).hinges = {module.Door.Hinge.LEFT: None}
    world.save(tmp_path / "a.save")
    assert World.load(tmp_path / "a.save", module).digest() == world.digest()


@pytest.mark.parametrize(
    ("hint", "given", "kept", "dtype"),
    [
        (Metres, 1, 1.0, float),
        (Final[float], 1, 1.0, float),
        (Annotated[Metres, Limits(above=0)], 1, 1.0, float),
        (np.float64, 1, 1.0, float),
        (np.float32, np.float32(0.5), 0.5, float),
        (np.uint8, np.uint8(3), 3, np.int64),
        (np.bool_, np.True_, True, bool),
        (Entity | None, None, None, np.int64),
        (np.int64 | None, 4.0, 4, np.int64),
        (Name, np.str_("a"), "a", np.int32),
        (tuple[Entity, ...], [1.0], (1,), np.int32),
        (tuple[np.float64, Name], [1, "a"], (1.0, "a"), np.int32),
    ],
)
def test_an_alias_or_a_numpy_type_gives_the_column_of_the_type_behind_it(hint, given, kept, dtype):
    kind, world = component(type("Held", (), {"__annotations__": {"it": hint}})), World()
    assert repr(world.get(world.spawn(kind(given)), kind).it) == repr(kept)
    assert world.column(kind.it).dtype == dtype


def test_init_vars_reach_post_init_and_class_vars_are_no_columns():
    @component
    class Wheel:
        spokes: ClassVar[int] = 32
        radius: float = 1.0
        scale: InitVar[float] = 2.0

        def __post_init__(self, scale):
            self.radius *= scale

    world = World()
    world.spawn(Wheel(2, 3)), world.spawn_many(2, batch(Wheel, radius=[1, 2]))
    assert (world.column(Wheel.radius).tolist(), world.get(1, Wheel).spokes) == ([6, 2, 4], 32)


def test_an_attribute_that_a_column_component_would_lose_warns():
    @component
    class Pack:
        def __post_init__(self):
            self.items = []

    with pytest.warns(UserWarning, match=r"Pack\.items is not a field"):
        Pack()


def test_a_column_component_cannot_extend_a_container():
    with pytest.raises(TypeError, match="Bag extends list"):
        component(type("Bag", (list,), {}))


def test_an_undecorated_subclass_is_plain_and_has_no_columns():
    class Waypoint(Point):
        pass

    @dataclass
    class Raised(Point):
        y: float

    world = World()
    assert world.get(world.spawn(Waypoint(8, 3)), Waypoint).x == 8
    assert Raised().y == 0
    with pytest.raises(TypeError, match=r"not Waypoint\.x; a plain dataclass has no columns"):
        world.column(Waypoint.x)


def test_a_components_own_init_subclass_still_runs():
    @component
    class Base:
        x: float = 0

        def __init_subclass__(cls, label="view"):
            cls.label = label

    assert type("Sub", (Base,), {}, label="mine").label == "mine"


@pytest.mark.parametrize(
    ("base", "declare", "use"),
    [
        (Damage, event, lambda world, kind: world.send(kind(1, 10))),
        (Position, component, lambda world, kind: world.spawn(kind())),
        (Position, dataclass, lambda world, kind: world.spawn(kind())),
        (Bounds, dataclass(frozen=True), lambda world, kind: world.__setitem__(kind, kind(1, 1))),
    ],
)
def test_a_subclass_of_a_built_in_class_is_not_ignored_in_silence(base, declare, use):
    kind = declare(type("Mine", (base,), {"__module__": __name__}))
    with pytest.warns(UserWarning, match=f"Mine extends {base.__name__}.* will ignore it") as said:
        use(World(), kind)
    assert [each.filename for each in said] == [__file__]


def test_a_subclass_of_ones_own_class_or_under_its_bases_name_is_no_surprise(recwarn):
    world = World()
    world.send(type("Loud", (Ping,), {})(1))
    world[Bounds] = type("Arena", (Bounds,), {})(1, 1)
    assert not recwarn


def missing(get):
    with pytest.raises(MissingError):
        get()


@pytest.mark.parametrize("declare", [component, dataclass])
@pytest.mark.parametrize(
    "use",
    [
        lambda world, kind: list(world.query(kind)),
        lambda world, kind: world.has(1, kind),
        lambda world, kind: world.spawn(kind()),
        lambda world, kind: world.read(kind),
        lambda world, kind: world.record(kind),
        lambda world, kind: world.send(kind()),
        lambda world, kind: world.__setitem__(kind, kind()),
        lambda world, kind: missing(lambda: world[kind]),
        lambda world, kind: missing(lambda: world.get(1, kind)),
    ],
)
def test_a_class_that_is_defined_again_is_not_taken_for_a_new_one_in_silence(declare, use):
    def define():
        @declare
        class Hunger:
            level: float = 0.0

        return Hunger

    world, first = World(), define()
    world.spawn(first()), world.send(first())
    world[first] = first()
    with pytest.warns(UserWarning, match="Hunger has been defined again"):
        use(world, define())
