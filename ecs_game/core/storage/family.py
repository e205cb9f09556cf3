"""Parents and children: who belongs to whom, and so who is despawned with whom."""

from collections.abc import Iterable

from ecs_game.core.schema.component import component


@component
class ChildOf:
    """The entity is despawned with its parent. To change the parent, add a new one."""

    parent: int


# A write would go past the index, and past the check for cycles.
vars(ChildOf)["parent"].fixed = True

Links = dict[int, int]
"""From child to parent."""


class Family:
    """An index of the `ChildOf` column."""

    def __init__(self) -> None:
        self.parents: Links = {}
        self.children: dict[int, set[int]] = {}
        self.planned: Links = {}
        """What the queued changes will make of it. Parent 0 is none."""
        self._ever_planned: set[int] = set()

    def check(self, links: Links) -> None:
        """Refuse links that would make an entity its own ancestor."""
        planned, parents = self.planned, self.parents
        named, rooted = set(links.values()), set[int]()
        for child in links:
            if not (child in named or child in self.children or child in self._ever_planned):
                continue
            line: dict[int, None] = {}
            while child and child not in rooted:
                if child in line:
                    cycle = [*line][[*line].index(child) :]
                    shown = " -> ".join(map(str, cycle[:8])) + " -> ..." * (len(cycle) > 8)
                    raise ValueError(
                        f"ChildOf would make entity {child} its own ancestor: {shown} -> {child}"
                    )
                line[child] = None
                child = links.get(child) or planned.get(child, parents.get(child, 0))
            rooted.update(line)

    def plan(self, links: Links) -> None:
        self.planned.update(links)
        self._ever_planned.update(links.values())

    def commit(self) -> None:
        for child, parent in self.planned.items():
            self._unlink(child)
            if parent:
                self.parents[child] = parent
                self.children.setdefault(parent, set()).add(child)
        self.forget_plans()

    def forget_plans(self) -> None:
        self.planned.clear()
        self._ever_planned.clear()

    def bereave(self, despawned: Iterable[int]) -> list[int]:
        """Forget these entities and all their descendants, and return the descendants."""
        descendants: list[int] = []
        for entity in despawned:
            self._unlink(entity)
            descendants += self._disown(entity)
        for entity in descendants:
            if entity in self.children:
                descendants += self._disown(entity)
        return descendants

    def _disown(self, parent: int) -> Iterable[int]:
        children = self.children.pop(parent, ())
        for child in children:
            del self.parents[child]
        return children

    def _unlink(self, child: int) -> None:
        if parent := self.parents.pop(child, 0):
            siblings = self.children[parent]
            siblings.remove(child)
            if not siblings:
                del self.children[parent]
