"""One agent in one world, as Gymnasium has it."""

import os
from collections.abc import Mapping
from typing import Any

import gymnasium

from ecs_game import InputError
from ecs_game.core.arrays import Array
from ecs_game.core.running.plugins import PluginLike
from ecs_game.learning import adapting
from ecs_game.learning.episodes import Episodes, drawn_seed
from ecs_game.scenes.catalogue import SceneLike


class GymEnv(adapting.Picklable, gymnasium.Env[Array, Any]):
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
        if episodes.model.count != 1:
            raise InputError(
                f"gym_env is for one agent, and the scene has {episodes.model.count}; "
                "use parallel_env or vector_env"
            )
        self.remember(scene, plugins, ticks, settings, render_mode)
        self.world = episodes.worlds[0]
        self.metadata = {"render_modes": adapting.RENDER_MODES, "render_fps": self.world.hz / ticks}
        self.observation_space = adapting.observation_space(episodes.model)
        self.action_space = adapting.action_space(episodes.model)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes.reset({0: drawn_seed(self.np_random) if seed is None else seed})
        return self._episodes.seen()[0, 0], self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        episodes = self._episodes
        terminated, truncated = episodes.step(episodes.checked(action, ()), {})
        seen, reward = episodes.seen()[0, 0], float(episodes.rewards[0, 0])
        return seen, reward, bool(terminated[0]), bool(truncated[0]), self._info()

    def render(self) -> Any:
        return adapting.picture(self.world, self.render_mode)

    def save_episode(self, path: str | os.PathLike[str]) -> None:
        """Write the episode so far, for `ecs-game replay`."""
        self._episodes.save(0, path)

    def _info(self) -> dict[str, Any]:
        return {"alive": bool(self._episodes.alive[0, 0])}
