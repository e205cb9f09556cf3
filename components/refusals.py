"""What the rules say when they turn an action down."""

from enum import StrEnum

from ecs_game import event


class Action(StrEnum):
    """What was asked for."""

    ATTACK = "attack"
    DAMAGE = "damage"
    HEAL = "heal"
    JOIN = "join"
    LEAVE = "leave"
    RECOVER = "recover"


class Reason(StrEnum):
    """Why it was refused."""

    MISSING = "missing"
    NEUTRAL = "neutral"
    SOURCE_DEAD = "source_dead"
    SELF_TARGET = "self_target"
    ALLY = "ally"
    OUT_OF_RANGE = "out_of_range"
    TARGET_DEAD = "target_dead"
    NOT_ALLY = "not_ally"
    PREVENTED = "prevented"
    STUNNED = "stunned"
    BLOCKED = "blocked"


@event
class Refused:
    """An action that changed nothing. `Recover` has no source; `Join` and `Leave` no target."""

    kind: Action
    source: int | None
    target: int | None
    reason: Reason
    detail: str = ""
    """With `Reason.PREVENTED`, what the interceptor gave as its refusal."""
