import copy
import threading
from dataclasses import dataclass, field

import esper
import pytest

from ecs_game import Measure, Phase, World, load_scene
from ecs_game.components import Bounds, Position
from ecs_game.core import tooling


@dataclass
class Bag:
    items: list[float] = field(default_factory=list)


def wander(world):
    for _, at, bag in world.query(Position, Bag):
        at.x += world.rng.random()
        bag.items.append(at.x)


def plugin(world):
    world.add_system(wander)


def wandering(seed=0):
    world = World(plugin, seed=seed)
    world.spawn(Position(), Bag())
    world.tick(3)
    return world


def after(world, ticks=5):
    world.tick(ticks)
    return world.digest()


@pytest.mark.parametrize("make", [World.fork, copy.deepcopy])
@pytest.mark.parametrize("scene", ["skirmish", "asteroids", "switches"])
def test_a_fork_has_the_same_future_and_leaves_the_world_alone(scene, make):
    world = load_scene(scene)
    before = after(world)
    fork = make(world)
    assert (fork.digest(), fork.plugins) == (before, world.plugins)
    future = after(fork)
    assert world.digest() == before
    assert after(world) == future


def test_a_seed_keeps_the_state_and_gives_another_future_which_repeats():
    world = wandering()
    forks = [world.fork(seed) for seed in (1, 1, 2, None)]
    assert [fork.seed for fork in forks] == [1, 1, 2, 0]
    assert all(fork.get(1, Bag) == world.get(1, Bag) for fork in forks)
    for fork in forks:
        fork.tick()
    one, again, two, same = (fork.get(1, Position).x for fork in forks)
    assert one == again
    assert len({one, two, same}) == 3


def test_a_fork_with_the_worlds_own_seed_does_not_draw_its_past_again():
    fork = wandering(seed=7).fork(seed=7)
    fork.tick()
    first, _, third, fourth = fork.get(1, Bag).items
    assert fourth - third != pytest.approx(first)


def test_a_reseeded_fork_saves_and_goes_on_alike(tmp_path):
    fork = wandering().fork(seed=5)
    fork.save(tmp_path / "a.save")
    assert after(World.load(tmp_path / "a.save", plugin)) == after(fork)


def test_a_bad_seed_and_a_fork_inside_a_system_are_refused():
    world = wandering()
    with pytest.raises(ValueError, match="seed must be"):
        world.fork(seed=-1)
    world.add_system(lambda world: world.fork(), name="split")
    with pytest.raises(RuntimeError, match="cannot fork inside the system split"):
        world.tick()


def test_what_a_plugin_keeps_belongs_to_each_world():
    def hero(world):
        assert world[Bounds].width == 9
        world.add(1, Bag())
        own, rng = world.spawn(Position()), world.rng
        world.add_system(lambda _: setattr(world.get(own, Position), "x", rng.random()))

    world = World()
    world[Bounds] = Bounds(9, 9)
    world.spawn_many(3, Position())
    world.use(hero)
    world.despawn(3)
    world.spawn(Position())
    before, future = world.digest(), after(world.fork())
    assert world.digest() == before
    assert after(world) == future


def test_what_was_set_up_outside_plugins_comes_along_and_acts_on_the_fork():
    world = World(plugin, "motion")
    rng = world.rng
    world.add_system(
        lambda _: world.spawn(Position(rng.random())), after=iter(["motion"]), phase=Phase.CLEANUP
    )
    world.declare(Measure("size", lambda _: len(world)))
    world.remove_system(wander)
    fork = world.fork()
    assert [system.name for system in fork.systems] == [system.name for system in world.systems]
    series, future = fork.collect(), after(fork, 2)
    assert (series["size"], len(world)) == ([0, 1, 2], 0)
    assert after(world, 2) == future


class Counter(esper.Processor):
    count = 0

    def process(self):
        self.count += 1
        esper.create_entity(Position(self.count))


@pytest.mark.parametrize("by_esper", [False, True])
def test_a_processor_is_copied_with_its_attributes(by_esper):
    world, counter = World(), Counter()
    if by_esper:
        with world.esper():
            esper.add_processor(counter)
    else:
        world.add_processor(counter)
    world.tick(2)
    future = after(world.fork())
    assert counter.count == 2
    assert after(world) == future


def test_a_processor_that_cannot_be_copied_is_named():
    world, counter = World(), Counter()
    counter.lock = threading.Lock()
    world.add_processor(counter)
    with pytest.raises(TypeError, match=r"a Counter that was added outside.*in a plugin"):
        world.fork()


def test_systems_that_come_and_go_leave_nothing_and_the_rest_keep_their_names():
    world = World()
    for _ in range(50):
        world.add_system(first := lambda world: None)
        world.add_system(lambda world: world.rng.random(), name=f"n{len(world.systems)}")
        world.remove_system(first)
        world.remove_system("n1")
    world.add_system(first)
    world.add_system(lambda world: world.rng.random())
    world.remove_system(first)
    assert len(tooling.setup(world).recipe) == 1
    assert after(world.fork()) == after(world)


def test_a_loaded_world_forks_with_the_names_that_its_systems_had_in_the_save(tmp_path):
    world = World()
    world.register(Bag)
    world.add_system(wander)
    world.spawn(Position(), Bag())
    world.save(tmp_path / "a.save")
    assert after(World.load(tmp_path / "a.save", plugin).fork().fork()) == after(world)


def test_deepcopy_of_something_that_holds_a_world_twice_makes_one_fork():
    world = wandering()
    one, other = copy.deepcopy([world, world])
    assert one is other is not world


def test_a_class_that_a_plugin_defines_as_it_is_set_up_keeps_its_entities():
    def local(world):
        @dataclass
        class Age:
            ticks: int = 0

        def grow(world):
            for _, age in world.query(Age):
                age.ticks += 1

        world.spawn(Age())
        world.add_system(grow)

    world = World(local)
    world.tick(2)
    fork = world.fork()
    fork.tick()
    assert [each.components(1)[0].ticks for each in (world, fork)] == [2, 3]


def test_conditions_replacements_expiry_and_watches_come_along():
    world = wandering()
    world.watch(Bag)
    world.add(world.spawn(Position()), Bag(), seconds=0.05)
    world.add_system(lambda w: w.spawn_many(len(w.removed(Bag))), name="mourn")
    world.run_when("mourn", lambda w: w.ticks > 3)
    world.replace_system(wander, lambda w: w.rng.random())
    assert after(world.fork(), 8) == after(world, 8)
    assert len(world) == 3


@dataclass
class Owner:
    world: World


@pytest.mark.parametrize("copying", [World.snapshot, World.fork, copy.deepcopy])
def test_state_that_holds_its_own_world_is_refused_by_name(copying):
    world = World()
    world[Owner] = Owner(world)
    with pytest.raises(TypeError, match="holds its own World"):
        copying(world)
    del world[Owner]
    assert world.fork().digest() == world.digest()
