"""Every agent of many worlds, as the environments of one Gymnasium `VectorEnv`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium.vector
import numpy as np
from gymnasium.vector.utils import batch_space

from ecs_game import InputError
from ecs_game.core import tooling
from ecs_game.core.arrays import Array, is_whole
from ecs_game.core.running.plugins import PluginLike
from ecs_game.learning import adapting
from ecs_game.learning.episodes import Episodes, drawn_seed
from ecs_game.scenes.catalogue import SceneLike


class VectorEnv(adapting.Picklable, gymnasium.vector.VectorEnv[Array, Any, Array]):
    """Slot `s` of world `w` is environment `w * count + s`."""

    def __init__(
        self,
        scene: SceneLike,
        plugins: tuple[PluginLike, ...],
        worlds: int,
        ticks: int,
        settings: Mapping[str, Any] | None,
    ) -> None:
        self._episodes = episodes = Episodes(scene, plugins, worlds, ticks, settings)
        self.remember(scene, plugins, worlds, ticks, settings)
        self.worlds, self._count = episodes.worlds, episodes.model.count
        self.num_envs = len(self.worlds) * self._count
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_observation_space = adapting.observation_space(episodes.model)
        self.single_action_space = adapting.action_space(episodes.model)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rngs = np.random.default_rng().spawn(len(self.worlds))
        self._is_over = np.zeros(len(self.worlds), bool)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Array, dict[str, Any]]:
        """World `w` gets `seed + w`, or the seed at `w` in a list."""
        given, chosen = self._seeds_from(seed), self._chosen_by(options or {})
        if isinstance(seed, int):
            super().reset(seed=seed)
        seeds = {}
        for index in chosen:
            if (own := given[index]) is not None:
                self._rngs[index] = np.random.default_rng(own)
            seeds[index] = drawn_seed(self._rngs[index]) if own is None else own
        self._episodes.reset(seeds)
        self._is_over[chosen] = False
        was_reset = np.zeros(len(self.worlds), bool)
        was_reset[chosen] = True
        return self._seen(), self._infos(was_reset.repeat(self._count))

    def step(self, actions: Any) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        episodes = self._episodes
        actions = episodes.checked(actions, (self.num_envs,)).reshape(episodes.actions.shape)
        over = np.flatnonzero(self._is_over).tolist()
        seeds = {index: drawn_seed(self._rngs[index]) for index in over}
        try:
            terminated, truncated = episodes.step(actions, seeds)
        except Exception:
            # So that the others can go on, the next step starts the broken worlds again.
            self._is_over |= [tooling.failure(world) is not None for world in self.worlds]
            raise
        rewards = episodes.rewards.copy()
        rewards[over], terminated[over], truncated[over] = 0, False, False
        self._is_over = terminated | truncated
        terminated, truncated = terminated.repeat(self._count), truncated.repeat(self._count)
        infos = self._infos(np.ones(self.num_envs, bool))
        return self._seen(), rewards.ravel(), terminated, truncated, infos

    def save_episode(self, path: str | os.PathLike[str], world: int = 0) -> None:
        """Write that world's episode so far, for `ecs-game replay`. The next step may reset it."""
        self._episodes.save(world, path)

    def _seen(self) -> Array:
        return self._episodes.seen().reshape(self.num_envs, *self._episodes.model.observation_shape)

    def _infos(self, slots: Array) -> dict[str, Any]:
        return {"alive": self._episodes.alive.ravel() & slots, "_alive": slots}

    def _seeds_from(self, seed: Any) -> Sequence[int | None]:
        count = len(self.worlds)
        if seed is None:
            return [None] * count
        if is_whole(seed, 0):
            return range(seed, seed + count)
        is_list = isinstance(seed, Sequence | np.ndarray) and len(seed) == count
        if not (is_list and all(each is None or is_whole(each, 0) for each in seed)):
            raise InputError(
                f"seed is a whole number, 0 or more, or a list of one for each of {count} worlds"
            )
        return list(seed)

    def _chosen_by(self, options: Mapping[str, Any]) -> list[int]:
        if "reset_mask" not in options:
            return list(range(len(self.worlds)))
        mask = np.asarray(options["reset_mask"])
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask is an array of {self.num_envs} bools")
        by_world = mask.reshape(-1, self._count)
        if (by_world != by_world[:, :1]).any():
            raise ValueError("reset_mask must have all of a world's slots, or none")
        chosen: list[int] = np.flatnonzero(by_world[:, 0]).tolist()
        self._episodes.require_reset(dict.fromkeys(chosen, 0))
        return chosen
