"""Which entity was last given each plain object, so that two never share one."""

from array import array

_SPACING = object.__basicsize__
"""No two live objects are closer in memory than this."""
_PAGE_BITS = 12
_IN_PAGE = (1 << _PAGE_BITS) - 1


class Owners:
    """A sparse table indexed by address.

    A dict would keep an int for each object, allocated among the components' own numbers. That
    spreads them over more cache lines, and made a query over 100,000 entities half as slow again.
    """

    def __init__(self) -> None:
        self._pages: dict[int, array[int]] = {}

    def cell(self, value: object) -> tuple["array[int]", int]:
        """Where the entity is noted that was last given an object at this address, or else 0.

        It may have lost that object since.
        """
        address = id(value)
        try:
            return self._pages[address >> _PAGE_BITS], (address & _IN_PAGE) // _SPACING
        except KeyError:
            self._pages[address >> _PAGE_BITS] = array("q", [0]) * (_IN_PAGE // _SPACING + 1)
            return self.cell(value)
