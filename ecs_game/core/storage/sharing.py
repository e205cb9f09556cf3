"""Refusing a plain object that another entity holds, or will once the queue is applied."""

from collections.abc import Callable

from ecs_game.core.storage.incoming import can_be_shared
from ecs_game.core.storage.objects import Objects
from ecs_game.core.storage.table import Table


class Sharing:
    def __init__(self, table: Table, objects: Objects) -> None:
        self._table, self._held, self._owners = table, objects.held, objects.owners
        self.given: dict[int, tuple[int, type]] = {}
        """The row and class for which each queued object is bound, by the object's id."""
        self.replaced: dict[tuple[int, type], object] = {}
        """The object that `add` has queued for a row and class."""

    def check(self, value: object, row: int, will_have: Callable[[int, type], bool]) -> None:
        place = self.given.get(id(value)) or self._place_of(value)
        if (
            place
            and place[0] != row
            and self.replaced.get(place, value) is value
            and will_have(*place)
            and not can_be_shared(value)
        ):
            raise TypeError(
                f"this {place[1].__name__} instance already belongs to another entity; "
                "give each entity its own"
            )

    def _place_of(self, value: object) -> tuple[int, type] | None:
        page, spot = self._owners.cell(value)
        if held := self._held.get(entity := page[spot]):
            for kind, each in held.items():
                if each is value:
                    return self._table.row_index.row_of(entity), kind
        return None
