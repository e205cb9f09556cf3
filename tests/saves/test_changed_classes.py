"""A save outlives edits to the plugin that made it, and never loses a value to one."""

import pytest

from ecs_game import InputError, World
from ecs_game.components import Health
from tests.saves.files import plugin_from

KINDS = ["@dataclass", "@dataclass(slots=True, frozen=True)", "@component"]


@pytest.fixture
def edited(path):
    """Save what one text of a plugin makes, and load it under another."""

    def load(before, after):
        world = World(old := plugin_from(before))
        old.fill(world)
        world.save(path)
        return World.load(path, new := plugin_from(after)), new

    return load


def pack(decorator, fields, fill="world.spawn(Pack(3))"):
    return f"{decorator}\nclass Pack:\n {fields}\ndef fill(world): {fill}"


@pytest.mark.parametrize("before", KINDS)
@pytest.mark.parametrize("after", KINDS)
def test_a_field_added_with_a_default_loads_however_the_class_is_now_stored(edited, before, after):
    fields = (
        "label: str = 'new'; size: int = 0; tags: tuple[str, ...] = field(default_factory=tuple)"
    )
    world, mine = edited(pack(before, "size: int"), pack(after, fields))
    assert world.get(1, mine.Pack) == mine.Pack("new", 3, ())


@pytest.mark.parametrize("before", ["@dataclass", "@event"])
@pytest.mark.parametrize("after", ["@dataclass", "@event"])
def test_an_unread_event_gains_the_default_too(edited, before, after):
    old = pack(before, "size: int", "world.send(Pack(3))")
    world, mine = edited(old, pack(after, "size: int; owner: int | None = None"))
    assert world.read(mine.Pack) == [mine.Pack(3, None)]


def test_each_object_gets_its_own_default(edited):
    old = pack("@dataclass", "size: int", "world.spawn_many(2, Pack(3))")
    world, mine = edited(
        old, pack("@dataclass", "size: int; items: list = field(default_factory=list)")
    )
    assert world.get(1, mine.Pack).items is not world.get(2, mine.Pack).items


def test_a_column_works_out_a_default_that_depends_on_other_fields(edited):
    fields = (
        "size: int; most: int = -1\n"
        " def __post_init__(self): self.most = self.size * 2 if self.most < 0 else self.most"
    )
    world, mine = edited(pack("@component", "size: int"), pack("@component", fields))
    assert world.get(1, mine.Pack).most == 6


def test_a_named_tuple_gains_a_field(edited):
    source = """
        class Cell(NamedTuple): {}
        @dataclass
        class Pack: cell: Cell
        def fill(world): world.spawn(Pack(Cell(1)))
    """
    world, mine = edited(source.format("x: int"), source.format("x: int; y: int = 5"))
    assert world.get(1, mine.Pack).cell == mine.Cell(1, 5)


@pytest.mark.parametrize("kind", KINDS)
def test_a_field_that_vanished_is_an_error(edited, kind):
    with pytest.raises(InputError, match=r"holds Pack\.size, but the class no longer has"):
        edited(pack(kind, "size: int"), pack(kind, "weight: int = 0"))


@pytest.mark.parametrize("kind", KINDS)
def test_a_field_added_without_a_default_is_an_error(edited, kind):
    with pytest.raises(InputError, match=r"no Pack\.weight; give that field a default"):
        edited(pack(kind, "size: int"), pack(kind, "size: int; weight: int"))


def test_a_column_may_change_its_type_if_the_values_fit(edited):
    world, mine = edited(pack("@component", "size: int"), pack("@component", "size: float"))
    assert repr(world.get(1, mine.Pack).size) == "3.0"
    with pytest.raises(InputError, match=r"no longer fits.*Pack\.size must be text, not 3"):
        edited(pack("@component", "size: int"), pack("@component", "size: str"))


