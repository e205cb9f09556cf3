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

    def __getitem__(self, value: object) -> int:
        """The entity, or 0."""
        page, slot = divmod(id(value) // _SPACING, _PAGE)
        return self._pages[page][slot] if page in self._pages else 0

    def __setitem__(self, value: object, entity: int) -> None:
        page, slot = divmod(id(value) // _SPACING, _PAGE)
        if page not in self._pages:
            self._pages[page] = array("q", [0]) * _PAGE
        self._pages[page][slot] = entity
