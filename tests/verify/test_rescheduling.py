"""A system that changes the schedule is named by verify, a rewind and a save."""

import pytest

from ecs_game import World
from ecs_game.components import Position
from ecs_game.testing import assert_deterministic


def drift(world):
    world.get(1, Position).x += 1


def sink(world):
    world.get(1, Position).y -= 1


def breeze(world):
    world.add_system(drift)


CHANGES = {
    "added the system drift": lambda world: world.add_system(drift),
    "removed the system game.sink": lambda world: world.remove_system(sink),
    "added the system breeze.drift": lambda world: world.use(breeze),
    "added the replacement drift of game.sink": lambda world: world.replace_system(sink, drift),
    "added the condition <lambda> of sink": lambda world: world.run_when(sink, lambda _: False),
}


def game_of(change):
    def game(world):
        world.add_system(lambda world: world.ticks == 2 and CHANGES[change](world))
        world.add_system(sink)
        world.spawn(Position())

    return game


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", CHANGES)
def test_verify_names_the_change_and_not_a_closure(change):
    with pytest.raises(AssertionError, match=f"At tick 2, a system {change}.*when=") as failure:
        assert_deterministic(lambda: World(game_of(change)), 5)
    assert "closure" not in str(failure.value)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", CHANGES)
def test_only_a_rewind_past_the_change_warns(change):
    world = World(game_of(change))
    before = world.snapshot()
    world.tick(3)
    after = world.snapshot()
    world.tick()
    world.restore(after)
    with pytest.warns(UserWarning, match=f"{change}, and going back does not undo that"):
        world.restore(before)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("change", CHANGES)
def test_a_save_resumes_or_warns_of_what_loading_will_lack(tmp_path, change):
    world, path = World(game := game_of(change)), tmp_path / "a.save"
    world.tick(5)
    if "removed" in change or "breeze" in change:
        world.save(path)
        loaded = World.load(path, game, *[breeze] * ("breeze" in change))
        world.tick(2), loaded.tick(2)
        assert loaded.digest() == world.digest()
    else:
        with pytest.warns(UserWarning, match=f"will lack {change.removeprefix('added ')}"):
            world.save(path)
        assert path.exists()


@pytest.mark.filterwarnings("error")
def test_a_change_between_ticks_is_not_laid_to_a_system():
    world = World()
    world.spawn(Position())
    before = world.snapshot()
    world.tick()
    world.add_system(drift)
    world.tick()
    world.restore(before)
    assert world.get(1, Position).x == 0
