"""The colour of each faction."""

import functools

from ecs_game import World
from ecs_game.components import FactionMember
from ecs_game.drawing.colours import palette_for

Memberships = tuple[tuple[str, ...] | None, ...]
_NO_FACTION = "#c3cad6"


def faction_colour(world: World, faction: str) -> str:
    """The colour that the standard look gives a faction, as "#rrggbb"."""
    return palette_for(_named(world.column(FactionMember.factions).values) | {faction})[faction]


@functools.lru_cache(maxsize=8)
def membership_colours(memberships: Memberships, side: int) -> tuple[str, ...]:
    """For each value of `FactionMember.factions`, the colour of its first or last faction."""
    palette = palette_for(_named(memberships))
    return tuple(palette[names[side]] if names else _NO_FACTION for names in memberships)


@functools.lru_cache(maxsize=8)
def _named(memberships: Memberships) -> frozenset[str]:
    return frozenset(name for factions in memberships for name in factions or ())
