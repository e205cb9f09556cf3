"""xecs: pools of 32-bit columns in Rust, and systems that take views of them."""

import importlib
from typing import Any, ClassVar

import numpy as np

from benchmarks.peers.simulation import DT, Base, Ids, Totals, Values

xx: Any = importlib.import_module("xecs")
Component: Any = xx.Component


class Position(Component):  # type: ignore[misc]
    value: xx.Vec2


class Velocity(Component):  # type: ignore[misc]
    value: xx.Vec2


class Health(Component):  # type: ignore[misc]
    current: xx.Float32
    maximum: xx.Float32


class Level(Component):  # type: ignore[misc]
    value: xx.Int32


class Tag(Component):  # type: ignore[misc]
    """xecs cannot add or remove a component, so every entity has this one, on or off."""

    on: xx.Bool


def move(world: xx.World) -> None:
    # Whole pools, since every entity has both. A `Query` gives the same and takes far longer.
    position, velocity = world.get_view(Position), world.get_view(Velocity)
    position.value += velocity.value * DT


class Simulation(Base):
    floats = "float32"
    cannot: ClassVar = dict.fromkeys(["churn", "churned_memory"], "has no way to despawn")

    def __init__(self, capacity: int, tags: bool) -> None:
        self.app, self.step = xx.SimulationApp(), xx.Duration.from_nanos(round(DT * 1e9))
        self.kinds: list[Any] = [Position, Velocity, Health, Level, *[Tag] * tags]
        for kind in self.kinds:
            self.app.add_pool(kind.create_pool(capacity))

    @staticmethod
    def values(values: Values) -> Any:
        return [
            *(column.astype(np.float32) for column in values[:6]),
            values.level.astype(np.int32),
        ]

    def spawn(self, values: Any) -> range:
        def fill(commands: xx.Commands, world: xx.World) -> None:
            indices = commands.spawn(self.kinds, len(values[0]))
            position, velocity, health, level, *_ = map(world.get_view, self.kinds, indices)
            fields = [position.value.x, position.value.y, velocity.value.x, velocity.value.y]
            fields += [health.current, health.maximum, level.value]
            for field, column in zip(fields, values, strict=True):
                field.fill(column)

        self.app.add_startup_system(fill)
        self.app.update(self.step)
        self.app.add_system(move)
        return range(len(values[0]))

    def move(self) -> None:
        self.app.update(self.step)

    def retag(self, old: Ids, new: Ids) -> None:
        tag, health = self.app.world.get_view(Tag), self.app.world.get_view(Health)
        on = tag.on.numpy()
        on[old], on[new] = False, True
        tag.on.fill(on)
        health.current -= on.astype(np.float32)

    def totals(self) -> Totals:
        position, health = self.app.world.get_view(Position), self.app.world.get_view(Health)
        fields = position.value.x, position.value.y, health.current
        x, y, current = (float(field.numpy().sum(dtype=np.float64)) for field in fields)
        return len(position), x, y, current
