"""Running a system only sometimes, last, or in another's place."""

import pytest

from ecs_game import InputError, MissingError, Phase, ScheduleError, World
from tests.core.kinds import Note, Ping, Point


def roll(world):
    world.spawn(Point(world.rng.random()))


def tally(world):
    world[Note].value += 1


def dice(world):
    world.register(Note, Point)
    world[Note] = Note()
    world.add_system(tally, after=roll)
    world.add_system(roll)


def even(world):
    return world.ticks % 2 == 0


def reroll(world):
    world.spawn(Point(0, world.rng.random()))


def pause(world):
    world.run_when("dice", even)


def cheat(world):
    world.use(dice)
    world.replace_system("dice.roll", reroll)


@pytest.mark.parametrize(
    ("target", "runs"), [("dice", (3, 3)), ("dice.roll", (3, 6)), (tally, (6, 3))]
)
def test_a_condition_holds_back_a_system_or_a_whole_plugin(target, runs):
    world = World(dice)
    world.run_when(target, even)
    world.tick(6)
    assert (len(world), world[Note].value) == runs


def test_all_conditions_must_hold_in_any_order_of_use():
    for world in World(pause, dice), World(dice, pause):
        world.run_when("dice", lambda world: world.ticks % 3 == 0)
        world.tick(12)
        assert len(world) == 2


def test_a_condition_takes_neither_events_nor_draws_from_its_system():
    world, seen = World(), []
    world.add_system(
        lambda world: seen.append((world.read(Ping), world.rng.random())),
        name="hear",
        when=lambda world: world.rng.random() < 2 and world.read(Ping),
    )
    world.send(Ping(1))
    world.tick(2)
    plain = World()
    plain.add_system(lambda world: seen.append(([Ping(1)], world.rng.random())), name="hear")
    plain.tick()
    assert seen == [seen[1]] * 2


def test_events_expire_while_a_system_is_skipped():
    world, seen = World(), []
    world.add_system(lambda w: w.send(Ping(w.ticks)), Phase.CLEANUP)
    world.add_system(lambda w: seen.extend(w.read(Ping)), when=lambda w: w.ticks == 5)
    world.tick(6)
    assert seen == [Ping(4)]


def test_a_misspelt_name_or_a_bad_function_is_refused():
    world = World(dice)
    with pytest.raises(ScheduleError, match=r"did you mean dice\.roll"):
        world.run_when("dice.rol", even)
    with pytest.raises(ScheduleError, match=r"no system dice\.rol to replace"):
        world.replace_system("dice.rol", reroll)
    with pytest.raises(TypeError, match="a condition is a function of the world, not True"):
        world.add_system(reroll, when=True)
    world.tick()
    assert len(world) == 1
    with pytest.raises(ScheduleError, match="run_when: no system or plugin dice"):
        World(pause).tick()


def test_a_replacement_has_the_name_place_and_stream_of_the_original():
    fair, rigged = World(dice), World(cheat)
    fair.tick(3)
    rigged.tick(3)
    assert [each.name for each in rigged.systems] == ["dice.roll", "dice.tally"]
    assert rigged.column(Point.y).tolist() == fair.column(Point.x).tolist()


def test_two_plugins_cannot_replace_one_system():
    def rival(world):
        world.replace_system(roll, tally)

    with pytest.raises(ScheduleError, match=r"cheat and rival both replace dice\.roll"):
        World(cheat, rival)


def test_a_constraint_on_a_removed_system_is_ignored():
    world = World(dice)
    world.add_system(reroll, after="dice.roll")
    world.remove_system("dice.roll")
    assert [each.name for each in world.systems] == ["reroll", "dice.tally"]


def test_a_last_system_follows_all_that_are_not_ordered_after_it():
    world = World(dice)
    world.add_system(reroll, last=True)
    world.add_system(even, after=reroll)
    assert [each.name for each in world.systems] == ["dice.roll", "dice.tally", "reroll", "even"]


@pytest.mark.parametrize(("change", "role"), [(pause, "conditions"), (cheat, "replacements")])
def test_a_save_asks_for_what_was_done_outside_any_plugin(change, role, tmp_path):
    world = World(dice)
    change(world)
    world.save(tmp_path / "a.save")
    with pytest.raises(InputError, match=f"needs {role} that were added outside any plugin"):
        World.load(tmp_path / "a.save", dice)
    loaded = World.load(tmp_path / "a.save", dice, change)
    world.tick(3)
    loaded.tick(3)
    assert loaded.digest() == world.digest()


@pytest.mark.parametrize(
    ("last", "advice"),
    [(True, "Phase.RESOLVE or Phase.CLEANUP"), (False, 'Phase.CLEANUP with before="bury"')],
)
def test_a_get_on_the_lately_despawned_says_who_did_it_and_where_to_read(last, advice):
    world = World()
    world.spawn(Point())
    world.add_system(lambda world: world.despawn(1), Phase.CLEANUP, name="bury", last=last)
    world.tick()
    with pytest.raises(MissingError, match=f"despawned by bury at tick 0. Read it .* {advice}"):
        world.get(1, Point)
