"""Train the squad of `arena` with PPO, and count its wins on seeds that it never saw.

    pip install torch stable-baselines3 matplotlib
    python -m benchmarks.training --minutes 3 --out trained

The folder gets the policy, the learning curve, and a replay each of before and after.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import VecEnv

from ecs_game import World
from ecs_game.components import Outcome
from ecs_game.learning import vector_env

SETTINGS, TICKS = {"hz": 20}, 4
WORLDS, TRIALS = 64, 200
Policy = Callable[[Any], Any]


def has_won(world: World) -> bool:
    return Outcome in world and world[Outcome].winner == "blue"


class Squads(VecEnv):
    """`vector_env` as Stable-Baselines3 wants it: a world that ends is reset in the same step."""

    def __init__(self, worlds: int) -> None:
        self.env = env = vector_env("arena", worlds=worlds, ticks=TICKS, set=SETTINGS)
        self.wins: list[bool] = []
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Any:
        # Later seeds are drawn from above 2**32 too, so those of the trials are never among them.
        return self.env.reset(seed=2**32 + (self._seeds[0] or 0) * WORLDS)[0]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        seen, rewards, terminated, truncated, _ = self.env.step(self.actions)
        done = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in done]
        for slot in np.flatnonzero(done):
            infos[slot] = {"terminal_observation": seen[slot]}
        if done.any():
            ended = np.flatnonzero(done.reshape(len(self.env.worlds), -1)[:, 0])
            self.wins += [has_won(self.env.worlds[index]) for index in ended]
            seen, _ = self.env.reset(options={"reset_mask": done})
        return seen, rewards, done, infos

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.env, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *given: Any, indices: Any = None, **named: Any) -> Any:
        return [getattr(self.env, method_name)(*given, **named)] * self.num_envs

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs


class Clock(BaseCallback):
    """Stops the training after so much processor time, and notes the wins until then."""

    def __init__(self, squads: Squads, minutes: float) -> None:
        super().__init__()
        self.squads, self.minutes, self.start = squads, minutes, time.process_time()
        self.curve: list[tuple[float, int, float]] = []

    def spent(self) -> float:
        return (time.process_time() - self.start) / 60

    def _on_step(self) -> bool:
        if len(wins := self.squads.wins) >= 500:
            self.curve.append((self.spent(), self.num_timesteps, float(np.mean(wins))))
            print("{:5.2f} min {:12,} steps {:5.0%} won".format(*self.curve[-1]), flush=True)
            wins.clear()
        return self.spent() < self.minutes


def trial(policy: Policy, replay: Path | None = None, **settings: object) -> int:
    """How many of the seeds from 0 up it wins. The replay is of the first."""
    env = vector_env("arena", worlds=TRIALS, ticks=TICKS, set=SETTINGS | settings)
    seen, _ = env.reset(seed=0)
    won: dict[int, bool] = {}
    while len(won) < TRIALS:
        seen, _, terminated, truncated, _ = env.step(policy(seen))
        for index in np.flatnonzero((terminated | truncated).reshape(TRIALS, -1)[:, 0]):
            if replay and index == 0 and index not in won:
                env.save_episode(replay, world=0)
            won.setdefault(index, has_won(env.worlds[index]))
    return sum(won.values())


def plot(curve: list[tuple[float, int, float]], baselines: dict[str, int], path: Path) -> None:
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([each[0] for each in curve], [100 * each[2] for each in curve], label="the learners")
    for (name, wins), style in zip(baselines.items(), (":", "--"), strict=True):
        axes.axhline(100 * wins / TRIALS, color="grey", linestyle=style, label=name)
    axes.set(xlabel="minutes of processor time", ylabel="battles won, %", ylim=(-3, 103))
    axes.legend(loc="center right", bbox_to_anchor=(1, 0.25))
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the squad of the arena demo.")
    parser.add_argument("--minutes", type=float, default=3, help="of processor time")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("trained"))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)  # The network is too small to gain from more.

    clock = Clock(squads := Squads(WORLDS), options.minutes)
    model = PPO(
        "MlpPolicy",
        squads,
        learning_rate=lambda _: 1e-3 * max(1 - clock.spent() / options.minutes, 0.05),
        n_steps=48,
        batch_size=1024,
        n_epochs=4,
        gamma=0.98,
        ent_coef=0.005,
        seed=options.seed,
        device="cpu",
    )
    model.learn(10**12, clock)
    model.save(options.out / "policy")
    print(f"{model.num_timesteps:,} steps in {clock.spent():.1f} minutes of processor time")

    rng, choices = np.random.default_rng(options.seed), model.action_space.n
    baselines = {
        "random actions": trial(
            lambda seen: rng.integers(choices, size=len(seen)), options.out / "before.save"
        ),
        "tactics itself": trial(lambda seen: np.zeros(len(seen), int), autopilot=True),
    }
    trained = trial(
        lambda seen: model.predict(seen, deterministic=True)[0], options.out / "after.save"
    )
    for name, wins in (baselines | {"the trained squad": trained}).items():
        print(f"{name:18} wins {wins:3} of {TRIALS}")
    plot(clock.curve, baselines, options.out / "curve.png")


if __name__ == "__main__":
    main()
