"""An episode in each of many worlds: what all three adapters step."""

import operator
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ecs_game import Bools, InputError, World, Worlds
from ecs_game.agents import ARRAYS, Acted, Agents, Observed, Observer, observe
from ecs_game.components import Outcome, TickLimit
from ecs_game.core import tooling
from ecs_game.core.arrays import Array, is_whole
from ecs_game.core.running.plugins import PluginLike
from ecs_game.learning.history import History
from ecs_game.runs import Run
from ecs_game.scenes.catalogue import SceneLike

_ENDLESS = TickLimit(None)
_DRAWN_SEEDS = 2**32, 2**53
"""Above any that a person would type, so that those are unseen in training."""


def drawn_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(*_DRAWN_SEEDS))


class Episodes:
    """Its arrays go by world and then by slot. Each world's `Agents` holds views of them."""

    def __init__(
        self,
        scene: SceneLike,
        plugins: tuple[PluginLike, ...],
        count: int,
        ticks: int,
        settings: Mapping[str, Any] | None,
    ) -> None:
        for name, number in ("worlds", count), ("ticks", ticks):
            if not is_whole(number, 1):
                raise InputError(f"{name} must be a whole number, 1 or more, not {number!r}")
        self.ticks = int(ticks)
        self.worlds = Worlds(scene, *plugins, seeds=range(count), set=settings)
        self.model = model = _agents_of(self.worlds[0])
        self.actions, self.observations, self.rewards, self.alive = (
            np.zeros((count, *array.shape), array.dtype)
            for array in (model.actions, model.observations, model.rewards, model.alive)
        )
        self._agents: list[Agents | None] = [None] * count
        self._observers: list[Callable[[World], object]] = [observe] * count
        self._observer: Callable[[World], object] = observe
        self._states = list(map(tooling.state, self.worlds))
        self._seeds = [0] * count
        self._history = History(count, model.choices)
        self._is_ready = np.zeros(count, bool)

    def reset(self, seeds: Mapping[int, int]) -> None:
        """Begin an episode in the world at each of these indexes."""
        self._restart(seeds)
        self.worlds.tick(0, only=list(seeds), then=self._observer)
        self._ends()

    def step(self, actions: Array, seeds: Mapping[int, int]) -> tuple[Bools, Bools]:
        """Take a step in each world, but reset those of `seeds`. Say which are now over.

        The first array is of those that have terminated, and the second of the truncated.
        """
        self.require_reset(seeds)
        self._follow_restores()
        self.actions[...], self.rewards[...], self.observations[...] = actions, 0, 0
        self._history.add(self.actions)
        going = None
        if seeds:
            self._restart(seeds)
            going = np.delete(np.arange(len(self.worlds)), list(seeds)).tolist()
            self.worlds.tick(0, only=list(seeds), then=self._observer)
        self.worlds.tick(self.ticks, only=going, then=self._observer)
        return self._ends()

    def require_reset(self, excused: Mapping[int, int]) -> None:
        if not self._is_ready.all() and {*np.flatnonzero(~self._is_ready)} - excused.keys():
            raise RuntimeError("there is no episode yet; call env.reset() first")

    def checked(self, actions: Any, slots: tuple[int, ...]) -> Array:
        """The actions of so many slots as an array, or ValueError."""
        choices, shape = self.model.choices, (*slots, *self.model.actions.shape[1:])
        wanted = f"a whole number from 0 to {choices - 1}" if choices else "floats from -1 to 1"
        array: Array = np.asarray(actions)
        if array.shape != shape:
            raise ValueError(f"expected actions of shape {shape}, not {array.shape}")
        if array.dtype.kind not in ("iub" if choices else "iuf"):
            raise ValueError(f"an action is {wanted}, not {array.ravel()[:1].tolist()[0]!r}")
        low, high = (0, choices - 1) if choices else (-1, 1)
        if not (low <= array.min() and array.max() <= high):
            first = tuple(np.argwhere(~((low <= array) & (array <= high)))[0])
            whose = f", in slot {first[0]}" if slots else ""
            raise ValueError(f"an action is {wanted}, not {array[first]}{whose}")
        return array

    def seen(self) -> Array:
        """A copy of the observations, with zeros for the dead."""
        seen: Array = self.observations.copy()
        seen[~self.alive] = 0
        return seen

    def save(self, index: int, path: str | os.PathLike[str]) -> None:
        """Play a world's episode again from its seed, with a log, and save that."""
        self.require_reset({})
        digest, steps = self.worlds[index].digest(), self._history.of(index)
        run = Run(self.worlds._new_world(self._seeds[index]), logged=True)
        run.send(Observed())
        for actions in steps:
            run.send(Acted(actions))
            for _ in range(self.ticks):
                run.step()
            run.send(Observed())
        if run.world.digest() != digest:
            raise RuntimeError(
                "cannot save the episode, since its seed and actions do not lead to the same "
                "world again: it was changed between steps, or a system keeps state outside it"
            )
        run.save(path)

    def _restart(self, seeds: Mapping[int, int]) -> None:
        for index, seed in seeds.items():
            self._is_ready[index] = False
            self.worlds.reset(index, seed)
            self._states[index] = tooling.state(self.worlds[index])
            self._share_arrays(index)
            self._history.begin(index)
            declared = self.worlds[index].declared(Observer)
            self._observers[index] = declared[0].observe if len(declared) == 1 else observe
            self._seeds[index], self._is_ready[index] = seed, True
        # One compiled function for all can run straight after each world's ticks.
        first = self._observers[0]
        self._observer = first if self._observers.count(first) == len(self.worlds) else observe

    def _share_arrays(self, index: int) -> None:
        agents, model = _agents_of(world := self.worlds[index]), self.model
        if _spaces(agents) != _spaces(model):
            raise InputError(
                f"an environment's spaces cannot change, but world {index}, with seed "
                f"{world.seed}, has {agents} and the first had {model}"
            )
        for name in ARRAYS:
            view = getattr(self, name)[index]
            view[...] = getattr(agents, name)
            object.__setattr__(agents, name, view)
        self._agents[index] = agents

    def _follow_restores(self) -> None:
        """A restore gives a world other `Agents`, and so may a system."""
        found = [state.resources.get(Agents) for state in self._states]
        if any(map(operator.is_not, found, self._agents)):
            for index, agents in enumerate(found):
                if agents is not self._agents[index]:
                    self._share_arrays(index)

    def _ends(self) -> tuple[Bools, Bools]:
        self._follow_restores()
        # Asking each world through its methods would cost a good share of a small tick.
        unusual = [
            index
            for index, state in enumerate(self._states)
            if Outcome in (resources := state.resources)
            or (
                (most := resources.get(TickLimit, _ENDLESS).ticks) is not None
                and state.ticks >= most
            )
        ]
        terminated, truncated = np.zeros((2, len(self.worlds)), bool)
        for index in unusual:
            world = self.worlds[index]
            limit = world[TickLimit].ticks if TickLimit in world else None
            terminated[index] = Outcome in world
            truncated[index] = limit is not None and world.ticks >= limit
        terminated |= ~self.alive.any(axis=1)
        return terminated, truncated & ~terminated


def _agents_of(world: World) -> Agents:
    if Agents not in world:
        raise InputError(
            "the scene has no agents; say how many there are, what one sees and what it can do: "
            "world[Agents] = Agents(1, (4,), choices=2)"
        )
    return world[Agents]


def _spaces(agents: Agents) -> Sequence[object]:
    return agents.count, agents.observation_shape, agents.choices, agents.action_shape
