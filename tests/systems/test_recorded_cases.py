"""300 single actions, with the outcomes that Belén Albeza's implementation of the kata gave.

The data was recorded from belen-albeza/kata-rpg-combat-ts at ed7dc9b.
"""

import json
from pathlib import Path

from ecs_game import World
from ecs_game.components import (
    Attack,
    FactionMember,
    Heal,
    Healer,
    Health,
    Level,
    Neutral,
    Position,
    Refused,
    Weapon,
)
from ecs_game.systems import combat, healing

CASES = json.loads((Path(__file__).parent / "combat_cases.json").read_text())
RANGES = {"melee": 2, "ranged": 20}


def spawn(world, unit):
    body = Health(unit["health"]), Position(unit["x"], unit["y"])
    if unit["kind"] == "prop":
        return world.spawn(*body, Neutral())
    weapon = Weapon(unit["damage"], RANGES[unit["style"]])
    rest = Level(unit["level"]), Healer(unit["healing"]), FactionMember(unit["factions"])
    return world.spawn(*body, weapon, *rest)


def outcomes(cases):
    world = World("combat", "healing", "factions")
    refusals, pairs, foretold = world.record(Refused), [], []
    for case in cases:
        source = spawn(world, case["source"])
        target = source if case["target"] == "self" else spawn(world, case["target"])
        action, rules = (Attack, combat) if case["action"] == "attack" else (Heal, healing)
        foretold.append(rules.refusal(world, source, target))
        world.send(action(source, target))
        pairs.append((source, target))
    world.tick()
    reasons = {(each.source, each.target): each.reason for each in refusals}
    assert len(reasons) == len(refusals)
    assert [reasons.get(pair) for pair in pairs] == foretold
    return [(reasons.get(pair), world.get(pair[1], Health).current) for pair in pairs]


def recorded(cases):
    return [(case["refused"], case["target_health_after"]) for case in cases]


def test_each_case_alone_gives_its_recorded_outcome():
    assert len(CASES) == 300
    for case in CASES:
        assert outcomes([case]) == recorded([case]), case


def test_all_cases_in_one_tick_give_their_recorded_outcomes():
    assert outcomes(CASES) == recorded(CASES)
