"""A value that the user may change while a model is shown."""

import math
from dataclasses import dataclass
from enum import Enum
from numbers import Real


@dataclass(frozen=True)
class Slider:
    """Puts a resource's field, as in `"Rates.regrowth"`, or a parameter of the scene on the panel.

    A bool gets a switch and an enum a choice, and those need no range. Without a `step`, whole
    numbers go by 1, and others by about a hundredth of the range.
    """

    key: str
    low: float | Enum | None = None
    high: float | Enum | None = None
    step: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.key, str) or not self.key.strip():
            raise TypeError(f'a Slider\'s key is text, such as "Rates.regrowth", not {self.key!r}')
        ends = self.low, self.high
        if self.step is None and (ends == (None, None) or all(isinstance(e, Enum) for e in ends)):
            return
        step = 1 if self.step is None else self.step
        if not all(isinstance(each, Real) for each in (*ends, step)):
            raise TypeError(f"{self} needs numbers for low and high, and for any step")
        if not -math.inf < self.low < self.high < math.inf:  # type: ignore[operator]
            raise ValueError(f"{self} needs a low that is below its high, and both finite")
        if not 0 < step < math.inf:
            raise ValueError(f"{self} needs a step above 0")
