"""Which entity was last given each plain object, so that two never share one."""

from array import array

_SPACING = object.__basicsize__
"""No two live objects are closer in memory than this."""
_PAGE = 256


class Owners:
    """A sparse table indexed by address.

    A dict would keep an int for each object, allocated among the components' own numbers. That
    spreads them over more cache lines, and made a query over 100,000 entities half as slow again.
    """

    def __init__(self) -> None:
        self._pages: dict[int, array[int]] = {}

    def last_of(self, value: object) -> int:
        """The entity that was last given an object at this address, or 0. It may have lost it."""
        slot = id(value) // _SPACING
        page = self._pages.get(slot // _PAGE)
        return page[slot % _PAGE] if page else 0

    def give(self, value: object, entity: int) -> None:
        slot = id(value) // _SPACING
        try:
            self._pages[slot // _PAGE][slot % _PAGE] = entity
        except KeyError:
            self._pages[slot // _PAGE] = array("q", [0]) * _PAGE
            self.give(value, entity)
