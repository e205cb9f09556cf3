"""esper: slotted dataclasses and a loop over a cached query."""

from dataclasses import dataclass
from typing import Any

import esper

from benchmarks.peers.simulation import DT, OneAtATime, Totals


@dataclass(slots=True)
class Position:
    x: float
    y: float


@dataclass(slots=True)
class Velocity:
    x: float
    y: float


@dataclass(slots=True)
class Health:
    current: float
    maximum: float


@dataclass(slots=True)
class Level:
    value: int


@dataclass(slots=True)
class Tag:
    pass


class Simulation(OneAtATime):
    def __init__(self, capacity: int, tags: bool) -> None:
        esper.clear_database()

    def __del__(self) -> None:
        # Its state is global: without this, freeing one world would be timed as making the next.
        esper.clear_database()

    def spawn(self, values: Any) -> list[int]:
        return [
            esper.create_entity(Position(x, y), Velocity(vx, vy), Health(now, most), Level(level))
            for x, y, vx, vy, now, most, level in values
        ]

    def despawn(self, ids: list[int]) -> None:
        for entity in ids:
            esper.delete_entity(entity, immediate=True)

    def move(self) -> None:
        dt = DT
        for _, (position, velocity) in esper.get_components(Position, Velocity):
            position.x += velocity.x * dt
            position.y += velocity.y * dt

    def retag(self, old: list[int], new: list[int]) -> None:
        tag = Tag()
        for entity in old:
            esper.remove_component(entity, Tag)
        for entity in new:
            esper.add_component(entity, tag)
        for _, (health, _) in esper.get_components(Health, Tag):
            health.current -= 1

    def totals(self) -> Totals:
        found = [(p.x, p.y, h.current) for _, (p, h) in esper.get_components(Position, Health)]
        x, y, health = map(sum, zip(*found, strict=True))
        return len(found), x, y, health
