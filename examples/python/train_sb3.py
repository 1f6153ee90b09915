"""Teaches Stable-Baselines3's PPO to fly among moving obstacles, on one thread.

pip install stable-baselines3
python train_sb3.py [--steps N] [--seed N]
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import torch
import wideberth.envs
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

ENVS = 64
SCENES = 500
ROUNDS = 4


def arrivals(act: Callable[[Any], Any]) -> float:
    """The share of unseen scenes in which `act` reaches the goal."""
    envs = wideberth.envs.MovingVectorEnv(SCENES, evaluation=True)
    seen, _ = envs.reset(seed=0)
    flying, arrived = np.ones(SCENES, dtype=bool), 0
    while flying.any():
        seen, _, terminated, truncated, info = envs.step(act(seen))
        arrived += int((flying & info["is_success"]).sum())
        flying &= ~(terminated | truncated)
    return arrived / SCENES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=160_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.set_num_threads(1)

    envs = VecNormalize(
        make_vec_env(lambda: gymnasium.make("wideberth/Moving-v0"), ENVS, seed=args.seed)
    )
    model = PPO(
        "MlpPolicy",
        envs,
        n_steps=64,
        batch_size=512,
        n_epochs=4,
        gamma=0.97,
        learning_rate=1e-3,
        policy_kwargs={"log_std_init": -0.5},
        seed=args.seed,
        device="cpu",
    )

    def act(seen: Any) -> Any:
        return model.predict(envs.normalize_obs(seen), deterministic=True)[0]

    straight = arrivals(lambda seen: np.tile([1.0, 0.0], (len(seen), 1)))
    print(f"straight at the goal: {straight:.1%} arrive")
    print(f"untrained: {arrivals(act):.1%} arrive")
    for _ in range(ROUNDS):
        model.learn(args.steps // ROUNDS, reset_num_timesteps=False)
        done = f"{model.num_timesteps:,} steps, {time.process_time():.0f} s of CPU"
        print(f"{done}: {arrivals(act):.1%} arrive", flush=True)


if __name__ == "__main__":
    main()
