import datetime
from dataclasses import dataclass, field

import pytest

from ecs_game import ChildOf, InputError, World, batch
from ecs_game.components import Engage, Health, Position, Weapon
from ecs_game.scenes import load_scene, prefab
from ecs_game.testing import assert_deterministic
from tests.scenes.files import SKIRMISH, refusal, written


@dataclass
class Satchel:
    size: int
    items: list[str] = field(default_factory=list)
    packed: datetime.date | None = None


def reinforce(world):
    world.spawn(*prefab(world, "scout", Position(world.rng.random(), 0)))


def barracks(world):
    world.add_system(reinforce)


SCOUTS = """
[prefabs.scout]
Position = { x = 9 }
Satchel = { size = 2, items = ["map"] }

[prefabs.courier]
Satchel = { size = 1, packed = 1815-06-18 }

[prefabs.mule]
Satchel = {}
"""


@pytest.fixture
def scene(tmp_path):
    return written(tmp_path, SKIRMISH + SCOUTS)


def test_a_prefab_gives_new_components_each_time(scene):
    world = load_scene(scene, barracks)
    assert prefab(world, "Archer") == [Health(maximum=120), Weapon(40, 20)]
    prefab(world, "scout")[1].items.clear()
    assert prefab(world, "scout") == [Position(9, 0), Satchel(2, ["map"])]


def test_given_components_take_the_place_of_the_prefabs(scene):
    world = load_scene(scene, barracks)
    scouts = world.spawn_many(2, *prefab(world, "scout", batch(Position, x=[1, 2]), Health(5)))
    assert world.components(scouts[1]) == [Health(5), Position(2, 0), Satchel(2, ["map"])]


def test_prefabs_and_their_settings_outlive_the_scene_file_in_a_save(scene, tmp_path):
    settings = {"prefabs.scout.Satchel.items": ("rope",)}
    assert_deterministic(lambda: load_scene(scene, barracks, set=settings), ticks=2)
    world = load_scene(scene, barracks, set=settings)
    scene.unlink()
    for _ in range(2):
        world.save(tmp_path / "a.save")
        world = World.load(tmp_path / "a.save", barracks)
    world.tick()
    assert world.get(7, Satchel) == Satchel(2, ["rope"])
    assert prefab(world, "courier") == [Satchel(1, [], datetime.date(1815, 6, 18))]


def test_an_unknown_or_unfinished_prefab_is_refused_with_the_cause(scene):
    world = load_scene(scene, barracks)
    with pytest.raises(InputError, match=r'no prefab named "scuot"; did you mean scout\?'):
        prefab(world, "scuot")
    with pytest.raises(InputError, match=r"prefabs\.mule\.Satchel: needs a value for size"):
        prefab(world, "mule")
    with pytest.raises(InputError, match="does not come from a scene with prefabs"):
        prefab(World(), "scout")


def family(arrows):
    return f"[spawn.arrows]\nHealth = {{}}\n{arrows}\n[spawn.archers]\ncount = 2\nHealth = {{}}\n"


def test_children_are_shared_equally_among_the_group_that_they_name(tmp_path):
    world = load_scene(written(tmp_path, family('count = 4\nChildOf = { parent = "Archers" }')))
    assert [link.parent for _, link in world.query(ChildOf)] == [5, 5, 6, 6]


@pytest.mark.parametrize(("count", "targets"), [(0, []), (1, [4, 4, 4]), (2, [4, 4, 5])])
def test_an_order_to_engage_is_shared_among_the_group_that_it_names(tmp_path, count, targets):
    sappers = '[spawn.sappers]\ncount = 3\nFighter = {}\nEngage = { target = "gates" }\n'
    gates = f"[spawn.gates]\ncount = {count}\nHealth = {{}}\n"
    world = load_scene(written(tmp_path, sappers + gates))
    assert [order.target for _, order in world.query(Engage)] == targets


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (family("ChildOf = { parent = 2 }"), "spawn.arrows.ChildOf: must name a group"),
        (family("Engage = { target = 2 }"), 'as in Engage = { target = "ships" }'),
        (family('ChildOf = { parent = "archer" }'), "did you mean archers?"),
        (family('ChildOf = { parent = "archers" }'), "a count of 1 cannot be shared equally"),
        (family('ChildOf = { parent = "arrows" }'), "own ancestors: arrows -> arrows"),
        ('[prefabs.arrow]\nChildOf = { parent = "x" }', "can only be given to a group"),
    ],
)
def test_a_parent_that_cannot_be_meant_is_refused(tmp_path, text, message):
    assert message in refusal(written(tmp_path, text))
