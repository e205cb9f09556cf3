"""Many agents in one world, as PettingZoo has them."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pettingzoo
from gymnasium import spaces

from ecs_game.core.arrays import Array
from ecs_game.core.running.plugins import PluginLike
from ecs_game.learning import adapting
from ecs_game.learning.episodes import Episodes, drawn_seed
from ecs_game.runs.summary import scene_of
from ecs_game.scenes.catalogue import SceneLike

Infos: TypeAlias = dict[str, dict[str, Any]]
Flags: TypeAlias = dict[str, bool]


class ParallelEnv(adapting.Picklable, pettingzoo.ParallelEnv):  # type: ignore[misc]
    """An agent joins when its slot is first alive, and once it has died it stays out."""

    def __init__(
        self,
        scene: SceneLike,
        plugins: tuple[PluginLike, ...],
        ticks: int,
        settings: Mapping[str, Any] | None,
        render_mode: str | None,
    ) -> None:
        self.render_mode = adapting.checked_mode(render_mode)
        self._episodes = episodes = Episodes(scene, plugins, 1, ticks, settings)
        self.remember(scene, plugins, ticks, settings, render_mode)
        self.world, model = episodes.worlds[0], episodes.model
        self.metadata = {
            "name": scene_of(self.world).name,
            "render_modes": adapting.RENDER_MODES,
            "render_fps": self.world.hz / ticks,
        }
        self._slots = {f"agent_{slot}": slot for slot in range(model.count)}
        self.possible_agents = list(self._slots)
        self.agents: list[str] = []
        self.observation_spaces = {name: adapting.observation_space(model) for name in self._slots}
        self.action_spaces = {name: adapting.action_space(model) for name in self._slots}
        self._has_left = np.zeros(model.count, bool)
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], Infos]:
        self._episodes.reset({0: drawn_seed(self._rng) if seed is None else seed})
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._has_left[:] = False
        self.agents = self._names(self._episodes.alive[0])
        return self._of(self.agents, self._episodes.seen()[0]), {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Array], dict[str, float], Flags, Flags, Infos]:
        episodes = self._episodes
        episodes.require_reset({})
        if not self.agents:
            return {}, {}, {}, {}, {}
        playing = np.isin(self.possible_agents, self.agents)
        terminated, truncated = episodes.step(self._by_slot(actions), {})
        alive = episodes.alive[0]
        playing |= alive & ~self._has_left
        names, done, cut = self._names(playing), ~alive | terminated[0], alive & truncated[0]
        self._has_left |= playing & (done | cut)
        self.agents = self._names(playing & ~self._has_left)
        return (
            self._of(names, episodes.seen()[0]),
            self._of(names, episodes.rewards[0].tolist()),
            self._of(names, done.tolist()),
            self._of(names, cut.tolist()),
            {name: {} for name in names},
        )

    def render(self) -> Array | None:
        return adapting.picture(self.world, self.render_mode)

    def save_episode(self, path: str | os.PathLike[str]) -> None:
        """Write the episode so far, for `ecs-game replay`."""
        self._episodes.save(0, path)

    def _by_slot(self, actions: Mapping[str, Any]) -> Array:
        if unknown := [name for name in actions if name not in self._slots]:
            raise ValueError(f"there is no agent {unknown[0]!r}; they are named as 'agent_0' is")
        by_slot: Array = np.zeros_like(self._episodes.actions[0])
        for name in self.agents:
            if name not in actions:
                raise ValueError(f"{name} needs an action, as does each of env.agents")
            try:
                by_slot[self._slots[name]] = self._episodes.checked(actions[name], ())
            except ValueError as error:
                raise ValueError(f"{name}: {error}") from None
        return by_slot

    def _names(self, chosen: Array) -> list[str]:
        return [self.possible_agents[slot] for slot in np.flatnonzero(chosen)]

    def _of(self, names: list[str], values: Any) -> dict[str, Any]:
        return {name: values[self._slots[name]] for name in names}
