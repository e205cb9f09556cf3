"""microecs: NumPy arrays for each archetype, which can only be of 32-bit numbers."""

import importlib
from typing import Any

import numpy as np

from benchmarks.peers.simulation import DT, OneAtATime, Totals, Values

microecs: Any = importlib.import_module("microecs")
Component: Any = microecs.Component
_BUFFERED = 10


class Position(Component):  # type: ignore[misc]
    position: np.ndarray = microecs.f32(shape=(2,))


class Velocity(Component):  # type: ignore[misc]
    velocity: np.ndarray = microecs.f32(shape=(2,))


class Health(Component):  # type: ignore[misc]
    current: np.ndarray = microecs.f32(shape=(1,))
    maximum: np.ndarray = microecs.f32(shape=(1,))


class Level(Component):  # type: ignore[misc]
    level: np.ndarray = microecs.i32(shape=(1,))


class Tag(Component):  # type: ignore[misc]
    pass


class Simulation(OneAtATime):
    floats = "float32"

    def __init__(self, capacity: int, tags: bool) -> None:
        self.world = microecs.World(components=[Position, Velocity, Health, Level, Tag])

    @staticmethod
    def values(values: Values) -> Any:
        # It takes arrays of the right type several times quicker than lists.
        floats, levels = np.stack(values[:6], 1).astype(np.float32), values.level.astype(np.int32)
        return [
            {"position": f[:2], "velocity": f[2:4], "current": f[4:5], "maximum": f[5:], "level": i}
            for f, i in zip(floats, levels[:, None], strict=True)
        ]

    def spawn(self, values: Any) -> list[int]:
        kinds = [Position, Velocity, Health, Level]
        made = [self.world.add_entity(kinds, **fields) for fields in values]
        self.world.update()
        return made

    def despawn(self, ids: list[int]) -> None:
        for entity in ids:
            self.world.remove_entity(entity)

    def move(self) -> None:
        movers = self.world.query(Position, Velocity)
        movers.position += movers.velocity * DT

    def retag(self, old: list[int], new: list[int]) -> None:
        # Each change searches those still buffered, so the buffer is emptied often.
        for start in range(0, max(len(old), len(new)), _BUFFERED):
            for entity in old[start : start + _BUFFERED]:
                self.world.get_entity(entity).remove_component(Tag)
            for entity in new[start : start + _BUFFERED]:
                self.world.get_entity(entity).add_component(Tag)
            self.world.update()
        self.world.query(Health, Tag).current -= 1

    def totals(self) -> Totals:
        found = self.world.query(Position, Health)
        x, y = found.position.numpy().sum(0, np.float64).tolist()
        return len(found), x, y, float(found.current.numpy().sum(dtype=np.float64))
