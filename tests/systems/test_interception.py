"""Blows and remedies, as other plugins see and change them."""

import pytest

from ecs_game import Phase, World, compiled
from ecs_game.components import (
    Attack,
    Blow,
    Damage,
    Damaged,
    Dead,
    Died,
    FactionMember,
    Heal,
    Healed,
    Healer,
    Health,
    Killed,
    Level,
    Neutral,
    Position,
    Recover,
    Refused,
    Remedy,
    Stunned,
    Weapon,
)
from ecs_game.systems import combat, healing


@pytest.fixture
def arena():
    return World("combat", "healing")


def unit(world, *more, health=100):
    return world.spawn(Health(health, 100), Position(), *more)


def health(world, entity):
    return world.get(entity, Health).current


def play(world, *events):
    for event in events:
        world.send(event)
    world.tick()


@compiled
def halve(world, proposal):
    proposal.amount /= 2


@compiled
def forbid(world, proposal):
    proposal.refusal = "a truce"


def test_a_blow_is_proposed_for_what_the_rules_allow_and_nothing_else(arena):
    mage, orc = unit(arena, Weapon(10, kind="fire"), Level(9)), unit(arena)
    corpse, seen = unit(arena, health=0), []
    arena.intercept(Blow, lambda world, blow: seen.append((Blow(**vars(blow)), health(world, orc))))
    hits = arena.record(Damaged)
    refused = Attack(mage, mage), Attack(mage, corpse), Damage(corpse, 1), Damage(99, 1)
    play(arena, Attack(mage, orc), Attack(mage, orc), Damage(orc, 2, mage, "acid"), *refused)
    burn = Blow(mage, orc, 15, "fire")
    assert seen == [(burn, 100), (burn, 100), (Blow(mage, orc, 2, "acid"), 70)]
    assert hits == [Damaged(mage, orc, 15, "fire")] * 2 + [Damaged(mage, orc, 2, "acid")]


@pytest.mark.parametrize(("strength", "left"), [(100, 50), (1000, 0)])
def test_armour_counts_before_health_runs_out(arena, strength, left):
    arena.intercept(Blow, halve)
    giant, knight = unit(arena, Weapon(strength)), unit(arena)
    hits = arena.record(Damaged)
    assert combat.amount(arena, giant, knight) == strength / 2
    play(arena, Attack(giant, knight))
    assert (hits, health(arena, knight)) == ([Damaged(giant, knight, strength / 2)], left)


def test_a_remedy_can_be_weakened(arena):
    arena.intercept(Remedy, halve)
    cleric, heals = unit(arena, Healer(20), health=10), arena.record(Healed)
    assert healing.amount(arena, cleric, cleric) == 10
    play(arena, Recover(cleric, 8), Heal(cleric, cleric))
    assert heals == [Healed(cleric, cleric, 10), Healed(None, cleric, 4)]
    assert health(arena, cleric) == 24


def test_an_interceptors_refusal_changes_nothing_and_is_reported_with_its_text(arena):
    arena.intercept(Blow, forbid), arena.intercept(Remedy, forbid)
    one, other = unit(arena, Weapon(5), Healer(5), health=50), unit(arena)
    refusals, hits, heals = (arena.record(kind) for kind in (Refused, Damaged, Healed))
    assert combat.refusal(arena, one, other) == healing.refusal(arena, one, one) == "prevented"
    assert combat.amount(arena, one, other) == healing.amount(arena, one, one) == 0
    play(arena, Attack(one, other), Damage(other, 5), Heal(one, one), Recover(one, 5))
    assert refusals == [
        Refused("attack", one, other, "prevented", "a truce"),
        Refused("damage", None, other, "prevented", "a truce"),
        Refused("heal", one, one, "prevented", "a truce"),
        Refused("recover", None, one, "prevented", "a truce"),
    ]
    assert (health(arena, one), health(arena, other), hits, heals) == (50, 100, [], [])


def test_asking_foretells_a_random_blow_and_leaves_no_trace(arena):
    def gamble(world, blow):
        blow.amount *= world.rng.random()
        world.get(blow.source, Weapon).damage += 1
        if world.rng.random() < 0.5:
            blow.refusal = "missed"

    arena.intercept(Blow, gamble)
    one, other, reasons = unit(arena, Weapon(1)), unit(arena), set()
    for _ in range(10):
        digest, before = arena.digest(), health(arena, other)
        reason, amount = combat.refusal(arena, one, other), combat.amount(arena, one, other)
        assert arena.digest() == digest
        play(arena, Attack(one, other))
        assert (health(arena, other), amount == 0) == (before - amount, reason == "prevented")
        reasons.add(reason)
    assert reasons == {None, "prevented"}


