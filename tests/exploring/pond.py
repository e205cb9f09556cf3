"""A small model with a slider of every sort."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Annotated

from ecs_game import InputError, Limits, Measure, World
from ecs_game.components import KeyPressed, Outcome, TickLimit
from ecs_game.drawing import Slider


class Season(Enum):
    SPRING = 1
    SUMMER = 2
    WINTER = 3


@dataclass
class Rules:
    growth: Annotated[float, Limits(0, 1)] = 0.1
    pike: int = 1
    fed: bool = False
    season: Season = Season.SPRING
    appetite: int = field(init=False, default=0)

    def __post_init__(self):
        if self.pike == 7:
            raise ValueError("seven pike are <b>unlucky</b>")
        self.appetite = 2 * self.pike


@dataclass
class Pond:
    fish: float = 0.0


def live(world: World) -> None:
    rules, pond = world[Rules], world[Pond]
    pond.fish += rules.growth * world.rng.random() * rules.season.value + rules.fed
    pond.fish += 100 * len(world.read(KeyPressed)) - 0.01 * rules.appetite
    pond.fish += 0 / (rules.pike - 9)
    if rules.pike == 8 and world.ticks == 4:
        world[Outcome] = Outcome(None, "eaten")


def plugin(world: World) -> None:
    world.add_system(live)
    world.declare(Measure("fish", lambda world: world[Pond].fish))
    world.declare(Slider("Rules.growth", 0, 2))
    world.declare(Slider("Rules.pike", 0, 10))
    world.declare(Slider("Rules.fed"))
    world.declare(Slider("Rules.season"))


def scene(world: World, *, stock: int = 10, pike: int = 1, ticks: int = 1_000_000) -> None:
    if stock > 80:
        raise InputError(f"{stock} fish do not fit")
    world.declare(Slider("stock", 0, 100, 5))
    world[Rules], world[Pond] = Rules(pike=pike), Pond(stock - pike)
    world[TickLimit] = TickLimit(ticks)
