"""A small component to build machines on."""

from enum import Enum

from ecs_game import World, component
from ecs_game.machines import Machine


class Light(Enum):
    OFF = 1
    DIM = 2
    BRIGHT = 3


@component
class Lamp:
    light: Light = Light.OFF
    up: bool = False
    down: bool = False


OFF, DIM, BRIGHT = Light


def world_with(transitions, **options):
    world = World()
    Machine(Lamp.light, transitions, **options).add_to(world)
    return world


def lights(world):
    return [lamp.light for _, lamp in world.query(Lamp)]
