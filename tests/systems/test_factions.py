import itertools

import pytest

from ecs_game import World, batch
from ecs_game.components import (
    Attack,
    FactionMember,
    Health,
    Join,
    Leave,
    Neutral,
    Position,
    Refused,
)
from ecs_game.systems.factions import allies, members


def test_factions_are_kept_as_a_sorted_tuple():
    assert FactionMember("red").factions == ("red",)
    assert FactionMember(["red", "blue", "red"]).factions == ("blue", "red")


@pytest.mark.parametrize("bad", ["", " ", 3, ["red", 3], None])
def test_a_faction_needs_a_name(bad):
    with pytest.raises((TypeError, ValueError), match="a faction's name"):
        FactionMember(bad)


def test_a_friends_friend_is_not_an_ally():
    world = World("factions")
    red, both, blue = (world.spawn(FactionMember(f)) for f in ("red", ["red", "blue"], "blue"))
    assert allies(world, red, both)
    assert allies(world, both, blue)
    assert not allies(world, red, blue)
    assert members(world, "blue") == [both, blue]
    assert members(world, "green") == []


def test_those_without_a_faction_or_gone_have_no_allies():
    world = World("factions")
    loners = [world.spawn(), world.spawn(), *world.spawn_many(2, FactionMember())]
    assert not any(allies(world, *pair) for pair in itertools.combinations([*loners, 99], 2))


def test_leaves_come_before_joins_and_both_before_attacks():
    world = World("factions", "combat")
    one, other = (
        world.spawn(Health(), Position(), FactionMember("red")),
        world.spawn(Health(), Position()),
    )
    refusals = world.record(Refused)
    for event in Attack(one, other), Join(other, "red"), Join(one, "red"), Leave(one, "red"):
        world.send(event)
    world.tick()
    assert members(world, "red") == [one, other]
    assert refusals == [Refused("attack", one, other, "ally")]


def test_leaving_takes_only_that_faction():
    world = World("factions")
    spy, loner = world.spawn(FactionMember(["red", "blue"])), world.spawn()
    world.send(Leave(spy, "red")), world.send(Leave(spy, "green")), world.send(Leave(loner, "red"))
    world.tick()
    assert world.get(spy, FactionMember).factions == ("blue",)
    assert not world.has(loner, FactionMember)


def test_props_and_the_missing_cannot_join():
    world = World("factions")
    tree = world.spawn(Health(2000), Neutral())
    refusals = world.record(Refused)
    world.send(Join(tree, "red")), world.send(Join(99, "red")), world.send(Leave(99, "red"))
    world.tick()
    assert [(each.kind, each.source, each.reason) for each in refusals] == [
        ("leave", 99, "missing"),
        ("join", tree, "neutral"),
        ("join", 99, "missing"),
    ]
    with pytest.raises(ValueError, match="both"):
        world.add(tree, FactionMember("red"))
    with pytest.raises(ValueError, match="both"):
        world.spawn(Neutral(), FactionMember("red"))


def test_a_world_holds_thousands_of_factions():
    world = World("factions")
    chain = [(f"f{link}", f"f{link + 1}") for link in range(2000)]
    ids = world.spawn_many(2000, batch(FactionMember, factions=chain)).tolist()
    assert [other for other in ids[::64] + ids[1023:1026] if allies(world, ids[1024], other)] == [
        ids[1024],
        *ids[1023:1026],
    ]
