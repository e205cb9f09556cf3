"""The course of a game: the demonstration, the player's turn, and game over."""

from ecs_game import Ints, World
from ecs_game.components import Keys, Splat, Timer
from ecs_game.demos.asteroids import pilot, rocks, ship
from ecs_game.demos.asteroids.things import (
    CENTRE,
    Bonus,
    Delay,
    Game,
    Missile,
    Mode,
    Rock,
    Saucer,
    Ship,
)
from ecs_game.machines import Machine, when

OVER_SECONDS = 8.0
"""How long "game over" stays before the demonstration starts again."""


def start(world: World, rows: Ints) -> None:
    """Clear the field, and begin a game with a ship and a wave."""
    for kind in (Ship, Rock, Saucer, Missile, Bonus, Splat, Delay):
        world.despawn(world.entities(world.rows(kind)))
    for entity in world.entities(rows):
        game = world.get(entity, Game)
        game.score, game.saucers, game.by_player = 0, 0, game.mode is Mode.PLAYING
        game.lives, game.wave = game.first_lives, game.first_wave
        ship.launch(world)
        rocks.spawn_wave(world, game.wave, CENTRE)


def start_demo(world: World, rows: Ints) -> None:
    start(world, rows)
    world.add(world.entities(rows), pilot.clock())


def start_clock(world: World, rows: Ints) -> None:
    world.add(world.entities(rows), Timer(OVER_SECONDS))


def stop_clock(world: World, rows: Ints) -> None:
    world.remove(world.entities(rows), Timer)


def enter_pressed(world: World, rows: Ints) -> bool:
    return "enter" in world[Keys].pressed


def control_pressed(world: World, rows: Ints) -> bool:
    return any(world[Keys].pressed.intersection(keys) for keys in ship.KEYS.values())


MACHINE = Machine(
    Game.mode,
    [
        (Mode.DEMO, when(enter_pressed) | when(control_pressed), Mode.PLAYING),
        ([Mode.DEMO, Mode.PLAYING], when(Game.lives) <= 0, Mode.OVER),
        # Not the controls, or a last frantic shot would wipe out the score.
        (Mode.OVER, when(enter_pressed), Mode.PLAYING),
        (Mode.OVER, when(Timer.progress) >= 1, Mode.DEMO),
    ],
    on_enter={Mode.DEMO: start_demo, Mode.PLAYING: start, Mode.OVER: start_clock},
    on_exit={Mode.DEMO: stop_clock, Mode.OVER: stop_clock},
)
