"""The engine, through its public API and its built-in components and motion."""

import os

from benchmarks.peers.simulation import DT, Base, Ids, Totals, Values
from ecs_game import World, batch, component
from ecs_game.components import Health, Level, Position, Velocity

# Or motion would be compiled once it had enough work, inside a measurement.
os.environ["ECS_GAME_COMPILE"] = "always"


@component
class Tag:
    pass


class Simulation(Base):
    def __init__(self, capacity: int, tags: bool) -> None:
        self.world = World("motion", hz=1 / DT)

    def spawn(self, values: Values) -> Ids:
        return self.world.spawn_many(
            len(values.x),
            batch(Position, x=values.x, y=values.y),
            batch(Velocity, x=values.vx, y=values.vy),
            batch(Health, current=values.health, maximum=values.maximum),
            batch(Level, value=values.level),
        )

    def despawn(self, ids: Ids) -> None:
        self.world.despawn(ids)

    def move(self) -> None:
        self.world.tick()

    def retag(self, old: Ids, new: Ids) -> None:
        world = self.world
        world.remove(old, Tag)
        world.add(new, Tag())
        health = world.column(Health.current)
        health -= world.mask(Health, Tag)

    def totals(self) -> Totals:
        world, fields = self.world, (Position.x, Position.y, Health.current)
        x, y, health = (float(world.column(field)[world.rows()].sum()) for field in fields)
        return len(world), x, y, health
