"""Train with plain stable-baselines3, convert the model, and run it beside the baselines.

    python scripts/train_with_sb3.py POLICY.npz [STEPS]

`MlpPolicy` has weights for each situation, so it learns one world and fits no other. `wampimuk train` makes policies
that carry over.
"""

import sys

import gymnasium as gym
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import wampimuk

WORLD = "sunlike:words=100,situations=10"
OPTIONS = {"dwell": 200, "coverage": 0.8, "observe": "informed"}

path, steps = sys.argv[1], int(sys.argv[2]) if len(sys.argv) > 2 else 50_000

envs = wampimuk.to_sb3(gym.make_vec("wampimuk/WordLearning-v0", 16, world=WORLD, reward="words", **OPTIONS))
envs = VecNormalize(envs, norm_obs=False, gamma=0.5)
model = PPO("MlpPolicy", envs, 3e-3, n_steps=64, batch_size=256, n_epochs=4, gamma=0.5, seed=0, device="cpu")
model.learn(steps)
wampimuk.save_policy(model, path)

print(wampimuk.simulate(WORLD, {"passive": "passive", "optimal": "optimal", "PPO": f"rl:{path}"}, runs=20, **OPTIONS))