@pytest.mark.parametrize("kind", KINDS)
def test_enum_members_go_by_name_and_only_those_in_use_must_remain(edited, kind):
    def source(members):
        enum = f"Mood = Enum('Mood', '{members}')\n"
        return enum + pack(kind, "mood: Mood", "world.spawn(Pack(Mood.SAD))")

    world, mine = edited(source("GLAD SAD"), source("SAD CROSS"))
    assert world.get(1, mine.Pack).mood is mine.Mood.SAD
    with pytest.raises(InputError, match="Mood no longer has the member SAD"):
        edited(source("GLAD SAD"), source("GLAD"))


def test_a_name_that_is_no_longer_allowed_matters_only_if_something_holds_it(edited):
    fill = "world.despawn(world.spawn(Pack('old'))); world.spawn(Pack('new'))"
    before = pack("@component", "name: str", fill)
    after = "from typing import Literal\n" + pack("@component", "name: Literal['{}']")
    world, mine = edited(before, after.format("new"))
    assert world.get(2, mine.Pack).name == "new"
    with pytest.raises(InputError, match=r"Pack\.name cannot be 'new'"):
        edited(before, after.format("old"))


def test_a_class_that_vanished_is_an_error_unless_nothing_held_it(edited):
    with pytest.raises(InputError, match="class Pack, which the plugin mine no longer has"):
        edited(pack("@dataclass", "size: int"), "")
    world, _ = edited(pack("@component", "size: int", "world.despawn(world.spawn(Pack(3)))"), "")
    assert len(world) == 0


def test_a_new_resource_is_provided_but_a_deleted_one_stays_deleted(edited):
    old = """
        @dataclass
        class Old: pass
        def plugin(world): world[Old] = Old()
        def fill(world): del world[Old]
    """
    new = """
        @dataclass
        class Old: pass
        @dataclass
        class New: size: int = 4
        def plugin(world): world[Old], world[New] = Old(), New()
    """
    world, mine = edited(old, new)
    assert mine.Old not in world
    assert world[mine.New].size == 4


def test_a_new_component_that_an_old_one_requires_is_added(edited):
    new = "@component\nclass Strap: length: float = 2\n"
    world, mine = edited(
        pack("@component", "size: int"), new + pack("@component(requires=[Strap])", "size: int")
    )
    assert world.get(1, mine.Strap).length == 2


def test_a_class_may_move_to_another_plugin(path):
    source = pack("@dataclass", "size: int")
    world = World(first := plugin_from(source, "first"), plugin_from("", "second"))
    first.fill(world)
    world.save(path)
    loaded = World.load(path, plugin_from("", "first"), second := plugin_from(source, "second"))
    assert loaded.get(1, second.Pack).size == 3


def test_classes_of_one_name_are_told_apart_by_their_plugins(reloaded):
    source = "@dataclass\nclass Health: size: int"
    first, second = plugin_from(source, "first"), plugin_from(source, "second")
    world = World(first, second)
    entity = world.spawn(first.Health(1), second.Health(2), Health(3))
    loaded = reloaded(world, second, first)
    assert [loaded.get(entity, each.Health).size for each in (first, second)] == [1, 2]
    assert loaded.get(entity, Health).current == 3


def test_a_missing_class_is_never_replaced_by_its_built_in_namesake(path):
    mine = plugin_from("@dataclass\nclass Level: value: int")
    world = World()
    world.register(mine.Level)
    world.spawn(mine.Level(3))
    world.save(path)
    with pytest.raises(InputError, match=r"class Level, which was registered.*World\.load"):
        World.load(path)
    assert World.load(path, mine.Level).get(1, mine.Level).value == 3


def test_classes_that_could_not_be_told_apart_are_refused(path):
    first, second = (plugin_from("@dataclass\nclass Tag: pass", name) for name in "ab")
    world = World()
    world.register(first.Tag, second.Tag)
    world.spawn(first.Tag())
    with pytest.raises(InputError, match="entity 1, Tag: two classes named Tag"):
        world.save(path)
