import itertools

import pytest

from ecs_game import Phase, ScheduleError, World


def idle(world):
    pass


def other(world):
    pass


def plugin_of(name, *systems):
    """A plugin that adds an idle system for each dict of options."""

    def plugin(world):
        for options in systems:
            world.add_system(idle, **{**options, "name": f"{name}.{options['name']}"})

    plugin.__name__ = name
    return plugin


def order(world):
    return [system.name for system in world.systems]


def test_systems_run_by_phase_then_in_the_order_added():
    world, ran = World(), []
    for name, phase in [("d", Phase.CLEANUP), ("b", Phase.MOVE), ("c", Phase.MOVE), ("a", 0)]:
        world.add_system(lambda _, name=name: ran.append(name), phase or Phase.INPUT)
    world.tick()
    assert ran == list("abcd")


def test_inside_a_phase_constraints_come_before_plugin_names_however_plugins_are_listed():
    plugins = [
        plugin_of("ant", {"name": "late", "after": "cat.one"}),
        plugin_of("bee", {"name": "two"}, {"name": "one"}),
        plugin_of("cat", {"name": "one"}),
    ]
    for listed in itertools.permutations(plugins):
        assert order(World(*listed)) == ["bee.two", "bee.one", "cat.one", "ant.late"]


@pytest.mark.parametrize("before", [idle, "idle", [idle], {"idle"}])
def test_a_constraint_is_a_function_or_a_name_or_several(before):
    world = World()
    world.add_system(idle)
    world.add_system(other, before=before)
    assert order(world) == ["other", "idle"]


def test_a_plugins_name_stands_for_those_of_its_systems_that_can_be_meant():
    wide = plugin_of("wide", {"name": "act"}, {"name": "tidy", "phase": Phase.CLEANUP})
    world = World(wide)
    world.add_system(other, after="wide")
    assert order(world) == ["wide.act", "other", "wide.tidy"]


def test_a_system_is_named_after_its_plugin_and_function():
    def farming(world):
        world.add_system(idle)
        world.add_system(lambda world: None)
        world.add_system(lambda world: None)

    assert order(World(farming)) == ["farming.idle", "farming.<lambda>", "farming.<lambda>#2"]


@pytest.mark.parametrize("unused", ["combat", "combat.deaths", "potion.drink", other])
def test_a_constraint_on_a_plugin_not_in_use_is_ignored(unused):
    world = World("motion")
    world.add_system(idle, after=unused)
    assert order(world)[0] == "idle"


@pytest.mark.parametrize(
    ("misspelt", "meant"),
    [("farm.sew", "farm.sow"), ("farn.sow", "farm.sow"), ("combta", "combat")],
)
def test_a_misspelt_name_is_an_error(misspelt, meant):
    world = World(plugin_of("farm", {"name": "sow"}))
    world.add_system(other, after=misspelt)
    with pytest.raises(ScheduleError, match=f"other: .* {misspelt}; did you mean {meant}"):
        world.tick()


def test_a_cycle_is_an_error_that_names_its_systems_and_can_be_mended():
    world = World()
    world.add_system(idle, after=other)
    world.add_system(other, after=idle)
    with pytest.raises(ScheduleError, match="cycle: idle -> other -> idle"):
        world.tick()
    world.remove_system(other)
    world.tick()
    assert world.ticks == 1


@pytest.mark.parametrize("after", ["late.tidy", "late"])
def test_a_constraint_against_the_phases_is_an_error(after):
    world = World(plugin_of("late", {"name": "tidy", "phase": Phase.CLEANUP}))
    world.add_system(other, after=after)
    with pytest.raises(ScheduleError, match="its phase comes later"):
        world.tick()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda w: w.add_system(idle), ScheduleError, "already a system"),
        (lambda w: w.add_system(other, name="idle"), ScheduleError, "already a system named"),
        (lambda w: w.add_system("other"), TypeError, "function of the world"),
        (lambda w: w.add_system(other, "UPDATE"), TypeError, "Phase.UPDATE"),
        (lambda w: w.add_system(other, after=pytest), TypeError, "after= take"),
        (lambda w: w.add_system(other, name=3), TypeError, "name is text"),
        (lambda w: w.remove_system("idel"), ScheduleError, "did you mean idle"),
    ],
)
def test_a_bad_call_leaves_the_schedule_alone(call, error, message):
    world = World()
    world.add_system(idle)
    with pytest.raises(error, match=message):
        call(world)
    assert order(world) == ["idle"]


def test_schedule_changes_take_effect_next_tick():
    world, ran = World(), []

    def swap(world):
        world.remove_system(swap)
        world.remove_system("old")
        world.add_system(lambda world: ran.append(("new", world.ticks)), Phase.CLEANUP)

    world.add_system(swap)
    world.add_system(lambda world: ran.append(("old", world.ticks)), name="old")
    world.tick(2)
    assert ran == [("old", 0), ("new", 1)]
