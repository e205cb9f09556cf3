"""`ChildOf` in a scene, where a parent is the name of a group."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ecs_game import ChildOf, Ints, World, batch
from ecs_game.scenes.names import Names
from ecs_game.scenes.places import Place, shown


class Parent(NamedTuple):
    group: str
    place: Place


def read_parent(table: object, place: Place) -> Parent:
    if isinstance(table, Mapping):
        for _, group, at in Names("field", ["parent"]).entries(table, place):
            if isinstance(group, str):
                return Parent(group, at)
    raise place.error('must name a group, as in ChildOf = { parent = "ships" }')


def resolve_parents(counts: Mapping[str, int], parents: Mapping[str, Parent]) -> dict[str, str]:
    """For each group of children, the group of their parents."""
    names = Names("group", counts)
    found = {child: names.value(*parent) for child, parent in parents.items()}
    for child, parent in found.items():
        place, line = parents[child].place, [child]
        while line[-1] in found and line[-1] not in line[:-1]:
            line.append(found[line[-1]])
        if line[-1] == child:
            raise place.error(f"these groups would be their own ancestors: {' -> '.join(line)}")
        if counts[child] and (not counts[parent] or counts[child] % counts[parent]):
            raise place.error(
                f"a count of {counts[child]:,} cannot be shared equally among the "
                f"{counts[parent]:,} of {shown(parent)}; make it a multiple of theirs"
            )
    return found


def adopt(world: World, spawned: Mapping[str, Ints], parents: Sequence[tuple[str, str]]) -> None:
    for child, parent in parents:
        if len(children := spawned[child]):
            each = len(children) // len(spawned[parent])
            world.add(children, batch(ChildOf, parent=spawned[parent].repeat(each)))
