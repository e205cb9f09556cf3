"""Which system despawned an entity lately. It serves only to word an error, and is not state."""

from collections.abc import Collection
from typing import Any, TypeAlias

Grave: TypeAlias = tuple[Collection[int], Any, int]
"""The ids, the system and the tick."""


def why_gone(entity: int, graves: list[Grave]) -> str:
    for entities, system, tick in reversed(graves):
        if entity in entities:
            phase = f"Phase.{system.phase.name}"
            if system.last and system.phase.name == "CLEANUP":
                place = f"Phase.RESOLVE or {phase}"
            else:
                place = f'{phase} with before="{system.name}", or in an earlier phase'
            return (
                f"it was despawned by {system.name} at tick {tick}. "
                f"Read it in that same tick, from a system in {place}"
            )
    return "it was despawned"
