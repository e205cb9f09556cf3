"""A scene for the view's tests: a square that moves a metre a tick, and up while Up is held."""

from dataclasses import dataclass, field

from ecs_game import World
from ecs_game.components import Appearance, Bounds, Keys, MousePressed, Position, Shape, TickLimit
from ecs_game.drawing import Controls

WIDTH, HEIGHT = 160, 100
SQUARE = (255, 0, 255)


@dataclass
class Diary:
    luck: float = 0.0
    clicks: list[tuple[float, float]] = field(default_factory=list)


def walk(world):
    for _, position, diary in world.query(Position, Diary):
        position.x = 10 + (world.ticks + 1) % 140
        position.y = min(position.y + ("up" in world[Keys]), 90)
        diary.luck += world.rng.random()
        diary.clicks += [(click.x, click.y) for click in world.read(MousePressed)]


def plugin(world):
    world.use("keyboard")
    world.add_system(walk)


def scene(world, *, claims: bool = False):
    world[Bounds], world[TickLimit] = Bounds(WIDTH, HEIGHT), TickLimit(None)
    world.spawn(Position(10, 50), Appearance(Shape.SQUARE, "magenta", 3), Diary())
    if claims:
        world.declare(Controls({"up": "climb", "space": "fire", "p": "fire"}, mouse="mark a spot"))


def toy(claims=False, hz=60):
    world = World(plugin, hz=hz)
    scene(world, claims=claims)
    return world
