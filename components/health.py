"""Health, and the harm and help that change it."""

from typing import Annotated, Any

import numpy as np

from ecs_game import Limits, NonNegative, Positive, component, event

_FULL_HEALTH = 1000.0
_UNSET: Any = float("nan")


@component
class Health:
    """`Health(500)` is 500 of 1000, `Health(2000)` 2000 of 2000, `Health(maximum=80)` 80 of 80."""

    current: float = _UNSET
    maximum: Positive = _UNSET

    def __post_init__(self) -> None:
        if self.maximum is _UNSET:
            given = 0.0 if self.current is _UNSET else self.current
            self.maximum = np.maximum(given, _FULL_HEALTH)
        if self.current is _UNSET:
            self.current = self.maximum
        outside = (self.current < 0) | (self.current > self.maximum)
        if np.count_nonzero(outside):
            pairs = np.broadcast(self.current, self.maximum)
            current, maximum = next(pair for pair in pairs if not 0 <= pair[0] <= pair[1])
            raise ValueError(f"Health.current must be from 0 to {maximum:g}, not {current:g}")

    __post_batch__ = __post_init__


@component
class Level:
    """A gap of five levels or more changes damage by half. Without one, an entity is level 1."""

    value: Annotated[int, Limits(at_least=0)] = 1


@component
class Weapon:
    """Melee weapons reach 2 m and ranged ones 20 m. `cooldown` paces only `tactics`."""

    damage: NonNegative = 0.0
    range: NonNegative = 2.0
    cooldown: NonNegative = 1.0
    kind: str = ""
    """A type of damage of your own, such as "fire", for interceptors to tell apart."""


@component
class Healer:
    """What one `Heal` from this entity restores. `cooldown` paces only `tactics`."""

    amount: NonNegative = 0.0
    cooldown: NonNegative = 1.0


@component
class Dead:
    """Added by `combat` when health reaches 0."""


@component
class Stunned:
    """It neither walks nor acts, and its attacks and heals are refused, whoever sent them."""


@event
class Attack:
    """Ask for `source` to strike `target` with its weapon."""

    source: int
    target: int


@event
class Damage:
    """Ask for harm that skips the attack rules. A `source` only takes the credit."""

    target: int
    amount: NonNegative
    source: int | None = None
    kind: str = ""


@component
class Blow:
    """Proposed for each attack and `Damage` that the rules allow, before health changes."""

    __send_instead__ = "Damage"

    source: int | None
    target: int
    amount: NonNegative
    kind: str = ""
    refusal: str = ""


@event
class Damaged:
    """A blow that landed, as its interceptors left it. `amount` may exceed the health it took."""

    source: int | None
    target: int
    amount: float
    kind: str = ""


@event
class Died:
    """Sent once for each entity whose health reaches 0."""

    entity: int


@event
class Killed:
    """Sent beside `Died`, when the blow that took the last health had a source."""

    source: int
    target: int


@event
class Heal:
    """Ask for `source` to heal `target`."""

    source: int
    target: int


@event
class Recover:
    """Ask for healing without a healer."""

    target: int
    amount: NonNegative


@component
class Remedy:
    """Proposed for each heal and `Recover` that the rules allow, before health changes."""

    __send_instead__ = "Recover"

    source: int | None
    target: int
    amount: NonNegative
    refusal: str = ""


@event
class Healed:
    """A heal that landed, as its interceptors left it. `source` is None for `Recover`."""

    source: int | None
    target: int
    amount: float
