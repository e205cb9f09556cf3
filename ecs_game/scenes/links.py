"""Components that hold an entity, which in a scene is given as the name of a group."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ecs_game import ChildOf, Ints, World, batch
from ecs_game.components import Engage
from ecs_game.scenes.names import Names
from ecs_game.scenes.places import Place, shown

LINKS: dict[type, str] = {ChildOf: "parent", Engage: "target"}
"""Each such class, and its one field."""


class Link(NamedTuple):
    group: str
    place: Place


def read_link(kind: type, table: object, place: Place) -> Link:
    if str(place.key[0]).casefold() != "spawn":
        raise place.error("can only be given to a group, in [spawn.NAME]")
    if isinstance(table, Mapping):
        for _, group, at in Names("field", [LINKS[kind]]).entries(table, place):
            if isinstance(group, str):
                return Link(group, at)
    raise place.error(f'must name a group, as in {kind.__name__} = {{ {LINKS[kind]} = "ships" }}')


def resolve_links(
    counts: Mapping[str, int], links: Mapping[str, Mapping[type, Link]]
) -> dict[str, dict[type, str]]:
    """For each group and each of its links, the group that is meant."""
    names = Names("group", counts)
    found = {
        group: {kind: names.value(*link) for kind, link in own.items()}
        for group, own in links.items()
    }
    parents = {child: own[ChildOf] for child, own in found.items() if ChildOf in own}
    for child, parent in parents.items():
        place, line = links[child][ChildOf].place, [child]
        while line[-1] in parents and line[-1] not in line[:-1]:
            line.append(parents[line[-1]])
        if line[-1] == child:
            raise place.error(f"these groups would be their own ancestors: {' -> '.join(line)}")
        if counts[child] and (not counts[parent] or counts[child] % counts[parent]):
            raise place.error(
                f"a count of {counts[child]:,} cannot be shared equally among the "
                f"{counts[parent]:,} of {shown(parent)}; make it a multiple of theirs"
            )
    return found


def link_up(world: World, own: Ints, kind: type, others: Ints) -> None:
    """Share the others out in order, as evenly as may be. With none, there is nobody to engage."""
    if len(own) and len(others):
        chosen = others[np.arange(len(own)) * len(others) // len(own)]
        world.add(own, batch(kind, **{LINKS[kind]: chosen}))
