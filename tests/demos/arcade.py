"""A game of Asteroids that a test can arrange, and then play by its keys."""

from ecs_game import load_scene
from ecs_game.components import Body, KeyPressed, KeyReleased, Position, Timer, Velocity
from ecs_game.demos.asteroids import delays, missiles, saucer
from ecs_game.demos.asteroids.things import CENTRE, Game, Missile, Rock, Saucer, Ship
from ecs_game.demos.asteroids.vectors import solid, vector

FAR = 100 + 100j


class Arcade:
    """The player has just pressed Enter. Points are complex numbers."""

    def __init__(self, seed=0, **settings):
        self.world = load_scene("asteroids", seed=seed, set=settings)
        self.tap("enter")

    @classmethod
    def quiet(cls, **options):
        """With one rock, at rest and far away, so that no wave comes; and never a saucer."""
        arcade = cls(**options)
        arcade.clear(Rock)
        arcade.rock(FAR)
        arcade.world.remove_system(saucer.next_saucer)
        return arcade

    @property
    def game(self):
        return next(self.world.query(Game))[1]

    @property
    def ship(self):
        [ship] = self.all(Ship)
        return ship

    def all(self, kind):
        return [entity for entity, _ in self.world.query(kind)]

    def clear(self, kind):
        self.world.despawn(self.all(kind))

    def place(self, entity):
        return vector(self.world.get(entity, Position))

    def velocity(self, entity):
        return vector(self.world.get(entity, Velocity))

    def radius(self, entity):
        return self.world.get(entity, Body).radius

    def rock(self, place, radius=16):
        return self.world.spawn(Rock(), *solid(place, 0, radius))

    def saucer(self, place):
        return self.world.spawn(Saucer(), *solid(place, 0, saucer.RADIUS), delays.lifetime(60))

    def missile(self, place, hostile):
        return self.world.spawn(Missile(hostile), *solid(place, 0, missiles.RADIUS), Timer(60))

    def move_ship(self, place=CENTRE, velocity=0):
        self.world.add(self.ship, *solid(place, velocity, self.radius(self.ship)))

    def crash(self):
        self.rock(self.place(self.ship))
        self.world.tick()

    def tap(self, key):
        self.world.send(KeyPressed(key))
        self.world.send(KeyReleased(key))
        self.world.tick()

    def hold(self, key, ticks):
        self.world.send(KeyPressed(key))
        self.world.tick(ticks)
        self.world.send(KeyReleased(key))

    def ticks_until(self, condition, most=2000):
        return self.world.run_until(lambda _: condition(), most)
