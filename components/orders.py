"""Orders, which a fighter obeys in place of choosing. With several, it takes them in this order."""

from dataclasses import field
from typing import Annotated

from ecs_game import Limits, component


@component
class GoTo:
    """Walk to this point without fighting. It is removed on arrival."""

    x: float
    y: float
    left: float = field(default=0.0, compare=False, repr=False)
    """Metres to go before its last step, by which `tactics` notices that it is held up."""


@component
class Engage:
    """Go for this fighter, building or prop, at any distance. It is removed when that is dead."""

    target: Annotated[int, Limits(at_least=1)]


@component
class Hold:
    """Strike what comes in range, without walking."""
