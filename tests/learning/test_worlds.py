import builtins
import gc
import io
import itertools
import weakref
from dataclasses import dataclass, field

import pytest

from ecs_game import InputError, StaleViewError, World, Worlds, compiled, load_scene
from ecs_game.components import Died, Position, Terrain, Velocity
from ecs_game.core.compiler.calling import binding, recalling


def alone(scene, *plugins, seed, ticks=0, **options):
    world = load_scene(scene, *plugins, seed=seed, **options)
    world.tick(ticks)
    return world.digest()


def dot(world):
    world.spawn(Position(world.rng.random(), 0), Velocity(1, 0))


@pytest.mark.parametrize("threads", ["1", "2", "5"])
def test_each_world_has_the_digest_of_the_same_world_alone(threads, monkeypatch):
    monkeypatch.setenv("ECS_GAME_THREADS", threads)
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    worlds = Worlds("arena", seeds=[7, 3, 7, 0, 11, 12, 13])
    worlds.tick(200)
    worlds.tick(130)
    digests = [world.digest() for world in worlds]
    assert digests == [alone("arena", seed=world.seed, ticks=330) for world in worlds]
    assert len(set(digests)) == 6


@pytest.mark.parametrize(
    ("scene", "settings"),
    [
        ("arena", {"hz": 20, "squad": 2}),
        ("asteroids", {}),
        ("duel", {}),
        ("epidemic", {"people": 30, "Virus.spread": 0.9}),
        ("skirmish", {"spawn.red.count": 3, "spawn.blue.count": 3}),
        ("wolves", {"size": 8, "sheep": 20, "wolves": 4}),
    ],
)
def test_a_reset_world_goes_as_a_loaded_one(scene, settings):
    worlds = Worlds(scene, seeds=[1, 2], set=settings)
    first = worlds[0]
    for seed in 5, 1:
        worlds.tick(12)
        worlds.reset(0, seed)
        assert first.digest() == alone(scene, seed=seed, set=settings)
        worlds.tick(12)
        assert first.digest() == alone(scene, seed=seed, set=settings, ticks=12)
    assert worlds[0] is first
    assert worlds[-1].digest() == alone(scene, seed=2, set=settings, ticks=48)


def draws(world):
    world.spawn(Position(world.rng.random(), 1))


def reads_the_seed(world):
    world.spawn(Position(world.seed, 1))


def counts_in_a_closure(world):
    calls = itertools.count()
    world.add_system(lambda world: world.spawn(Position(next(calls), 0)), name="count")


def keeps_a_view(world):
    here = world.get(world.spawn(Position()), Position)

    def push(world):
        here.x += 1

    world.add_system(push)


def has_a_processor(world):
    class Counter:
        calls = 0

        def process(self):
            self.calls += 1
            world.spawn(Position(self.calls, 0))

    world.add_processor(Counter())


def watches(world):
    world.watch(Position)


@pytest.mark.parametrize(
    "plugin", [draws, reads_the_seed, counts_in_a_closure, keeps_a_view, has_a_processor, watches]
)
def test_a_reset_is_exact_whatever_a_plugin_does_as_it_is_set_up(plugin):
    worlds = Worlds(dot, plugin, "motion", seeds=[1])
    worlds.tick(3)
    worlds.reset(0, 8)
    worlds.tick(3)
    assert worlds[0].digest() == alone(dot, plugin, "motion", seed=8, ticks=3)


@pytest.mark.parametrize("records", [False, True])
def test_a_reset_undoes_what_was_done_to_the_world_since(records):
    worlds = Worlds(dot, "motion", seeds=[1])
    world = worlds[0]
    view = world.get(1, Position)
    world.use(counts_in_a_closure)
    world.remove_system("motion.move")
    world.watch(Position)
    if records:
        world.record(Died)
    worlds.tick(2)
    worlds.reset(0, 2)
    worlds.tick(2)
    assert world.digest() == alone(dot, "motion", seed=2, ticks=2)
    assert world.plugins == ("motion",)
    with pytest.raises(StaleViewError):
        view.x = 1


@dataclass
class Bag:
    items: list = field(default_factory=list)


def test_worlds_do_not_share_a_list_that_their_scene_was_given():
    def scene(world, *, items: list[int] = ()):
        world[Bag] = Bag(items)

    worlds = Worlds(scene, seeds=[1, 2], set={"items": [1]})
    worlds[0][Bag].items.append(2)
    worlds.reset(0, 1)
    assert [world[Bag].items for world in worlds] == [[1], [1]]


@pytest.mark.parametrize("body", ["pass", "world.rng.random()"])
def test_a_reset_reads_no_file(body, tmp_path, monkeypatch):
    scene, plugin = tmp_path / "yard.toml", tmp_path / f"extra_{len(body)}.py"
    scene.write_text('[map]\nfile = "yard.tmx"\n[spawn.dots]\ncount = 3\narea = [0, 0, 3, 2]\n')
    (tmp_path / "yard.tmx").write_text(
        '<map orientation="orthogonal" width="3" height="2" tilewidth="8" tileheight="8"/>'
    )
    plugin.write_text(f"def plugin(world):\n    {body}\n")
    worlds, expected = Worlds(scene, plugin, seeds=[1, 2]), alone(scene, plugin, seed=4)
    assert worlds[0][Terrain] is not worlds[1][Terrain]
    for file in tmp_path.glob("*.*"):
        file.unlink()
    with monkeypatch.context() as patch:
        for module in builtins, io:
            patch.setattr(module, "open", lambda *given, **named: pytest.fail(f"read {given}"))
        worlds.reset(1, 4)
    assert worlds[1].digest() == expected


