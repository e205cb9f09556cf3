import random
from collections import Counter

import pytest

from ecs_game import load_scene
from ecs_game.components import Attack, Damaged, Heal, Healed, Reason, Refused
from ecs_game.demos import duel
from ecs_game.demos.duel.pieces import Figure, actor_of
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
