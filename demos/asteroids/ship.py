"""The ship: its keys, how it flies and fires, and when the next one comes."""

import math

from ecs_game import World, maths
from ecs_game.components import Keys, Timer, TimerFired, Velocity
from ecs_game.demos.asteroids import delays, missiles
from ecs_game.demos.asteroids.things import CENTRE, Game, Missile, Mode, Rock, Saucer, Ship
from ecs_game.demos.asteroids.vectors import length, solid, towards, vector
from ecs_game.neighbours import around

RADIUS, THRUST, TOP_SPEED = 24.0, 120.0, 500.0
TURN = math.radians(250)
COASTING = 0.5
"""The share of its speed that is left after a second without thrust."""
RETURN_SECONDS, CLEARING = 4.0, 102.0
REPEAT_SECONDS = 0.3
"""Between shots, while the key is held down."""

KEYS = {
    "turn left": ("left", "a"),
    "turn right": ("right", "d"),
    "thrust": ("up", "w"),
    "fire": ("space",),
}


def launch(world: World) -> None:
    upwards = math.pi / 2
    body = solid(CENTRE, 0, RADIUS)
    world.spawn(Ship(upwards, course=upwards), *body, Timer(REPEAT_SECONDS, repeat=True))


def obey_keys(world: World) -> None:
    """Set the ship's controls from the keyboard, in the player's game."""
    if not any(game.mode is Mode.PLAYING for _, game in world.query(Game)):
        return
    keys, fired = world[Keys], {each.entity for each in world.read(TimerFired)}
    down = {action: any(key in keys for key in names) for action, names in KEYS.items()}
    for entity, ship, repeat in world.query(Ship, Timer):
        ship.turn = down["turn left"] - down["turn right"]
        ship.thrust = down["thrust"]
        if pressed := not keys.pressed.isdisjoint(KEYS["fire"]):
            repeat.reset()
        ship.fire = pressed or (down["fire"] and entity in fired)


def fly(world: World) -> None:
    """Turn, and then thrust or coast."""
    for _, ship, velocity in world.query(Ship, Velocity):
        ship.angle = (ship.angle + ship.turn * TURN * world.dt) % math.tau
        moving = vector(velocity)
        if ship.thrust:
            moving += towards(ship.angle) * THRUST * world.dt
            moving *= TOP_SPEED / max(length(moving), TOP_SPEED)
        else:
            moving *= maths.power(COASTING, world.dt)
        velocity.x, velocity.y = moving.real, moving.imag


def fire(world: World) -> None:
    for entity, ship in world.query(Ship):
        if ship.fire:
            missiles.fire(world, entity, towards(ship.angle), hostile=False)


def next_ship(world: World) -> None:
    """Bring a lost ship back to the centre, after a delay and when it is safe."""
    if len(world.rows(Ship)):
        return
    for _, game in world.query(Game):
        if game.lives > 0 and delays.waited(world, "ship", RETURN_SECONDS, ready=_is_safe(world)):
            launch(world)


def _is_safe(world: World) -> bool:
    if len(world.rows(Saucer)) or len(world.rows(Missile)):
        return False
    return not len(around(world, CENTRE.real, CENTRE.imag, CLEARING, world.rows(Rock)))