@pytest.mark.parametrize("guard_is_there", [True, False])
def test_a_blow_can_be_turned_on_somebody_else(arena, guard_is_there):
    assassin, king, guard = unit(arena, Weapon(30)), unit(arena), unit(arena)
    arena.intercept(Blow, lambda world, blow: setattr(blow, "target", guard))
    if not guard_is_there:
        arena.despawn(guard)
    hits = arena.record(Damaged)
    assert combat.amount(arena, assassin, king) == 30 * guard_is_there
    play(arena, Attack(assassin, king))
    assert (hits, health(arena, king)) == ([Damaged(assassin, guard, 30)] * guard_is_there, 100)


def test_an_interceptor_cannot_make_a_blow_negative(arena):
    arena.intercept(Blow, lambda world, blow: setattr(blow, "amount", -1))
    with pytest.raises(ValueError, match=r"Blow\.amount must be at least 0"):
        play(arena, Damage(unit(arena), 5))


def test_the_kill_goes_to_the_blow_that_took_the_last_health(arena):
    first, second, third = (unit(arena, Weapon(60)) for _ in range(3))
    orc, kills, deaths = unit(arena), arena.record(Killed), arena.record(Died)
    play(arena, Attack(first, orc), Attack(second, orc), Attack(third, orc), Damage(orc, 9, first))
    arena.tick(2)
    assert (kills, deaths) == ([Killed(second, orc)], [Died(orc)])


def test_damage_credits_a_source_that_is_gone_and_nobody_without_one(arena):
    archer, shot, burnt = unit(arena, Weapon(99)), unit(arena), unit(arena)
    kills = arena.record(Killed)
    play(arena, Attack(archer, burnt), Damage(burnt, 1))
    arena.despawn(archer)
    play(arena, Damage(shot, 100, source=archer))
    assert (kills, arena.has(burnt, Dead)) == ([Killed(archer, shot)], True)


def test_one_who_is_saved_before_the_deaths_was_not_killed(arena):
    killer, cat = unit(arena, Weapon(500)), unit(arena)

    def nine_lives(world):
        world.get(cat, Health).current = 1

    arena.add_system(nine_lives, Phase.RESOLVE, after="combat.damage", before="combat.deaths")
    kills = arena.record(Killed)
    play(arena, Attack(killer, cat))
    assert (kills, arena.has(cat, Dead)) == ([], False)


@pytest.mark.parametrize("poisoner", [77, None])
def test_an_attack_that_was_survived_takes_no_credit_for_a_later_death(arena, poisoner):
    attacker, cat = unit(arena, Weapon(500)), unit(arena)

    def nine_lives(world):
        world.get(cat, Health).current = 1

    arena.add_system(nine_lives, Phase.RESOLVE, after="combat.attacks", before="combat.damage")
    kills = arena.record(Killed)
    play(arena, Attack(attacker, cat), Damage(cat, 5, poisoner))
    assert (kills, arena.has(cat, Dead)) == ([Killed(77, cat)] if poisoner else [], True)


def test_recovery_needs_no_healer_but_raises_no_dead_and_mends_no_prop(arena):
    troll, corpse = unit(arena, Stunned(), health=95), unit(arena, health=0)
    tree, refusals = unit(arena, Neutral(), health=5), arena.record(Refused)
    play(arena, *(Recover(each, 10) for each in (troll, corpse, tree, 99)))
    assert [health(arena, each) for each in (troll, corpse, tree)] == [100, 0, 5]
    assert [each.reason for each in refusals] == ["target_dead", "neutral", "missing"]


def test_the_stunned_cannot_attack_or_heal_but_can_be_struck_and_healed(arena):
    dazed = unit(arena, Weapon(5), Healer(5), FactionMember("red"), Stunned(), health=50)
    friend, foe = unit(arena, Healer(1), FactionMember("red")), unit(arena, Weapon(10))
    refusals = arena.record(Refused)
    play(arena, Attack(dazed, foe), Heal(dazed, dazed), Attack(foe, dazed), Heal(friend, dazed))
    assert refusals == [
        Refused("attack", dazed, foe, "stunned"),
        Refused("heal", dazed, dazed, "stunned"),
    ]
    assert (health(arena, dazed), health(arena, foe)) == (41, 100)


@pytest.mark.parametrize(
    ("proposal", "instead"),
    [(Blow(None, 1, 5.0), "Damage"), (Remedy(None, 1, 5.0), "Recover")],
)
def test_sending_a_proposal_warns_unless_a_system_reads_it(proposal, instead, recwarn):
    with pytest.warns(UserWarning, match=f"does nothing.* Send a {instead} instead") as said:
        World("combat", "healing").send(proposal)
    assert said[0].filename == __file__
    world = World()
    world.add_system(lambda world: world.read(type(proposal)))
    world.tick()
    world.send(proposal)
    assert not recwarn
