"""How numbered sides stand to each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools


@dataclass(frozen=True, eq=False)
class Sides:
    united: Bools
    """For each side, whether its own members are allies."""
    bits: NDArray[np.uint64]
    """A row of bits for each side. Two sides that share a bit are allied."""

    def allied(self, one: Any, other: NDArray[np.integer]) -> Bools:
        allied: Bools = (one == other) & self.united[one]
        for word in self.bits.T if self.bits.size else ():
            allied |= (word[one] & word[other]) != 0
        return allied