@compiled
def creep(world):
    for _, here in world.query(Position):
        here.x += 1


def test_a_reset_keeps_machine_code_and_its_bindings(monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", "always")
    worlds = Worlds(dot, lambda world: world.add_system(creep), seeds=[1])
    worlds.tick(2)
    monkeypatch.setattr(recalling, "recalled_or_compiled", None)
    monkeypatch.setattr(binding.Binding, "__init__", None)
    worlds.reset(0, 2)
    start = worlds[0].get(1, Position).x
    worlds.tick(2)
    assert worlds[0].get(1, Position).x == start + 1 + 1


def test_what_a_scene_defined_for_an_earlier_episode_is_let_go():
    made = []

    def scene(world):
        def idle(world):
            pass

        made.append(weakref.ref(idle))
        world.add_system(compiled(idle))

    worlds = Worlds(scene, seeds=[0])
    for seed in range(6):
        worlds.tick()
        worlds.reset(0, seed)
    worlds.tick()
    gc.collect()
    assert [each() is None for each in made] == [True] * 6 + [False]


@compiled
def trip(world):
    for _, here in world.query(Position):
        here.x = 1 / (here.y - world.ticks)


def fuse(world):
    world.spawn(Position(0, world.seed))
    world.add_system(trip)


@pytest.mark.parametrize("mode", ["never", "always"])
def test_an_error_names_its_world_and_seed_and_leaves_the_others_usable(mode, monkeypatch):
    monkeypatch.setenv("ECS_GAME_COMPILE", mode)
    worlds = Worlds(fuse, seeds=[50, 2, 60, 3])
    with pytest.raises(ZeroDivisionError) as caught:
        worlds.tick(5)
    assert caught.value.__notes__ == [
        "in the system trip at tick 2",
        "in world 1, with seed 2",
        "1 more failed, such as world 3, with seed 3",
    ]
    worlds.reset(1, 70)
    with pytest.raises(RuntimeError, match=r"(?s)half-ticked.*world 3, with seed 3"):
        worlds.tick(5)
    assert [world.ticks for world in worlds] == [10, 5, 10, 3]
    assert worlds[2].digest() == alone(fuse, seed=60, ticks=10)


def test_an_error_in_the_scene_names_its_world_and_seed():
    def scene(world):
        world.spawn(Position(1 / (world.seed - 4), 0))

    with pytest.raises(ZeroDivisionError, match="world 1, with seed 4"):
        Worlds(scene, seeds=[3, 4])
    worlds = Worlds(scene, seeds=[3])
    with pytest.raises(ZeroDivisionError, match="world 0, with seed 4"):
        worlds.reset(0, 4)
    worlds.reset(0, 5)
    assert worlds[0].digest() == alone(scene, seed=5)


def test_some_of_the_worlds_can_be_ticked_and_then_looked_at():
    worlds, seen = Worlds(dot, seeds=range(4)), []
    worlds.tick(2, only=[3, 1], then=lambda world: seen.append((world.seed, world.ticks)))
    assert sorted(seen) == [(1, 2), (3, 2)]
    assert [world.ticks for world in worlds] == [0, 2, 0, 2]
    assert all(isinstance(world, World) for world in worlds[1:])


@pytest.mark.parametrize("seeds", [range(10**9), range(10**30), itertools.count()])
def test_too_many_worlds_are_refused_before_any_is_made(seeds):
    with pytest.raises(InputError, match=r"too many worlds.*GB of memory"):
        Worlds(dot, lambda world: pytest.fail("one was made"), seeds=seeds)


def test_worlds_that_are_too_large_are_refused_after_the_first(monkeypatch):
    monkeypatch.setattr("ecs_game.worlds._memory", lambda: 50_000_000)
    made = []
    with pytest.raises(InputError, match="too many worlds"):
        Worlds(lambda world: made.append(world.spawn_many(50_000, Position())), seeds=range(100))
    assert len(made) == 1


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda worlds: Worlds(dot, seeds=8), TypeError, r"seeds=range\(8\)"),
        (lambda worlds: Worlds(dot, seeds=[]), InputError, "seeds is empty"),
        (lambda worlds: Worlds(dot, seeds=[1, -1]), InputError, "not -1"),
        (lambda worlds: worlds.reset(0, 1.5), InputError, "not 1.5"),
        (lambda worlds: worlds.reset(2, 1), IndexError, "no world 2"),
        (lambda worlds: worlds.tick(-1), ValueError, "cannot tick -1"),
        (lambda worlds: worlds.tick(only=[1, -1]), ValueError, "twice"),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(call, error, words):
    worlds = Worlds(dot, "motion", seeds=[1, 2])
    before = [world.digest() for world in worlds]
    with pytest.raises(error, match=words):
        call(worlds)
    assert [world.digest() for world in worlds] == before
