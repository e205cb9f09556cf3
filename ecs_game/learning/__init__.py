"""Scenes as environments for reinforcement learning. The adapters need the `learning` extra."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ecs_game.agents import Agents, Observer
from ecs_game.core.running.plugins import PluginLike
from ecs_game.extras import require
from ecs_game.scenes.catalogue import SceneLike

if TYPE_CHECKING:
    from ecs_game.learning.gym import GymEnv
    from ecs_game.learning.parallel import ParallelEnv
    from ecs_game.learning.vector import VectorEnv

__all__ = ["Agents", "Observer", "gym_env", "parallel_env", "vector_env"]


def gym_env(
    scene: SceneLike,
    *plugins: PluginLike,
    ticks: int = 1,
    set: Mapping[str, Any] | None = None,
    render_mode: str | None = "rgb_array",
) -> "GymEnv":
    """A Gymnasium `Env` of a scene with one agent. A step takes `ticks` ticks."""
    require("gymnasium", "learning")
    from ecs_game.learning.gym import GymEnv

    return GymEnv(scene, plugins, ticks, set, render_mode)


def parallel_env(
    scene: SceneLike,
    *plugins: PluginLike,
    ticks: int = 1,
    set: Mapping[str, Any] | None = None,
    render_mode: str | None = "rgb_array",
) -> "ParallelEnv":
    """A PettingZoo `ParallelEnv`, whose agents are named `agent_0` and so on, by slot."""
    require("pettingzoo", "learning")
    from ecs_game.learning.parallel import ParallelEnv

    return ParallelEnv(scene, plugins, ticks, set, render_mode)


def vector_env(
    scene: SceneLike,
    *plugins: PluginLike,
    worlds: int = 256,
    ticks: int = 1,
    set: Mapping[str, Any] | None = None,
) -> "VectorEnv":
    """A Gymnasium `VectorEnv` of every world's slots in turn. It resets on the next step."""
    require("gymnasium", "learning")
    from ecs_game.learning.vector import VectorEnv

    return VectorEnv(scene, plugins, worlds, ticks, set)
