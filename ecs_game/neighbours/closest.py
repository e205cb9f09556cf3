"""Each seeker's nearest enemy or ally. A grid settles nearly all, and a tree takes what is left."""

from typing import NamedTuple

from ecs_game.neighbours import tree
from ecs_game.neighbours.grid import UNSETTLED, Place, grid_of
from ecs_game.neighbours.points import Point, is_somewhere, share_any
from ecs_game.neighbours.tree import NEVER, Node, Rank

_FEW_POINTS = 150
"""Looking at this many costs about as much as choosing which to look at."""
_MOST_SIDES = 8
_SAMPLE = 12
_SCRAMBLE = 2654435761
"""A prime. Every nth seeker would miss a side that was spawned by turns."""


def nearest_points(
    seekers: list[Point], candidates: list[Point], allied: bool = False
) -> list[int]:
    """The id of each seeker's best enemy in its radius, or of its best ally, or else -1.

    The lowest score is best, then the nearest, and then the lowest id. Allies share a faction.
    """
    found, sides = [-1] * len(seekers), 0
    waiting = list(range(len(seekers) if candidates else 0))
    # Each large side searches only those whom it accepts. The rest share one search of everybody.
    while waiting:
        factions, is_large = _commonest_side(seekers, waiting)
        is_mixed, sides = not is_large or sides == _MOST_SIDES, sides + 1
        ours, left = [0] * len(waiting), 0
        for place in range(len(waiting)):
            waiting[left] = ours[place - left] = index = waiting[place]
            left += (seekers[index].factions != factions) & (not is_mixed)
        del ours[len(waiting) - left :], waiting[left:]
        accepted, places, has_scores = [], [], False
        last, is_welcome = factions, bool(factions) == allied
        for index in range(len(candidates)):
            x, y, id, _, score, own = candidates[index]
            if own != last:
                last, is_welcome = own, share_any(factions, own) == allied
            if (is_mixed or is_welcome) and is_somewhere(x, y):
                accepted.append(index)
                places.append((x, y, id))
                has_scores |= score != 0
        if accepted and not has_scores:
            _ask_grid(found, seekers, candidates, ours, places, is_mixed, allied)
        if accepted and ours:
            _ask_tree(found, seekers, ours, [candidates[n] for n in accepted], is_mixed, allied)
    return found


def _commonest_side(seekers: list[Point], waiting: list[int]) -> tuple[tuple[str, ...], bool]:
    """The factions that most of a sample have, and whether enough do to be worth a search."""
    sample = [
        seekers[waiting[taken * _SCRAMBLE % len(waiting)]].factions for taken in range(_SAMPLE)
    ]
    commonest, most = sample[0], 0
    for factions in sample:
        count = 0
        for other in sample:
            count += other == factions
        if count > most:
            commonest, most = factions, count
    return commonest, most > 2


def _ask_grid(
    found: list[int],
    seekers: list[Point],
    candidates: list[Point],
    ours: list[int],
    places: list[Place],
    is_mixed: bool,
    allied: bool,
) -> None:
    """Fill in `found`, and leave in `ours` only those who are not settled."""
    grid, nearest, left = grid_of(places, _FEW_POINTS), [0] * len(ours), 0
    windows = [grid.window(seekers[n].x, seekers[n].y, seekers[n].radius) for n in ours]
    # Most of a large battle's time. Its turns do not meet, so threads can share them.
    for turn in range(len(ours)):
        seeker = seekers[ours[turn]]
        nearest[turn] = grid.nearest(seeker.x, seeker.y, seeker.radius, seeker.id, windows[turn])
    factions = {candidates[n].id: candidates[n].factions for n in range(len(candidates) * is_mixed)}
    for turn in range(len(ours)):
        index, other = ours[turn], nearest[turn]
        if other == UNSETTLED or (
            is_mixed
            and other >= 0
            and share_any(seekers[index].factions, factions[other]) != allied
        ):
            ours[left], left = index, left + 1
        else:
            found[index] = other
    del ours[left:]


def _ask_tree(
    found: list[int],
    seekers: list[Point],
    ours: list[int],
    points: list[Point],
    is_mixed: bool,
    allied: bool,
) -> None:
    nodes: list[Node] = []
    tree.grow(nodes, points, len(ours))
    for index in ours:
        seeker = seekers[index]
        if is_somewhere(seeker.x, seeker.y) and seeker.radius >= 0:
            for _, _, other in tree.best(nodes, points, _Nearest(seeker, is_mixed, allied), 1):
                found[index] = other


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
