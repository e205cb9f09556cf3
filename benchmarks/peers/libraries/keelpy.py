"""keelpy: a structured NumPy array for each component of each archetype."""

import importlib
from dataclasses import dataclass
from typing import Any

from benchmarks.peers.simulation import DT, OneAtATime, Totals

keel: Any = importlib.import_module("keel.core")


@keel.component
@dataclass(slots=True)
class Position:
    x: float
    y: float


@keel.component
@dataclass(slots=True)
class Velocity:
    x: float
    y: float


@keel.component
@dataclass(slots=True)
class Health:
    current: float
    maximum: float


@keel.component
@dataclass(slots=True)
class Level:
    value: int


@keel.component
@dataclass(slots=True)
class Tag:
    pass


def move(world: Any, dt: float) -> None:
    for position, velocity in world.query(Position, Velocity):
        position["x"] += velocity["x"] * dt
        position["y"] += velocity["y"] * dt


class Simulation(OneAtATime):
    def __init__(self, capacity: int, tags: bool) -> None:
        self.world = keel.World()
        self.world.system(keel.Phase.UPDATE)(move)

    def spawn(self, values: Any) -> list[int]:
        made = [
            self.world.spawn(Position(x, y), Velocity(vx, vy), Health(now, most), Level(level))
            for x, y, vx, vy, now, most, level in values
        ]
        self.world.flush()
        return made

    def despawn(self, ids: list[int]) -> None:
        for entity in ids:
            self.world.despawn(entity)

    def move(self) -> None:
        self.world.tick(DT)

    def retag(self, old: list[int], new: list[int]) -> None:
        tag = Tag()
        for entity in old:
            self.world.remove_component(entity, Tag)
        for entity in new:
            self.world.add_component(entity, tag)
        self.world.flush()
        for health, _ in self.world.query(Health, Tag):
            health["current"] -= 1

    def totals(self) -> Totals:
        query = self.world.query(Position, Health)
        sums = [(p["x"].sum(), p["y"].sum(), h["current"].sum()) for p, h in query]
        x, y, health = (float(sum(each)) for each in zip(*sums, strict=True))
        return query.count(), x, y, health
