import random
from collections import Counter

import pytest

from ecs_game import load_scene
from ecs_game.components import Attack, Blow, Damaged, Heal, Healed, Health, Reason, Refused, Remedy
from ecs_game.demos import duel
from ecs_game.demos.duel.pieces import Figure, actor_of, position_at
from ecs_game.systems import combat, healing
from ecs_game.turns import start
from tests.turns.games import after

ACTIONS = {"attack": Attack, "heal": Heal}


def labels(turn):
    return [move.label for move in turn.moves]


def acting(turn):
    (piece,) = [piece for piece in turn.display.pieces if piece.lit]
    return piece


@pytest.mark.parametrize("seed", range(4))
def test_offered_actions_are_accepted_and_those_left_out_are_refused(seed):
    world, trial, chance = load_scene("duel", seed=seed), load_scene("duel"), random.Random(seed)
    # The fallen stay in this list, so actions on them are tried too.
    targets = {figure.name: entity for entity, figure in world.query(Figure)}
    refused, landed = world.record(Refused), [world.record(Damaged), world.record(Healed)]
    refused_in_trial, played = trial.record(Refused), Counter()
    turn = start(world)
    start(trial)
    while turn.moves:
        actor = actor_of(world)
        # A tick judges its attacks against the state before it, so all can be tried at once.
        for verb, action in ACTIONS.items():
            trial.restore(world.snapshot())
            refused_in_trial.clear()
            for target in targets.values():
                trial.send(action(actor, target))
            trial.tick()
            left_out = {targets[name] for name in targets if f"{verb} {name}" not in labels(turn)}
            assert {each.target for each in refused_in_trial} == left_out
        move = chance.choice([turn.suggest(), chance.choice(turn.moves)])
        played[move.label.split()[0]] += 1
        turn = move()
    assert refused == []
    assert list(map(len, landed)) == [played["attack"], played["heal"]]
    assert min(played["attack"], played["heal"], played["step"]) > 0


def test_the_duel_asks_the_rules_and_has_no_copy_of_them(monkeypatch):
    monkeypatch.setattr(combat, "refusal", lambda *_: None)
    monkeypatch.setattr(healing, "refusal", lambda *_: Reason.NOT_ALLY)
    verbs = Counter(label.split()[0] for label in labels(duel.new_game()))
    assert (verbs["attack"], verbs["heal"]) == (8, 0)


def test_steps_go_to_exactly_the_free_cells_beside_the_actor():
    turn, chance = duel.new_game(3), random.Random(3)
    for _ in range(60):
        actor, (x, y) = acting(turn), acting(turn).cell
        beside = filter(turn.display.has, [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)])
        steps = [move for move in turn.moves if move.label.startswith("step")]
        free = set(beside) - {piece.cell for piece in turn.display.pieces}
        assert {step.cell for step in steps} == free
        move = chance.choice(steps or turn.moves[-1:])
        turn = move()
        if steps:
            assert (move.cell, actor.caption) in [(p.cell, p.caption) for p in turn.display.pieces]


def test_parties_alternate_and_their_fighters_rotate():
    turn, order = duel.new_game(), []
    for _ in range(8):
        order.append((turn.player, acting(turn).text))
        turn = turn.moves[-1]()
    assert order == list(zip(["red", "blue"] * 4, "KBARHDKB", strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_the_last_party_standing_wins(seed):
    turn = duel.new_game(seed)
    while turn.moves:
        turn = turn.suggest()()
    assert turn.winner in ("red", "blue")
    assert {piece.seat for piece in turn.display.pieces} - {None} == {turn.winner}
    assert turn.display.notes[-1].endswith("falls.")


def test_it_is_a_tie_when_the_turns_run_out():
    turn = after(start(load_scene("duel", set={"turns": 2})), "heal Knight", "heal Brute")
    assert (turn.status, turn.winner, turn.moves) == ("tie", None, ())
    assert turn.display.notes[-1] == "Turn 2 was the last, and both parties still stand."


def knight_beside_brute(health):
    """A duel in which the two have this much health."""
    world = load_scene("duel")
    named = {figure.name: entity for entity, figure in world.query(Figure)}
    world.add(named["Brute"], position_at((0, 1)))
    for name in ("Knight", "Brute"):
        world.get(named[name], Health).current = health
    return world


@pytest.mark.parametrize(
    ("label", "health", "factor", "change", "effect", "told"),
    [
        ("attack Brute", 36, 1, -14, "deals 14, leaving 22", "hits Brute for 14, leaving 22"),
        ("attack Brute", 5, 1, -5, "deals 5, leaving 0", "hits Brute for 5, leaving 0"),
        (
            "attack Brute",
            36,
            0.25,
            -3.5,
            "deals 3.5, leaving 32.5",
            "hits Brute for 3.5, leaving 32.5",
        ),
        ("attack Brute", 36, 0, 0, "no effect", "hits Brute, to no effect"),
        ("heal Knight", 36, 1, 0, "no effect", "heals Knight, to no effect"),
        ("heal Knight", 35, 1, 1, "heals 1, to 36", "heals Knight by 1, to 36"),
        ("heal Knight", 10, 3, 6, "heals 6, to 16", "heals Knight by 6, to 16"),
        ("step east", 36, 1, None, "", "steps east"),
    ],
)
def test_a_move_and_the_story_give_the_true_amount(label, health, factor, change, effect, told):
    def scale(world, proposal):
        proposal.amount *= factor

    world = knight_beside_brute(health)
    world.intercept(Blow if "attack" in label else Remedy, scale)
    (move,) = [move for move in start(world).moves if move.label == label]
    assert (move.change, move.effect) == (change, effect)

    def total():
        return sum(each.current for _, each in world.query(Health))

    before = total()
    assert move().display.notes[0] == f"Knight {told}."
    assert total() - before == (change or 0)


def test_the_story_tells_of_a_blow_that_was_prevented():
    def parry(world, blow):
        blow.refusal = "parried"

    world = knight_beside_brute(36)
    world.intercept(Blow, parry)
    world.send(Attack(1, 2))
    world.tick()
    assert start(world).display.notes[0] == "Knight fails to attack Brute: parried."
