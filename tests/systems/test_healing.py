from ecs_game import World
from ecs_game.components import (
    Damage,
    FactionMember,
    Heal,
    Healed,
    Healer,
    Health,
    Neutral,
    Refused,
)
from ecs_game.systems import healing

RED = FactionMember("red")


def test_healing_works_alone_and_stops_at_the_maximum():
    world = World("healing")
    cleric, knight = world.spawn(Health(10), Healer(50), RED), world.spawn(Health(180, 200), RED)
    heals = world.record(Healed)
    world.send(Heal(cleric, knight)), world.send(Heal(cleric, cleric))
    world.tick()
    assert heals == [Healed(cleric, knight, 50), Healed(cleric, cleric, 50)]
    assert [health.current for _, health in world.query(Health)] == [60, 200]


def test_the_first_reason_that_holds_is_the_one_given():
    world = World("healing")
    cleric, corpse = world.spawn(Health(), Healer(5), RED), world.spawn(Health(0))
    tree, ghost = world.spawn(Health(5), Neutral()), world.spawn(RED)
    assert healing.refusal(world, tree, ghost) == "missing"
    assert healing.refusal(world, tree, tree) == "neutral"
    assert healing.refusal(world, corpse, corpse) == "source_dead"
    assert healing.refusal(world, cleric, corpse) == "target_dead"
    assert healing.refusal(world, cleric, tree) == "not_ally"


def test_a_heal_comes_too_late_for_one_who_dies_in_the_same_tick():
    for plugins in ["healing", "combat"], ["combat", "healing"]:
        world = World(*plugins)
        cleric, knight = world.spawn(Health(), Healer(500), RED), world.spawn(Health(10), RED)
        refusals = world.record(Refused)
        world.send(Heal(cleric, knight)), world.send(Damage(knight, 10))
        world.tick()
        assert refusals == [Refused("heal", cleric, knight, "target_dead")]
