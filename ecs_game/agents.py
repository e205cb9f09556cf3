"""What a world and its learners share, and the two halves of a step, as a replay gives them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecs_game import Bools, Floats, InputError, World
from ecs_game.core.arrays import is_whole

ARRAYS = "actions", "observations", "rewards", "alive"
_MOST_NUMBERS = 2**30


@dataclass(eq=False)
class Agents:
    """A resource of arrays, with a slot in each for every agent.

    An action is a whole number below `choices`, or floats from -1 to 1 of `action_shape`.
    Assigning to one of the arrays writes into it.
    """

    count: int
    observation_shape: tuple[int, ...]
    choices: int | None = None
    action_shape: tuple[int, ...] | None = None
    actions: NDArray[Any] = field(init=False, repr=False)
    observations: NDArray[np.float32] = field(init=False, repr=False)
    rewards: Floats = field(init=False, repr=False)
    alive: Bools = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if (self.choices is None) == (self.action_shape is None):
            raise ValueError(
                "Agents takes one of choices=6, for whole numbers, or action_shape=(2,), for floats"
            )
        self.count = count = _whole("count", self.count)
        self.observation_shape = _shape("observation_shape", self.observation_shape)
        if self.choices is not None:
            self.choices = _whole("choices", self.choices)
        else:
            self.action_shape = _shape("action_shape", self.action_shape)
        acting = self.action_shape or ()
        if count * (math.prod(self.observation_shape) + math.prod(acting)) > _MOST_NUMBERS:
            raise ValueError(f"Agents can hold at most {_MOST_NUMBERS:,} numbers")
        self.actions = np.zeros((count, *acting), np.int64 if self.choices else np.float64)
        self.observations = np.zeros((count, *self.observation_shape), np.float32)
        self.rewards, self.alive = np.zeros(count), np.ones(count, bool)

    def __setattr__(self, name: str, value: Any) -> None:
        # An environment holds the memory of all its worlds' arrays, and would not see a new one.
        if name in ARRAYS and name in vars(self):
            np.copyto(getattr(self, name), value)
        elif name in vars(self) and "alive" in vars(self):
            raise InputError(f"Agents.{name} cannot change; set new ones: world[Agents] = ...")
        else:
            super().__setattr__(name, value)


@dataclass(frozen=True)
class Observer:
    """A declaration: `observe(world)` fills in `Agents` after a reset and after each step."""

    observe: Callable[[World], object]

    def __post_init__(self) -> None:
        if not callable(self.observe):
            raise TypeError(f"an Observer takes a function of the world, not {self.observe!r}")


@dataclass(frozen=True)
class Acted:
    """The input that begins a step."""

    actions: NDArray[Any]


@dataclass(frozen=True)
class Observed:
    """The input that ends a step."""


def act(world: World, actions: NDArray[Any]) -> None:
    agents = world[Agents]
    agents.actions[...], agents.rewards[...], agents.observations[...] = actions, 0, 0


def observe(world: World) -> None:
    for observer in world.declared(Observer):
        observer.observe(world)


def _whole(name: str, number: Any) -> int:
    if not is_whole(number, 1):
        raise ValueError(f"Agents.{name} must be a whole number, 1 or more, not {number!r}")
    return int(number)


def _shape(name: str, shape: Any) -> tuple[int, ...]:
    sizes = tuple(shape) if isinstance(shape, tuple | list) else (shape,)
    if not (sizes and all(is_whole(size, 1) for size in sizes)):
        raise ValueError(f"Agents.{name} is sizes of 1 or more, such as (6, 4), not {shape!r}")
    return tuple(map(int, sizes))
