"""Each seeker's nearest enemy or ally. A grid settles nearly all, and a tree takes what is left."""

import math
from typing import NamedTuple

from ecs_game.core.compiler.lanes import NOBODY, Place
from ecs_game.neighbours import tree
from ecs_game.neighbours.grid import CROWDED, grid_of
from ecs_game.neighbours.points import Point, is_somewhere, share_any
from ecs_game.neighbours.tree import NEVER, Node, Rank

_FEW_POINTS = 64
"""Looking at this many costs about as much as choosing which to look at."""
_SAMPLE = 32
_SCRAMBLE = 2654435769
"""2**32 over the golden ratio. Every nth seeker would miss a side that was spawned by turns."""


def nearest_points(
    seekers: list[Point], candidates: list[Point], allied: bool = False
) -> list[int]:
    """The id of each seeker's best enemy in its radius, or of its best ally, or else -1.

    The lowest score is best, then the nearest, and then the lowest id. Allies share a faction.
    """
    found = [-1] * len(seekers)
    if not (seekers and candidates):
        return found
    # Each large side searches only those whom it accepts. The rest share one search of everybody.
    large, served = _large_sides(seekers), 0
    for turn in range(len(large) + 1):
        is_mixed = turn == len(large)
        side = _Side(seekers[0].factions if is_mixed else large[turn], is_mixed, allied)
        ours = _members(seekers, side, large)
        places, has_scores = _places_of(candidates, side)
        served += len(ours)
        if places and not has_scores:
            _ask_grid(found, seekers, candidates, ours, places, side)
        if places and ours:
            _ask_tree(found, seekers, candidates, ours, side)
        if served == len(seekers):
            break
    return found


class _Side(NamedTuple):
    """Seekers who search together."""

    factions: tuple[str, ...]
    is_mixed: bool
    """Whether they are all who are of no large side. `factions` then means nothing."""
    allied: bool

    def accepts(self, factions: tuple[str, ...]) -> bool:
        return self.is_mixed or share_any(self.factions, factions) == self.allied


def _large_sides(seekers: list[Point]) -> list[tuple[str, ...]]:
    """The factions that enough of a sample have to be worth a search."""
    seen: list[tuple[str, ...]] = []
    counts, large = [0] * _SAMPLE, []
    for taken in range(min(_SAMPLE, len(seekers))):
        factions = seekers[taken * _SCRAMBLE % 2**32 * len(seekers) >> 32].factions
        if (place := _place_among(seen, factions)) == len(seen):
            seen.append(factions)
        counts[place] += 1
        if counts[place] == min(3, len(seekers) // 3 + 1):
            large.append(factions)
    return large


def _place_among(sides: list[tuple[str, ...]], factions: tuple[str, ...]) -> int:
    """Its index, or else the length of the list."""
    place = 0
    while place < len(sides) and sides[place] != factions:
        place += 1
    return place


def _members(seekers: list[Point], side: _Side, large: list[tuple[str, ...]]) -> list[int]:
    if side.is_mixed:
        return [
            n for n in range(len(seekers)) if _place_among(large, seekers[n].factions) == len(large)
        ]
    ours, count = [0] * len(seekers), 0
    for index in range(len(seekers)):
        ours[count] = index  # With no branch, as sides may have been spawned in any order.
        count += seekers[index].factions == side.factions
    del ours[count:]
    return ours


def _places_of(candidates: list[Point], side: _Side) -> tuple[list[Place], bool]:
    """Where those are whom a side accepts, and whether any has a score."""
    places = []
    last, is_welcome = side.factions, side.accepts(side.factions)
    for index in range(len(candidates)):
        if candidates[index].factions != last:
            last = candidates[index].factions
            is_welcome = side.accepts(last)
        if is_welcome:
            x, y, id, _, score, _ = candidates[index]
            if is_somewhere(x, y):
                places.append((x, y, id))
                if score != 0:
                    return places, True
    return places, False


def _ask_grid(
    found: list[int],
    seekers: list[Point],
    candidates: list[Point],
    ours: list[int],
    places: list[Place],
    side: _Side,
) -> None:
    """Fill in `found`, and leave in `ours` only those who are not settled."""
    nearest, left = grid_of(places, _FEW_POINTS).nearest(seekers, ours), 0
    factions = {
        candidates[n].id: candidates[n].factions for n in range(len(candidates) * side.is_mixed)
    }
    for turn in range(len(ours)):
        index, other = ours[turn], nearest[turn]
        if other == CROWDED or (
            side.is_mixed
            and other >= 0
            and share_any(seekers[index].factions, factions[other]) != side.allied
        ):
            ours[left], left = index, left + 1
        else:
            found[index] = other
    del ours[left:]


def _ask_tree(
    found: list[int], seekers: list[Point], candidates: list[Point], ours: list[int], side: _Side
) -> None:
    points = [
        each for each in candidates if is_somewhere(each.x, each.y) and side.accepts(each.factions)
    ]
    nodes: list[Node] = []
    tree.grow(nodes, points, len(ours))
    asked, answer = Point(math.inf, math.inf, NOBODY, factions=side.factions), -1
    for index in ours:
        x, y, id, radius, _, factions = seekers[index]
        # Those who stand on one spot share an answer, but for the one who is that answer.
        is_alike = (x, y, radius) == (asked.x, asked.y, asked.radius) and factions == asked.factions
        asker = NOBODY if is_alike else id
        while is_somewhere(x, y) and radius >= 0:
            if not is_alike or asker != asked.id:
                asked = Point(x, y, asker, radius, 0.0, factions)
                best = tree.best(nodes, points, _Nearest(asked, side.is_mixed, side.allied), 1)
                answer = best[0][2] if best else -1
            if answer != id or asker == id:
                found[index] = answer
                break
            asker = id


class _Nearest(NamedTuple):
    seeker: Point
    is_mixed: bool
    """Whether the tree also has points that the seeker does not accept."""
    allied: bool

    def rank(self, point: Point) -> Rank:
        x, y, own, radius, _, _ = self.seeker
        dx, dy = point.x - x, point.y - y
        squared = dx * dx + dy * dy
        is_near = (squared <= radius * radius) & (point.id != own)
        if is_near and not (self.is_mixed and self._refuses(point.factions)):
            return point.score, squared, point.id
        return NEVER

    def at_best(self, node: Node) -> Rank:
        gap = node.gap(self.seeker.x, self.seeker.y)
        if gap > self.seeker.radius * self.seeker.radius or (
            self.is_mixed and self._refuses_all(node)
        ):
            return NEVER
        return node.least_score, gap, node.oldest

    def _refuses(self, factions: tuple[str, ...]) -> bool:
        return share_any(self.seeker.factions, factions) != self.allied

    def _refuses_all(self, node: Node) -> bool:
        if node.is_one_side:
            return self._refuses(node.factions)
        is_bloc = node.common >= 0 and node.factions[node.common] in self.seeker.factions
        return is_bloc and not self.allied
