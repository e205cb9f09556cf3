import dataclasses

import pytest

from benchmarks.models.cases import UNLIKELY, Case, compare
from benchmarks.networks import SETTINGS, OnEngine, OnMesa
from ecs_game import load_scene
from ecs_game.demos.epidemic import State, how_many
from ecs_game.drawing import Lines, Shapes, paint
from ecs_game.networks import Network


def test_it_agrees_with_mesas_virus_on_network_and_other_rules_would_not():
    case = Case("epidemic", 20, SETTINGS | {"people": 100, "outbreak": 5})
    theirs = case.sample(OnMesa, range(80))

    def least_p(**changes):
        ours = dataclasses.replace(case, settings=case.settings | changes)
        return min(p for _, _, p in compare(ours.sample(OnEngine, range(60)), theirs).values())

    assert max(least_p(spread=0.25), least_p(resistance=0.3)) < UNLIKELY <= least_p()


@pytest.mark.parametrize("people", [2, 7, 8])
def test_any_two_people_can_be_linked_and_nobody_to_themselves(people):
    network = load_scene("epidemic", set={"people": people, "degree": 50})[Network]
    for person in range(1, people + 1):
        assert sorted([person, *network.neighbours(person)]) == list(range(1, people + 1))


def test_the_virus_passes_only_along_links():
    world = load_scene("epidemic", set={"degree": 0, "spread": 1, "recovery": 0})
    world.tick(5)
    assert how_many(State.INFECTED, world) == 3


def test_everyone_is_drawn_once_with_their_links():
    canvas = paint(load_scene("epidemic", set={"people": 40}))
    assert (len(canvas.drawn(Shapes).x), len(canvas.drawn(Lines).x)) == (40, 60)
