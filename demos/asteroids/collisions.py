"""What hits what, and what comes of it."""

import numpy as np

from ecs_game import World
from ecs_game.components import Body, Explode, Position, Velocity
from ecs_game.demos.asteroids import rocks, saucer
from ecs_game.demos.asteroids.delays import lifetime
from ecs_game.demos.asteroids.things import Bonus, Game, Missile, Rock, Saucer, Ship
from ecs_game.demos.asteroids.vectors import vector
from ecs_game.neighbours import overlapping

SPLAT_SCALES: dict[type, float] = {Ship: 8.0, Saucer: 6.0, Rock: 3.5}
BONUS_SECONDS = 1.0


def collide(world: World) -> None:
    """Destroy both things in each collision. Nothing is in two, and the closest come first."""
    ship, rock, missile = world.mask(Ship), world.mask(Rock), world.mask(Missile)
    hostile = missile & world.column(Missile.hostile)
    prey = rock | world.mask(Saucer)
    ours, theirs = (ship | missile ^ hostile).nonzero()[0], (prey | hostile).nonzero()[0]
    if not (len(ours) and len(theirs)):
        return
    first, second, dx, dy = overlapping(world, ours, world.column(Body.radius), theirs, wrap=True)
    if not len(first):
        return
    shot = missile[first] & prey[second]
    crash = ship[first] & (rock | hostile)[second]

    gone: set[int] = set()
    for index in np.argsort(dx * dx + dy * dy, kind="stable"):
        pair = world.entities([first[index], second[index]]).tolist()
        if (shot[index] or crash[index]) and gone.isdisjoint(pair):
            gone.update(pair)
            if shot[index]:
                _score(world, pair[1])
            for entity in pair:
                _destroy(world, entity)


def _score(world: World, victim: int) -> None:
    radius, place = world.get(victim, Body).radius, world.get(victim, Position)
    points = saucer.POINTS if world.has(victim, Saucer) else rocks.POINTS[radius]
    world.spawn(Bonus(points), place, Velocity(0, 30), lifetime(BONUS_SECONDS))
    for _, game in world.query(Game):
        game.score += points
        # A missile still in flight when the last ship is lost scores too.
        if game.by_player:
            game.best = max(game.best, game.score)


def _destroy(world: World, entity: int) -> None:
    world.despawn(entity)
    place = world.get(entity, Position)
    for kind, scale in SPLAT_SCALES.items():
        if world.has(entity, kind):
            world.send(Explode(place.x, place.y, scale))
    if world.has(entity, Rock):
        rocks.split(world, vector(place), world.get(entity, Body).radius)
    elif world.has(entity, Ship):
        for _, game in world.query(Game):
            game.lives -= 1
