"""The searches on lists, which `tactics` and `crowding` use."""

import itertools
import math

import numpy as np

from ecs_game.neighbours import Point, closest, nearest_points, overlapping_discs


def test_a_lower_score_counts_before_nearness_and_nearness_before_age():
    seeker, red = Point(0, 0, 1, radius=5, factions=("red",)), ("red",)
    enemies = [Point(2, 0, 2), Point(1, 0, 4), Point(0, 1, 3), Point(math.nan, 0, 9)]
    allies = [
        seeker,
        Point(1, 0, 5, 0, 2, red),
        Point(4, 0, 6, 0, -1, red),
        Point(6, 0, 7, 0, -9, red),
    ]
    assert nearest_points([seeker], enemies + allies) == [3]
    assert nearest_points([seeker], enemies + allies, allied=True) == [6]
    assert nearest_points([seeker._replace(radius=math.nan)], enemies) == [-1]


def test_a_bloc_of_many_small_sides_is_passed_over_whole(monkeypatch):
    bloc = [Point(0, 0, n, factions=(f"clan {n}", "red")) for n in range(400)]
    looks, rank = [], closest._Nearest.rank
    monkeypatch.setattr(closest._Nearest, "rank", lambda *given: looks.append(1) or rank(*given))
    assert nearest_points(bloc, [*bloc, Point(9, 0, 400)]) == [400] * 400
    assert 0 < len(looks) < 20 * 400


def test_those_on_one_spot_share_a_search_and_none_finds_itself(monkeypatch):
    heap = [Point(3, 3, n, score=1.0) for n in range(300)]
    searches, best = [], closest.tree.best
    monkeypatch.setattr(closest.tree, "best", lambda *given: searches.append(1) or best(*given))
    assert nearest_points(heap[::-1], heap) == [0] * 299 + [1]
    assert len(searches) == 3


def test_discs_that_overlap_come_once_each_and_in_order():
    discs = (np.random.default_rng(0).random((150, 3)) * [20, 20, 1.5]).tolist()
    discs[7][0] = math.nan
    wanted = [
        (one, other)
        for one, other in itertools.combinations(range(150), 2)
        if math.dist(discs[one][:2], discs[other][:2]) < discs[one][2] + discs[other][2]
    ]
    assert overlapping_discs(discs, 150) == wanted
    assert set(overlapping_discs(discs, 1)) < set(wanted)
