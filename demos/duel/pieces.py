"""The duel's data, and its field of cells."""

from dataclasses import dataclass

from ecs_game import World
from ecs_game.components import FactionMember, Position

PARTIES = ("red", "blue")
COLUMNS, ROWS = 7, 5
CELL_METRES = 2.0
"""A melee weapon's reach, so it strikes the four cells beside it."""
DIRECTIONS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}


@dataclass
class Figure:
    """Anything on the field. Of a party, the one that has waited longest acts next."""

    name: str
    acted_on: int = -1
    cell_before: tuple[int, int] | None = None
    health_before: float | None = None
    """As this tick's action found them, so that the story can tell what really changed."""


@dataclass
class Duel:
    """A resource. After `turns` turns it is a tie, since healing could go on for ever."""

    party: str = PARTIES[0]
    turn: int = 0
    turns: int = 120
    story: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    """An event: a fighter walks to the next cell."""

    entity: int
    cell: tuple[int, int]


@dataclass(frozen=True)
class Wait:
    """An event: a fighter that can do nothing else passes its turn."""

    entity: int


def position_at(cell: tuple[int, int]) -> Position:
    return Position(cell[0] * CELL_METRES, cell[1] * CELL_METRES)


def cell_of(world: World, entity: int) -> tuple[int, int]:
    position = world.get(entity, Position)
    return round(position.x / CELL_METRES), round(position.y / CELL_METRES)


def party_of(world: World, entity: int) -> str | None:
    factions = world.get(entity, FactionMember).factions if world.has(entity, FactionMember) else ()
    return next((party for party in PARTIES if party in factions), None)


def members(world: World, party: str) -> list[int]:
    return [entity for entity, _ in world.query(Figure) if party_of(world, entity) == party]


def actor_of(world: World) -> int | None:
    """The fighter whose turn it is."""
    party = members(world, world[Duel].party)
    return min(party, key=lambda entity: world.get(entity, Figure).acted_on, default=None)
