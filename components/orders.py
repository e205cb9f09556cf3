"""Orders, which a fighter obeys in place of choosing. With several, it takes them in this order."""

from typing import Annotated

from ecs_game import Limits, component


@component
class GoTo:
    """Walk to this point without fighting. It is removed on arrival."""

    x: float
    y: float


@component
class Engage:
    """Go for this fighter, building or prop, at any distance. It is removed when that is dead."""

    target: Annotated[int, Limits(at_least=1)]


@component
class Hold:
    """Strike what comes in range, without walking."""
