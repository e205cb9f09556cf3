"""What the game sounds like. `synthesis` makes the files."""

from ecs_game import World
from ecs_game.components import Explode
from ecs_game.demos.asteroids.collisions import SPLAT_SCALES
from ecs_game.demos.asteroids.things import Game, Missile, Mode, Rock, Saucer, Ship
from ecs_game.drawing import Canvas, Look, Sound

BEAT_SECONDS = 0.6
SHOT, SAUCER_SHOT = (
    Sound("sounds/shot.wav", volume=0.2),
    Sound("sounds/saucer_shot.wav", volume=0.15),
)
THRUST, SIREN = Sound("sounds/thrust.wav", volume=0.4), Sound("sounds/saucer.wav", volume=0.06)
BEATS = Sound("sounds/beat_high.wav", volume=0.4), Sound("sounds/beat_low.wav", volume=0.4)


def declare(world: World) -> None:
    rock = SPLAT_SCALES[Rock]
    world.declare(Sound("sounds/rock.wav", on=Explode, when=lambda e: e.scale <= rock, volume=0.45))
    world.declare(Sound("sounds/wreck.wav", on=Explode, when=lambda e: e.scale > rock, volume=0.6))
    for sound in (SHOT, SAUCER_SHOT, THRUST, SIREN, *BEATS):
        world.declare(sound)
    world.declare(Look(listen))


def listen(world: World, canvas: Canvas) -> None:
    for entity, missile in world.query(Missile):
        canvas.sound(SAUCER_SHOT if missile.hostile else SHOT, key=entity)
    if any(ship.thrust for _, ship in world.query(Ship)):
        canvas.sound(THRUST, loop=True)
    if len(world.rows(Saucer)):
        canvas.sound(SIREN, loop=True)
    if any(game.mode is Mode.PLAYING for _, game in world.query(Game)):
        canvas.sound(BEATS[int(world.ticks * world.dt / BEAT_SECONDS) % 2])
